// The lowering `libdevice`: MLIR's NVVM output, linked with NVIDIA's bitcode, on the host or on a GPU.
#pragma once

#include "drivers/devices.h"
#include "oracles/diagnosis/recording.h"

namespace ulpscope {

Ir lowerToNvvm(Build &build);

/// What the host runs: the PTX for sm_80, whichever card there is.
std::string ptxForHost(Build &build);
std::unique_ptr<Kernel> compileLibdeviceForHost(Build &build);
Recording traceLibdevice(Build &build, const Input &input);
DeviceFacts describeLibdeviceHost(Compiler &compiler, const Cell &cell);

/// What a GPU runs.
std::string ptxFor(Build &build);
std::unique_ptr<Kernel> compileForCuda(Build &build);
DeviceFacts describeCuda(Compiler &compiler, const Cell &cell);
std::vector<DeviceState> cudaCards(Compiler &compiler);

} // namespace ulpscope
