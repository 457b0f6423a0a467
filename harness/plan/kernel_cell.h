// The op, signature and shape that a user's kernel fixes.
#pragma once

#include "drivers/kernels/user_kernel.h"
#include "drivers/lowerings.h"
#include "harness/plan/request.h"

namespace ulpscope {

/// One for each result of the file's function. Throws `UserError`.
std::vector<UserKernel> readKernels(const KernelFile &file, const KernelTerms &terms);
/// One for all the results of a function.
Reading defaultReadingOf(const std::vector<UserKernel> &kernels);

/// One for each result of the selection's kernel, with its signature, and with no meaning or lowering yet.
std::vector<Cell> cellsOfKernel(const Selection &selection, Stated stated);

/// The same, judged against the op or else its own meaning. Throws `UserError` if the kernel cannot be read, or does
/// not fit the rest of the selection.
std::vector<Cell> kernelCells(const Selection &selection);

/// The selection, for the kernel's op in the kernel's types and shape, with no kernel. Throws `UserError` if it has no
/// op.
Selection stockBeside(const Cell &kernel, Selection selection);

/// The one that those cells get unless the user names another.
const Lowering &loweringForKernel(const std::vector<Cell> &subjects);

} // namespace ulpscope
