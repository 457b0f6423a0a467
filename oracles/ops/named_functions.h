// The table of named functions: meanings that MLIR has no op for, and so no lowering.
#pragma once

#include "oracles/ops/ops.h"

namespace ulpscope {

const std::vector<Op> &namedFunctions();

/// Rows that only the formulas of those use.
std::vector<Op> helperFunctions();

} // namespace ulpscope
