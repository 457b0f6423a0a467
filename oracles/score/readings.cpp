#include "oracles/score/readings.h"

#include "oracles/reference/lanewise.h"
#include "oracles/score/absolute_search.h"

// Highway compiles this file once for each instruction set, and the compiler vectorises its plain loops.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "oracles/score/readings.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ulpscope::HWY_NAMESPACE {
namespace {
using namespace lanewise;

template <typename Word>
HWY_FLATTEN void loadResults(const FloatFormat format, const SliceResults &slice, Readings &__restrict readings) {
  const auto *words = static_cast<const Word *>(slice.column.at(slice.offset));
  for (size_t i = 0, count = slice.inputs.size(); i < count; ++i)
    readings.results[i] = format.canonical(words[i]);
}

/// `digestKey` and `digestTerm`.
HWY_FLATTEN HWY_NOINLINE void findDigestTerms(const InputSlice &inputs, size_t arity, Readings &__restrict readings) {
  const size_t count = inputs.size();
  Slice<uint64_t> &keys = readings.digestTerms;
  std::copy_n(inputs.operands[0].begin(), count, keys.begin());
  for (size_t operand = 1; operand < arity; ++operand)
    for (size_t i = 0; i < count; ++i)
      keys[i] = extendDigestKey(keys[i], inputs.operands[operand][i]);
  uint64_t narrow = 0;
  for (size_t i = 0; i < count; ++i)
    narrow += oneIf((keys[i] | readings.results[i]) >> 32 == 0);
  if (narrow == 0) {
    for (size_t i = 0; i < count; ++i)
      readings.digestTerms[i] = wideDigestTerm(keys[i], readings.results[i]);
  } else if (narrow == count) {
    for (size_t i = 0; i < count; ++i)
      readings.digestTerms[i] = narrowDigestTerm(keys[i], readings.results[i]);
  } else {
    for (size_t i = 0; i < count; ++i)
      readings.digestTerms[i] = digestTerm(keys[i], readings.results[i]);
  }
}

/// As `roughError`, with its sign.
inline double errorOf(const FloatFormat &format, Bits got, Bits want, double offset, int64_t unitExponent) {
  const int64_t halved = oneIf(unitExponent > 0);
  const double difference = (format.ofFinite(got) * twoToThe(-halved)) - (format.ofFinite(want) * twoToThe(-halved));
  return timesTwoToThe(difference, halved - unitExponent) - offset;
}

inline uint64_t barOf(double figure) {
  uint64_t bar = 0;
#pragma GCC unroll 8
  for (const double edge : histogramEdges)
    bar += oneIf(figure > edge);
  return bar;
}

/// A `Standing`, with nothing optional. Only the first two operands order inputs here, which errs towards a look.
struct Limits {
  uint64_t maxSteps;
  double absolute;
  Bits exactFirst;
  Bits exactSecond;
};

inline Limits limitsOf(const Standing &standing) {
  const Input exact = standing.firstExact.value_or(Input{UINT64_MAX, UINT64_MAX});
  return {standing.maxSteps, standing.absolute, exact[0], exact[1]};
}

inline Limits choose(bool condition, const Limits &ifTrue, const Limits &ifFalse) {
  return {condition ? ifTrue.maxSteps : ifFalse.maxSteps, condition ? ifTrue.absolute : ifFalse.absolute,
          condition ? ifTrue.exactFirst : ifFalse.exactFirst, condition ? ifTrue.exactSecond : ifFalse.exactSecond};
}

/// 1 if a result could have the largest absolute error. It is at most about `error` ULP off, with `figure` kept.
inline int64_t mayRaiseAbsolute(const Limits &limits, Bits first, Bits second, double figure, double error,
                                int64_t unitExponent) {
  const double rank = std::max(figure < AbsoluteSearch::smallFigure ? 0 : figure, error * (1 + 0x1p-49));
  const double most = timesTwoToThe(rank, unitExponent);
  const int64_t isLater =
      oneIf(first > limits.exactFirst) | (oneIf(first == limits.exactFirst) & oneIf(second > limits.exactSecond));
  return oneIf(most >= limits.absolute) & (1 - (oneIf(most == 0) & isLater));
}

HWY_FLATTEN HWY_NOINLINE void measure(const FloatFormat format, const SliceResults &slice,
                                      const std::array<Standing, 2> &standings, int64_t showsWrong,
                                      Readings &__restrict readings) {
  const Limits ofNormal = limitsOf(standings[static_cast<size_t>(Region::Normal)]);
  const Limits ofSubnormal = limitsOf(standings[static_cast<size_t>(Region::Subnormal)]);
  const ExpectedSlice &expected = slice.expected;
  const auto &operands = slice.inputs.operands;
  for (size_t i = 0, count = slice.inputs.size(); i < count; ++i) {
    const Bits got = readings.results[i];
    const Bits want = format.canonical(expected.want[i]);
    const int64_t gotSize = format.magnitude(got);
    const int64_t wantSize = format.magnitude(want);
    const int64_t isWrong = oneIf(got != want);
    const int64_t areFinite = oneIf(std::max(gotSize, wantSize) < format.infinity);
    const int64_t isSpecial = isWrong & ((1 - areFinite) | oneIf((gotSize | wantSize) == 0));
    const int64_t isOdd = isSpecial | oneIf((expected.marks[i] & ExpectedSlice::skipped) != 0) |
                          (isWrong & oneIf((expected.marks[i] & ExpectedSlice::tentative) != 0));
    const int64_t hasNoError = (1 - isWrong) & oneIf((expected.marks[i] & ExpectedSlice::nearlyExact) != 0);

    const double error = errorOf(format, got, want, expected.offset[i], expected.unitExponent[i]);
    const FigureBounds bounds = FigureBounds::around(std::abs(error), expected.doubt[i]);
    const uint64_t bar = barOf(bounds.high);
    const bool haveOneSign = (got ^ want) == static_cast<Bits>(gotSize ^ wantSize);
    const uint64_t steps = haveOneSign ? std::abs(gotSize - wantSize) : static_cast<Bits>(gotSize) + wantSize;
    const Limits limits = choose((expected.marks[i] & ExpectedSlice::subnormal) != 0, ofSubnormal, ofNormal);
    const int64_t mayRaise =
        oneIf(steps > limits.maxSteps) | mayRaiseAbsolute(limits, operands[0][i], operands[1][i], bounds.high,
                                                          hasNoError != 0 ? 0 : std::abs(error) + expected.doubt[i],
                                                          expected.unitExponent[i]);
    const int64_t needsFigure = mayRaise | oneIf(barOf(bounds.low) != bar) | (isWrong & showsWrong);

    const double figure = areFinite != 0 ? bounds.high : Readings::noFigure;
    readings.figures[i] = (isOdd | (areFinite & needsFigure)) != 0 ? Readings::eventful : figure;
    readings.errors[i] = areFinite != 0 ? error : NAN;
    readings.bars[i] = areFinite != 0 ? bar : Readings::noBar;
    readings.areWrong[i] = isWrong;
  }
}

inline void takeReadings(const Signature &signature, const SliceResults &slice,
                         const std::array<Standing, 2> &standings, bool showsWrong, Readings &readings) {
  const FloatFormat format(*signature.result);
  const std::array byWidth{loadResults<uint8_t>, loadResults<uint16_t>, loadResults<uint32_t>, loadResults<uint64_t>};
  byWidth.at(std::countr_zero(signature.result->bytes()))(format, slice, readings);
  findDigestTerms(slice.inputs, signature.arity(), readings);
  measure(format, slice, standings, oneIf(showsWrong), readings);
}

/// The bits in which some of these differ.
inline uint64_t differingBits(const Slice<uint64_t> &values, size_t count) {
  uint64_t differing = 0;
  for (size_t i = 0; i < count; ++i)
    differing |= values[i] ^ values[0];
  return differing;
}

HWY_FLATTEN inline std::optional<ReadingsTotal> totalInOneBin(const Signature &signature, const SliceResults &slice,
                                                              const Readings &readings) {
  const size_t count = slice.inputs.size();
  for (size_t operand = 0; operand < signature.arity(); ++operand) {
    const Format &format = *signature.operands[operand];
    if (differingBits(slice.inputs.operands[operand], count) >> (format.isFloat() ? format.fractionBits() : 0) != 0)
      return std::nullopt;
  }
  if ((differingBits(slice.expected.marks, count) & ExpectedSlice::subnormal) != 0)
    return std::nullopt;
  // As integers, figures keep their order, and a loop over them can be vectorised.
  auto mostFigure = std::bit_cast<int64_t>(Readings::noFigure);
  Bits leastOperand = UINT64_MAX;
  uint64_t digest = 0;
  uint64_t wrong = 0;
  uint64_t barsInUse = 0;
  for (size_t i = 0; i < count; ++i) {
    mostFigure = std::max(mostFigure, std::bit_cast<int64_t>(readings.figures[i]));
    leastOperand = std::min(leastOperand, slice.inputs.operands[0][i]);
    digest += readings.digestTerms[i];
    wrong += readings.areWrong[i];
    barsInUse |= readings.bars[i];
  }
  ReadingsTotal total{std::bit_cast<double>(mostFigure), leastOperand, digest, wrong};
  for (uint64_t bar = 0; bar < total.inBars.size(); ++bar) {
    uint64_t inBar = 0;
    for (size_t i = 0, end = (bar & ~barsInUse) == 0 ? count : 0; i < end; ++i)
      inBar += oneIf(readings.bars[i] == bar);
    total.inBars[bar] = inBar;
  }
  return total;
}

} // namespace
} // namespace ulpscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ulpscope {

HWY_EXPORT(takeReadings);
void takeReadings(const Signature &signature, const SliceResults &slice, const std::array<Standing, 2> &standings,
                  bool showsWrong, Readings &readings) {
  HWY_DYNAMIC_DISPATCH(takeReadings)(signature, slice, standings, showsWrong, readings);
}

HWY_EXPORT(totalInOneBin);
std::optional<ReadingsTotal> totalInOneBin(const Signature &signature, const SliceResults &slice,
                                           const Readings &readings) {
  return HWY_DYNAMIC_DISPATCH(totalInOneBin)(signature, slice, readings);
}

} // namespace ulpscope
#endif
