#include "oracles/rules/survey.h"

namespace ulpscope {

void Extent::merge(const Extent &other) {
  ulp = std::max(ulp, other.ulp);
  absolute = std::max(absolute, other.absolute);
  steps = std::max(steps, other.steps);
  mismatches |= other.mismatches;
}

void Sightings::merge(const Sightings &other) {
  if (other.count == 0)
    return;
  if (count == 0) {
    *this = other;
    return;
  }
  count += other.count;
  repeats += other.repeats;
  anyRefused |= other.anyRefused;
  if (count <= mostListed)
    listed.insert(listed.end(), other.listed.begin(), other.listed.end());
  else
    listed.clear();
  for (size_t i = 0; i < maxOperands; ++i) {
    lowest[i] = std::min(lowest[i], other.lowest[i]);
    highest[i] = std::max(highest[i], other.highest[i]);
  }
}

void Survey::merge(const Survey &other) {
  for (const auto &[place, bin] : other.bins) {
    BinSurvey &own = bins[place];
    own.inputs += bin.inputs;
    own.errors.merge(bin.errors);
    for (size_t kind = 0; kind < mismatchKinds; ++kind)
      own.sightings[kind].merge(bin.sightings[kind]);
  }
  for (const auto &[place, extent] : other.budgets)
    budgets[place].merge(extent);
  for (const auto &[place, use] : other.known) {
    known[place].inputs += use.inputs;
    known[place].faults += use.faults;
    known[place].charges += use.charges;
  }
}

Surveyor::Surveyor(const Reference &reference, std::vector<Rule> rules)
    : signature(reference.signature()), grid(signature), roundingError(reference.roundingError()),
      selector(signature, std::move(rules)) {}

BinSurvey &Surveyor::binOf(const Input &input, Region region) {
  return totals.bins[placeOfBin(grid.binOf(input), region)];
}

void Surveyor::addErrors(BinSurvey &bin, const Extent &errors) {
  bin.errors.merge(errors);
  for (const size_t place : selector.applying())
    totals.budgets[place].merge(errors);
}

void Surveyor::sight(BinSurvey &bin, size_t kind, const Input &input, const Expected &expected, uint64_t count,
                     bool isRepeat) {
  Sightings sighting{.count = count, .repeats = isRepeat ? count : 0};
  for (size_t i = 0; i < signature.arity(); ++i)
    sighting.lowest[i] = signature.operands[i]->rank(input[i]);
  sighting.highest = sighting.lowest;
  sighting.listed = {sighting.lowest};
  const auto refuses = [&](size_t place) {
    return !selector.allowsMismatch(selector.rule(place), kind, input, expected);
  };
  sighting.anyRefused = std::ranges::any_of(selector.applying(), refuses);
  bin.sightings[kind].merge(sighting);
  if (isRepeat)
    return;
  for (const size_t place : selector.knownMismatchesAt(input, expected))
    if (selector.rule(place).allowed[kind])
      totals.known[place].faults += count;
  for (const size_t place : selector.chargedFor(kind, input, expected))
    totals.known[place].charges += count;
}

void Surveyor::note(const Input &input, const Expected &expected, Bits got, bool isRepeat) {
  if (expected.skipped || !selector.select(input, expected))
    return;
  const Format &format = *signature.result;
  BinSurvey &bin = binOf(input, expected.region);
  ++bin.inputs;
  for (const size_t place : selector.knownMismatchesAt(input, expected))
    totals.known[place].inputs += isRepeat ? 0 : 1;

  Extent errors;
  if (const std::optional<size_t> kind = mismatchOf(format, got, expected.want)) {
    errors.mismatches.set(*kind);
    sight(bin, *kind, input, expected, 1, isRepeat);
  } else if (format.isFloat() && format.isFinite(got)) {
    errors.ulp = std::min(figureBounds(format, expected, got).high, got == expected.want ? roundingError : DBL_MAX);
    errors.absolute = absoluteBounds(format, expected, got).high;
    errors.steps = stepsBetween(format, got, expected.want);
  }
  addErrors(bin, errors);
}

bool Surveyor::note(const Block &block, const BlockBounds &bounds, const void *results) {
  const Format &format = *signature.result;
  if (block.shared.skipped)
    return true;
  if (!selector.isUniform(block.first, block.count) || (!format.isFloat() && bounds.wrong != 0))
    return false;
  if (!selector.select({block.first}, block.shared))
    return true;
  BinSurvey &bin = binOf({block.first}, block.shared.region);
  bin.inputs += block.count;
  Extent errors{.ulp = std::min(bounds.ulp, bounds.wrong == 0 ? 0.5 : DBL_MAX),
                .absolute = bounds.absolute,
                .steps = bounds.steps};
  if (bounds.anySpecial) {
    // The same rules cover the whole block, so the first few and the last of each kind say all.
    const auto *got = static_cast<const uint32_t *>(results);
    std::array<size_t, mismatchKinds> last{};
    std::array<uint64_t, mismatchKinds> seen{};

    for (size_t i = 0; i < block.count; ++i) {
      const std::optional<size_t> kind = mismatchOf(format, got[i], block.wantAt(i));
      if (!kind)
        continue;
      if (++seen[*kind] <= Sightings::mostListed)
        sight(bin, *kind, {block.first + i}, block.shared, 1);
      errors.mismatches.set(*kind);
      last[*kind] = i;
    }
    for (size_t kind = 0; kind < mismatchKinds; ++kind)
      if (seen[kind] > Sightings::mostListed)
        sight(bin, kind, {block.first + last[kind]}, block.shared, seen[kind] - Sightings::mostListed);
  }
  addErrors(bin, errors);
  return true;
}

bool Surveyor::note(const ResultRun &run) {
  const auto &[front, back] = run.ends;
  if (run.expected[0].skipped)
    return true;
  if (run.count <= Sightings::mostListed || !selector.isUniform(front.input[0], run.count))
    return false;
  note(front.input, run.expected[0], front.got);
  note(back.input, run.expected[1], back.got);
  if (!selector.select(front.input, run.expected[0]))
    return true;
  BinSurvey &bin = binOf(front.input, run.expected[0].region);
  bin.inputs += run.count - run.ends.size();
  if (const std::optional<size_t> kind = mismatchOf(*signature.result, front.got, run.expected[0].want))
    sight(bin, *kind, front.input, run.expected[0], run.count - run.ends.size());
  return true;
}

} // namespace ulpscope
