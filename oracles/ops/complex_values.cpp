#include "oracles/ops/complex_values.h"

#include "oracles/ops/complex_balls.h"

#include <mpc.h>

namespace ulpscope::complex {
namespace {

using X = const BigFloat *;
using Pair = std::array<BigFloat, 2>;

class Mpc {
public:
  explicit Mpc(mpfr_prec_t precision) { mpc_init2(value, precision); }
  /// Exactly the first two of these.
  explicit Mpc(X parts) {
    mpc_init3(value, mpfr_get_prec(parts[0].get()), mpfr_get_prec(parts[1].get()));
    mpc_set_fr_fr(value, parts[0].get(), parts[1].get(), MPC_RNDNN);
  }
  Mpc(const Mpc &) = delete;
  Mpc &operator=(const Mpc &) = delete;
  ~Mpc() { mpc_clear(value); }

  mpc_ptr get() { return value; }

private:
  mpc_t value;
};

/// The kinds of complex value that Annex G speaks of. The parts of every type fit a double.
struct Operand {
  explicit Operand(X parts) : x(mpfr_get_d(parts[0].get(), MPFR_RNDN)), y(mpfr_get_d(parts[1].get(), MPFR_RNDN)) {}

  /// Even if its other part is NaN.
  bool isInfinity() const { return std::isinf(x) || std::isinf(y); }
  bool isFinite() const { return std::isfinite(x) && std::isfinite(y); }
  bool isNaN() const { return !isFinite() && !isInfinity(); }
  bool isZero() const { return x == 0 && y == 0; }
  /// An infinity with 1 for each infinite part and 0 for any other. A finite value stays as it is.
  std::array<double, 2> direction() const {
    const auto unit = [](double part) { return std::copysign(std::isinf(part) ? 1.0 : 0.0, part); };
    return isInfinity() ? std::array{unit(x), unit(y)} : std::array{x, y};
  }

  double x;
  double y;
};

ComplexValue exactly(double real, double imaginary, mpfr_prec_t precision) {
  ComplexValue result{.parts = {{{BigFloat(precision)}, {BigFloat(precision)}}}};
  mpfr_set_d(result.parts[0].value.get(), real, MPFR_RNDN);
  mpfr_set_d(result.parts[1].value.get(), imaginary, MPFR_RNDN);
  return result;
}

/// `compute` sets its argument, and returns MPC's two ternary values.
template <typename Compute> ComplexValue byMpc(mpfr_prec_t precision, Compute compute) {
  Mpc out(precision);
  const int ternaries = compute(out.get());
  ComplexValue result;
  mpfr_swap(result.parts[0].value.get(), mpc_realref(out.get()));
  mpfr_swap(result.parts[1].value.get(), mpc_imagref(out.get()));
  result.parts[0].ternary = MPC_INEX_RE(ternaries);
  result.parts[1].ternary = MPC_INEX_IM(ternaries);
  return result;
}

template <auto Function> ComplexValue unary(X x, mpfr_prec_t precision) {
  return byMpc(precision, [&](mpc_ptr out) { return Function(out, Mpc(x).get(), MPC_RNDZZ); });
}

template <auto Function> ComplexValue binary(X x, mpfr_prec_t precision) {
  return byMpc(precision, [&](mpc_ptr out) { return Function(out, Mpc(x).get(), Mpc(x + 2).get(), MPC_RNDZZ); });
}

ComplexValue::Part byArb(ball::Function *function, std::span<const BigFloat> x, mpfr_prec_t precision) {
  ComplexValue::Part part{BigFloat(precision)};
  part.ternary = ball::truncatedValue(function, part.value.get(), x);
  return part;
}

BigFloat negated(BigFloat number) {
  mpfr_neg(number.get(), number.get(), MPFR_RNDN);
  return number;
}

ComplexValue::Part negated(const ComplexValue::Part &part) {
  return {negated(part.value), -part.ternary, part.hasEitherSign};
}

/// No standard fixes the sign of a part that is exactly zero.
void openZero(ComplexValue::Part &part) { part.hasEitherSign |= mpfr_zero_p(part.value.get()) && part.ternary == 0; }

ComplexValue withOpenZeros(ComplexValue result) {
  std::ranges::for_each(result.parts, openZero);
  return result;
}

ComplexValue withOpenSigns(ComplexValue result, bool ofReal, bool ofImaginary) {
  result.parts[0].hasEitherSign = ofReal;
  result.parts[1].hasEitherSign = ofImaginary;
  return result;
}

/// Annex G's own example gives it this direction.
ComplexValue anyInfinity(double real, double imaginary, mpfr_prec_t precision) {
  ComplexValue result = exactly(real * INFINITY, imaginary * INFINITY, precision);
  result.isAnyInfinity = true;
  return result;
}

/// Beyond 1500, e^x times the sine of any f64 has overflowed, and e^-x is too small to change a figure. MPC's own
/// exponents would overflow further out, and take the signs with them.
Pair saturated(X x) {
  constexpr long most = 1500;
  Pair parts{x[0], x[1]};
  if (mpfr_number_p(x[0].get()) != 0 && mpfr_cmpabs_ui(x[0].get(), most) > 0)
    mpfr_set_si(parts[0].get(), most * mpfr_sgn(x[0].get()), MPFR_RNDN);
  return parts;
}

Pair timesI(X x) { return {negated(x[1]), x[0]}; }

/// -i·f(iz), by which Annex G defines a circular function from a hyperbolic one.
ComplexValue turned(Function *hyperbolic, X x, mpfr_prec_t precision) {
  const ComplexValue value = hyperbolic(timesI(x).data(), precision);
  return {.parts = {value.parts[1], negated(value.parts[0])}};
}

/// Nothing unless the power is far beyond every type, above or below. There MPC does not work out the signs, or does
/// not end.
std::optional<ComplexValue> saturatedPower(std::span<const BigFloat> x, mpfr_prec_t precision) {
  // No part of a power of doubles is as small as e^-far of its modulus, unless it is zero.
  constexpr long far = 20000;
  constexpr double mostLogarithm = 750;
  const Operand exponent(&x[2]);
  if ((std::abs(exponent.x) * mostLogarithm) + (std::abs(exponent.y) * 4) < far)
    return std::nullopt;
  const BigFloat size = byArb(ball::logOfPowersModulus, x, MPFR_PREC_MIN + 1).value;
  if (mpfr_cmpabs_ui(size.get(), far) < 0)
    return std::nullopt;
  ComplexValue result = exactly(0, 0, precision);
  const std::array phases{ball::realOfPhase, ball::imaginaryOfPhase};
  for (size_t part = 0; part < phases.size(); ++part) {
    const BigFloat wave = byArb(phases[part], x, MPFR_PREC_MIN + 1).value;
    const int sign = mpfr_sgn(wave.get());
    mpfr_set_si_2exp(result.parts[part].value.get(), sign, far * mpfr_sgn(size.get()), MPFR_RNDN);
    result.parts[part].ternary = -sign;
  }
  return result;
}

/// MPC's powers do not always heed the sign of a zero on their cut, so it is asked only about the upper side.
ComplexValue principalPower(X base, X exponent, mpfr_prec_t precision) {
  const bool isBelow = mpfr_signbit(base[1].get());
  const auto mirrored = [&](const BigFloat &part) { return isBelow ? negated(part) : part; };
  const std::array operands{base[0], mirrored(base[1]), exponent[0], mirrored(exponent[1])};
  const std::optional<ComplexValue> beyond = saturatedPower(operands, precision);
  ComplexValue result = beyond ? *beyond : binary<mpc_pow>(operands.data(), precision);
  if (isBelow)
    result.parts[1] = negated(result.parts[1]);
  return withOpenZeros(result);
}

/// Where no standard speaks: NaN beside ordinary parts gives NaN, and nothing else has an answer.
ComplexValue ofNonFinite(std::span<const BigFloat> x, mpfr_prec_t precision) {
  const auto isSpecial = [](const BigFloat &part) { return mpfr_inf_p(part.get()) || mpfr_zero_p(part.get()); };
  return std::ranges::any_of(x, isSpecial) ? throw NoAnswer() : exactly(NAN, NAN, precision);
}

ComplexValue powerOfZero(const BigFloat &realExponent, mpfr_prec_t precision) {
  if (mpfr_zero_p(realExponent.get()))
    throw NoAnswer();
  return mpfr_sgn(realExponent.get()) > 0 ? withOpenZeros(exactly(0, 0, precision)) : anyInfinity(1, NAN, precision);
}

/// Half of log1p(2x + x² + y²). MPC 1.3's logarithm loses the bits of 1 + x that lie beyond the precision of its
/// result.
ComplexValue::Part realOfLog1p(X x, mpfr_prec_t precision) {
  mpfr_prec_t reach = 0;
  for (const BigFloat &part : std::span(x, 2))
    reach += mpfr_get_prec(part.get()) + (mpfr_regular_p(part.get()) ? std::abs(mpfr_get_exp(part.get())) : 0);
  BigFloat sum((2 * reach) + 4);
  mpfr_add_ui(sum.get(), x[0].get(), 2, MPFR_RNDN);
  mpfr_fmma(sum.get(), sum.get(), x[0].get(), x[1].get(), x[1].get(), MPFR_RNDN);
  ComplexValue::Part real{BigFloat(precision)};
  real.ternary = mpfr_log1p(real.value.get(), sum.get(), MPFR_RNDZ);
  mpfr_div_2ui(real.value.get(), real.value.get(), 1, MPFR_RNDN);
  return real;
}

/// Whether a·b + c·d is exactly zero.
bool cancels(const BigFloat &a, const BigFloat &b, const BigFloat &c, const BigFloat &d) {
  BigFloat sum;
  mpfr_fmma(sum.get(), a.get(), b.get(), c.get(), d.get(), MPFR_RNDN);
  return mpfr_zero_p(sum.get());
}

} // namespace

ComplexValue abs(X x, mpfr_prec_t precision) {
  ComplexValue result = exactly(0, 0, precision);
  result.parts[0].ternary = mpc_abs(result.parts[0].value.get(), Mpc(x).get(), MPFR_RNDZ);
  return result;
}

ComplexValue angle(X x, mpfr_prec_t precision) {
  ComplexValue result = exactly(0, 0, precision);
  result.parts[0].ternary = mpc_arg(result.parts[0].value.get(), Mpc(x).get(), MPFR_RNDZ);
  return result;
}

ComplexValue add(X x, mpfr_prec_t precision) { return binary<mpc_add>(x, precision); }
ComplexValue sub(X x, mpfr_prec_t precision) { return binary<mpc_sub>(x, precision); }
ComplexValue neg(X x, mpfr_prec_t precision) { return unary<mpc_neg>(x, precision); }
ComplexValue conj(X x, mpfr_prec_t precision) { return unary<mpc_conj>(x, precision); }
ComplexValue log(X x, mpfr_prec_t precision) { return unary<mpc_log>(x, precision); }

/// By the usual formula, which also gives each zero its sign.
ComplexValue mul(X x, mpfr_prec_t precision) {
  const Operand a(x);
  const Operand b(x + 2);
  if (!a.isInfinity() && !b.isInfinity()) {
    ComplexValue result = exactly(0, 0, precision);
    auto &[real, imaginary] = result.parts;
    real.ternary = mpfr_fmms(real.value.get(), x[0].get(), x[2].get(), x[1].get(), x[3].get(), MPFR_RNDZ);
    imaginary.ternary = mpfr_fmma(imaginary.value.get(), x[0].get(), x[3].get(), x[1].get(), x[2].get(), MPFR_RNDZ);
    return result;
  }
  if (a.isNaN() || b.isNaN())
    throw NoAnswer();
  if (a.isZero() || b.isZero())
    return exactly(NAN, NAN, precision);
  const auto [p, q] = a.direction();
  const auto [r, s] = b.direction();
  return anyInfinity((p * r) - (q * s), (p * s) + (q * r), precision);
}

ComplexValue div(X x, mpfr_prec_t precision) {
  const Operand a(x);
  const Operand b(x + 2);
  if ((a.isNaN() && (b.isZero() || b.isInfinity())) || (a.isInfinity() && b.isNaN()))
    throw NoAnswer();
  if (a.isNaN() || b.isNaN() || (a.isZero() && b.isZero()) || (a.isInfinity() && b.isInfinity()))
    return exactly(NAN, NAN, precision);
  const auto [p, q] = a.direction();
  if (b.isZero())
    return anyInfinity(p * std::copysign(1, b.x), q * std::copysign(1, b.x), precision);
  if (a.isInfinity())
    return anyInfinity((p * b.x) + (q * b.y), (q * b.x) - (p * b.y), precision);
  return withOpenZeros(b.isInfinity() ? exactly(0, 0, precision) : binary<mpc_div>(x, precision));
}

ComplexValue sign(X x, mpfr_prec_t precision) {
  const Operand z(x);
  if (!z.isFinite())
    return ofNonFinite({x, 2}, precision);
  if (z.isZero())
    return withOpenZeros(exactly(0, 0, precision));
  ComplexValue result{
      .parts = {byArb(ball::realOfSign, {x, 2}, precision), byArb(ball::imaginaryOfSign, {x, 2}, precision)}};
  // A ball has only one zero.
  for (size_t i = 0; i < result.parts.size(); ++i)
    mpfr_copysign(result.parts[i].value.get(), result.parts[i].value.get(), x[i].get(), MPFR_RNDN);
  return result;
}

ComplexValue sqrt(X x, mpfr_prec_t precision) {
  const Operand z(x);
  return withOpenSigns(unary<mpc_sqrt>(x, precision), false, z.x == -INFINITY && std::isnan(z.y));
}

/// As 1 / sqrt(z).
ComplexValue rsqrt(X x, mpfr_prec_t precision) {
  const Operand z(x);
  const ComplexValue minusHalf = exactly(-0.5, 0, precision);
  const Pair exponent{minusHalf.parts[0].value, minusHalf.parts[1].value};
  if (z.isZero())
    return powerOfZero(exponent[0], precision);
  if (z.isInfinity())
    return withOpenZeros(exactly(0, 0, precision));
  return z.isNaN() ? exactly(NAN, NAN, precision) : principalPower(x, exponent.data(), precision);
}

ComplexValue pow(X x, mpfr_prec_t precision) {
  if (!Operand(x).isFinite() || !Operand(x + 2).isFinite())
    return ofNonFinite({x, 4}, precision);
  return Operand(x).isZero() ? powerOfZero(x[2], precision) : principalPower(x, x + 2, precision);
}

ComplexValue powi(X x, mpfr_prec_t precision) {
  if (!Operand(x).isFinite())
    return ofNonFinite({x, 3}, precision);
  Pair exponent{x[2], BigFloat()};
  mpfr_set_zero(exponent[1].get(), 1);
  return Operand(x).isZero() ? powerOfZero(x[2], precision) : principalPower(x, exponent.data(), precision);
}

/// -i·log((b + ia) / sqrt(a² + b²)), for the operands a and b.
ComplexValue atan2(X x, mpfr_prec_t precision) {
  const std::span all(x, 4);
  if (!Operand(x).isFinite() || !Operand(x + 2).isFinite())
    return ofNonFinite(all, precision);
  // No zero of an operand says which side of the root's cut is meant. The poles are at its end.
  const Pair reals{x[0], x[2]};
  const Pair imaginaries{x[1], x[3]};
  if (cancels(x[0], x[1], x[2], x[3]) && mpc_cmp_abs(Mpc(reals.data()).get(), Mpc(imaginaries.data()).get()) <= 0)
    throw NoAnswer();
  ComplexValue result{
      .parts = {byArb(ball::realOfAtan2, all, precision), byArb(ball::imaginaryOfAtan2, all, precision)}};
  const bool isHalfTurn = cancels(x[0], x[2], x[1], x[3]) && mpfr_cmpabs_ui(result.parts[0].value.get(), 3) > 0;
  return withOpenZeros(withOpenSigns(result, isHalfTurn, false));
}

ComplexValue exp(X x, mpfr_prec_t precision) {
  const Operand z(x);
  const bool hasNoAngle = std::isinf(z.x) && !std::isfinite(z.y);
  return withOpenSigns(unary<mpc_exp>(saturated(x).data(), precision), hasNoAngle, hasNoAngle && z.x < 0);
}

/// As exp(z) - 1.
ComplexValue expm1(X x, mpfr_prec_t precision) {
  const Operand z(x);
  ComplexValue result = exp(x, precision);
  ComplexValue::Part &real = result.parts[0];
  if (z.y == 0) {
    real.ternary = mpfr_expm1(real.value.get(), saturated(x)[0].get(), MPFR_RNDZ);
  } else if (z.isFinite()) {
    real = byArb(ball::realOfExpm1, saturated(x), precision);
  } else {
    real.hasEitherSign &= z.x > 0;
    mpfr_sub_ui(real.value.get(), real.value.get(), 1, MPFR_RNDZ);
  }
  openZero(real);
  return result;
}

/// As log(1 + z).
ComplexValue log1p(X x, mpfr_prec_t precision) {
  const mpfr_exp_t reach = mpfr_regular_p(x[0].get()) ? std::abs(mpfr_get_exp(x[0].get())) : 0;
  Pair onePlus{BigFloat(mpfr_get_prec(x[0].get()) + reach + 2), x[1]};
  mpfr_add_ui(onePlus[0].get(), x[0].get(), 1, MPFR_RNDN);
  ComplexValue result = Operand(x).isFinite()
                            ? ComplexValue{{realOfLog1p(x, precision), angle(onePlus.data(), precision).parts[0]}}
                            : log(onePlus.data(), precision);
  openZero(result.parts[0]);
  return result;
}

ComplexValue sinh(X x, mpfr_prec_t precision) {
  const Operand z(x);
  const bool isOpen = (z.x == 0 || std::isinf(z.x)) && !std::isfinite(z.y);
  return withOpenSigns(unary<mpc_sinh>(saturated(x).data(), precision), isOpen, false);
}

ComplexValue cosh(X x, mpfr_prec_t precision) {
  const Operand z(x);
  const bool hasOpenZero = (z.x == 0 && !std::isfinite(z.y)) || (std::isnan(z.x) && z.y == 0);
  return withOpenSigns(unary<mpc_cosh>(saturated(x).data(), precision), std::isinf(z.x) && std::isinf(z.y),
                       hasOpenZero);
}

ComplexValue tanh(X x, mpfr_prec_t precision) {
  constexpr double far = 16;
  const Operand z(x);
  Pair operand = saturated(x);
  if (z.x == 0 && !std::isfinite(z.y))
    return exactly(z.x, NAN, precision);
  if (!z.isFinite() || z.y == 0 || std::abs(z.x) < far)
    return withOpenSigns(unary<mpc_tanh>(operand.data(), precision), false, std::isinf(z.x) && !std::isfinite(z.y));
  mpfr_abs(operand[0].get(), operand[0].get(), MPFR_RNDN);
  const ComplexValue::Part real = byArb(ball::realOfFarTanh, operand, precision);
  return {.parts = {z.x < 0 ? negated(real) : real, byArb(ball::imaginaryOfFarTanh, operand, precision)}};
}

ComplexValue asinh(X x, mpfr_prec_t precision) {
  const Operand z(x);
  return withOpenSigns(unary<mpc_asinh>(x, precision), std::isnan(z.x) && std::isinf(z.y), false);
}

ComplexValue atanh(X x, mpfr_prec_t precision) {
  const Operand z(x);
  return withOpenSigns(unary<mpc_atanh>(x, precision), std::isnan(z.x) && std::isinf(z.y), false);
}

ComplexValue acos(X x, mpfr_prec_t precision) {
  const Operand z(x);
  return withOpenSigns(unary<mpc_acos>(x, precision), false, std::isinf(z.x) && std::isnan(z.y));
}

ComplexValue acosh(X x, mpfr_prec_t precision) {
  const Operand z(x);
  if (z.x != 0 || !std::isnan(z.y))
    return unary<mpc_acosh>(x, precision);
  // NaN ± iπ/2.
  ComplexValue result = acos(x, precision);
  std::swap(result.parts[0], result.parts[1]);
  return withOpenSigns(result, false, true);
}

ComplexValue sin(X x, mpfr_prec_t precision) { return turned(sinh, x, precision); }
ComplexValue cos(X x, mpfr_prec_t precision) { return cosh(timesI(x).data(), precision); }
ComplexValue tan(X x, mpfr_prec_t precision) { return turned(tanh, x, precision); }
ComplexValue asin(X x, mpfr_prec_t precision) { return turned(asinh, x, precision); }
ComplexValue atan(X x, mpfr_prec_t precision) { return turned(atanh, x, precision); }

} // namespace ulpscope::complex
