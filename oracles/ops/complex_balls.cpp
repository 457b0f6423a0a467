#include "oracles/ops/complex_balls.h"

#include "oracles/ops/ball_math.h"

#include <acb.h>
#include <cmath>

namespace ulpscope::ball {
namespace {

class ComplexBall {
public:
  ComplexBall(arb_srcptr real, arb_srcptr imaginary) {
    acb_init(value);
    acb_set_arb_arb(value, real, imaginary);
  }
  ComplexBall(const ComplexBall &) = delete;
  ComplexBall &operator=(const ComplexBall &) = delete;
  ~ComplexBall() { acb_clear(value); }

  acb_ptr get() { return value; }
  arb_ptr real() { return acb_realref(value); }
  arb_ptr imaginary() { return acb_imagref(value); }

private:
  acb_t value;
};

/// head + tail, for a head of ±1. Of a tail that is too small to change a bit of the result, only the sign counts.
void addToUnit(arb_ptr out, slong head, arb_ptr tail, slong precision) {
  const slong least = 8 - precision;
  Ball size;
  arb_get_abs_ubound_arf(arb_midref(size.get()), tail, precision);
  if (arb_is_nonzero(tail) != 0 && arf_cmp_2exp_si(arb_midref(size.get()), least) < 0) {
    arb_set_si(tail, arb_is_positive(tail) != 0 ? 1 : -1);
    arb_mul_2exp_si(tail, tail, least);
  }
  arb_add_si(out, tail, head, precision);
}

/// a·b + c·d.
void sumOfProducts(arb_ptr out, std::array<arb_srcptr, 4> factors, slong precision) {
  arb_mul(out, factors[0], factors[1], precision);
  arb_addmul(out, factors[2], factors[3], precision);
}

/// With E = e^(-2x): tanh(x + iy) = 1 - scale·(E + cos 2y) + i·scale·sin 2y, where scale = 2E / (1 + E·(E + 2·cos 2y)).
struct FarTanh {
  explicit FarTanh(const BallStep &step) {
    arb_mul_si(decay.get(), step.x[0], -2, step.precision);
    arb_exp(decay.get(), decay.get(), step.precision);
    arb_mul_2exp_si(sine.get(), step.x[1], 1);
    arb_sin_cos(sine.get(), cosine.get(), sine.get(), step.precision);
    arb_mul_2exp_si(scale.get(), cosine.get(), 1);
    arb_add(scale.get(), scale.get(), decay.get(), step.precision);
    arb_mul(scale.get(), scale.get(), decay.get(), step.precision);
    arb_add_ui(scale.get(), scale.get(), 1, step.precision);
    arb_div(scale.get(), decay.get(), scale.get(), step.precision);
    arb_mul_2exp_si(scale.get(), scale.get(), 1);
  }

  Ball decay;
  Ball sine;
  Ball cosine;
  Ball scale;
};

/// The cosine or the sine of Im(b·log a). In half turns, so that it is exactly zero where it should be.
void partOfPhase(const BallStep &step, void (*wave)(arb_ptr, arb_srcptr, slong)) {
  const slong precision = step.precision;
  ComplexBall value(step.x[0], step.x[1]);
  acb_log(value.get(), value.get(), precision);
  Ball pi;
  arb_const_pi(pi.get(), precision);
  acb_div_arb(value.get(), value.get(), pi.get(), precision);
  const bool isOnAxis = arb_is_zero(step.x[0]) != 0 || arb_is_zero(step.x[1]) != 0;
  if (isOnAxis || arf_cmpabs(arb_midref(step.x[0]), arb_midref(step.x[1])) == 0)
    arb_set_d(value.imaginary(), std::round(4 * arf_get_d(arb_midref(value.imaginary()), ARF_RND_NEAR)) / 4);
  sumOfProducts(step.out, {value.imaginary(), step.x[2], value.real(), step.x[3]}, precision);
  wave(step.out, step.out, precision);
}

void shareOfModulus(const BallStep &step, size_t part) {
  arb_hypot(step.out, step.x[0], step.x[1], step.precision);
  arb_div(step.out, step.x[part], step.out, step.precision);
}

} // namespace

void realOfExpm1(const BallStep &step) {
  ComplexBall value(step.x[0], step.x[1]);
  if (arf_cmp_si(arb_midref(step.x[0]), -1) < 0) {
    acb_exp(value.get(), value.get(), step.precision);
    addToUnit(step.out, -1, value.real(), step.precision);
    return;
  }
  acb_expm1(value.get(), value.get(), step.precision);
  arb_set(step.out, value.real());
}

void realOfSign(const BallStep &step) { shareOfModulus(step, 0); }
void imaginaryOfSign(const BallStep &step) { shareOfModulus(step, 1); }

void logOfPowersModulus(const BallStep &step) {
  ComplexBall value(step.x[0], step.x[1]);
  acb_log(value.get(), value.get(), step.precision);
  arb_neg(value.imaginary(), value.imaginary());
  sumOfProducts(step.out, {value.real(), step.x[2], value.imaginary(), step.x[3]}, step.precision);
}

void realOfPhase(const BallStep &step) { partOfPhase(step, arb_cos_pi); }
void imaginaryOfPhase(const BallStep &step) { partOfPhase(step, arb_sin_pi); }

void realOfFarTanh(const BallStep &step) {
  FarTanh terms(step);
  Ball tail;
  arb_add(tail.get(), terms.decay.get(), terms.cosine.get(), step.precision);
  arb_mul(tail.get(), tail.get(), terms.scale.get(), step.precision);
  arb_neg(tail.get(), tail.get());
  addToUnit(step.out, 1, tail.get(), step.precision);
}

void imaginaryOfFarTanh(const BallStep &step) {
  FarTanh terms(step);
  arb_mul(step.out, terms.scale.get(), terms.sine.get(), step.precision);
}

/// With r = atan2(a, b) and s = sqrt(a² + b²), sin r is a / s and cos r is b / s, whose real parts have the signs of
/// sin(Re r) and cos(Re r). Twice Re r is the angle of (|b|² - |a|²) + 2i·Re(a·conj b), which has no cancellation.
void realOfAtan2(const BallStep &step) {
  const slong precision = step.precision;
  const auto [x, y, z, w] = std::tuple(step.x[0], step.x[1], step.x[2], step.x[3]);
  Ball rise;
  Ball run;
  Ball ofFirst;
  sumOfProducts(rise.get(), {x, z, y, w}, precision);
  arb_mul_2exp_si(rise.get(), rise.get(), 1);
  arb_abs(rise.get(), rise.get());
  sumOfProducts(run.get(), {z, z, w, w}, precision);
  sumOfProducts(ofFirst.get(), {x, x, y, y}, precision);
  arb_sub(run.get(), run.get(), ofFirst.get(), precision);
  arb_atan2(step.out, rise.get(), run.get(), precision);
  arb_mul_2exp_si(step.out, step.out, -1);

  ComplexBall root(x, y);
  ComplexBall second(z, w);
  acb_sqr(root.get(), root.get(), precision);
  acb_addmul(root.get(), second.get(), second.get(), precision);
  acb_sqrt(root.get(), root.get(), precision);
  Ball sine;
  Ball cosine;
  sumOfProducts(sine.get(), {x, root.real(), y, root.imaginary()}, precision);
  sumOfProducts(cosine.get(), {z, root.real(), w, root.imaginary()}, precision);
  // At a multiple of π/2 one of them is zero, and its sign makes no difference or is open.
  if (arb_is_zero(rise.get()) != 0)
    arb_one(arb_is_positive(run.get()) != 0 ? sine.get() : cosine.get());
  if (arb_is_negative(cosine.get()) != 0) {
    Ball pi;
    arb_const_pi(pi.get(), precision);
    arb_sub(step.out, pi.get(), step.out, precision);
  }
  if (arb_is_negative(sine.get()) != 0)
    arb_neg(step.out, step.out);
  if (arb_is_nonzero(sine.get()) == 0 || arb_is_nonzero(cosine.get()) == 0 ||
      arb_is_nonzero(run.get()) + arb_is_nonzero(rise.get()) == 0)
    arb_indeterminate(step.out);
}

/// log(|b - ia|² / |b + ia|²) / 4, where the two squares differ by 4·Im(a·conj b).
void imaginaryOfAtan2(const BallStep &step) {
  const slong precision = step.precision;
  const auto [x, y, z, w] = std::tuple(step.x[0], step.x[1], step.x[2], step.x[3]);
  Ball real;
  Ball imaginary;
  Ball square;
  arb_sub(real.get(), z, y, precision);
  arb_add(imaginary.get(), w, x, precision);
  sumOfProducts(square.get(), {real.get(), real.get(), imaginary.get(), imaginary.get()}, precision);
  arb_mul(step.out, y, z, precision);
  arb_submul(step.out, x, w, precision);
  arb_mul_2exp_si(step.out, step.out, 2);
  arb_div(step.out, step.out, square.get(), precision);
  arb_log1p(step.out, step.out, precision);
  arb_mul_2exp_si(step.out, step.out, -2);
}

} // namespace ulpscope::ball
