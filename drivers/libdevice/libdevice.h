// The lowering `libdevice`: MLIR's NVVM output, linked with NVIDIA's bitcode.
#pragma once

#include "drivers/kernel.h"
#include "drivers/lowerings.h"

#include <filesystem>

namespace ulpscope {

/// Throws `unavailable` if there is none.
std::filesystem::path requireLibdevice(const CellOptions &options);
std::string lowerToNvvm(const Cell &cell, const KernelSource &source);
/// What the device `cuda` runs.
std::string ptxFor(const Cell &cell, const KernelSource &source);
std::unique_ptr<Kernel> compileWithLibdevice(const Cell &cell, const KernelSource &source);

} // namespace ulpscope
