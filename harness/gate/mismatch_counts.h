// Limits on how many inputs a known mismatch excuses, so that a fault cannot spread within its ranges.
#pragma once

#include "oracles/rules/budgets.h"
#include "oracles/rules/rule_judge.h"
#include "reports/model/run.h"

namespace ulpscope {

/// How a gate chose the inputs of one cell.
class GateInputs {
public:
  GateInputs() = default;
  GateInputs(Coverage coverage, uint64_t samples) : coverage(std::move(coverage)), samples(samples) {}

  bool isSeeded() const { return followsSeed(coverage.kind); }
  /// The user chose only a part of what the cell's entries may cover.
  bool isNarrow() const { return !coverage.ranges.empty() || coverage.kind == InputKind::Edge; }
  /// As `sampled_with` gives it.
  Sampling sampling() const;
  /// The limit for a fault that these inputs show `seen` times. It leaves room for another seed.
  uint64_t withMargin(uint64_t seen) const;
  /// They are drawn as those that the entry's `max_sampled` was counted on, though maybe in another number.
  bool isAlike(const BudgetEntry &entry) const;
  /// They are alike, and no fewer.
  bool isAsMany(const BudgetEntry &entry) const { return isAlike(entry) && samples >= entry.sampledWith.samples; }
  /// What the entry's `max_sampled` allows these inputs. None if it has none, or leaves them to `max_count`.
  std::optional<uint64_t> sampledLimitOf(const BudgetEntry &entry) const;

private:
  Coverage coverage;
  uint64_t samples = 0;
};

// `entries` are those of the result's cell.
std::vector<GateFailure> excessMismatchesOf(const Result &result, const Judgement &judgement, const GateInputs &inputs,
                                            const std::vector<const BudgetEntry *> &entries);
/// Empty unless an entry has excused some inputs, and its counts may be too loose for these.
std::string looseCountNote(const Judgement &judgement, const GateInputs &inputs,
                           const std::vector<const BudgetEntry *> &entries);

} // namespace ulpscope
