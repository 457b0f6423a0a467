#include "harness/gate/mismatch_counts.h"

#include "core/text.h"
#include "harness/gate/failures.h"

#include <fmt/format.h>

namespace ulpscope {
namespace {

std::string descriptionOf(const Coverage &coverage) {
  const std::string ranges = coverage.ranges.empty() ? "" : " in " + joined(coverage.ranges, ", ");
  return inputKindName(coverage.kind) + " inputs" + ranges;
}

std::string kindsText(const Rule &rule) {
  std::vector<std::string> kinds;
  for (size_t kind = 0; kind < mismatchKinds; ++kind)
    if (rule.allowed[kind])
      kinds.emplace_back(mismatchName(kind));
  return joined(kinds, " or ");
}

} // namespace

std::optional<CountedInputs> countedInputsOf(const Coverage &coverage, uint64_t inputs) {
  if (coverage.kind == InputKind::Exhaustive)
    return std::nullopt;
  return CountedInputs{inputs, descriptionOf(coverage)};
}

uint64_t countWithMargin(uint64_t seen, const Coverage &coverage) {
  if (!followsSeed(coverage.kind))
    return seen;
  // A search stays where it finds a fault, so its counts vary far more than those of samples.
  constexpr double searchMargin = 8;
  const double count = static_cast<double>(seen) * (coverage.kind == InputKind::Search ? searchMargin : 1);
  // The counts of two seeds differ by about √(2 · count). This is over five times that, and more for a rare fault.
  return static_cast<uint64_t>(count + (8 * std::sqrt(count)) + 16);
}

bool countHoldsFor(const BudgetEntry &entry, const Coverage &coverage, uint64_t inputs) {
  if (!entry.countedOn)
    return entry.rule.maxCount.has_value();
  return entry.countedOn->description == descriptionOf(coverage) && inputs <= entry.countedOn->count;
}

std::vector<GateFailure> excessMismatchesOf(const Result &result, const Judgement &judgement,
                                            const std::vector<const BudgetEntry *> &entries) {
  std::vector<GateFailure> failures;
  for (const auto &[place, charge] : judgement.charges) {
    const BudgetEntry &entry = *entries.at(place);
    const uint64_t most = entry.rule.maxCount.value_or(0);
    if (charge.count <= most || !countHoldsFor(entry, result.coverage, result.tally.inputs))
      continue;
    std::vector<GateFailure> kinds = failuresOfBreach(result, entry.rule, charge);
    kinds[0].what = fmt::format("the known mismatch {} has spread to {}, and {} allows max_count = {}",
                                kindsText(entry.rule), counted(charge.count, "input"), entry.place, most);
    std::ranges::copy(kinds, std::back_inserter(failures));
  }
  return failures;
}

std::vector<std::string> uncheckedCountNotes(const Result &result, const Judgement &judgement,
                                             const std::vector<const BudgetEntry *> &entries) {
  std::vector<std::string> notes;
  for (const auto &[place, charge] : judgement.charges)
    if (const BudgetEntry &entry = *entries.at(place); !countHoldsFor(entry, result.coverage, result.tally.inputs))
      notes.push_back(fmt::format("{} excuses {} with no check of its max_count, which was counted on other inputs",
                                  entry.place, counted(charge.count, "input")));
  return notes;
}

} // namespace ulpscope
