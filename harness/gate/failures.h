// The ways in which one cell fails a gate.
#pragma once

#include "oracles/rules/rule_judge.h"
#include "reports/model/compare.h"

namespace ulpscope {

GateExample exampleOf(const Result &result, const Witness &witness);

/// One for the whole breach. If it has several kinds of fault, one for each kind follows.
std::vector<GateFailure> failuresOfBreach(const Result &result, const Rule &rule, const Breach &breach);
/// `rules` are those that the judgement was made by. An input that stayed undecided, or is poison, is a failure too.
std::vector<GateFailure> breachesOf(const Result &result, const Judgement &judgement, const std::vector<Rule> &rules);
/// What got worse than in the baseline, and is not excused.
std::vector<GateFailure> regressionsOf(const Change &change, const Judgement &judgement);
/// Lists the regressions that a written budget or an exemption excuses; empty if there are none.
std::string excusedText(const Change &change, const Judgement &judgement);

} // namespace ulpscope
