// The named functions of a row.
#pragma once

#include "oracles/ops/ops.h"

namespace ulpscope {

const std::vector<Op> &rowFunctions();
/// `length(x)` and `epsilon(x)`, which only their formulas call.
std::vector<Op> rowSteps();

} // namespace ulpscope
