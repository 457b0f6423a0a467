#include "oracles/reference/reference.h"
#include "core/error.h"
#include "oracles/reference/complex_reference.h"

namespace ulpscope {
namespace {

/// MPFR works this many bits beyond the type, which leaves a figure in doubt once in 2^18 inputs.
constexpr int guardBits = 40;
/// Enough to hold the difference of any two doubles, and the figure's own bits.
constexpr mpfr_prec_t wholeRangePrecision = 2304;

/// -1, 0 or 1: how a mode moves a magnitude from the nearest even one, where the exact one is `excess` ulps above that.
int roundingStep(Rounding mode, bool negative, double excess) {
  if (isToNearest(mode))
    return mode == Rounding::NearestAway && excess == 0.5 ? 1 : 0;
  if (truncates(mode, negative))
    return excess < 0 ? -1 : 0;
  return excess > 0 ? 1 : 0;
}

/// Whether every value between two ends gives this result the same verdict.
bool judgeAlike(const Format &format, const Expected &low, const Expected &high, Bits got) {
  const std::optional<Special> special = specialMismatch(format, got, low.want);
  if (special != specialMismatch(format, got, high.want))
    return false;
  // Either of two neighbours serves as the `want` that a special mismatch is shown with.
  if (special)
    return stepsBetween(format, low.want, high.want) <= 1;
  if (low.want != high.want || !format.isFinite(got))
    return low.want == high.want;
  const FigureBounds fromLow = figureBounds(format, low, got);
  const FigureBounds fromHigh = figureBounds(format, high, got);
  return fromLow.low == fromHigh.high && fromLow.high == fromHigh.low;
}

/// The bits that both ends round to, or else 0. Edge cases are found from it, and nothing is judged by it.
Bits likelyWant(const Format &format, const Undecided &doubt) {
  if (doubt.ends.empty() || !format.isFloat() || doubt.ends[0].nearest(format) != doubt.ends[1].nearest(format))
    return 0;
  return doubt.ends[0].nearest(format);
}

template <typename Answer> Expected unlessUnanswered(const Format &format, Answer answer) {
  try {
    return answer();
  } catch (const Undecided &doubt) {
    return {.want = likelyWant(format, doubt), .skipped = true, .undecided = true};
  } catch (const Poison &) {
    return {.skipped = true, .isPoison = true};
  } catch (const NoAnswer &) {
    return {.skipped = true};
  }
}

/// The fast references take it as a double, and the sign of a power depends on its last bit.
bool hasWideExponent(const Op &op, const Signature &signature) {
  return op.shape == Op::Shape::FloatAndInteger && signature.operands[1]->width > 32;
}

} // namespace

Reference::Reference(Op op, Signature signature, OracleMode mode, Rounding rounding, Promises promises)
    : meaning(std::move(op)), formats(std::move(signature)), oracle(mode), rounding(rounding),
      excludesNaN(promises.noNaN), excludesInfinity(promises.noInfinity),
      usesBatch(meaning.batch != nullptr && (meaning.isExact || formats.isNarrow())),
      working(formats.result->precision + guardBits) {
  ensure(formats.arity() == meaning.arity, "a signature has its op's operands");
  if (hasWideExponent(meaning, formats))
    oracle = OracleMode::Mpfr;
  if (meaning.exactIn != nullptr)
    meaning.exact = std::bind_front(meaning.exactIn, formats);
  ensure(meaning.exact || meaning.discrete, "an op has a meaning");
}

Expected Reference::exactly(double value) const {
  const Format &format = *formats.result;
  const Bits want = format.nearest(value);
  const bool isClamped = std::isinf(value) && format.isFinite(want);
  return {.want = want,
          .unitExponent = format.unitExponent(isClamped ? format.maxExponent() : format.minExponent()),
          .skipped = !format.expresses(value),
          .isClamped = isClamped};
}

Expected Reference::settle(const Input &input, const std::optional<Expected> &known) {
  Expected expected;
  if (meaning.undefined != nullptr && meaning.undefined(formats, input))
    expected = {.skipped = true};
  else if (meaning.discrete)
    expected = fromDiscrete(input);
  else if (const std::optional<Expected> quick = known ? known : fromBinade(input))
    expected = *quick;
  else
    expected = fromMpfrOnce(input);
  if (expected.isKink)
    expected = {.want = expected.want, .skipped = true, .isKink = true};
  addOperandFacts(input, expected);
  return expected;
}

void Reference::expect(const InputSlice &inputs, ExpectedSlice &expected, Answers answers) {
  if (oracle != OracleMode::Mpfr && !meaning.discrete) {
    expectQuickly(inputs, expected, answers);
    markNearlyExact(inputs, expected);
    return;
  }
  for (size_t i = 0; i < inputs.size(); ++i)
    expected.set(i, settle(inputs.inputs[i], std::nullopt));
}

Expected Reference::expect(const Input &input) {
  Expected expected;
  expect({&input, 1}, {&expected, 1});
  return expected;
}

Expected Reference::fromDiscrete(const Input &input) const {
  return unlessUnanswered(*formats.result, [&] { return Expected{.want = meaning.discrete(formats, input)}; });
}

Expected Reference::rounded(bool negative, uint64_t units, Expected expected) const {
  const Format &format = *formats.result;
  if (rounding != Rounding::NearestEven) {
    const int step = roundingStep(rounding, negative, negative ? -expected.offset : expected.offset);
    units += step;
    const int shift = negative ? -step : step;
    const double offset = expected.offset - shift;
    // A whole step away, a double has no room for the last bits of a small offset.
    if (offset + shift != expected.offset)
      expected.doubt += DBL_EPSILON;
    expected.offset = offset;
  }
  expected.want = format.compose(negative, units, expected.unitExponent);
  expected.skipped = negative && !format.hasSign;
  if (format.hasInfinity() && rounding == Rounding::NearestEven)
    return expected;
  const int topUnit = format.unitExponent(format.maxExponent());
  const bool overflows = scaled(static_cast<double>(units), expected.unitExponent) > format.toDouble(format.largest());
  if (overflows && (!format.hasNaN() || truncates(rounding, negative)))
    return {.want = format.withSign(format.largest(), negative),
            .unitExponent = topUnit,
            .skipped = expected.skipped,
            .isClamped = true};
  if (!format.hasZero && expected.region == Region::Subnormal)
    return {.unitExponent = expected.unitExponent,
            .region = Region::Subnormal,
            .skipped = expected.skipped,
            .isClamped = true};
  return expected;
}

void Reference::addOperandFacts(const Input &input, Expected &expected) const {
  bool isExcluded = false;
  bool isAllFinite = true;
  const auto note = [&](const Format &format, Bits bits) {
    isExcluded |= (excludesNaN && format.isNaN(bits)) || (excludesInfinity && format.isInfinite(bits));
    isAllFinite &= format.isFinite(bits);
  };
  for (size_t i = 0; i < formats.arity(); ++i) {
    const Format &format = *formats.operands[i];
    if (!format.isFloat())
      continue;
    if (format.isSubnormal(input[i]))
      expected.region = Region::Subnormal;
    note(format, input[i]);
  }
  if (formats.result->isFloat())
    note(*formats.result, expected.want);
  if (isExcluded || (!isAllFinite && meaning.isRuledOut && meaning.isRuledOut(input))) {
    expected.skipped = true;
    expected.undecided = false;
    expected.isPoison = false;
    expected.isKink = false;
  }
}

bool Reference::evaluateWithSign(const Input &input, BigFloat &out, bool isFromBelow) {
  ++calls;
  hasMetKink = false;
  for (size_t i = 0; i < formats.arity(); ++i)
    operands[i].assign(*formats.operands[i], input[i]);
  int ternary = 0;
  try {
    ternary = meaning.exact(out.get(), operands.data());
  } catch (const Kink &) {
    hasMetKink = true;
    ternary = (isFromBelow ? meaning.exactFromBelow : meaning.exactFromAbove)(out.get(), operands.data());
  }
  out.roundToOdd(ternary);
  if (rounding == Rounding::Downward && meaning.role == Op::Role::Sum && mpfr_zero_p(out.get()))
    signCancelledSum(out);
  return ternary == 0;
}

void Reference::signCancelledSum(BigFloat &zero) {
  for (BigFloat *term : {operands.data(), &operands[formats.arity() - 1]})
    mpfr_neg(term->get(), term->get(), MPFR_RNDN);
  meaning.exact(zero.get(), operands.data());
  mpfr_neg(zero.get(), zero.get(), MPFR_RNDN);
}

bool Reference::evaluate(const Input &input, BigFloat &out, bool isFromBelow) {
  try {
    return evaluateWithSign(input, out, isFromBelow);
  } catch (const EitherZero &) {
    mpfr_set_zero(out.get(), 1);
    return true;
  }
}

BigFloat Reference::exactValue(const Input &input, mpfr_prec_t precision) {
  BigFloat value(precision);
  evaluate(input, value);
  return value;
}

BigFloat Reference::exactValue(const Input &input, const Expected &expected, mpfr_prec_t precision) {
  BigFloat value(precision);
  if (expected.isExact())
    value.assign(*formats.result, expected.want);
  else
    evaluate(input, value, expected.isFromBelow);
  return value;
}

Expected Reference::fromMpfr(const Input &input, bool isFromBelow) {
  Expected expected;
  try {
    expected = unlessUnanswered(*formats.result,
                                [&] { return fromWorkingValue(evaluateWithSign(input, working, isFromBelow)); });
  } catch (const EitherZero &) {
    expected = exactly(0);
    expected.isEitherZero = true;
  }
  expected.isKink = hasMetKink;
  expected.isFromBelow = isFromBelow;
  return expected;
}

Expected Reference::fromMpfrOnce(const Input &input) {
  const Format &format = *formats.operands[0];
  const bool isRegular = !format.isFloat() || (format.isFinite(input[0]) && !format.isZero(input[0]));
  if (isRegular || formats.arity() != 1 || oracle == OracleMode::Mpfr)
    return fromMpfr(input);
  // MPFR is given only the sign of a NaN.
  const Bits key = canonical(format, input[0]) | (input[0] & format.signBit());
  if (!ofIrregular.contains(key))
    ofIrregular[key] = fromMpfr(input);
  return ofIrregular[key];
}

bool Reference::dependsOn(const Expected &expected, Bits got) const {
  if (entry == Part::Norm)
    return false;
  if (expected.skipped)
    return expected.undecided || expected.isKink;
  if (expected.isTentative)
    return got != expected.want;
  const Format &format = *formats.result;
  if (!format.isFloat() || got != (expected.want ^ format.signBit()))
    return false;
  return expected.isEitherZero || meaning.hasEitherSign ||
         (meaning.hasEitherZero && format.isZero(expected.want) && format.isZero(got));
}

Expected Reference::decideFor(const Input &input, const Expected &expected, Bits got) {
  if (!dependsOn(expected, got))
    return expected;
  if (expected.isTentative)
    return decideFor(input, expect(input), got);
  if (expected.isKink)
    return decideKink(input, got);
  if (expected.undecided)
    return decideDoubt(input, expected, got);
  Expected decided = expected;
  const bool isOpenZero = expected.isEitherZero || (meaning.hasEitherZero && formats.result->isZero(got));
  if (isOpenZero || meaning.hasEitherSign(formats, input))
    decided.want = got;
  return decided;
}

Expected Reference::decideKink(const Input &input, Bits got) {
  const Format &format = *formats.result;
  std::array sides{fromMpfr(input, false), fromMpfr(input, true)};
  for (Expected &side : sides) {
    side.isKink = false;
    side.fromMpfr = true;
    if (format.isZero(side.want) && format.isZero(got))
      side.want = got;
    addOperandFacts(input, side);
  }
  // The result itself, then a side that may be, then the nearer one, and last a side that has no derivative.
  const auto rank = [&](const Expected &side) {
    if (side.skipped)
      return std::pair(side.undecided ? 1 : 4, 0.0);
    if (specialMismatch(format, got, side.want))
      return std::pair(3, 0.0);
    return got == side.want ? std::pair(0, 0.0)
                            : std::pair(2, std::abs(format.toDouble(got) - format.toDouble(side.want)));
  };
  return std::ranges::min(sides, {}, rank);
}

Expected Reference::decideDoubt(const Input &input, const Expected &undecided, Bits got) {
  if (meaning.discrete)
    return undecided;
  std::vector<Expected> ends;
  try {
    evaluate(input, working);
  } catch (const Undecided &doubt) {
    for (const BigFloat &end : doubt.ends) {
      working.roundToOdd(mpfr_set(working.get(), end.get(), MPFR_RNDZ));
      ends.push_back(fromWorkingValue(false));
      addOperandFacts(input, ends.back());
    }
  }
  if (hasMetKink)
    return undecided;
  for (Expected &end : ends)
    if (meaning.hasEitherZero && formats.result->isZero(end.want))
      end.want = formats.result->isZero(got) ? got : 0;
  if (ends.empty() || !judgeAlike(*formats.result, ends[0], ends[1], got))
    return undecided;
  // The value hugs a number of the type, and is most likely that number, which belongs to the outer end's region.
  return formats.result->isNegative(ends[0].want) ? ends[0] : ends[1];
}

Expected Reference::fromWorkingValue(bool isExact) {
  const Format &format = *formats.result;
  mpfr_ptr value = working.get();
  const bool negative = mpfr_signbit(value);
  if (!mpfr_regular_p(value))
    return exactly(mpfr_get_d(value, MPFR_RNDN));
  if (working.isBeyond(format)) {
    Expected beyond =
        rounded(negative, Bits{1} << format.precision, {.unitExponent = format.unitExponent(format.maxExponent())});
    return beyond.isClamped ? beyond : exactly(negative ? -INFINITY : INFINITY);
  }
  const Units units = working.takeUnits(format);
  // Away from zero, so that a value too small for a double still shows its side.
  return rounded(negative, units.count,
                 {.offset = mpfr_get_d(value, MPFR_RNDA),
                  .doubt = isExact && mpfr_zero_p(value) ? 0 : powerOfTwo(1 - guardBits),
                  .unitExponent = units.exponent,
                  .region = units.isTiny ? Region::Subnormal : Region::Normal,
                  .fromMpfr = true});
}

double Reference::figure(const Input &input, Expected &expected, Bits got) {
  if (entry == Part::Norm)
    return complexParts->figure(input, expected, got);
  FigureBounds bounds = figureBounds(*formats.result, expected, got);
  if (expected.isClamped)
    return keptFigure(roughError(*formats.result, expected, got));
  if (!bounds.certain() && !expected.fromMpfr) {
    const Bits decided = expected.want;
    expected = fromMpfr(input);
    expected.fromMpfr = true;
    // It may be the other zero, which is as right.
    if (formats.result->isZero(decided))
      expected.want = decided;
    addOperandFacts(input, expected);
    bounds = figureBounds(*formats.result, expected, got);
  }
  try {
    return bounds.certain() ? bounds.low : exactFigure(input, expected, got);
  } catch (const Undecided &) {
    // A kernel's own meaning, on a tie between two figures.
    return bounds.high;
  }
}

double Reference::exactFigure(const Input &input, const Expected &expected, Bits got) {
  // Rounding to odd decides the figure if got ± (a tie between figures) is representable at the working precision.
  const double value = formats.result->toDouble(got);
  const bool farBelow = value != 0 && std::ilogb(value) < expected.unitExponent - 8;
  BigFloat exact(farBelow ? wholeRangePrecision : 192);
  evaluate(input, exact, expected.isFromBelow);
  BigFloat error(53);
  error.roundToOdd(mpfr_sub_d(error.get(), exact.get(), value, MPFR_RNDZ));
  mpfr_mul_2si(error.get(), error.get(), -expected.unitExponent, MPFR_RNDZ);
  return keptFigure(std::abs(mpfr_get_d(error.get(), MPFR_RNDZ)));
}

Verdict Reference::judge(const Input &input, Expected &expected, Bits got) {
  const Format &format = *formats.result;
  expected = decideFor(input, expected, got);
  Verdict verdict{.want = expected.want, .skipped = expected.skipped, .other = expected.other};
  if (expected.skipped)
    return verdict;
  verdict.special = specialMismatch(format, got, expected.want);
  if (verdict.special || (format.isFloat() && !format.isFinite(got)))
    return verdict;
  verdict.wrong = got != expected.want;
  if (format.isFloat()) {
    verdict.ulp = figure(input, expected, got);

    verdict.steps = stepsBetween(format, got, expected.want);
  }
  return verdict;
}

Verdict Reference::judge(const Input &input, Bits got) {
  ensure(entry != Part::Norm, "a norm is judged on both parts of a result");
  Expected expected = expect(input);
  return judge(input, expected, got);
}

} // namespace ulpscope
