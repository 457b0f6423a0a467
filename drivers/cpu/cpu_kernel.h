// The CPU lowerings: from a cell's kernel to code on the host.
#pragma once

#include "drivers/kernel.h"
#include "drivers/lowerings.h"

namespace ulpscope {

/// The lowering's own steps.
std::string lowerForCpu(const Cell &cell, const KernelSource &source);
/// The rest of the way to the LLVM dialect. Math ops that are left go through `llvm`, then `libm`.
void finishLowering(const Cell &cell, std::string &ir);
/// `@kernel` as LLVM IR.
std::string llvmIrForCpu(const Cell &cell, const KernelSource &source);
std::unique_ptr<Kernel> compileForCpu(const Cell &cell, const KernelSource &source);

} // namespace ulpscope
