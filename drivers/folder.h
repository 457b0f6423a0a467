// The constant folder as a device: each input becomes literal operands, and the result is read from the IR.
#pragma once

#include "drivers/kernel.h"
#include "drivers/kernel_source.h"

namespace ulpscope {

std::unique_ptr<Kernel> compileForFolder(const Cell &cell, const KernelSource &source);

/// A function that returns the op's result for each input.
std::string foldingSource(const Cell &cell, const KernelSource &source, std::span<const Input> inputs);

} // namespace ulpscope
