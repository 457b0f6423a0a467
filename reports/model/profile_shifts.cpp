#include "reports/model/profile_shifts.h"

#include "oracles/score/grid.h"
#include "reports/model/figure_text.h"

#include <fmt/format.h>

#include <set>
#include <utility>

namespace ulpscope {
namespace {

using Shift = Change::Shift;
using enum Shift::Kind;

/// One of two results, as far as both can be compared.
struct ComparedResult {
  const Result &result;
  /// Pooled, if either is.
  Tally tally;
  std::map<uint64_t, Bin> bins;

  ComparedResult(const Result &result, bool pools)
      : result(result), tally(pools ? pooled(result.tally) : result.tally) {
    for (const Bin &bin : tally.profile.bins())
      bins[bin.place()] = bin;
  }

  Bin at(uint64_t place) const { return bins.contains(place) ? bins.at(place) : Bin(); }
  std::optional<Witness> kept(const Witness &witness) const {
    return result.omits.isBrief ? std::nullopt : std::optional(witness);
  }
};

/// Finds the ways in which one side is worse than the other.
class ShiftFinder {
public:
  /// `forward` says that `to` is the newer.
  ShiftFinder(const ComparedResult &from, const ComparedResult &to, double tolerance, bool forward)
      : from(from), to(to), format(*to.result.cell.signature.result), tolerance(tolerance), forward(forward),
        wasCorrectlyRounded(!countsWrong(to.result.cell) && from.tally.overall().wrong == 0) {}

  std::vector<Shift> find(const std::set<uint64_t> &places) {
    for (const uint64_t place : places)
      compareBins(place);
    if (!hasBinCounts() && to.tally.skipped > from.tally.skipped)
      add({.kind = Lost}, "inputs with a result", from.tally.inputs - from.tally.skipped,
          to.tally.inputs - to.tally.skipped);
    // A baseline file counts wrong results for the cell alone.
    if (wasCorrectlyRounded && to.result.omits.isBrief && to.tally.overall().wrong > from.tally.specialCount())
      add({.size = 1}, "wrong", uint64_t{0}, to.tally.overall().wrong);
    if (isPooled() && format.isFloat())
      compareWithRegionMaxima();
    std::ranges::stable_sort(shifts, std::greater(),
                             [](const Shift &shift) { return std::pair(shift.witness.has_value(), shift.size); });
    return shifts;
  }

private:
  bool isPooled() const { return from.result.omits.isPooled || to.result.omits.isPooled; }
  const char *figureName() const { return to.result.cell.signature.isOfRows() ? "scaled" : "ULP"; }
  bool hasBinCounts() const { return from.result.hasBinCounts() && to.result.hasBinCounts(); }

  void add(Shift shift, const std::string &what, const auto &before, const auto &after) {
    if constexpr (std::is_integral_v<std::remove_cvref_t<decltype(before)>>) {
      shift.isCount = true;
      shift.inputs = std::max(before, after) - std::min(before, after);
    }
    const char *where = shift.region == Region::Subnormal ? "subnormal " : "";
    shift.text = fmt::format("{}{} {} → {}", where, what, forward ? before : after, forward ? after : before);
    shifts.push_back(shift);
  }

  bool hasGrown(const Worst &before, const Worst &after) const {
    return before.exists() && after.ulp - before.ulp > tolerance;
  }

  void addGrowth(Shift shift, const std::string &what, const Worst &before, const Worst &after) {
    if (!hasGrown(before, after))
      return;
    shift.witness = to.kept(after.at);
    shift.size = after.ulp / (before.ulp + 1);
    add(shift, what, figureText(before.ulp), figureText(after.ulp));
  }

  bool isSignOfZeroFree() const {
    return from.result.cell.code.hasFastmath("nsz") && to.result.cell.code.hasFastmath("nsz");
  }

  void compareSpecials(const Shift &where, const Bin &before, const Bin &after) {
    for (size_t kind = 0; kind < specialKinds; ++kind) {
      const auto special = static_cast<Special>(kind);
      if (after.special[kind] <= before.special[kind] || (special == Special::ZeroSign && isSignOfZeroFree()))
        continue;
      Shift shift = where;
      shift.kind = Mismatch;
      shift.special = special;
      const Witness &example = after.firstSpecial;
      if (before.special[kind] == 0 && specialMismatch(format, example.got, example.want) == special)
        shift.witness = to.kept(example);
      add(shift, specialNames[kind], before.special[kind], after.special[kind]);
    }
  }

  /// Where every result was a mismatch, a number is no cure unless half of its bits are right.
  void compareWithMismatches(Shift shift, const Bin &before, const Bin &after) {
    const bool wereZeros = before.special[static_cast<size_t>(Special::ZeroSign)] == before.specialCount();
    const double mostError = wereZeros ? 0.5 : std::ldexp(1, format.precision / 2);
    if (!forward || after.worst.ulp <= mostError + tolerance)
      return;
    shift.witness = to.kept(after.worst.at);
    add(shift, figureName(), std::string("only mismatches"), figureText(after.worst.ulp));
  }

  /// A mismatch that has become a wrong result is no loss.
  void compareWithRightResults(Shift shift, const Bin &before, const Bin &after) {
    if (after.wrong == 0 || after.wrong + after.specialCount() <= before.specialCount())
      return;
    shift.witness = to.kept(after.worst.at);
    shift.size = 1;
    add(shift, "wrong", before.wrong, after.wrong);
  }

  void compareErrors(const Shift &where, const Bin &before, const Bin &after) {
    if (!before.worst.exists() && before.specialCount() != 0)
      compareWithMismatches(where, before, after);
    else if (hasGrown(before.worst, after.worst))
      addGrowth(where, figureName(), before.worst, after.worst);
    else if (wasCorrectlyRounded)
      compareWithRightResults(where, before, after);
  }

  void compareBins(uint64_t place) {
    const Bin before = from.at(place);
    const Bin after = to.at(place);
    const Bin &either = to.bins.contains(place) ? after : before;
    Shift shift{.bin = either.index, .inputs = hasBinCounts() ? either.count : 0};
    if (!isPooled())
      shift.region = either.region;
    compareSpecials(shift, before, after);
    if (format.isFloat())
      compareErrors(shift, before, after);
    if (hasBinCounts() && after.count < before.count) {
      shift.kind = Lost;
      add(shift, "inputs with a result", before.count, after.count);
    }
    if (countsWrong(to.result.cell) && after.wrong > before.wrong) {
      shift.kind = Mismatch;
      if (before.wrong == 0 && after.worst.at.got != after.worst.at.want)
        shift.witness = to.kept(after.worst.at);
      add(shift, "wrong", before.wrong, after.wrong);
    }
  }

  /// What is known of `to` by region: its bins, or if they are pooled only those that hold its maxima.
  std::vector<Bin> binsByRegion() const {
    if (!to.result.omits.isPooled)
      return to.result.tally.profile.bins();
    const Grid grid(to.result.cell.signature);
    std::vector<Bin> bins;
    for (const Region region : allRegions)
      if (const Worst &worst = to.tally.in(region).worst; worst.exists())
        bins.push_back({.index = grid.binOf(worst.at.input), .worst = worst, .region = region});
    return bins;
  }

  /// In a pooled bin, one region's error can hide the other's. The cell's maximum in each region is a bound too.
  void compareWithRegionMaxima() {
    std::set<std::optional<uint64_t>> reported;
    for (const Shift &shift : shifts)
      if (shift.kind == Error)
        reported.insert(shift.bin);
    for (const Bin &bin : binsByRegion())
      if (!reported.contains(bin.index))
        addGrowth({.bin = bin.index, .region = bin.region},
                  bin.region == Region::Normal ? "normal maximum, ULP" : "maximum, ULP",
                  from.tally.in(bin.region).worst, bin.worst);
  }

  const ComparedResult &from;
  const ComparedResult &to;
  const Format &format;
  double tolerance;
  bool forward;
  bool wasCorrectlyRounded;
  std::vector<Shift> shifts;
};

bool binsDiffer(const ComparedResult &old, const ComparedResult &now, uint64_t place) {
  const Bin before = old.at(place);
  const Bin after = now.at(place);
  if (!old.result.omits.isBrief && !now.result.omits.isBrief)
    return before != after;
  const bool wrongDiffers = countsWrong(now.result.cell) && before.wrong != after.wrong;
  return before.worst.ulp != after.worst.ulp || before.special != after.special || wrongDiffers;
}

} // namespace

Tally pooled(Tally tally) {
  const auto [inputs, skipped, undecided, declined, profile] = std::exchange(tally.repeats, {});
  tally.merge({.inputs = inputs, .skipped = skipped, .undecided = undecided, .declined = declined, .profile = profile});
  tally.profile = tally.binades();
  return tally;
}

bool compareProfiles(Change &change, double tolerance) {
  const bool pools = change.old->omits.isPooled || change.now->omits.isPooled;
  const ComparedResult old(*change.old, pools);
  const ComparedResult now(*change.now, pools);
  std::set<uint64_t> places;
  for (const ComparedResult *side : {&old, &now})
    for (const auto &[place, bin] : side->bins)
      places.insert(place);
  std::set<uint64_t> changed;
  for (const uint64_t place : places)
    if (binsDiffer(old, now, place))
      changed.insert(std::max(old.at(place).index, now.at(place).index));
  change.changedBins = {changed.begin(), changed.end()};

  change.worse = ShiftFinder(old, now, tolerance, true).find(places);
  change.better = ShiftFinder(now, old, tolerance, false).find(places);
  if (!change.worse.empty())
    change.verdict = Change::Verdict::Regressed;
  else
    change.verdict = change.better.empty() ? Change::Verdict::Changed : Change::Verdict::Improved;
  return !changed.empty() || change.verdict != Change::Verdict::Changed || old.tally.digest() != now.tally.digest();
}

} // namespace ulpscope
