// Reads a user's MLIR file.
#pragma once

#include "drivers/compile/compiler.h"

namespace ulpscope {

struct KernelTerms {
  /// They are added to every op that takes such.
  std::vector<std::string> fastmath;
  Stated stated = Stated::Nothing;
};

/// One for each result of the function.
/// Throws `UserError`, with file, line and reason.
std::vector<UserKernel> readUserKernels(Compiler &compiler, const KernelFile &file, const KernelTerms &terms);

/// The `source` of the cell's kernel, where the passes of its lifting run in another build. Throws `CellStop`.
std::string elementSourceIn(Compiler &compiler, Toolchain &toolchain, const Cell &cell);

} // namespace ulpscope
