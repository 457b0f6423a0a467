#include "reports/compare.h"

#include "core/text.h"
#include "reports/merge.h"
#include "reports/summary.h"

#include <fmt/format.h>

namespace ulpscope {
namespace {

using enum Change::Verdict;

/// Adds the ways in which `to` is worse than `from`. `forward` says that `to` is the newer.
void findShifts(const Format &format, const Bin &from, const Bin &to, double tolerance, bool forward,
                std::vector<Change::Shift> &shifts) {
  const auto add = [&](const std::string &what, const auto &before, const auto &after) -> Change::Shift & {
    return shifts.emplace_back(to.index,
                               fmt::format("{} {} → {}", what, forward ? before : after, forward ? after : before));
  };
  for (size_t kind = 0; kind < specialKinds; ++kind) {
    if (to.special[kind] <= from.special[kind])
      continue;
    Change::Shift &shift = add(specialNames[kind], from.special[kind], to.special[kind]);
    if (from.special[kind] == 0 && specialMismatch(format, to.oddity.got, to.oddity.want) == static_cast<Special>(kind))
      shift.witness = to.oddity;
  }
  if (to.count < from.count)
    add("inputs with a result", from.count, to.count);
  if (!format.isFloat() && to.wrong > from.wrong)
    add("wrong", from.wrong, to.wrong).witness = from.wrong == 0 ? std::optional(to.worst.at) : std::nullopt;
  if (format.isFloat() && from.worst.exists() && to.worst.ulp - from.worst.ulp > tolerance) {
    Change::Shift &shift = add("ULP", figureText(from.worst.ulp), figureText(to.worst.ulp));
    shift.witness = to.worst.at;
    shift.size = to.worst.ulp / (from.worst.ulp + 1);
  }
}

void compareProfiles(Change &change, double tolerance) {
  std::map<uint64_t, std::array<Bin, 2>> bins;
  for (const Bin &bin : change.old->tally.profile)
    bins[bin.index] = {bin, Bin{.index = bin.index}};
  for (const Bin &bin : change.now->tally.profile)
    bins[bin.index] = {bins.contains(bin.index) ? bins[bin.index][0] : Bin{.index = bin.index}, bin};
  const Format &format = *change.now->signature.result;
  for (const auto &[index, pair] : bins) {
    if (pair[0] != pair[1])
      change.changedBins.push_back(index);
    findShifts(format, pair[0], pair[1], tolerance, true, change.worse);
    findShifts(format, pair[1], pair[0], tolerance, false, change.better);
  }
  for (auto *shifts : {&change.worse, &change.better})
    std::ranges::stable_sort(*shifts, std::greater(), [](const Change::Shift &shift) {
      return std::pair(shift.witness.has_value(), shift.size);
    });
  change.verdict = !change.worse.empty() ? Regressed : !change.better.empty() ? Improved : Changed;
}

/// Empty if they can be compared.
std::string obstacle(const Result &old, const Result &now) {
  if (old.coverage.kind == "search" || now.coverage.kind == "search")
    return "a search chooses its own inputs";
  if (old.coverage.inputSet != now.coverage.inputSet || old.tally.inputs != now.tally.inputs)
    return fmt::format("different inputs: {} {} → {} {}", old.tally.inputs, old.coverage.kind, now.tally.inputs,
                       now.coverage.kind);
  if (old.tally.declined == now.tally.declined && old.tally.skipped != now.tally.skipped)
    return fmt::format("different inputs were skipped: {} → {}", old.tally.skipped, now.tally.skipped);
  return "";
}

/// Nothing if the cell did not change.
std::optional<Change> compareCell(const Result &old, const Result &now, double tolerance) {
  Change change{.old = &old, .now = &now};
  const Status was = old.outcome.status;
  if (was != now.outcome.status) {
    change.note = fmt::format("{} → {}{}", statusName(was), statusName(now.outcome.status),
                              now.outcome.measured() ? "" : ": " + firstLine(now.outcome.reason));
    if (old.outcome.measured())
      change.verdict = Regressed;
    else if (now.outcome.measured())
      change.verdict = was == Status::Failed ? Improved : Added;
    return change;
  }
  if (!now.outcome.measured())
    return std::nullopt;
  change.verdict = Incomparable;
  change.note = obstacle(old, now);
  if (change.note.empty())
    compareProfiles(change, tolerance);
  return change.note.empty() && change.changedBins.empty() ? std::nullopt : std::optional(change);
}

Environment settingsOf(const Run &run) {
  Environment settings = run.environment;
  for (const auto &[flag, values] : run.selection.items())
    settings["--" + flag] = joined(values, ",");
  return settings;
}

} // namespace

const char *verdictName(Change::Verdict verdict) {
  return std::array{
      "regressed", "improved", "changed", "added", "removed", "incomparable"}[static_cast<size_t>(verdict)];
}

Comparison::Comparison(const Run &old, const Run &now, double tolerance)
    : old(old), now(now), tolerance(tolerance), differences(ulpscope::differences(settingsOf(old), settingsOf(now))) {
  // Options may differ: their effect is often the very question.
  std::map<std::string, const Result *> unmatched;
  for (const Result &result : old.results)
    unmatched[result.cell.label()] = &result;
  for (const Result &result : now.results) {
    const auto match = unmatched.extract(result.cell.label());
    if (match.empty()) {
      if (result.outcome.status != Status::Unsupported)
        changes.push_back({.verdict = Added, .now = &result});
      continue;
    }
    const std::optional<Change> change = compareCell(*match.mapped(), result, tolerance);
    compared += match.mapped()->outcome.measured() && (!change || change->verdict != Incomparable) ? 1 : 0;
    if (change)
      changes.push_back(*change);
  }
  for (const auto &[label, result] : unmatched)
    if (result->outcome.measured())
      changes.push_back({.verdict = now.complete ? Removed : Regressed,
                         .old = result,
                         .note = now.complete ? "" : "the new run is incomplete, and lacks it"});
  std::ranges::stable_sort(changes, {}, &Change::verdict);
}

} // namespace ulpscope
