#include "oracles/meaning/enclosure.h"

#include "core/error.h"
#include "core/text.h"
#include "oracles/ops/ball_math.h"

namespace ulpscope {
namespace {

BigFloat widthOf(const Enclosure &value) {
  BigFloat width;
  mpfr_sub(width.get(), value.high.get(), value.low.get(), MPFR_RNDU);
  return width;
}

/// A periodic op is monotonic where its derivative keeps its sign. A tangent's poles are the cosine's zeros.
bool turnsWithin(const Op &op, const Enclosure &x) {
  // Up to 1 only a cosine turns, and only at zero, which an open end leaves out.
  if (mpfr_cmpabs_ui(x.low.get(), 1) <= 0 && mpfr_cmpabs_ui(x.high.get(), 1) <= 0)
    return false;
  const auto slopeOver = op.trait == Op::Trait::Cosine ? arb_sin : arb_cos;
  const mpfr_prec_t precision = mpfr_get_prec(x.low.get()) + 64;
  Ball slope;
  x.copyTo(slope, precision);
  slopeOver(slope.get(), slope.get(), precision);
  return arb_is_nonnegative(slope.get()) == 0 && arb_is_nonpositive(slope.get()) == 0;
}

/// The value that the op has where it may turn within this operand. Nothing if its values at the ends bound those
/// between. Throws `Undecided` if neither is known.
std::optional<BigFloat> valueAtTurn(const Op &op, const Enclosure &operand, mpfr_prec_t precision) {
  using enum Op::Monotony;
  // Reducing an operand takes as many bits of π as it has before its point.
  constexpr mpfr_exp_t mostReducedBits = 1 << 14;
  const bool isHuge = mpfr_regular_p(operand.low.get()) && mpfr_get_exp(operand.low.get()) > mostReducedBits;
  if (op.monotony == Periodic && isHuge)
    throw Undecided();
  if (operand.isPoint || op.monotony == Everywhere)
    return std::nullopt;
  // An interval that is wider may hold several turns.
  const bool isTooWide = op.monotony == Periodic && mpfr_cmp_ui(widthOf(operand).get(), 1) > 0;
  if (op.monotony == Unknown || isTooWide || (operand.spansZero() && op.arity != 1))
    throw Undecided();
  BigFloat value(precision);
  if (operand.spansZero()) {
    BigFloat zero;
    mpfr_set_zero(zero.get(), 1);
    op.exact(value.get(), &zero);
    return value;
  }
  if (op.monotony != Periodic || !turnsWithin(op, operand))
    return std::nullopt;
  if (op.trait == Op::Trait::Tangent)
    throw Undecided();
  op.exact(value.get(), &operand.low);
  mpfr_set_si(value.get(), mpfr_sgn(value.get()), MPFR_RNDN);
  return value;
}

/// A negative base has powers only at whole exponents, so the ends say nothing of an interval that holds one.
bool jumpsWithin(const Enclosure &base, const Enclosure &exponent) {
  if (exponent.isPoint || mpfr_nan_p(base.low.get()) || !mpfr_signbit(base.low.get()))
    return false;
  BigFloat whole = exponent.high;
  mpfr_floor(whole.get(), whole.get());
  return mpfr_greaterequal_p(whole.get(), exponent.low.get()) != 0;
}

/// The ends are open, so they go a step beyond a value that may be reached.
void reach(Enclosure &enclosure, BigFloat value) {
  BigFloat above = value;
  mpfr_nextbelow(value.get());
  mpfr_nextabove(above.get());
  mpfr_min(enclosure.low.get(), enclosure.low.get(), value.get(), MPFR_RNDN);
  mpfr_max(enclosure.high.get(), enclosure.high.get(), above.get(), MPFR_RNDN);
  enclosure.isPoint = false;
}

Enclosure aroundRounded(const BigFloat &value, int ternary) {
  Enclosure result{value, value, ternary == 0};
  if (ternary < 0)
    mpfr_nextabove(result.high.get());
  else if (ternary > 0)
    mpfr_nextbelow(result.low.get());
  return result;
}

Enclosure atCorner(const Op &op, std::span<const Enclosure *const> operands, unsigned corner, mpfr_prec_t precision) {
  std::vector<BigFloat> values;
  values.reserve(operands.size());
  for (const Enclosure *operand : operands)
    values.push_back((corner >> values.size() & 1) != 0 ? operand->high : operand->low);
  BigFloat value(precision);
  const int ternary = op.exact(value.get(), values.data());
  return aroundRounded(value, ternary);
}

} // namespace

Enclosure Enclosure::of(const Format &format, Bits bits) {
  BigFloat value;
  value.assign(format, bits);
  return {value, value};
}

Enclosure Enclosure::of(const std::string &digits, mpfr_prec_t precision) {
  BigFloat value(precision);
  const int ternary = mpfr_strtofr(value.get(), digits.c_str(), nullptr, 0, MPFR_RNDZ);
  return aroundRounded(value, ternary);
}

void Enclosure::copyTo(Ball &out, mpfr_prec_t precision) const {
  if (ball)
    arb_set(out.get(), ball->get());
  else if (isPoint)
    arf_set_mpfr(arb_midref(out.get()), low.get());
  else
    arb_set_interval_mpfr(out.get(), low.get(), high.get(), precision);
}

bool Enclosure::spansZero() const { return !isPoint && mpfr_sgn(low.get()) < 0 && mpfr_sgn(high.get()) > 0; }

bool Enclosure::isTight() const {
  BigFloat width = widthOf(*this);
  if (!spansZero())
    mpfr_div(width.get(), width.get(), low.get(), MPFR_RNDA);
  mpfr_abs(width.get(), width.get(), MPFR_RNDN);
  return mpfr_number_p(width.get()) != 0 && mpfr_cmp_ui_2exp(width.get(), 1, -tightBits) <= 0;
}

Enclosure Enclosure::joinedWith(const Enclosure &other) const {
  const bool isLower = mpfr_less_p(low.get(), other.low.get()) != 0;
  const bool isHigher = mpfr_greater_p(high.get(), other.high.get()) != 0;
  return {isLower ? low : other.low, isHigher ? high : other.high, false};
}

std::optional<int> Enclosure::compare(const Enclosure &other) const {
  if (mpfr_unordered_p(low.get(), other.low.get()) != 0)
    return std::nullopt;
  if (this == &other || (isPoint && other.isPoint))
    return mpfr_cmp(low.get(), other.low.get());
  if (mpfr_lessequal_p(high.get(), other.low.get()) != 0)
    return -1;
  if (mpfr_greaterequal_p(low.get(), other.high.get()) != 0)
    return 1;
  throw Undecided();
}

Enclosure enclose(const Op &op, std::span<const Enclosure *const> operands, mpfr_prec_t precision) {
  ensure(operands.size() == op.arity, "a step has its op's operands");
  if (op.trait == Op::Trait::Power && jumpsWithin(*operands[0], *operands[1]))
    throw Undecided();
  std::optional<BigFloat> atTurn;
  for (const Enclosure *operand : operands)
    atTurn = valueAtTurn(op, *operand, precision);
  // A bit for each operand that has two ends, and then each subset of those bits.
  unsigned wide = 0;
  for (size_t i = 0; i < operands.size(); ++i)
    wide |= operands[i]->isPoint ? 0 : 1U << i;
  Enclosure result = atCorner(op, operands, 0, precision);
  for (unsigned corner = wide; corner != 0; corner = (corner - 1) & wide) {
    const Enclosure other = atCorner(op, operands, corner, precision);
    if (mpfr_nan_p(other.low.get()) != mpfr_nan_p(result.low.get()))
      throw Undecided();
    result.isPoint &= other.isPoint && mpfr_cmp(result.low.get(), other.low.get()) == 0;
    mpfr_min(result.low.get(), result.low.get(), other.low.get(), MPFR_RNDN);
    mpfr_max(result.high.get(), result.high.get(), other.high.get(), MPFR_RNDN);
  }
  // Around zero, an op that rounds gives zeros of both signs, and one that has no value at the ends may have one there.
  if (atTurn && (op.trait == Op::Trait::Rounding || mpfr_nan_p(result.low.get()) || mpfr_nan_p(atTurn->get())))
    throw Undecided();
  if (atTurn)
    reach(result, *atTurn);
  if (result.isPoint)
    return result;
  if (op.trait == Op::Trait::Rounding)
    throw Undecided();
  // An end at zero takes the sign of the interval, so that dividing by it gives the right infinity.
  if (mpfr_zero_p(result.low.get()))
    mpfr_set_zero(result.low.get(), 1);
  if (mpfr_zero_p(result.high.get()))
    mpfr_set_zero(result.high.get(), -1);
  return result;
}

} // namespace ulpscope
