#include "oracles/ops/tail_math.h"

namespace ulpscope::tail {
namespace {

/// Beyond these, tanh, erf and expm1 are within about 2^-32 of their limits.
constexpr slong levelTanh = 12;
constexpr slong levelErf = 5;
constexpr slong levelExpm1 = 23;

void setWhole(Ball &out, const Parts &x, slong precision) { arb_add(out.get(), x.head.get(), x.tail.get(), precision); }

void setNegated(Parts &out, const Parts &x) {
  arb_neg(out.head.get(), x.head.get());
  arb_neg(out.tail.get(), x.tail.get());
}

void setSum(Parts &out, const Parts &a, const Parts &b, slong precision) {
  arb_add(out.head.get(), a.head.get(), b.head.get(), precision);
  arb_add(out.tail.get(), a.tail.get(), b.tail.get(), precision);
  if (arb_is_exact(out.head.get()) != 0)
    return;
  const bool firstLeads = arf_cmpabs(arb_midref(a.head.get()), arb_midref(b.head.get())) > 0;
  arb_set(out.head.get(), (firstLeads ? a : b).head.get());
  arb_add(out.tail.get(), out.tail.get(), (firstLeads ? b : a).head.get(), precision);
}

/// (h + t) · b = h · head of b + h · tail of b + t · b.
bool setProduct(Parts &out, const Parts &a, const Parts &b, slong precision) {
  Ball second;
  setWhole(second, b, precision);
  arb_mul(out.head.get(), a.head.get(), b.head.get(), precision);
  arb_mul(out.tail.get(), a.head.get(), b.tail.get(), precision);
  arb_addmul(out.tail.get(), a.tail.get(), second.get(), precision);
  return arb_is_exact(out.head.get()) != 0;
}

/// Gives `size` the operand's magnitude. Returns its sign if that magnitude is above `least`, and otherwise 0.
int signBeyond(slong least, const TailStep &step, Ball &size) {
  setWhole(size, *step.x[0], step.precision);
  const int sign = arf_sgn(arb_midref(size.get()));
  arb_abs(size.get(), size.get());
  Ball bound;
  arb_set_si(bound.get(), least);
  return arb_gt(size.get(), bound.get()) != 0 ? sign : 0;
}

/// The tail holds how far the value falls short of ±limit.
bool fallsShortOf(slong limit, Parts &out) {
  arb_set_si(out.head.get(), limit);
  if (limit > 0)
    arb_neg(out.tail.get(), out.tail.get());
  return true;
}

} // namespace

bool sum(const TailStep &step) {
  setSum(step.out, *step.x[0], *step.x[1], step.precision);
  return true;
}

bool difference(const TailStep &step) {
  Parts negated;
  setNegated(negated, *step.x[1]);
  setSum(step.out, *step.x[0], negated, step.precision);
  return true;
}

bool product(const TailStep &step) { return setProduct(step.out, *step.x[0], *step.x[1], step.precision); }

bool fma(const TailStep &step) {
  Parts multiplied;
  if (!setProduct(multiplied, *step.x[0], *step.x[1], step.precision))
    return false;
  setSum(step.out, multiplied, *step.x[2], step.precision);
  return true;
}

/// With q the quotient of the heads, a / b = q + (tail of a - q · tail of b) / b.
bool quotient(const TailStep &step) {
  const auto &[out, x, precision] = step;
  arb_div(out.head.get(), x[0]->head.get(), x[1]->head.get(), precision);
  if (arb_is_finite(out.head.get()) == 0 || arb_is_exact(out.head.get()) == 0)
    return false;
  Ball divisor;
  setWhole(divisor, *x[1], precision);
  arb_set(out.tail.get(), x[0]->tail.get());
  arb_submul(out.tail.get(), out.head.get(), x[1]->tail.get(), precision);
  arb_div(out.tail.get(), out.tail.get(), divisor.get(), precision);
  return true;
}

bool negation(const TailStep &step) {
  setNegated(step.out, *step.x[0]);
  return true;
}

bool same(const TailStep &step) {
  arb_set(step.out.head.get(), step.x[0]->head.get());
  arb_set(step.out.tail.get(), step.x[0]->tail.get());
  return true;
}

bool magnitude(const TailStep &step) {
  if (arb_is_zero(step.x[0]->head.get()) != 0)
    return false;
  return arb_is_negative(step.x[0]->head.get()) != 0 ? negation(step) : same(step);
}

/// With r the root of the head, √a = r + tail of a / (r + √a).
bool sqrt(const TailStep &step) {
  const auto &[out, x, precision] = step;
  arb_sqrt(out.head.get(), x[0]->head.get(), precision);
  if (arb_is_positive(out.head.get()) == 0 || arb_is_exact(out.head.get()) == 0)
    return false;
  Ball roots;
  setWhole(roots, *x[0], precision);
  arb_sqrt(roots.get(), roots.get(), precision);
  arb_add(roots.get(), roots.get(), out.head.get(), precision);
  arb_div(out.tail.get(), x[0]->tail.get(), roots.get(), precision);
  return true;
}

bool exp(const TailStep &step) {
  Ball exponent;
  setWhole(exponent, *step.x[0], step.precision);
  if (arf_cmpabs_2exp_si(arb_midref(exponent.get()), -32) > 0)
    return false;
  arb_one(step.out.head.get());
  arb_expm1(step.out.tail.get(), exponent.get(), step.precision);
  return true;
}

bool expm1(const TailStep &step) {
  Ball size;
  if (signBeyond(levelExpm1, step, size) >= 0)
    return false;
  arb_neg(size.get(), size.get());
  arb_exp(step.out.tail.get(), size.get(), step.precision);
  return fallsShortOf(-1, step.out);
}

bool log(const TailStep &step) {
  if (arb_is_one(step.x[0]->head.get()) == 0)
    return false;
  arb_log1p(step.out.tail.get(), step.x[0]->tail.get(), step.precision);
  return true;
}

/// 1 - tanh x = 2 / (e^2x + 1).
bool tanh(const TailStep &step) {
  Ball size;
  const int sign = signBeyond(levelTanh, step, size);
  if (sign == 0)
    return false;
  arb_ptr rest = step.out.tail.get();
  arb_mul_2exp_si(rest, size.get(), 1);
  arb_exp(rest, rest, step.precision);
  arb_add_ui(rest, rest, 1, step.precision);
  arb_ui_div(rest, 2, rest, step.precision);
  return fallsShortOf(sign, step.out);
}

bool erf(const TailStep &step) {
  Ball size;
  const int sign = signBeyond(levelErf, step, size);
  if (sign == 0)
    return false;
  ball::erfc({step.out.tail.get(), {size.get()}, step.precision});
  return fallsShortOf(sign, step.out);
}

bool erfc(const TailStep &step) {
  Ball size;
  if (signBeyond(levelErf, step, size) >= 0)
    return false;
  ball::erfc({step.out.tail.get(), {size.get()}, step.precision});
  return fallsShortOf(2, step.out);
}

} // namespace ulpscope::tail
