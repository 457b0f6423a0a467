// The differential test: where two lowerings give different bits, and which of them MPFR favours.
#pragma once

#include "harness/plan/plan.h"
#include "reports/views/differences.h"

namespace ulpscope {

/// Each group of the plan has two cells. Unless they share a meaning, neither is favoured.
std::vector<CellPair> differences(const Plan &plan, bool shareMeaning, const PoolOptions &options);

} // namespace ulpscope
