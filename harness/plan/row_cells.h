// What is particular to selecting cells of rows.
#pragma once

#include "harness/plan/request.h"
#include "oracles/ops/ops.h"

namespace ulpscope {

/// Throws `UserError` unless the kernel has the operands and the result of this function of a row.
void requireFitsRowFunction(const UserKernel &kernel, const Op &op);

/// Gives the cells of rows their weights, scalars and files. Throws `UserError` for a flag that none of them can use.
std::vector<Cell> fittingRowFlags(std::vector<Cell> subjects, const Selection &selection);

} // namespace ulpscope
