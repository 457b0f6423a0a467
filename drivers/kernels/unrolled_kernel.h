// Reads a kernel by running its loops on unknown data, whatever tiles and views it has.
#pragma once

#include "drivers/compile/compiler.h"
#include "drivers/kernels/kernel_file.h"

namespace ulpscope {

struct UnrolledElement {
  /// It takes the element of each argument.
  OwnedFunction function;
  /// As in `ElementFunction`.
  bool isAligned = true;
};

/// Nothing unless every element of the result comes of the same code, on the elements at its own place or on ones that
/// are broadcast. Throws `UserError` for a kernel that leaves its buffers.
std::optional<UnrolledElement> elementByUnrolling(Compiler &compiler, Context &context, const OwnedFunction &whole,
                                                  std::optional<unsigned> output);

/// The memref arguments that it writes to. None if it cannot be followed.
std::vector<unsigned> outputsByUnrolling(Compiler &compiler, Context &context, const OwnedFunction &whole);

/// Its loops, with a selection for each branch that only computes. Throws `UserError`.
LoopProgram loopsOfKernel(Compiler &compiler, Context &context, const OwnedFunction &whole);

/// For a function that returns nothing. Empty if there is none.
std::string obstacleToUnrolling(Compiler &compiler, Context &context, const OwnedFunction &whole);

} // namespace ulpscope
