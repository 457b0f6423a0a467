#include "reports/model/compare.h"

#include "core/text.h"
#include "reports/model/profile_shifts.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

namespace ulpscope {
namespace {

using enum Change::Verdict;

/// Those that have no defined answer, which no kernel can change.
uint64_t undefinedIn(const Tally &tally) { return tally.skipped - tally.undecided - tally.declined; }

/// Empty if they can be compared.
std::string obstacle(const Result &old, const Result &now) {
  if (old.coverage.kind == InputKind::Search || now.coverage.kind == InputKind::Search)
    return "a search chooses its own inputs";
  if (old.cell.signature.names() != now.cell.signature.names())
    return fmt::format("different types: {} → {}", fmt::join(old.cell.signature.names(), " "),
                       fmt::join(now.cell.signature.names(), " "));
  if ((old.cell.meaning.reading == Reading::Stepwise) != (now.cell.meaning.reading == Reading::Stepwise))
    return "one kernel is judged over the reals, and the other stepwise; give both the same --reference";
  if (old.cell.meaning.isOwn() != now.cell.meaning.isOwn())
    return "one is judged against a spec, and the other against a kernel's own formula";
  const bool mustPool = old.omits.isPooled != now.omits.isPooled;
  const auto lacksRepeats = [](const Result &result) {
    return result.omits.isBrief && result.tally.repeats.inputs != 0;
  };
  if (mustPool && (lacksRepeats(old) || lacksRepeats(now)))
    return "one run counts repeated samples, which the baseline file does not keep";
  const Tally before = mustPool ? pooled(old.tally) : old.tally;
  const Tally after = mustPool ? pooled(now.tally) : now.tally;
  if (old.coverage.inputSet != now.coverage.inputSet || before.inputs != after.inputs)
    return fmt::format("different inputs: {} {} → {} {}", old.tally.inputs, inputKindName(old.coverage.kind),
                       now.tally.inputs, inputKindName(now.coverage.kind));
  if (undefinedIn(before) != undefinedIn(after))
    return fmt::format("different inputs were skipped: {} → {}", undefinedIn(before), undefinedIn(after));
  return "";
}

Change changeOfStatus(const Result &old, const Result &now) {
  Change change{.old = &old, .now = &now};
  change.note = fmt::format("{} → {}", statusName(old.outcome.status), statusName(now.outcome.status));
  if (!now.outcome.measured())
    change.note += ": " + firstLine(now.outcome.reason);
  if (old.outcome.measured())
    change.verdict = Regressed;
  else if (now.outcome.measured())
    change.verdict = old.outcome.status == Status::Failed ? Improved : Added;
  return change;
}

std::optional<Change> compareFigures(const Result &old, const Result &now, double tolerance) {
  if (old.outcome.status != now.outcome.status)
    return changeOfStatus(old, now);
  if (!now.outcome.measured())
    return std::nullopt;
  Change change{.verdict = Incomparable, .old = &old, .now = &now, .note = obstacle(old, now)};
  if (change.note.empty() && !compareProfiles(change, tolerance))
    return std::nullopt;
  return change;
}

/// Adds the shifts that only the comparison with an earlier tally shows.
void addShiftsFromBest(const Change &fromBest, Change &change) {
  const auto placeOf = [](const Change::Shift &shift) { return std::tuple(shift.bin, shift.region, shift.kind); };
  std::set<decltype(placeOf({}))> known;
  for (const Change::Shift &shift : change.worse)
    known.insert(placeOf(shift));
  for (Change::Shift shift : fromBest.worse) {
    shift.text += ", since its best";
    shift.isSinceBest = true;
    if (!known.contains(placeOf(shift)))
      change.worse.push_back(shift);
  }
  change.verdict = Regressed;
}

std::string labelOnAnyDevice(CellName cell) {
  cell.device.clear();
  return cell.label();
}

Environment settingsOf(const Run &run) {
  Environment settings = run.environment;
  for (const auto &[flag, values] : run.selection)
    settings["--" + flag] = joined(values, ",");
  return settings;
}

} // namespace

std::vector<std::string> differences(const Environment &old, const Environment &now) {
  std::set<std::string> names;
  for (const Environment *side : {&old, &now})
    for (const auto &[name, value] : *side)
      names.insert(name);
  std::vector<std::string> lines;
  for (const std::string &name : names) {
    const auto valueIn = [&](const Environment &side) { return side.contains(name) ? side.at(name) : "(none)"; };
    if (valueIn(old) != valueIn(now))
      lines.push_back(fmt::format("{}: {} → {}", name, valueIn(old), valueIn(now)));
  }
  return lines;
}

const char *verdictName(Change::Verdict verdict) {
  return std::array{
      "regressed", "improved", "changed", "added", "removed", "incomparable"}[static_cast<size_t>(verdict)];
}

std::optional<Change> compareCell(const Result &old, const Result &now, double tolerance) {
  std::optional<Change> change = compareFigures(old, now, tolerance);
  if (!now.outcome.measured() || (change && change->verdict == Incomparable))
    return change;
  for (const Result &best : old.earlierBests) {
    const std::optional<Change> fromBest = compareFigures(best, now, tolerance);
    if (fromBest && fromBest->verdict == Incomparable)
      return Change{.verdict = Incomparable, .old = &old, .now = &now, .note = fromBest->note};
    if (!fromBest || fromBest->verdict != Regressed)
      continue;
    if (!change)
      change = {.old = &old, .now = &now};
    addShiftsFromBest(*fromBest, *change);
  }
  return change;
}

Pairing::Pairing(const std::vector<CellName> &old, std::string against) : against(std::move(against)) {
  // Options may differ: their effect is often the very question.
  for (size_t place = 0; place < old.size(); ++place) {
    places.emplace(old[place].label(), place);
    places.emplace(labelOnAnyDevice(old[place]), place);
    if (CellName named = old[place]; !named.givenName().empty()) {
      named.lowering = named.givenName();
      places.emplace(labelOnAnyDevice(named), place);
    }
  }
}

std::optional<size_t> Pairing::partnerOf(const CellName &cell) const {
  CellName wanted = cell;
  if (!against.empty())
    wanted.lowering = against;
  auto found = places.find(wanted.label());
  if (found == places.end() && !against.empty())
    found = places.find(labelOnAnyDevice(wanted));
  return found == places.end() ? std::nullopt : std::optional(found->second);
}

Comparison::Comparison(const Run &old, const Run &now, const CompareOptions &options)
    : old(old), now(now), options(options), differences(ulpscope::differences(settingsOf(old), settingsOf(now))) {
  const Pairing pairing(cellNamesOf(old), options.against);
  std::vector<bool> isPaired(old.results.size());
  for (const Result &result : now.results) {
    const std::optional<size_t> place = pairing.partnerOf(result.cell.name());
    if (!place) {
      if (result.outcome.status != Status::Unsupported)
        changes.push_back({.verdict = Added, .now = &result, .note = "no partner in the old run"});
      continue;
    }
    isPaired[*place] = true;
    const Result &before = old.results[*place];
    const std::optional<Change> change = compareCell(before, result, options.tolerance);
    const bool isComparable = !change || change->verdict != Incomparable;
    if (before.outcome.measured() && isComparable)
      ++compared;
    if (change)
      changes.push_back(*change);
  }
  for (size_t place = 0; place < old.results.size(); ++place) {
    const Result &result = old.results[place];
    const bool isWanted = options.against.empty() || result.cell.code.lowering == options.against ||
                          result.cell.name().givenName() == options.against;
    if (isPaired[place] || !isWanted || !result.outcome.measured())
      continue;
    if (now.complete)
      changes.push_back({.verdict = Removed, .old = &result, .note = "no partner in the new run"});
    else
      changes.push_back({.verdict = Regressed, .old = &result, .note = "the new run is incomplete, and lacks it"});
  }
  std::ranges::stable_sort(changes, {}, &Change::verdict);
}

std::string pairingAdvice(const Comparison &comparison) {
  const auto isMeasured = [](const Result &result) { return result.outcome.measured(); };
  if (comparison.compared != 0 || !comparison.options.against.empty() ||
      std::ranges::none_of(comparison.now.results, isMeasured))
    return "";
  std::set<std::string> tried;
  for (const Result &result : comparison.old.results) {
    const std::string given = result.cell.name().givenName();
    const std::string name = given.empty() ? result.cell.code.lowering : given;
    if (!tried.insert(name).second)
      continue;
    if (Comparison(comparison.old, comparison.now, {.against = name}).compared != 0)
      return fmt::format("--against {} would pair them", shellQuoted(name));
  }
  return "";
}

std::string shiftText(const Result &result, const Change::Shift &shift) {
  return fmt::format("in {}: {}", shift.bin ? Grid(result.cell.signature).label(*shift.bin) : "the cell", shift.text);
}

} // namespace ulpscope
