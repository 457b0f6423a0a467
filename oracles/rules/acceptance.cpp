#include "oracles/rules/acceptance.h"

#include "core/text.h"

namespace ulpscope {
namespace {

/// One result under one rule, for one reading of its operands.
class Check {
public:
  Check(Reference &reference, const Rule &rule, const Input &input, Expected &expected)
      : reference(reference), format(*reference.signature().result), rule(rule), input(input), expected(expected) {}

  bool isWithinBound(Bits got) {
    if (rule.conventions.mayRoundTowardZero && isRoundedTowardZero(got))
      return true;
    if (const auto special = specialMismatch(format, got, expected.want))
      return *special == Special::ZeroSign ? rule.conventions.zerosAlike : isAllowedOverflow(got);
    if (!format.isFloat())
      return got == expected.want;
    if (!format.isFinite(got))
      return true;
    if (rule.hasLimitBesideAtol() && keepsLimits(got))
      return true;
    return rule.atol ? reference.isClose(input, expected, got, *rule.atol) : !rule.hasLimitBesideAtol();
  }

  bool isFlushedResult(Bits got) {
    if (!rule.conventions.mayFlushResult || !format.isFloat() || !format.isZero(got) || !format.isFinite(expected.want))
      return false;
    const Bits magnitude = format.magnitude(expected.want);
    if (magnitude < format.smallestNormal())
      return magnitude != 0 || expected.region == Region::Subnormal;
    if (magnitude == format.smallestNormal() && isSubnormalBeforeRounding())
      return true;
    // An allowed result that is subnormal may be flushed too.
    const Bits largestSubnormal = format.smallestNormal() - 1;
    return isWithinBound((expected.want & format.signBit()) | largestSubnormal);
  }

private:
  /// Enough for the difference of a result and the exact value, at a bound of any size that a contract has.
  static constexpr mpfr_prec_t precision = 128;

  double firstOperand() const { return reference.signature().operands[0]->toDouble(input[0]); }

  bool keepsLimits(Bits got) {
    if (!rule.allowsSteps(stepsBetween(format, got, expected.want), firstOperand()) || !keepsUlpLimit(got))
      return false;
    if (rule.isFaithful && got != expected.want && !isOtherNeighbour(got))
      return false;
    if (rule.inherited && got != expected.want && !keepsFormula(*rule.inherited, got))
      return false;
    if (rule.maxAbsolute && !reference.isClose(input, expected, got, *rule.maxAbsolute))
      return false;
    return !rule.rtol || reference.isClose(input, expected, got, rule.atol.value_or(0), *rule.rtol);
  }

  /// Vulkan allows the formula's largest error to either side of the exact value.
  bool keepsFormula(const InheritedBound &bound, Bits got) {
    const std::optional<Interval> allowed = bound.allowedAt(format, input);
    const double value = format.toDouble(got);
    if (!allowed || (allowed->low <= value && value <= allowed->high))
      return true;
    const double exact = mpfr_get_d(reference.exactValue(input, precision).get(), MPFR_RNDN);
    return std::abs(value - exact) <= std::max(std::abs(allowed->low - exact), std::abs(allowed->high - exact));
  }

  bool keepsUlpLimit(Bits got) {
    const double limit = rule.ulpLimit(firstOperand());
    // A cheap upper bound settles nearly every input.
    const double gapFactor = rule.conventions.smallerGap ? 2 : 1;
    if (figureBounds(format, expected, got).high * gapFactor <= limit)
      return true;
    const double figure = reference.figure(input, expected, got);
    return figure <= limit && (figure * gapFactor <= limit || !isExactPowerOfTwo());
  }

  /// Whether the exact value lies strictly between `want` and its neighbour `got`.
  bool isOtherNeighbour(Bits got) {
    if (stepsBetween(format, got, expected.want) != 1)
      return false;
    const int side = mpfr_cmp_d(reference.exactValue(input, precision).get(), format.toDouble(expected.want));
    return side != 0 && (side > 0) == (format.ordinal(got) > format.ordinal(expected.want));
  }

  /// Where that is not `want`. An overflow then gives the largest value.
  bool isRoundedTowardZero(Bits got) {
    const bool isNextBelow = format.isFinite(got) && got + 1 == expected.want;
    return isNextBelow && isOtherNeighbour(got);
  }

  bool isSubnormalBeforeRounding() {
    return mpfr_get_exp(reference.exactValue(input, precision).get()) <= format.minExponent();
  }

  bool isExactPowerOfTwo() {
    const Bits fraction = expected.want & format.fractionMask();
    if (fraction != 0 || format.magnitude(expected.want) <= format.smallestNormal())
      return false;
    return mpfr_cmp_d(reference.exactValue(input, precision).get(), format.toDouble(expected.want)) == 0;
  }

  /// One of `got` and `want` is infinite or NaN, and they differ.
  bool isAllowedOverflow(Bits got) {
    using enum Conventions::Overflow;
    const double limit = rule.ulpLimit(firstOperand());
    // Rounding towards zero makes the largest value of any overflow, and rounding away makes infinity of a little less.
    if (rule.isFaithful && !format.isNaN(got) && !format.isNaN(expected.want))
      return isOtherNeighbour(got) ||
             (format.isInfinite(expected.want) && stepsBetween(format, got, expected.want) == 1 &&
              mpfr_number_p(reference.exactValue(input, precision).get()) != 0);
    if (rule.conventions.overflow == Mismatch || !rule.maxUlp || format.isNaN(got) || format.isNaN(expected.want))
      return false;
    const auto steps = static_cast<double>(stepsBetween(format, got, expected.want));
    if (format.isNegative(got) != format.isNegative(expected.want) || steps > (2 * limit) + 1)
      return false;
    BigFloat exact = reference.exactValue(input, precision);
    if (!mpfr_regular_p(exact.get()))
      return false;
    // The magnitude that the bound must reach.
    BigFloat target(precision);
    if (format.isFinite(got))
      target.assign(format, format.magnitude(got));
    else if (rule.conventions.overflow == WhereBoundReaches)
      target.assign(format, format.largest());
    else
      mpfr_set_ui_2exp(target.get(), 1, format.maxExponent() + 1, MPFR_RNDN);
    mpfr_abs(exact.get(), exact.get(), MPFR_RNDN);
    BigFloat error(precision);
    mpfr_sub(error.get(), exact.get(), target.get(), MPFR_RNDN);
    // At a power of two, the smaller gap.
    mpfr_nextbelow(exact.get());
    const auto exponent = static_cast<int>(std::min<mpfr_exp_t>(mpfr_get_exp(exact.get()) - 1, format.maxExponent()));
    mpfr_mul_2si(error.get(), error.get(), -format.unitExponent(exponent), MPFR_RNDN);
    return std::abs(mpfr_get_d(error.get(), MPFR_RNDN)) <= limit;
  }

  Reference &reference;
  const Format &format;
  const Rule &rule;
  const Input &input;
  Expected &expected;
};

/// What else an operand may be taken for.
std::vector<Bits> otherReadings(const Conventions &conventions, size_t operand, const Format &format, Bits bits) {
  if (!format.isFloat())
    return {};
  // The sign of a flushed zero is not defined.
  if (conventions.mayFlushOperand[operand] && format.isSubnormal(bits))
    return {0, format.signBit()};
  if (conventions.zerosAlike && format.isZero(bits))
    return {bits ^ format.signBit()};
  return {};
}

std::vector<Input> otherReadings(const Conventions &conventions, const Signature &signature, const Input &input) {
  std::vector<Input> readings{input};
  for (size_t operand = 0; operand < signature.arity(); ++operand) {
    const size_t earlier = readings.size();
    for (const Bits bits : otherReadings(conventions, operand, *signature.operands[operand], input[operand])) {
      for (size_t i = 0; i < earlier; ++i) {
        Input reading = readings[i];
        reading[operand] = bits;
        readings.push_back(reading);
      }
    }
  }
  readings.erase(readings.begin());
  return readings;
}

/// pow(x, 0) may be 1 or NaN for a signalling x. A flushed operand may lead there, and then 1 is right too.
Input quietedIfUndefined(const Reference &reference, Input reading) {
  const Signature &signature = reference.signature();
  if (reference.op().undefined == nullptr || !reference.op().undefined(signature, reading))
    return reading;
  for (size_t i = 0; i < signature.arity(); ++i)
    if (const Format &format = *signature.operands[i]; format.isFloat() && format.isSignalling(reading[i]))
      reading[i] |= format.quietBit();
  return reading;
}

} // namespace

bool keepsRule(Reference &reference, const Rule &rule, const Input &input, Expected &expected, Bits got) {
  Check asGiven(reference, rule, input, expected);
  if (asGiven.isWithinBound(got) || asGiven.isFlushedResult(got))
    return true;
  if (!contains(rule.conventions.mayFlushOperand, true) && !rule.conventions.zerosAlike)
    return false;
  const Signature &signature = reference.signature();
  const Format &format = *signature.result;
  for (const Input &asFlushed : otherReadings(rule.conventions, signature, input)) {
    const Input reading = quietedIfUndefined(reference, asFlushed);

    // Another part may lead a norm there.
    auto [shown, other] = expected.other.exists() ? reference.attempt(reading, expected.other.wholeGot(got))
                                                  : Attempt{got, reference.expect(reading)};
    if (other.undecided)
      continue;
    // Another reading may lead where nothing is promised.
    const auto holdsReading = [&](const Box &box) { return isInside(signature, box, reading); };
    const bool isUnspecified = std::ranges::any_of(rule.unspecified, holdsReading);
    const bool isUnbounded = rule.conventions.finiteOnly && format.isFloat() && !format.isFinite(other.want);
    const bool areZeros = format.isFloat() && format.isZero(shown) && format.isZero(other.want);
    Check asRead(reference, rule, reading, other);
    if (isUnspecified || isUnbounded || areZeros || asRead.isWithinBound(shown) || asRead.isFlushedResult(shown))
      return true;
  }
  return false;
}

} // namespace ulpscope
