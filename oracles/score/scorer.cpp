#include "oracles/score/scorer.h"

#include <utility>

namespace ulpscope {

Scorer::Scorer(Reference &reference)
    : reference(reference), format(*reference.signature().result), grid(reference.signature()),
      absolutes{AbsoluteSearch(reference), AbsoluteSearch(reference)}, hasSkipped(grid.size()) {
  bins.reserve(grid.size() * regionNames.size());
  for (uint64_t index = 0; index < grid.size(); ++index)
    for (const Region region : allRegions)
      bins.push_back({.index = index, .region = region});
}

Bin &Scorer::binOf(const Input &input, Region region) { return bins[placeOfBin(grid.binOf(input), region)]; }

void Scorer::score(const Input &input, Expected &expected, Bits got) {
  ++totals.inputs;
  if (expected.skipped) {
    skip(input, 1);
    totals.undecided += expected.undecided ? 1 : 0;
    totals.poison += expected.isPoison ? 1 : 0;
    return;
  }
  const Witness witness = Witness::of(format, input, expected, got);
  Bin &bin = binOf(input, expected.region);
  ++bin.count;
  bin.digest += digestTermOf(witness, reference.signature().arity());
  if (const auto special = specialMismatch(format, got, expected.want)) {
    countSpecial(bin, *special, {1, witness});
    return;
  }
  const uint64_t wrong = witness.got != witness.want ? 1 : 0;
  countWrong(bin, {wrong, witness});
  if (!format.isFloat()) {
    if (wrong != 0)
      raise(bin, {1, witness});
  } else if (format.isFinite(got)) {
    scoreFinite(witness, expected, bin);
  }
}

Standing Scorer::standingIn(Region region) {
  return {totals.in(region).maxSteps, absoluteIn(region).floor(), absoluteIn(region).firstExact()};
}

std::vector<size_t> Scorer::scoreUneventful(const SliceResults &slice, std::span<const uint8_t> repeats,
                                            Readings &readings) {
  if (!format.isFloat() || !format.hasInfinity() || reference.part() == Part::Norm)
    return slice.inputs.places();
  const bool keepsExampleOfWrong = reference.op().isCorrectlyRounded && !reference.op().isExact;
  takeReadings(reference.signature(), slice, {standingIn(Region::Normal), standingIn(Region::Subnormal)},
               keepsExampleOfWrong, readings);
  for (size_t i = 0; i < repeats.size(); ++i)
    if (repeats[i] != 0)
      readings.figures[i] = Readings::eventful;

  return countTogether(slice, readings) ? std::vector<size_t>() : countSingly(slice, readings);
}

bool Scorer::countTogether(const SliceResults &slice, const Readings &readings) {
  const std::optional<ReadingsTotal> total = totalInOneBin(reference.signature(), slice, readings);
  if (!total)
    return false;
  Bin &bin = binOf(slice.inputs.inputs[0], slice.expected.regionAt(0));
  if (bin.worst.yieldsTo(total->mostFigure, {total->leastOperand}))
    return false;
  bin.count += slice.inputs.size();
  bin.digest += total->digest;
  countWrong(bin, {total->wrong});
  totals.inputs += slice.inputs.size();
  for (size_t bar = 0; bar < totals.histogram.size(); ++bar)
    totals.histogram[bar] += total->inBars[bar];
  return true;
}

std::vector<size_t> Scorer::countSingly(const SliceResults &slice, const Readings &readings) {
  const std::span<const Input> inputs = slice.inputs.inputs;
  // First, so that the bins are on their way from memory.
  Slice<uint32_t> indices;
  Slice<Bin *> places;
  grid.binsOf(inputs, indices);
  for (size_t i = 0; i < inputs.size(); ++i) {
    places[i] = &bins[placeOfBin(indices[i], slice.expected.regionAt(i))];
    __builtin_prefetch(&places[i]->count);
    __builtin_prefetch(&places[i]->worst.at);
  }
  std::vector<size_t> left;
  std::array<uint64_t, Readings::noBar + 1> inBars{};
  uint64_t wrong = 0;
  uint64_t wrongIfSubnormal = 0;
  for (size_t i = 0; i < inputs.size(); ++i) {
    Bin &bin = *places[i];
    // Equal figures are common, so the branch that tells them apart would be mispredicted.
    const double toBeat = bin.worst.ulp + (static_cast<double>(inputs[i][0] > bin.worst.at.input[0]) * halfQuantum(0));
    if (readings.figures[i] >= toBeat && bin.worst.yieldsTo(readings.figures[i], inputs[i])) [[unlikely]] {
      left.push_back(i);
      continue;
    }
    ++bin.count;
    bin.digest += readings.digestTerms[i];
    bin.wrong += readings.areWrong[i];
    ++inBars[readings.bars[i]];
    wrong += readings.areWrong[i];
    wrongIfSubnormal += readings.areWrong[i] & slice.expected.marks[i] & ExpectedSlice::subnormal;
  }
  totals.inputs += inputs.size() - left.size();
  totals.in(Region::Normal).wrong += wrong - wrongIfSubnormal;
  totals.in(Region::Subnormal).wrong += wrongIfSubnormal;
  for (size_t bar = 0; bar < totals.histogram.size(); ++bar)
    totals.histogram[bar] += inBars[bar];
  return left;
}

void Scorer::scoreRepeat(const Input &input, Expected &expected, Bits got) {
  Repeats &repeats = totals.repeats;
  ++repeats.inputs;
  if (expected.skipped) {
    ++repeats.skipped;
    repeats.undecided += expected.undecided ? 1 : 0;
    return;
  }
  const Witness witness = Witness::of(format, input, expected, got);
  Bin &bin = binOf(input, expected.region);
  Bin repeat{.index = bin.index, .count = 1, .region = bin.region};
  repeat.digest = digestTermOf(witness, reference.signature().arity());
  if (const auto special = specialMismatch(format, got, expected.want)) {
    repeat.special[static_cast<size_t>(*special)] = 1;
    repeat.firstSpecial = witness;
  } else {
    repeat.wrong = witness.got != witness.want ? 1 : 0;
    raiseForRepeat(witness, expected, bin);
  }
  const auto [entry, isNew] = repeatedBins.try_emplace(bin.place(), repeat);
  if (!isNew)
    entry->second.merge(repeat);
}

void Scorer::raiseForRepeat(const Witness &witness, Expected &expected, Bin &bin) {
  if (!format.isFloat()) {
    if (witness.got != witness.want)
      raise(bin, {1, witness});
    return;
  }
  if (!format.isFinite(witness.got) || witness == bin.worst.at)
    return;
  const double most = figureBounds(format, expected, witness.got).high;
  if (bin.worst.yieldsTo(most, witness.input) || absoluteIn(expected.region).couldMatter(most, expected.unitExponent))
    raiseExactly(bin, witness, expected);
}

void Scorer::scoreFinite(const Witness &witness, Expected &expected, Bin &bin) {
  Figures &figures = totals.in(expected.region);
  figures.maxSteps = std::max(figures.maxSteps, stepsBetween(format, witness.got, witness.want));
  const FigureBounds bounds = figureBounds(format, expected, witness.got);
  const size_t bar = histogramBar(bounds.high);
  if (!bin.worst.yieldsTo(bounds.high, witness.input) && !figures.worst.yieldsTo(bounds.high, witness.input) &&
      !absoluteIn(expected.region).couldMatter(bounds.high, expected.unitExponent) &&
      (bar == 0 || bounds.low > histogramEdges[bar - 1])) {
    ++totals.histogram[bar];
    return;
  }
  ++totals.histogram[histogramBar(raiseExactly(bin, witness, expected))];
}

double Scorer::raiseExactly(Bin &bin, const Witness &witness, Expected &expected) {
  const double figure = reference.figure(witness.input, expected, witness.got);
  raise(bin, {figure, witness});
  absoluteIn(bin.region).note(witness, expected, figure);
  return figure;
}

void Scorer::countWrong(Bin &bin, const Occurrences &more) {
  bin.wrong += more.count;
  totals.in(bin.region).wrong += more.count;
  if (reference.op().isCorrectlyRounded && !reference.op().isExact)
    totals.misrounded.merge(more);
}

void Scorer::countSpecial(Bin &bin, Special kind, const Occurrences &more) {
  if (bin.specialCount() == 0 || more.example < bin.firstSpecial)
    bin.firstSpecial = more.example;
  bin.special[static_cast<size_t>(kind)] += more.count;
  totals.special[static_cast<size_t>(kind)].merge(more);
}

void Scorer::raise(Bin &bin, const Worst &worst) {
  bin.worst.merge(worst);
  totals.in(bin.region).worst.merge(worst);
}

bool Scorer::extendPlateau(const Plateau &more, uint64_t stretch) {
  if (!plateau || stretch != stretchOfPlateau || !plateau->leadsTo(more))
    return false;
  plateau->last = more.last;
  return true;
}

void Scorer::openPlateau(const Plateau &begun, uint64_t stretch) {
  closePlateau();
  plateau = begun;
  stretchOfPlateau = stretch;
}

void Scorer::closePlateau() {
  const std::optional<Plateau> closed = std::exchange(plateau, std::nullopt);
  const auto figureOf = [&](const Witness &witness, Expected expected) {
    return reference.figure(witness.input, expected, witness.got);
  };
  if (const std::optional<Witness> worst = closed ? closed->worstAfterFirst(reference, figureOf) : std::nullopt) {
    Expected expected = reference.expect(worst->input);
    raiseExactly(binOf(worst->input, expected.region), *worst, expected);
  }
}

void Scorer::skip(const Input &first, uint64_t count) {
  totals.skipped += count;
  hasSkipped[grid.binOf(first)] = true;
}

void Scorer::decline(const Input &input, bool isRepeat) {
  if (isRepeat) {
    ++totals.repeats.inputs;
    ++totals.repeats.skipped;
    ++totals.repeats.declined;
    return;
  }
  ++totals.inputs;
  ++totals.declined;
  skip(input, 1);
}

Tally Scorer::tally() {
  closePlateau();
  Tally tally = totals;
  for (const Region region : allRegions)
    tally.in(region).absolute = absoluteIn(region).largest();
  for (uint32_t index = 0; index < hasSkipped.size(); ++index)
    if (hasSkipped[index])
      tally.binsWithSkipped.push_back(index);
  std::vector<Bin> used;
  for (const Bin &bin : bins)
    if (bin.count != 0 || bin.worst.exists())
      used.push_back(bin);
  tally.profile = used;
  std::vector<Bin> repeated;
  repeated.reserve(repeatedBins.size());
  for (const auto &[place, bin] : repeatedBins)
    repeated.push_back(bin);
  tally.repeats.profile = repeated;
  return tally;
}

} // namespace ulpscope
