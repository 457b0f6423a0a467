// Holds a run to a contract, budgets and a baseline.
#pragma once

#include "oracles/rules/budgets.h"
#include "oracles/rules/contracts.h"
#include "reports/model/compare.h"

namespace ulpscope {

/// A gate's terms, read.
struct Gate {
  GateTerms terms;
  const Contract *contract = nullptr;
  Budgets budgets;

  explicit Gate(GateTerms given);

  std::vector<Rule> rulesFor(const Cell &cell, const Outcome &outcome) const;
};

struct Baseline {
  Run run;
  CompareOptions options;
};

constexpr const char *judgedNoInput = "the gate judged no input";

/// The verdict, which depends on nothing else. `judgements` are by the gate's rules, one for each result.
GateVerdict assess(const Gate &gate, const Run &run, const std::vector<Judgement> &judgements,
                   const std::optional<Baseline> &baseline);

} // namespace ulpscope
