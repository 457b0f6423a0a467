#include "oracles/ops/special_balls.h"

namespace ulpscope::ball {
namespace {

/// π / sin πx, which joins a gamma function's values at x and at 1 - x.
void setReflection(Ball &factor, Ball &mirrored, const BallStep &step) {
  Ball pi;
  arb_const_pi(pi.get(), step.precision);
  arb_sin_pi(factor.get(), step.x[0], step.precision);
  arb_div(factor.get(), pi.get(), factor.get(), step.precision);
  arb_one(mirrored.get());
  arb_sub(mirrored.get(), mirrored.get(), step.x[0], step.precision);
}

void scaledBessel(ulong order, const BallStep &step) {
  Ball index;
  Ball size;
  arb_set_ui(index.get(), order);
  arb_abs(size.get(), step.x[0]);
  arb_hypgeom_bessel_i_scaled(step.out, index.get(), size.get(), step.precision);
}

/// Rounds towards zero, and gives the ternary value. Nothing if the ball is too wide for that.
std::optional<int> truncateInto(mpfr_ptr out, const Ball &value, slong precision) {
  if (arb_is_exact(value.get()) != 0 && arb_is_finite(value.get()) != 0)
    return arf_get_mpfr(out, arb_midref(value.get()), MPFR_RNDZ);
  if (arb_is_finite(value.get()) == 0 || arb_is_nonzero(value.get()) == 0)
    return std::nullopt;
  Ball end;
  BigFloat other(mpfr_get_prec(out));
  arb_get_lbound_arf(arb_midref(end.get()), value.get(), precision);
  const int ternary = arf_get_mpfr(out, arb_midref(end.get()), MPFR_RNDZ);
  arb_get_ubound_arf(arb_midref(end.get()), value.get(), precision);
  const int otherTernary = arf_get_mpfr(other.get(), arb_midref(end.get()), MPFR_RNDZ);
  const bool isSettled = ternary != 0 && otherTernary != 0 && mpfr_equal_p(out, other.get()) != 0;
  return isSettled ? std::optional(ternary) : std::nullopt;
}

std::optional<double> knownValue(const Special &special, mpfr_srcptr x) {
  if (mpfr_nan_p(x) || mpfr_cmp_d(x, special.domain.low) < 0 || mpfr_cmp_d(x, special.domain.high) > 0)
    return NAN;
  for (const auto &[operand, value] : special.known)
    if (mpfr_cmp_d(x, operand) == 0 && (mpfr_signbit(x) != 0) == std::signbit(operand))
      return value;
  return mpfr_sgn(x) < 0 && mpfr_integer_p(x) != 0 ? special.atPoles : std::nullopt;
}

} // namespace

int truncatedValue(Function *function, mpfr_ptr out, std::span<const BigFloat> x) {
  constexpr slong mostBits = 1 << 16;
  std::vector<Ball> operands(x.size());
  Ball value;
  BallStep step{.out = value.get()};
  for (size_t i = 0; i < x.size(); ++i) {
    arf_set_mpfr(arb_midref(operands[i].get()), x[i].get());
    step.x.push_back(operands[i].get());
  }
  for (step.precision = mpfr_get_prec(out) + 32; step.precision <= mostBits; step.precision *= 2) {
    function(step);
    if (const std::optional<int> ternary = truncateInto(out, value, step.precision))
      return *ternary;
  }
  throw Undecided();
}

int Special::operator()(mpfr_ptr out, const BigFloat *x) const {
  if (const std::optional<double> value = knownValue(*this, x[0].get()))
    return mpfr_set_d(out, *value, MPFR_RNDZ);
  return truncatedValue(function, out, {x, 1});
}

void exp10(const BallStep &step) {
  arb_set_ui(step.out, 10);
  arb_pow(step.out, step.out, step.x[0], step.precision);
}

void hypot(const BallStep &step) { arb_hypot(step.out, step.x[0], step.x[1], step.precision); }

void lgamma(const BallStep &step) {
  if (arb_is_positive(step.x[0]) != 0) {
    arb_lgamma(step.out, step.x[0], step.precision);
    return;
  }
  Ball factor;
  Ball mirrored;
  setReflection(factor, mirrored, step);
  arb_abs(factor.get(), factor.get());
  arb_log(factor.get(), factor.get(), step.precision);
  arb_lgamma(mirrored.get(), mirrored.get(), step.precision);
  arb_sub(step.out, factor.get(), mirrored.get(), step.precision);
}

/// Hurwitz's ζ(2, x).
void trigamma(const BallStep &step) {
  Ball two;
  arb_set_ui(two.get(), 2);
  if (arb_is_positive(step.x[0]) != 0) {
    arb_hurwitz_zeta(step.out, two.get(), step.x[0], step.precision);
    return;
  }
  Ball factor;
  Ball mirrored;
  setReflection(factor, mirrored, step);
  arb_sqr(factor.get(), factor.get(), step.precision);
  arb_hurwitz_zeta(mirrored.get(), two.get(), mirrored.get(), step.precision);
  arb_sub(step.out, factor.get(), mirrored.get(), step.precision);
}

/// Far out it is U(1/2, 1/2, x²) / √π, which has no huge factor to cancel a tiny one.
void erfcx(const BallStep &step) {
  Ball square;
  Ball other;
  arb_sqr(square.get(), step.x[0], step.precision);
  if (arf_cmp_si(arb_midref(step.x[0]), 64) < 0) {
    erfc({other.get(), step.x, step.precision});
    arb_exp(square.get(), square.get(), step.precision);
    arb_mul(step.out, square.get(), other.get(), step.precision);
    return;
  }
  arb_set_d(other.get(), 0.5);
  arb_hypgeom_u(step.out, other.get(), other.get(), square.get(), step.precision);
  arb_const_sqrt_pi(other.get(), step.precision);
  arb_div(step.out, step.out, other.get(), step.precision);
}

void i0e(const BallStep &step) { scaledBessel(0, step); }

void i1e(const BallStep &step) {
  Ball sign;
  arb_sgn(sign.get(), step.x[0]);
  scaledBessel(1, step);
  arb_mul(step.out, step.out, sign.get(), step.precision);
}

} // namespace ulpscope::ball
