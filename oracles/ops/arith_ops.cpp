#include "oracles/ops/arith_ops.h"

#include "oracles/ops/ball_math.h"
#include "oracles/ops/batch_math.h"
#include "oracles/ops/bracket_functions.h"
#include "oracles/ops/closed_forms.h"
#include "oracles/ops/tail_math.h"

#include <cmath>

namespace ulpscope {
namespace {

using enum Op::Shape;
using enum Op::Monotony;
using Role = Op::Role;
using Long = long double;

/// MPFR's own extrema let a NaN lose, and put -0 below +0.
template <auto Function> int passingNaN(mpfr_ptr out, const BigFloat *x) {
  if (mpfr_unordered_p(x[0].get(), x[1].get()) == 0)
    return binary<Function>(out, x);
  mpfr_set_nan(out);
  return 0;
}

bool areOppositeZeros(const Signature &signature, const Input &x) {
  return x[0] != x[1] && signature.result->isZero(x[0]) && signature.result->isZero(x[1]);
}

int exactUnsigned(const Signature &signature, mpfr_ptr out, const BigFloat *x) {
  BigFloat wrap;
  mpfr_set_ui_2exp(wrap.get(), mpfr_sgn(x[0].get()) < 0 ? 1 : 0, signature.operands[0]->width, MPFR_RNDN);
  return mpfr_add(out, x[0].get(), wrap.get(), MPFR_RNDZ);
}

template <bool IsUnsigned> bool isBeyondInteger(const Signature &signature, const Input &x) {
  const double whole = std::trunc(signature.operands[0]->toDouble(x[0]));
  const double half = powerOfTwo(signature.result->width - 1);
  const double least = IsUnsigned ? 0 : -half;
  return std::isnan(whole) || whole < least || whole >= least + (2 * half);
}

Bits truncatedBits(double value) {
  const auto magnitude = static_cast<Bits>(std::abs(value));
  return value < 0 ? -magnitude : magnitude;
}

Bits toInteger(const Signature &signature, const Input &x) {
  return truncatedBits(signature.operands[0]->toDouble(x[0])) & signature.result->mask();
}

/// As a cast in the op's documented steps leaves it.
BigFloat castTo(const Format &type, const BigFloat &value) {
  if (!type.expresses(mpfr_get_d(value.get(), MPFR_RNDA)))
    throw NoAnswer();
  BigFloat cast;
  cast.assign(type, value.nearest(type));
  return cast;
}

/// The scale is cast to the result's type, and the product is that type's `mulf`.
int exactScaledUp(const Signature &signature, mpfr_ptr out, const BigFloat *x) {
  const Format &type = *signature.result;
  return mpfr_mul(out, castTo(type, x[0]).get(), castTo(type, narrowedScale(x[1])).get(), MPFR_RNDZ);
}

/// The scale is cast to the operand's type, in which the quotient is rounded before it is narrowed.
int exactScaledDown(const Signature &signature, mpfr_ptr out, const BigFloat *x) {
  const Format &type = *signature.operands[0];
  BigFloat quotient(128);
  quotient.roundToOdd(mpfr_div(quotient.get(), x[0].get(), castTo(type, narrowedScale(x[1])).get(), MPFR_RNDZ));
  const BigFloat rounded = castTo(type, quotient);
  return mpfr_set(out, rounded.get(), MPFR_RNDZ);
}

// clang-format off
std::vector<Op> rows() {
  return {
    {.name = "addf", .arity = 2, .role = Role::Sum, .exact = binary<mpfr_add>, .ball = ball::binary<arb_add>,
     .tail = tail::sum,
     .monotony = Everywhere, .extended = [](Long x, Long y) { return x + y; }, .closedForm = closed::sum,
     .brackets = brackets::sum, .derivatives = {"1", "1"}},
    {.name = "subf", .arity = 2, .role = Role::Sum, .exact = binary<mpfr_sub>, .ball = ball::binary<arb_sub>,
     .tail = tail::difference,
     .monotony = Everywhere, .extended = [](Long x, Long y) { return x - y; }, .closedForm = closed::difference,
     .brackets = brackets::difference, .derivatives = {"1", "-1"}},
    {.name = "mulf", .arity = 2, .role = Role::Product, .exact = binary<mpfr_mul>, .ball = ball::binary<arb_mul>,
     .tail = tail::product, .monotony = Everywhere,
     .extended = [](Long x, Long y) { return x * y; }, .closedForm = closed::product, .brackets = brackets::product,
     .derivatives = {"y", "x"}},
    {.name = "divf", .arity = 2, .exact = binary<mpfr_div>, .ball = ball::binary<arb_div>,
     .tail = tail::quotient, .monotony = EachSideOfZero,
     .batch = batch::divide, .extended = [](Long x, Long y) { return x / y; }, .brackets = brackets::quotient,
     .derivatives = {"1 / y", "-x / (y * y)"}},
    {.name = "remf", .arity = 2, .role = Role::Remainder, .exact = binary<mpfr_fmod>, .isExact = true,
     .pieces = "where(isinf(y), x, x - y * trunc(x / y))", .jumps = true},
    {.name = "negf", .exact = unary<mpfr_neg>, .ball = ball::exactly<arb_neg>,
     .tail = tail::negation, .isExact = true, .monotony = Everywhere,
     .batch = batch::negate, .brackets = brackets::negation, .derivatives = {"-1"}},
    {.name = "minimumf", .arity = 2, .role = Role::Minimum, .exact = passingNaN<mpfr_min>, .isExact = true,
     .passesNaN = true, .closedForm = closed::smaller, .brackets = brackets::smaller,
     .pieces = "where(x < y or isnan(x), x, y)"},
    {.name = "maximumf", .arity = 2, .role = Role::Maximum, .exact = passingNaN<mpfr_max>, .isExact = true,
     .passesNaN = true, .closedForm = closed::larger, .brackets = brackets::larger,
     .pieces = "where(x > y or isnan(x), x, y)"},
    {.name = "minnumf", .arity = 2, .role = Role::Minimum, .exact = binary<mpfr_min>, .isExact = true,
     .hasEitherSign = areOppositeZeros, .closedForm = closed::smaller, .brackets = brackets::smaller,
     .pieces = "where(x < y or isnan(y), x, y)"},
    {.name = "maxnumf", .arity = 2, .role = Role::Maximum, .exact = binary<mpfr_max>, .isExact = true,
     .hasEitherSign = areOppositeZeros, .closedForm = closed::larger, .brackets = brackets::larger,
     .pieces = "where(x > y or isnan(y), x, y)"},
    {.name = "truncf", .shape = Narrowing, .exact = unary<mpfr_set>, .ball = ball::exactly<arb_set>,
     .tail = tail::same,
     .takesRoundingMode = true, .monotony = Everywhere, .closedForm = closed::same, .brackets = brackets::same,
     .derivatives = {"1"}},
    {.name = "extf", .shape = Widening, .exact = unary<mpfr_set>, .ball = ball::exactly<arb_set>,
     .tail = tail::same,
     .monotony = Everywhere, .closedForm = closed::same, .brackets = brackets::same,
     .convertConsecutive = batch::widenConsecutive, .derivatives = {"1"}},
    {.name = "fptosi", .shape = ToInteger, .discrete = toInteger, .undefined = isBeyondInteger<false>,
     .isPoisonWhereUndefined = true, .monotony = Everywhere, .convertConsecutive = batch::truncateConsecutive},
    {.name = "fptoui", .shape = ToInteger, .discrete = toInteger, .undefined = isBeyondInteger<true>,
     .isPoisonWhereUndefined = true, .isUnsigned = true, .monotony = Everywhere, .convertConsecutive = batch::truncateConsecutive},
    {.name = "sitofp", .shape = FromInteger, .exact = unary<mpfr_set>, .monotony = Everywhere,
     .closedForm = closed::sameInteger, .brackets = brackets::same},
    {.name = "uitofp", .shape = FromInteger, .exactIn = exactUnsigned, .isUnsigned = true,
     .closedForm = closed::sameUnsigned},
    {.name = "scaling_truncf", .arity = 2, .shape = ScaledNarrowing, .exactIn = exactScaledDown, .takesRoundingMode = true},
    {.name = "scaling_extf", .arity = 2, .shape = ScaledWidening, .exactIn = exactScaledUp},
  };
}
// clang-format on

} // namespace

std::vector<Op> arithOps() {
  std::vector<Op> ops = rows();
  for (Op &op : ops) {
    op.dialect = "arith";
    op.isCorrectlyRounded = true;
  }
  return ops;
}

const Format &scaleFormat() { return findFormat("f8E8M0FNU"); }

BigFloat narrowedScale(const BigFloat &scale) { return castTo(scaleFormat(), scale); }

std::optional<Bits> fittedInteger(const Format &type, bool isUnsigned, const BigFloat &whole) {
  const int valueBits = isUnsigned ? type.width : type.width - 1;
  if (!mpfr_number_p(whole.get()) || mpfr_cmp_ui_2exp(whole.get(), 1, valueBits) >= 0 ||
      mpfr_cmp_si_2exp(whole.get(), isUnsigned ? 0 : -1, valueBits) < 0)
    return std::nullopt;
  return (isUnsigned ? mpfr_get_ui(whole.get(), MPFR_RNDZ) : mpfr_get_si(whole.get(), MPFR_RNDZ)) & type.mask();
}

} // namespace ulpscope
