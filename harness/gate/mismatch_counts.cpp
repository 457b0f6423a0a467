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
  if (most != sampled || (inputs.isSeeded() && inputs.sampling() == entry.sampledWith))
    return fmt::format(
        "{} has spread to {}, and {} allows {}. The example may be an old one; a baseline tells the new ones", subject,
        counted(seen, "input"), entry.place, most);
  const std::string facts =
      fmt::format("{} may have spread: it is at {}, and {} allows {} in {}", subject, counted(seen, "input"),
                  entry.place, entry.maxSampled.value_or(0), entry.sampledWith.text());
  if (inputs.isAlike(entry))
    return fmt::format("{}, which makes {} here", facts, most);
  return fmt::format("{}. This gate has other inputs; if the code has not changed, {}", facts,
                     inputs.isSeeded() ? "draft a file for them" : "--write-budgets with --loosen counts them");
}

} // namespace

Sampling GateInputs::sampling() const {
  const std::string noun = coverage.kind == InputKind::Search ? Sampling::ofSearch : Sampling::ofSamples;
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

std::string looseCountNote(const Judgement &judgement, const GateInputs &inputs,
                           const std::vector<const BudgetEntry *> &entries) {
  for (const auto &[place, charge] : judgement.charges) {
    const BudgetEntry &entry = *entries.at(place);
    const bool isLeftToCount = entry.maxCount && !inputs.isSeeded();
    if (entry.maxSampled && !inputs.isAsMany(entry) && !isLeftToCount)
      return fmt::format("{} was counted in {}, so with these inputs a known mismatch could spread unnoticed",
                         entry.place, entry.sampledWith.text());
  }
  return "";
}

} // namespace ulpscope
