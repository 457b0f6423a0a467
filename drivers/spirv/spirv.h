// The lowerings `spirv` and `spirv-opencl`: MLIR's conversion, serialised and validated.
#pragma once

#include "drivers/kernel.h"
#include "drivers/lowerings.h"

namespace ulpscope {

std::string lowerToSpirv(const Cell &cell, const KernelSource &source);
std::unique_ptr<Kernel> compileSpirv(const Cell &cell, const KernelSource &source);

} // namespace ulpscope
