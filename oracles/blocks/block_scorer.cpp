#include "oracles/blocks/block_scorer.h"

namespace ulpscope {
namespace {

/// How far a computed error near `error` may lie from the true one.
double margin(double error, double doubt) { return doubt + (error * 0x1p-49); }

double marginOf(const loops::Glance &glance, double error) {
  return glance.doubt + (error * loops::Glance::relativeDoubt);
}

/// Not negative, since the errors of special results are.
float floatBelow(double threshold) { return static_cast<float>(std::max(threshold * (1 - 0x1p-23), 0.0)); }

} // namespace

std::optional<Block> BlockScorer::fitted(const Op &meaning, const Block &block, const void *values) {
  constexpr uint32_t signBit = 0x80000000;
  constexpr uint32_t infinity = 0x7f800000;
  const auto want = static_cast<uint32_t>(block.shared.want);
  const auto *results = static_cast<const uint32_t *>(values);
  if (block.shared.isTentative)
    return loops::followRamp(results, want, 0, block.count) ? std::optional(block) : std::nullopt;
  const bool takesEitherZero = meaning.hasEitherZero && (want & infinity) == 0;
  if (block.shared.skipped || (want & ~signBit) > infinity || (!takesEitherZero && !meaning.hasEitherSign))
    return block;
  if (block.ramp && loops::followRamp(results, block.ramp->first, block.ramp->step, block.count))
    return block;
  const bool wantsZeros = block.ramp && block.ramp->step == 0 && (block.ramp->first & ~signBit) == 0;
  if (takesEitherZero && wantsZeros && loops::followRamp(results, block.ramp->first ^ signBit, 0, block.count)) {
    Block other = block;
    other.ramp = {results[0], 0};
    other.shared.want = results[0];
    return other;
  }
  const uint32_t largest = meaning.hasEitherSign ? infinity : 0;
  const auto mayBeRight = [&](uint32_t got) { return (got ^ (~want & signBit)) <= largest; };
  return std::count_if(results, results + block.count, mayBeRight) == 0 ? std::optional(block) : std::nullopt;
}

BlockBounds BlockScorer::score(Scorer &target, const Block &inputs, const void *values) {
  scorer = &target;
  block = &inputs;
  results.open(scorer->reference, inputs, values);
  bounds = {};
  scorer->totals.inputs += block->count;
  if (block->shared.skipped) {
    scorer->skip({block->first}, block->count);
    return bounds;
  }
  bin = &scorer->binOf({block->first}, block->shared.region);
  bin->count += block->count;
  const Format &format = scorer->format;
  if (!format.isFloat()) {
    scoreBooleans(static_cast<const uint8_t *>(values));
  } else {
    scoreFloats();
  }
  bin->wrong += bounds.wrong;
  scorer->totals.in(block->shared.region).wrong += bounds.wrong;
  return bounds;
}

void BlockScorer::scoreFloats() {
  const Format &format = scorer->format;
  if (scoreSteady() || scoreAtAGlance())
    return;
  uint64_t nans = 0;
  bin->digest += loops::digestFloats(block->first, results.all(), block->count, nans);
  if (format.isNaN(block->shared.want)) {
    countSpecial(Special::MissingNaN, block->count - nans);
    return;
  }
  block->fill();
  const loops::Census census = loops::takeCensus(results.all(), block->wants, block->count);
  countSpecial(Special::SpuriousNaN, nans);
  if (!format.isFinite(block->shared.want)) {
    countSpecial(Special::MissingInf, block->count - nans - census.equal);
    return;
  }
  countSpecial(Special::SpuriousInf, block->count - nans - census.finite);
  scoreFinite(census);
  if (census.finite != census.oppositeZeros)
    noteSmallErrors(census.equal == block->count);
}

bool BlockScorer::scoreSteady() {
  if (!block->ramp || scorer->format.isNaN(block->shared.want))
    return false;
  const double figure = FigureBounds::around(block->steadyError.value_or(0), block->doubt).high;
  const bool mayRaise = block->steadyError && figure > standingFigure();
  if ((mayRaise && !block->peaksAtAnEnd) ||
      !loops::followRamp(results.all(), block->ramp->first, block->ramp->step, block->count))
    return false;
  bin->digest += loops::digestResults(block->first, results.all(), sizeof(uint32_t), block->count);
  if (!block->steadyError)
    return true;
  bounds.ulp = figure;
  bounds.absolute = (*block->steadyError + block->doubt) * results.unitAt(0);
  scorer->totals.histogram[0] += block->count;
  if (mayRaise)
    raiseOver(0, block->count - 1);
  noteSmallErrors(true);
  return true;
}

bool BlockScorer::scoreAtAGlance() {
  const AbsoluteSearch &search = scorer->absoluteIn(block->shared.region);
  loops::Glance glance;
  if (block->rotation)
    glance =
        loops::glanceAtRotation(*block->rotation, results.all(), glanced.data(), glancedAbsolutes.data(), block->count);
  else if (block->cubic && !search.couldMatter(0, block->shared.unitExponent))
    glance = loops::glanceAtCubic(*block->cubic, block->reference.scale, block->doubt, block->shared.want,
                                  results.all(), glanced.data(), block->count);
  const std::optional<AboveEdges> above = glance.isSure ? countAboveEdges(glance) : std::nullopt;
  if (!above)
    return false;

  uint64_t nans = 0;
  bin->digest += glance.finite == block->count
                     ? loops::digestResults(block->first, results.all(), sizeof(uint32_t), block->count)
                     : loops::digestFloats(block->first, results.all(), block->count, nans);
  countSpecial(Special::SpuriousNaN, nans);
  countSpecial(Special::SpuriousInf, block->count - nans - glance.finite);
  if (glance.finite == 0)
    return true;
  addToHistogram(glance.finite, *above);
  Figures &figures = scorer->totals.in(block->shared.region);
  figures.maxSteps = std::max<uint64_t>(figures.maxSteps, glance.maxSteps);
  // A result is wrong if it is over half an ulp off, and none is near that.
  bounds.wrong = above->front();
  bounds.steps = glance.maxSteps;
  const FigureBounds top = FigureBounds::around(glance.most, marginOf(glance, glance.most));
  bounds.ulp = top.high;
  bounds.absolute = glance.mostAbsolute;
  raiseMaxima(top.low, [&](double threshold, size_t from) {
    const double least = (threshold - marginOf(glance, threshold)) / glance.unit;
    return loops::findGlanced(glanced.data(), floatBelow(least), from, block->count);
  });
  for (size_t i = 0; block->rotation && glance.mostRank > search.floor() && i < block->count; ++i) {
    const double least = (search.floor() * (1 - loops::Glance::relativeDoubt)) - loops::Rotation::absoluteDoubt;
    i = loops::findGlanced(glancedAbsolutes.data(), floatBelow(least), i, block->count);
    if (i < block->count)
      raiseAbsolute(i);
  }
  return true;
}

std::optional<BlockScorer::AboveEdges> BlockScorer::countAboveEdges(const loops::Glance &glance) const {
  AboveEdges above{};
  for (size_t bar = 0; bar < above.size() && glance.finite != 0; ++bar) {
    const double edge = histogramEdges[bar];
    // The last term covers the keeping of a figure, and the rounding of these ends to floats.
    const double margin = (marginOf(glance, edge) * (1 + 0x1p-10)) + (4 * halfQuantum(edge));
    if (glance.most < edge - margin)
      break;
    above[bar] = glance.finite;
    if (glance.least > edge + margin)
      continue;
    const auto low = static_cast<float>(std::max(edge - margin, 0.0) / glance.unit);
    const auto high = static_cast<float>((edge + margin) / glance.unit);
    const auto [perhaps, surely] = loops::countGlanced(glanced.data(), low, high, block->count);
    if (perhaps != surely)
      return std::nullopt;
    above[bar] = surely;
  }
  return above;
}

void BlockScorer::noteSmallErrors(bool allRight) {
  AbsoluteSearch &search = scorer->absoluteIn(block->shared.region);
  if (block->reference.scales != nullptr || !search.couldMatter(0, block->shared.unitExponent))
    return;
  const Gap error = allRight && block->steadyError ? block->errorOfWant(search.floor()) : Gap();
  if (error.bound < search.floor())
    return;
  if (error.isMonotonic && error.bound != 0) {
    search.noteEnds(results.witnessAt(0), results.witnessAt(block->count - 1));
    return;
  }
  // If no right result has an error, as for an exact op, the first stands for all.
  const bool isExact = block->doubt == 0 || error.bound == 0;
  for (size_t i = 0; i < block->count && (!isExact || search.floor() < 0); ++i)
    if (!specialMismatch(scorer->format, results.all()[i], block->wantAt(i))) {
      const Expected expected = results.expectedAt(i, /*isInTurn=*/!isExact);
      search.note(results.witnessAt(i), expected, results.figureAt(i));
    }
}

double BlockScorer::standingFigure() const {
  const Figures &figures = scorer->totals.in(block->shared.region);
  const double absolute = scorer->absoluteIn(block->shared.region).floor();
  return std::min({bin->worst.ulp, figures.worst.ulp,
                   block->reference.scales != nullptr ? DBL_MAX : absolute * block->reference.scale});
}

void BlockScorer::scoreBooleans(const uint8_t *values) {
  const std::span all(values, block->count);
  const auto isWrong = [want = static_cast<uint8_t>(block->shared.want)](uint8_t value) { return value != want; };
  bin->digest += loops::digestBytes(block->first, values, block->count);
  bounds.wrong = std::ranges::count_if(all, isWrong);
  if (bounds.wrong == 0)
    return;
  const size_t index = std::ranges::find_if(all, isWrong) - all.begin();
  scorer->raise(*bin, {1, {{block->first + index}, all[index], block->shared.want}});
}

void BlockScorer::countSpecial(Special kind, uint64_t count) {
  if (count == 0)
    return;
  bounds.anySpecial = true;
  const Occurrences &earlier = scorer->totals.special[static_cast<size_t>(kind)];
  const Input first{block->first};
  if (bin->specialCount() != 0 && bin->firstSpecial.input < first && earlier.count != 0 &&
      earlier.example.input < first) {
    // No example from here could be kept.
    scorer->countSpecial(*bin, kind, {count, {first}});
    return;
  }
  size_t index = 0;
  while (specialMismatch(scorer->format, results.all()[index], block->wantAt(index)) != kind)
    ++index;
  scorer->countSpecial(*bin, kind, {count, results.witnessAt(index)});
}

void BlockScorer::scoreFinite(const loops::Census &census) {
  countSpecial(Special::ZeroSign, census.oppositeZeros);
  const uint64_t counted = census.finite - census.oppositeZeros;
  if (counted == 0)
    return;
  Figures &figures = scorer->totals.in(block->shared.region);
  figures.maxSteps = std::max<uint64_t>(figures.maxSteps, census.maxSteps);
  const loops::ErrorSpread spread = results.measureAll(bounds.anySpecial);
  const FigureBounds top = FigureBounds::around(spread.most, block->doubt);
  const bool varying = block->reference.scales != nullptr;
  bounds.wrong = counted - census.equal;
  bounds.steps = census.maxSteps;
  bounds.ulp = top.high;
  bounds.absolute =
      varying ? spread.mostAbsolute : (spread.most + margin(spread.most, block->doubt)) * results.unitAt(0);
  addToHistogram(counted, countAboveEdges(spread, counted));
  raiseMaxima(top.low, [&](double threshold, size_t from) {
    const double least = std::max(threshold - margin(threshold, block->doubt), 0.0);
    return loops::findAtLeast(results.errors().data(), least, from, block->count);
  });
  if (!varying || spread.mostAbsolute < scorer->absoluteIn(block->shared.region).floor())
    return;
  for (size_t i = 0; i < block->count; ++i)
    if (results.errors()[i] >= 0)
      raiseAbsolute(i);
}

BlockScorer::AboveEdges BlockScorer::countAboveEdges(const loops::ErrorSpread &spread, uint64_t counted) {
  // A correctly rounded result is within half an ulp.
  const double most = bounds.wrong == 0 ? 0 : spread.most;
  const auto &errors = results.errors();
  AboveEdges above{};
  for (size_t bar = 0; bar < above.size(); ++bar) {
    const double edge = histogramEdges[bar] + halfQuantum(histogramEdges[bar]);
    const double low = edge - margin(edge, block->doubt);
    const double high = edge + margin(edge, block->doubt);
    if (most < low)
      break;
    above[bar] = counted;
    if (spread.least > high)
      continue;
    const auto [perhaps, surely] = loops::countBeyond(errors.data(), low, high, block->count);
    above[bar] = surely;
    for (size_t i = 0, doubtful = perhaps - surely; doubtful != 0; ++i) {
      if (errors[i] >= low && errors[i] <= high) {
        --doubtful;
        above[bar] += results.figureAt(i) > histogramEdges[bar] ? 1 : 0;
      }
    }
  }
  return above;
}

void BlockScorer::addToHistogram(uint64_t counted, const AboveEdges &above) {
  for (size_t bar = 0; bar < above.size(); ++bar) {
    scorer->totals.histogram[bar] += counted - above[bar];
    counted = above[bar];
  }
  scorer->totals.histogram.back() += counted;
}

template <typename Find> void BlockScorer::raiseMaxima(double leastOfTop, Find find) {
  // Only an input that could have the block's own largest figure, and could pass a standing one, needs a look.
  for (size_t i = 0; i < block->count; ++i) {
    const double standing = standingFigure();
    if (bounds.ulp <= standing)
      break;
    const double passing =
        keptFigure(standing) == standing ? standing + halfQuantum(standing) : standing - halfQuantum(standing);
    i = find(std::max({standing < 0 ? 0 : passing, leastOfTop - halfQuantum(leastOfTop), 0.0}), i);
    if (i < block->count)
      i = raiseOverPlateau(i);
  }
}

size_t BlockScorer::raiseOverPlateau(size_t first) {
  // Then the exact value is monotonic, so while the result stays the same, the error is largest at an end.
  const bool isMonotonic = block->reference.scales == nullptr && !bounds.anySpecial;
  const size_t alike =
      isMonotonic ? loops::countAlike(results.all() + first, sizeof(uint32_t), block->count - first) : 1;
  raiseOver(first, first + alike - 1);
  return first + alike - 1;
}

void BlockScorer::raiseOver(size_t first, size_t last) {
  // Often the error goes on rising through many blocks, and only the last of them matters.
  if (last - first >= blockSize / 2) {
    const Plateau plateau{results.witnessAt(first), results.witnessAt(last)};
    if (scorer->extendPlateau(plateau, block->stretch))
      return;
    raise(first);
    raise(last);
    scorer->openPlateau(plateau, block->stretch);
    return;
  }
  raise(first);
  if (last == first || results.boundsAt(last).high <= standingFigure())
    return;
  const double top = results.figureAt(last);
  if (top <= results.figureAt(first))
    return;
  size_t lowest = last;
  for (size_t below = first; below + 1 < lowest;) {
    const size_t middle = (below + lowest) / 2;
    if (results.figureAt(middle) < top)
      below = middle;
    else
      lowest = middle;
  }
  raise(lowest);
}

void BlockScorer::raise(size_t index) {
  if (results.boundsAt(index).high <= standingFigure())
    return;
  const double figure = results.figureAt(index);
  const Witness witness = results.witnessAt(index);
  scorer->raise(*bin, {figure, witness});
  // For a figure of this size, the search asks only for the ulp.
  const Expected known{.want = witness.want, .doubt = 1, .unitExponent = std::ilogb(results.unitAt(index))};
  if (figure >= AbsoluteSearch::smallFigure && block->reference.scales == nullptr)
    scorer->absoluteIn(block->shared.region).note(witness, known, figure);
}

void BlockScorer::raiseAbsolute(size_t index) {
  AbsoluteSearch &search = scorer->absoluteIn(block->shared.region);
  const double figure = std::max(results.boundsAt(index).high, 2 * AbsoluteSearch::smallFigure);
  // Of equal ranks, the lower input is kept.
  if (figure * results.unitAt(index) > search.floor())
    search.note(results.witnessAt(index));
}

} // namespace ulpscope
