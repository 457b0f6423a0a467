// Makes a row that breaks a rule as short and plain as it can be while it still does.
#pragma once

#include "harness/workers/process_pool.h"
#include "oracles/rules/rule_judge.h"
#include "reports/model/gate_verdict.h"

namespace ulpscope {

/// Nothing if no row of a few values was found.
std::optional<GateExample> shrunkExample(const Cell &cell, Rule rule, const Breach &breach, const PoolOptions &options);

} // namespace ulpscope
