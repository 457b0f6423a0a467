// The part of the reference that settles most inputs without MPFR, a slice at a time.
#include "oracles/reference/expectation_loops.h"
#include "oracles/reference/reference.h"
#include "oracles/reference/rounded_estimate.h"

namespace ulpscope {
namespace {

/// Above this, what a long double has beyond its nearest double is itself a normal double.
constexpr double leastSplitValue = 0x1p-960;
/// Below this, even an f64 rounds to zero, with an error too small for any figure.
constexpr long double vanishingInDouble = 0x1p-1140L;
/// This many doublings take anything larger above `leastSplitValue`.
constexpr int liftOfTiny = 200;
/// Above this, every format has overflowed.
constexpr long double beyondDouble = 0x1.001p1024L;

bool isRegular(double value) { return std::abs(value) > 0 && std::abs(value) < INFINITY; }

} // namespace

struct Reference::Slices {
  RealOperands operands;
  Estimates estimates;
  // For a caller that has no slices of its own.
  InputSlice inputs;
  ExpectedSlice expected;
};

Reference::Slices &Reference::scratchSlices() {
  if (!scratch) {
    scratch = std::make_shared<Slices>();
    for (Slice<double> &unused : scratch->operands.x)
      unused.fill(1);
  }
  return *scratch;
}

void Reference::expect(std::span<const Input> inputs, std::span<Expected> expected) {
  Slices &slice = scratchSlices();
  for (size_t done = 0; done < inputs.size(); done += sliceSize) {
    slice.inputs.load(inputs.subspan(done, std::min(sliceSize, inputs.size() - done)), formats.arity());
    expect(slice.inputs, slice.expected);
    for (size_t i = 0; i < slice.inputs.size(); ++i)
      expected[done + i] = slice.expected.at(i);
  }
}

void Reference::estimateSlice() {
  const RealOperands &operands = scratch->operands;
  const OperandSlices &x = operands.x;
  Estimates &estimates = scratch->estimates;
  if (meaning.estimate) {
    meaning.estimate(x, operands.count, estimates);
    slices::dropIrregular(operands, estimates);
  } else if (usesBatch) {
    meaning.batch(x[0].data(), x[1].data(), estimates.head.data(), operands.count);
    slices::estimateFromBatch(meaning, operands, estimates);
  } else if (meaning.precise != nullptr) {
    meaning.precise(x[0].data(), x[1].data(), estimates.head.data(), estimates.low.data(), operands.count);
    slices::estimateFromPrecise(operands, estimates);
  } else {
    std::fill_n(estimates.low.begin(), operands.count, NAN);
  }
  if (meaning.closedForm != nullptr)
    meaning.closedForm({x, operands.areRegular, operands.count, estimates});
}

void Reference::expectQuickly(const InputSlice &inputs, ExpectedSlice &expected, Answers answers) {
  Slices &slice = scratchSlices();
  slices::loadOperands(formats, inputs, slice.operands);
  estimateSlice();
  // For most cells, the vector loop does all that `settle` and `rounded` would.
  const Format &format = *formats.result;

  const bool isPlain = format.hasInfinity() && rounding == Rounding::NearestEven && !excludesNaN && !excludesInfinity;
  const bool anyUnsettled = !isPlain || slices::roundEstimates(format, slice.operands, slice.estimates, expected);
  const auto undefined = meaning.isDefinedWhereRegular && slice.operands.areAllRegular ? nullptr : meaning.undefined;
  if (!anyUnsettled && undefined == nullptr && !meaning.isRuledOut)
    return;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Input &input = inputs.inputs[i];
    const bool isDefined = undefined == nullptr || (meaning.isDefinedWhereRegular && slice.operands.areRegular[i] != 0);
    const bool mayBeRuledOut =
        isPlain && meaning.isRuledOut && (slice.operands.areRegular[i] == 0 || !format.isFinite(expected.want[i]));
    if (!isPlain || mayBeRuledOut || (expected.marks[i] & ExpectedSlice::unsettled) != 0 ||
        (!isDefined && undefined(formats, input))) {
      std::optional<Expected> known = fromSlice(i);
      if (!known && isPlain && answers == Answers::Tentative)
        known = tentatively(slice.estimates.at(i));
      expected.set(i, settle(input, known));
    }
  }
}

std::optional<Expected> Reference::fromSlice(size_t place) const {
  const Slices &slice = *scratch;
  const Estimate estimate = slice.estimates.at(place);
  if (std::isnan(estimate.low)) {
    const double first = slice.operands.x[0][place];
    const double second = slice.operands.x[1][place];
    const bool hasNaNBesideNumber =
        (std::isnan(first) && isRegular(second)) || (isRegular(first) && std::isnan(second));
    if (meaning.passesNaN && meaning.arity == 2 && hasNaNBesideNumber)
      return exactly(NAN);
    const bool hasExtended =
        meaning.extended != nullptr && !usesBatch && std::numeric_limits<long double>::digits >= 64;
    if (!hasExtended || slice.operands.areRegular[place] == 0)
      return std::nullopt;
    return fromExtended(meaning.extended(slice.operands.x[0][place], slice.operands.x[1][place]));
  }
  if (isRegular(estimate.head))
    return fromEstimate(estimate);
  // What an overflow or a vanishing value gives, and the sign of a cancelled sum, depend on the mode.
  if (!roundsToNearestEven() && !std::isnan(estimate.head))
    return std::nullopt;
  return estimate.head == 0 && estimate.high > 0 ? vanishing(estimate.head) : exactly(estimate.head);
}

std::optional<Expected> Reference::fromExtended(long double value) const {
  const Format &format = *formats.result;
  const auto head = static_cast<double>(value);
  const long double vanishingBelow = format.width == 64 ? vanishingInDouble : leastSplitValue;
  if (!roundsToNearestEven() && (std::isinf(head) || std::abs(value) <= leastSplitValue))
    return std::nullopt;
  if (std::isnan(head) || std::abs(value) > beyondDouble)
    return exactly(head);
  if (std::abs(value) <= vanishingBelow)
    return value == 0 && !meaning.neverZero ? std::nullopt : vanishing(head);
  if (std::isinf(head))
    return std::nullopt;
  const int lift = std::abs(head) > leastSplitValue ? 0 : liftOfTiny;
  const long double lifted = value * powerOfTwo(lift);
  const auto liftedHead = static_cast<double>(lifted);
  return fromEstimate(
      Estimate::around(liftedHead, static_cast<double>(lifted - liftedHead) / liftedHead, extendedError), lift);
}

bool Reference::tellsSide(const Estimate &estimate, double offset, double doubt) const {
  if (estimate.low == estimate.high)
    return true;
  const Format &format = *formats.result;
  const bool isOneSided = estimate.low >= 0 || estimate.high <= 0;
  const bool isNearHead = std::max(-estimate.low, estimate.high) < powerOfTwo(-format.precision - 2);
  const bool hugsHead =
      isOneSided && isNearHead && offset != 0 && format.toDouble(format.nearest(estimate.head)) == estimate.head;
  return !isToNearest(rounding) && (std::abs(offset) > doubt || hugsHead);
}

std::optional<Expected> Reference::fromEstimate(const Estimate &estimate, int lift) const {
  const RoundedEstimate nearest =
      roundEstimate(estimate, formats.result->minExponent() + lift, formats.result->fractionBits());
  if (std::isnan(nearest.doubt) || (!roundsToNearestEven() && !tellsSide(estimate, nearest.offset, nearest.doubt)))
    return std::nullopt;
  const bool negative = std::signbit(estimate.head);
  return rounded(negative, nearest.units,
                 {.offset = negative ? -nearest.offset : nearest.offset,
                  .doubt = nearest.doubt,
                  .unitExponent = static_cast<int>(nearest.unitExponent) - lift,
                  .region = nearest.isTiny != 0 ? Region::Subnormal : Region::Normal});
}

std::optional<Expected> Reference::tentatively(const Estimate &estimate) const {
  const Format &format = *formats.result;
  const double reach = std::max(-estimate.low, estimate.high);
  if (!meaning.estimate || !(reach < closeToHead))
    return std::nullopt;
  // At the least normal number, the side decides the region.
  const Bits want = format.nearest(estimate.head);
  if (format.toDouble(want) != estimate.head || format.magnitude(want) <= format.smallestNormal())
    return std::nullopt;
  return Expected{.want = want,
                  .doubt = reach * powerOfTwo(format.precision),
                  .unitExponent = format.unitExponent(std::ilogb(estimate.head)),
                  .isTentative = true};
}

std::optional<Expected> Reference::vanishing(double sign) const {
  if (!formats.result->hasZero)
    return std::nullopt;
  Expected expected = exactly(std::copysign(0.0, sign));
  expected.doubt = vanishingDoubt;
  expected.region = Region::Subnormal;
  return expected;
}

} // namespace ulpscope
