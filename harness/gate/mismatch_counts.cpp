#include "harness/gate/mismatch_counts.h"

#include "core/text.h"
#include "harness/gate/failures.h"

#include <fmt/format.h>

namespace ulpscope {
namespace {

std::string kindsText(const Rule &rule) {
  std::vector<std::string> kinds;
  for (size_t kind = 0; kind < mismatchKinds; ++kind)
    if (rule.allowed[kind])
      kinds.emplace_back(mismatchName(kind));
  return joined(kinds, " or ");
}

/// Empty if the entry's counts allow that many.
std::string excessText(const BudgetEntry &entry, const GateInputs &inputs, uint64_t seen) {
  const std::optional<uint64_t> sampled = inputs.sampledLimitOf(entry);
  const uint64_t most = std::min(entry.maxCount.value_or(UINT64_MAX), sampled.value_or(UINT64_MAX));
  if (seen <= most)
    return "";
  const std::string subject = "the known mismatch " + kindsText(entry.rule);
  if (most == sampled && !inputs.isAlike(entry))
    return fmt::format("{} may have spread: it is at {}, and {} allows {} in {}. This gate has other inputs; "
                       "if the code has not changed, --write-budgets with --loosen counts them",
                       subject, counted(seen, "input"), entry.place, most, entry.sampledWith.text());
  return fmt::format("{} has spread to {}, and {} allows {}. The example may be one that was known", subject,
                     counted(seen, "input"), entry.place, most);
}

} // namespace

Sampling GateInputs::sampling() const {
  const std::string noun = coverage.kind == InputKind::Search ? "steps of a search" : "samples";
  return {samples, noun + (coverage.ranges.empty() ? "" : " in " + joined(coverage.ranges, ", "))};
}

uint64_t GateInputs::withMargin(uint64_t seen) const {
  if (!isSeeded())
    return seen;
  // A search stays where it finds a fault, so its counts vary far more than those of samples.
  constexpr double searchMargin = 8;
  const double count = static_cast<double>(seen) * (coverage.kind == InputKind::Search ? searchMargin : 1);
  // The counts of two seeds differ by about √(2 · count). This is over five times that, and more for a rare fault.
  return static_cast<uint64_t>(count + (8 * std::sqrt(count)) + 16);
}

bool GateInputs::isAlike(const BudgetEntry &entry) const {
  return isSeeded() && entry.sampledWith.description == sampling().description;
}

std::optional<uint64_t> GateInputs::sampledLimitOf(const BudgetEntry &entry) const {
  if (!entry.maxSampled || !isAlike(entry))
    return entry.maxCount ? std::nullopt : entry.maxSampled;
  // Fewer samples need not show fewer, since the edge cases stay.
  const __uint128_t drawn = std::max(samples, entry.sampledWith.samples);
  return static_cast<uint64_t>(
      std::min<__uint128_t>(*entry.maxSampled * drawn / entry.sampledWith.samples, UINT64_MAX));
}

std::vector<GateFailure> excessMismatchesOf(const Result &result, const Judgement &judgement, const GateInputs &inputs,
                                            const std::vector<const BudgetEntry *> &entries) {
  std::vector<GateFailure> failures;
  for (const auto &[place, charge] : judgement.charges) {
    const BudgetEntry &entry = *entries.at(place);
    const std::string excess = excessText(entry, inputs, charge.count);
    if (excess.empty())
      continue;
    std::vector<GateFailure> kinds = failuresOfBreach(result, entry.rule, charge);
    kinds[0].what = excess;
    std::ranges::copy(kinds, std::back_inserter(failures));
  }
  return failures;
}

std::vector<std::string> looseCountNotes(const Judgement &judgement, const GateInputs &inputs,
                                         const std::vector<const BudgetEntry *> &entries) {
  std::vector<std::string> notes;
  for (const auto &[place, charge] : judgement.charges) {
    const BudgetEntry &entry = *entries.at(place);
    const bool fits = inputs.isAlike(entry) && inputs.sampling().samples >= entry.sampledWith.samples;
    const bool isLeftToCount = entry.maxCount && !inputs.isSeeded();
    if (entry.maxSampled && !fits && !isLeftToCount)
      notes.push_back(fmt::format("{} was counted in {}, so with these inputs its mismatch could spread unnoticed",
                                  entry.place, entry.sampledWith.text()));
  }
  return notes;
}

} // namespace ulpscope
