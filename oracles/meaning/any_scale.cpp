#include "oracles/meaning/any_scale.h"

#include "oracles/ops/tail_math.h"

namespace ulpscope {
namespace {

using Operands = std::span<const Enclosure *const>;

std::shared_ptr<Ball> ballOf(const Op &op, Operands operands, mpfr_prec_t precision) {
  const auto result = std::make_shared<Ball>();
  std::vector<Ball> balls(operands.size());
  BallStep step{.out = result->get(), .precision = precision};
  for (size_t i = 0; i < operands.size(); ++i) {
    operands[i]->copyTo(balls[i], precision);
    step.x.push_back(balls[i].get());
  }
  op.ball(step);
  return result;
}

Enclosure exactly(double number) { return Enclosure::of(findFormat("f64"), std::bit_cast<Bits>(number)); }

bool hasBall(const Enclosure *value) { return value->ball != nullptr; }

/// A zero, an infinity or a NaN.
bool isIrregular(const Enclosure *value) { return value->isPoint && mpfr_regular_p(value->low.get()) == 0; }

bool hasOverflowed(const Enclosure &value) {
  return !value.isPoint && (mpfr_inf_p(value.low.get()) || mpfr_inf_p(value.high.get()));
}

bool hasUnderflowed(const Enclosure &value) {
  return !value.isPoint && (mpfr_zero_p(value.low.get()) || mpfr_zero_p(value.high.get()));
}

/// The ends are open, so they go a step beyond the ball's.
Enclosure endsOf(const Ball &ball, mpfr_prec_t precision) {
  Enclosure ends{BigFloat(precision), BigFloat(precision), false};
  arb_get_interval_mpfr(ends.low.get(), ends.high.get(), ball.get());
  if (arb_is_exact(ball.get()) != 0 && mpfr_equal_p(ends.low.get(), ends.high.get()) != 0)
    return {ends.low, ends.low};
  if (mpfr_regular_p(ends.low.get()))
    mpfr_nextbelow(ends.low.get());
  if (mpfr_regular_p(ends.high.get()))
    mpfr_nextabove(ends.high.get());
  return ends;
}

/// Open ends may say more than a ball does, as that 1 + e^-1e30 is above 1.
Enclosure narrower(Enclosure fromBall, const Enclosure &plain) {
  if (fromBall.isPoint)
    return fromBall;
  if (mpfr_greaterequal_p(plain.low.get(), fromBall.low.get()) != 0)
    fromBall.low = plain.low;
  if (mpfr_lessequal_p(plain.high.get(), fromBall.high.get()) != 0)
    fromBall.high = plain.high;
  return fromBall;
}

/// Ends that are infinite or zero can give a NaN, as in ∞ / ∞, where the values between do not.
Enclosure fromEnds(const Op &op, Operands operands, mpfr_prec_t precision) {
  try {
    return enclose(op, operands, precision);
  } catch (const Undecided &) {
    const bool isArithmetic = op.arity > 1 && op.trait != Op::Trait::Power;
    if (isArithmetic && std::ranges::any_of(operands, hasBall))
      return {exactly(-INFINITY).low, exactly(INFINITY).low, false};
    throw;
  }
}

/// Between these, MPFR's erf and erfc are ten times slower than Arb's, and in 4.2.0 they abort where x² agrees with 3
/// to hundreds of bits. The ends say nothing of an op that may turn anywhere.
bool needsBall(const Op &op, const Enclosure &x) {
  const double size = std::abs(mpfr_get_d(x.low.get(), MPFR_RNDN));
  const bool troublesMpfr = op.role == Op::Role::ErrorFunction && size > 1.5 && size < 32;
  return !x.isPoint && op.ball != nullptr && (troublesMpfr || op.monotony == Op::Monotony::Unknown);
}

/// Where an infinity, a NaN or a zero factor decides the result, only the sign of a value beyond the range counts. It
/// is finite and not zero, though its ends may be either.
bool needsOnlySigns(const Op &op, Operands operands) {
  if (op.arity != 2 || op.trait == Op::Trait::Power || std::ranges::none_of(operands, hasBall))
    return false;
  const auto decides = [&](const Enclosure *value) {
    return isIrregular(value) && (op.role != Op::Role::Sum || !mpfr_zero_p(value->low.get()));
  };
  const auto hasSign = [](const Enclosure *value) {
    return !hasBall(value) || arb_is_nonzero(value->ball->get()) != 0;
  };
  return std::ranges::any_of(operands, decides) && std::ranges::all_of(operands, hasSign);
}

Enclosure bySigns(const Op &op, Operands operands, mpfr_prec_t precision) {
  const auto signOr = [](const Enclosure *value) {
    return hasBall(value) ? exactly(arb_is_negative(value->ball->get()) != 0 ? -1 : 1) : *value;
  };
  const Enclosure first = signOr(operands[0]);
  const Enclosure second = signOr(operands[1]);
  return enclose(op, std::array{&first, &second}, precision);
}

bool isNoNumber(const Enclosure *value) { return value->isPoint && mpfr_number_p(value->low.get()) == 0; }

Enclosure keepingBall(Enclosure value, const std::shared_ptr<const Ball> &ball) {
  if (hasOverflowed(value) || hasUnderflowed(value))
    value.ball = ball;
  return value;
}

Enclosure encloseWhole(const Op &op, Operands operands, mpfr_prec_t precision) {
  if (needsBall(op, *operands[0])) {
    const auto ball = ballOf(op, operands, precision);
    return arb_is_finite(ball->get()) != 0 ? keepingBall(endsOf(*ball, precision), ball) : throw Undecided();
  }
  if (op.ball != nullptr && needsOnlySigns(op, operands))
    return bySigns(op, operands, precision);
  if (op.ball == nullptr || std::ranges::any_of(operands, isNoNumber))
    return enclose(op, operands, precision);
  Enclosure plain = fromEnds(op, operands, precision);
  // A sum with an end at zero has cancelled, and has not underflowed.
  const bool leavesRange = hasOverflowed(plain) || (hasUnderflowed(plain) && op.role != Op::Role::Sum);
  if (plain.isPoint || (!leavesRange && std::ranges::none_of(operands, hasBall)))
    return plain;

  const auto ball = ballOf(op, operands, precision);
  if (arb_is_finite(ball->get()) == 0)
    return plain;
  return keepingBall(narrower(endsOf(*ball, precision), plain), ball);
}

/// Null if the result has no exact head.
std::shared_ptr<Parts> partsOf(const Op &op, Operands operands, mpfr_prec_t precision) {
  const auto result = std::make_shared<Parts>();
  std::vector<Parts> made(operands.size());
  TailStep step{.out = *result, .precision = precision};
  for (size_t i = 0; i < operands.size(); ++i) {
    const Enclosure &operand = *operands[i];
    if (!operand.parts)
      operand.copyTo(operand.isPoint ? made[i].head : made[i].tail, precision);
    step.x.push_back(operand.parts ? operand.parts.get() : &made[i]);
  }
  return op.tail(step) && arb_is_finite(result->tail.get()) != 0 ? result : nullptr;
}

/// Whether the tail is under 2^-32 of a head that MPFR can hold.
bool hugs(const Parts &parts) {
  constexpr slong reachOfHead = slong{1} << 40;
  const arf_srcptr head = arb_midref(parts.head.get());
  if (arf_cmpabs_2exp_si(head, reachOfHead) > 0 || arf_cmpabs_2exp_si(head, -reachOfHead) < 0)
    return false;
  Ball bound;
  arb_get_abs_ubound_arf(arb_midref(bound.get()), parts.tail.get(), 32);
  arb_mul_2exp_si(bound.get(), bound.get(), 32);
  return arf_cmpabs(arb_midref(bound.get()), head) < 0;
}

/// The sign of the tail says on which side of the head the value lies.
Enclosure besideHead(const std::shared_ptr<const Parts> &parts, const Enclosure &whole, mpfr_prec_t precision) {
  Ball sum;
  arb_add(sum.get(), parts->head.get(), parts->tail.get(), precision);
  Enclosure result = narrower(endsOf(sum, precision), whole);
  if (result.isPoint)
    return result;
  BigFloat head(precision);
  const bool holdsHead = arf_get_mpfr(head.get(), arb_midref(parts->head.get()), MPFR_RNDN) == 0;
  if (holdsHead && arb_is_positive(parts->tail.get()) != 0 && mpfr_less_p(result.low.get(), head.get()) != 0)
    result.low = head;
  if (holdsHead && arb_is_negative(parts->tail.get()) != 0 && mpfr_greater_p(result.high.get(), head.get()) != 0)
    result.high = head;
  result.parts = parts;
  return result;
}

} // namespace

Enclosure encloseAtAnyScale(const Op &op, Operands operands, mpfr_prec_t precision) {
  Enclosure whole = encloseWhole(op, operands, precision);
  if (whole.isPoint || op.tail == nullptr || std::ranges::any_of(operands, isNoNumber))
    return whole;
  const std::shared_ptr<const Parts> parts = partsOf(op, operands, precision);
  if (!parts)
    return whole;
  if (hugs(*parts))
    return besideHead(parts, whole, precision);
  const auto hasParts = [](const Enclosure *operand) { return operand->parts != nullptr; };
  const bool headsCancel = arb_is_zero(parts->head.get()) != 0 && std::ranges::any_of(operands, hasParts);
  if (!headsCancel || arb_is_nonzero(parts->tail.get()) == 0)
    return whole;
  return keepingBall(narrower(endsOf(parts->tail, precision), whole), {parts, &parts->tail});
}

std::optional<int> compareAtAnyScale(const Enclosure &a, const Enclosure &b) {
  const bool shareHead = a.parts && b.parts && arb_equal(a.parts->head.get(), b.parts->head.get()) != 0;
  if (shareHead && arb_overlaps(a.parts->tail.get(), b.parts->tail.get()) == 0)
    return arb_lt(a.parts->tail.get(), b.parts->tail.get()) != 0 ? -1 : 1;
  if (a.ball && b.ball && arb_lt(a.ball->get(), b.ball->get()) != 0)
    return -1;
  if (a.ball && b.ball && arb_gt(a.ball->get(), b.ball->get()) != 0)
    return 1;
  return a.compare(b);
}

} // namespace ulpscope
