// Measures cells more deeply than their gate does, so that budgets drafted from them hold for any seed.
#pragma once

#include "harness/gate/mismatch_counts.h"
#include "harness/plan/plan.h"
#include "oracles/rules/budgets.h"
#include "oracles/rules/survey.h"

namespace ulpscope {

struct SurveyedCell {
  Cell cell;
  Outcome outcome;
  /// Its rules are those of `Budgets::rulesFor`.
  Survey survey;
  /// It covers every input that the gate could draw, whatever the seed.
  bool isComplete = false;
  /// If not empty, how it failed at an input beyond the gate's own. The survey then has only those.
  std::string fartherFailure;
  GateInputs gateInputs;
  /// What `max_sampled` is counted on: the gate's own samples, or for an exhaustive gate those of `--inputs auto`.
  /// None if there are no such samples, or no mismatches.
  std::optional<GateInputs> samples;
  Survey ofSamples;
};

/// `plan` is the gate's own, made from `request`. With `maySweep`, an op of one f32 operand is tried on every input
/// where the device is quick enough.
std::vector<SurveyedCell> surveyCells(const Plan &plan, const InputRequest &request, bool maySweep,
                                      const Budgets &budgets, const PoolOptions &options);

} // namespace ulpscope
