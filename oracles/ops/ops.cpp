#include "oracles/ops/ops.h"

#include "core/complex_number.h"
#include "core/error.h"
#include "core/text.h"
#include "oracles/ops/arith_ops.h"
#include "oracles/ops/ball_math.h"
#include "oracles/ops/batch_math.h"
#include "oracles/ops/bracket_functions.h"
#include "oracles/ops/closed_forms.h"
#include "oracles/ops/complex_ops.h"
#include "oracles/ops/named_functions.h"
#include "oracles/ops/row_functions.h"
#include "oracles/ops/tail_math.h"

#include <numbers>

namespace ulpscope {
namespace {

using enum Op::Shape;
using enum Op::Trait;
using enum Op::Monotony;
using enum closed::Head;
using X = const FormSlice &;
using Long = long double;

template <Long (*Function)(Long)> Long wide(Long x, Long /*y*/) { return Function(x); }

int exactFma(mpfr_ptr out, const BigFloat *x) { return mpfr_fma(out, x[0].get(), x[1].get(), x[2].get(), MPFR_RNDZ); }

int exactRsqrt(mpfr_ptr out, const BigFloat *x) {
  const int ternary = mpfr_rec_sqrt(out, x[0].get(), MPFR_RNDZ);
  // MPFR gives +inf at -0, and IEEE 754 gives -inf.
  if (mpfr_zero_p(x[0].get()))
    mpfr_copysign(out, out, x[0].get(), MPFR_RNDZ);
  return ternary;
}

/// IEEE 754's minimum(maximum(x, low), high), which passes any NaN on.
int exactClamp(mpfr_ptr out, const BigFloat *x) {
  mpfr_max(out, x[0].get(), x[1].get(), MPFR_RNDZ);
  mpfr_min(out, out, x[2].get(), MPFR_RNDZ);
  if (std::any_of(x, x + 3, [](const BigFloat &operand) { return mpfr_nan_p(operand.get()); }))
    mpfr_set_nan(out);
  return 0;
}

bool boundsAreSwapped(const Signature &signature, const Input &x) {
  const Format &type = *signature.result;
  return !type.isNaN(x[1]) && !type.isNaN(x[2]) && type.rank(x[1]) > type.rank(x[2]);
}

/// A quiet NaN gives 1 in these powers, and libraries differ on whether a signalling one does.
bool signalsInUnitPower(const Signature &signature, const Input &x) {
  const Format &type = *signature.result;
  const Format &exponent = *signature.operands[1];
  return (type.isSignalling(x[0]) && exponent.toDouble(x[1]) == 0) ||
         (exponent.isFloat() && exponent.isSignalling(x[1]) && type.toDouble(x[0]) == 1);
}

template <bool (Format::*Test)(Bits) const> Bits classify(const Signature &signature, const Input &x) {
  return (signature.operands[0]->*Test)(x[0]) ? 1 : 0;
}

Bits absoluteInteger(const Signature &signature, const Input &x) {
  return (signature.result->isNegative(x[0]) ? -x[0] : x[0]) & signature.result->mask();
}

Bits leadingZeros(const Signature &signature, const Input &x) {
  return std::countl_zero(x[0]) - (64 - signature.result->width);
}

Bits setBits(const Signature & /*signature*/, const Input &x) { return std::popcount(x[0]); }

Bits trailingZeros(const Signature &signature, const Input &x) {
  return std::min(std::countr_zero(x[0]), signature.result->width);
}

/// Wraps on overflow. A negative power truncates towards zero, as MLIR's folder and its own lowering have it.
Bits integerPower(const Signature &signature, const Input &x) {
  const Format &type = *signature.result;
  if (type.isNegative(x[1]) && x[0] != 1 && x[0] != type.mask())
    return 0;
  Bits power = 1;
  Bits square = x[0];
  for (Bits exponent = x[1]; exponent != 0; exponent >>= 1) {
    if ((exponent & 1) != 0)
      power *= square;
    square *= square;
  }
  return power & type.mask();
}

// Bounds on fourth derivatives. Where f' is a product of powers of (x - s) over singularities s at distance d or more,
// with exponents that sum to -1, comparing Taylor series with 1 / (1 - t/d) gives |f''''| <= 3! |f'| / d^3.
double fourth(double x) { return x * x * x * x; }
double besidePlusMinusOne(double x) { return 6 / fourth(1 - std::abs(x)); }
double besidePlusMinusI(double x) { return 6 / ((1 + (x * x)) * (1 + (x * x))); }
double logarithmic(double x) { return 9 / fourth(x); }
double exponential(double x) { return std::exp(x); }
double hyperbolic(double x) { return std::exp(std::abs(x)); }
/// (2/√π) |8x³ - 12x| e^(-x²), where (2/√π) (8|x|³ + 12|x|) e^(-x²/10) peaks at 130.
double gaussian(double x) { return 140 * std::exp(-0.9 * x * x); }

// clang-format off
std::vector<Op> mathOps() {
  using closed::evenSeries;
  using closed::series;
  using std::numbers::ln2;
  return {
    {.name = "absf", .exact = unary<mpfr_abs>, .ball = ball::exactly<arb_abs>,
     .tail = tail::magnitude, .isExact = true,
     .monotony = EachSideOfZero, .batch = batch::abs, .brackets = brackets::magnitude,
     .pieces = "where(x > 0, x, 0 - x)"},
    {.name = "acos", .exact = unary<mpfr_acos>, .monotony = EachSideOfZero, .batch = batch::acos,
     .precise = precise::acos, .extended = wide<acosl>, .closedForm = closed::acos,
     .fourthDerivative = besidePlusMinusOne, .derivatives = {"-1 / sqrt(1 - x * x)"}},
    {.name = "acosh", .exact = unary<mpfr_acosh>, .ball = ball::unary<arb_acosh>, .monotony = EachSideOfZero,
     .batch = batch::acosh, .precise = precise::acosh, .extended = wide<acoshl>,
     .fourthDerivative = besidePlusMinusOne, .derivatives = {"1 / sqrt(x * x - 1)"}},
    {.name = "asin", .exact = unary<mpfr_asin>, .monotony = EachSideOfZero, .batch = batch::asin,
     .precise = precise::asin, .extended = wide<asinl>,
     .closedForm = [](X x) { evenSeries(x, Operand, 1.0 / 6); }, .fourthDerivative = besidePlusMinusOne,
     .derivatives = {"1 / sqrt(1 - x * x)"}},
    {.name = "asinh", .exact = unary<mpfr_asinh>, .ball = ball::unary<arb_asinh>, .monotony = EachSideOfZero,
     .batch = batch::asinh, .precise = precise::asinh, .extended = wide<asinhl>,
     .closedForm = [](X x) { evenSeries(x, Operand, -1.0 / 6); },
     .brackets = brackets::asinh, .fourthDerivative = besidePlusMinusI,
     .derivatives = {"1 / sqrt(1 + x * x)"}},
    {.name = "atan", .exact = unary<mpfr_atan>, .monotony = EachSideOfZero, .batch = batch::atan,
     .precise = precise::atan, .extended = wide<atanl>, .closedForm = closed::atan,
     .fourthDerivative = besidePlusMinusI, .derivatives = {"1 / (1 + x * x)"}},
    {.name = "atan2", .arity = 2, .exact = binary<mpfr_atan2>, .monotony = EachSideOfZero, .batch = batch::atan2,
     .precise = precise::atan2, .extended = atan2l, .closedForm = closed::atan2,
     .brackets = brackets::atan2, .neverZero = true,
     .derivatives = {"where(isinf(x) or isinf(y), 0, y / (x * x + y * y))",
                     "where(isinf(x) or isinf(y), 0, -x / (x * x + y * y))"}},
    {.name = "atanh", .exact = unary<mpfr_atanh>, .monotony = EachSideOfZero, .batch = batch::atanh,
     .precise = precise::atanh, .extended = wide<atanhl>,
     .closedForm = [](X x) { evenSeries(x, Operand, 1.0 / 3); }, .fourthDerivative = besidePlusMinusOne,
     .derivatives = {"1 / (1 - x * x)"}},
    {.name = "cbrt", .exact = unary<mpfr_cbrt>, .ball = ball::cbrt, .monotony = EachSideOfZero, .batch = batch::cbrt,
     .precise = precise::cbrt, .extended = wide<cbrtl>,
     .fourthDerivative = [](double x) { return std::cbrt(std::abs(x)) / fourth(x); },
     .derivatives = {"1 / (3 * cbrt(x)**2)"}},
    {.name = "ceil", .trait = Rounding, .exact = unary<mpfr_rint_ceil>, .isExact = true, .monotony = EachSideOfZero,
     .batch = batch::ceil, .derivatives = {"0"},
     .pieces = "ceil(x) + (x > ceil(x))", .jumps = true},
    {.name = "clampf", .arity = 3, .trait = Bounds, .exact = exactClamp, .undefined = boundsAreSwapped,
     .isPoisonWhereUndefined = true, .isExact = true, .monotony = EachSideOfZero, .closedForm = closed::clamp,
     .pieces = "min(max(x, y), z)"},
    {.name = "copysign", .arity = 2, .role = Op::Role::SignCopy, .exact = binary<mpfr_copysign>, .isExact = true, .monotony = EachSideOfZero,
     .closedForm = closed::copySign, .pieces = "where(y > 0 or (y == 0 and 1 / y > 0), abs(x), -abs(x))", .jumps = true},
    {.name = "cos", .trait = Cosine, .exact = unary<mpfr_cos>, .monotony = Periodic, .batch = batch::cos,
     .precise = precise::cos, .extended = wide<cosl>, .closedForm = [](X x) { evenSeries(x, One, -0.5); },
     .brackets = brackets::cos,
     .fourthDerivative = [](double) { return 1.0; }, .derivatives = {"-sin(x)"}},
    {.name = "cosh", .exact = unary<mpfr_cosh>, .ball = ball::unary<arb_cosh>, .monotony = EachSideOfZero,
     .batch = batch::cosh, .precise = precise::cosh, .extended = wide<coshl>,
     .closedForm = [](X x) { evenSeries(x, One, 0.5); },
     .brackets = brackets::cosh, .fourthDerivative = hyperbolic, .derivatives = {"sinh(x)"}},
    {.name = "erf", .role = Op::Role::ErrorFunction, .exact = unary<mpfr_erf>, .ball = ball::unary<arb_hypgeom_erf>,
     .tail = tail::erf,
     .monotony = EachSideOfZero, .batch = batch::erf, .precise = precise::erf, .extended = wide<erfl>,
     .closedForm = closed::erf, .brackets = brackets::erf, .fourthDerivative = gaussian,
     .derivatives = {"2 / sqrt(pi) * exp(-x * x)"}},
    {.name = "erfc", .role = Op::Role::ErrorFunction, .exact = unary<mpfr_erfc>, .ball = ball::erfc,
     .tail = tail::erfc,
     .monotony = EachSideOfZero, .batch = batch::erfc, .precise = precise::erfc, .extended = wide<erfcl>,
     .closedForm = closed::erfc, .brackets = brackets::erfc, .fourthDerivative = gaussian, .neverZero = true,
     .derivatives = {"-2 / sqrt(pi) * exp(-x * x)"}},
    {.name = "exp", .exact = unary<mpfr_exp>, .ball = ball::unary<arb_exp>,
     .tail = tail::exp, .monotony = EachSideOfZero,
     .batch = batch::exp, .precise = precise::exp, .extended = wide<expl>,
     .closedForm = [](X x) { series(x, One, 1, 0.5); }, .brackets = brackets::exp, .fourthDerivative = exponential,
     .neverZero = true, .derivatives = {"exp(x)"}},
    {.name = "exp2", .exact = unary<mpfr_exp2>, .ball = ball::exp2, .monotony = EachSideOfZero, .batch = batch::exp2,
     .precise = precise::exp2, .extended = wide<exp2l>, .closedForm = [](X x) { series(x, One, ln2, ln2 * ln2 / 2); },
     .fourthDerivative = [](double x) { return std::exp2(x); }, .neverZero = true, .derivatives = {"log(2) * exp2(x)"}},
    {.name = "expm1", .exact = unary<mpfr_expm1>, .ball = ball::unary<arb_expm1>,
     .tail = tail::expm1, .monotony = EachSideOfZero,
     .batch = batch::expm1, .precise = precise::expm1, .extended = wide<expm1l>, .closedForm = closed::expm1,
     .brackets = brackets::expm1, .fourthDerivative = exponential, .derivatives = {"exp(x)"}},
    {.name = "floor", .trait = Rounding, .exact = unary<mpfr_rint_floor>, .isExact = true, .monotony = EachSideOfZero,
     .batch = batch::floor, .derivatives = {"0"},
     .pieces = "floor(x) - (x < floor(x))", .jumps = true},
    {.name = "fma", .arity = 3, .trait = Product, .role = Op::Role::Sum, .exact = exactFma, .ball = ball::fma,
     .tail = tail::fma,
     .monotony = Everywhere, .closedForm = closed::fma, .brackets = brackets::fma, .derivatives = {"y", "x", "1"}},
    {.name = "fpowi", .arity = 2, .shape = FloatAndInteger, .trait = Power, .exact = binary<mpfr_pow>,
     .ball = ball::binary<arb_pow>, .undefined = signalsInUnitPower, .isDefinedWhereRegular = true,
     .monotony = EachSideOfZero, .batch = batch::pow, .precise = precise::pow, .extended = powl,
     .brackets = brackets::power, .neverZero = true, .derivatives = {"where(y == 0, 0, y * x**(y - 1))"}},
    {.name = "isfinite", .shape = Classification, .discrete = classify<&Format::isFinite>, .isExact = true,
     .monotony = EachSideOfZero, .brackets = brackets::classification},
    {.name = "isinf", .shape = Classification, .discrete = classify<&Format::isInfinite>, .isExact = true,
     .monotony = EachSideOfZero, .brackets = brackets::classification},
    {.name = "isnan", .shape = Classification, .discrete = classify<&Format::isNaN>, .isExact = true,
     .monotony = EachSideOfZero, .brackets = brackets::classification},
    {.name = "isnormal", .shape = Classification, .discrete = classify<&Format::isNormal>, .isExact = true,
     .readsEncoding = true, .monotony = EachSideOfZero},
    {.name = "log", .role = Op::Role::Logarithm, .exact = unary<mpfr_log>, .ball = ball::unary<arb_log>,
     .tail = tail::log,
     .monotony = EachSideOfZero, .batch = batch::log, .precise = precise::log, .extended = wide<logl>,
     .brackets = brackets::log, .fourthDerivative = logarithmic, .derivatives = {"1 / x"}},
    {.name = "log10", .role = Op::Role::Logarithm, .exact = unary<mpfr_log10>, .ball = ball::logarithm<10>,
     .monotony = EachSideOfZero, .batch = batch::log10, .precise = precise::log10, .extended = wide<log10l>,
     .fourthDerivative = logarithmic, .derivatives = {"1 / (x * log(10))"}},
    {.name = "log1p", .role = Op::Role::Logarithm, .exact = unary<mpfr_log1p>, .ball = ball::unary<arb_log1p>,
     .monotony = EachSideOfZero, .batch = batch::log1p, .precise = precise::log1p, .extended = wide<log1pl>,
     .closedForm = [](X x) { series(x, Operand, -0.5, 1.0 / 3); }, .brackets = brackets::log1p,
     .fourthDerivative = [](double x) { return logarithmic(1 + x); }, .derivatives = {"1 / (1 + x)"}},
    {.name = "log2", .role = Op::Role::Logarithm, .exact = unary<mpfr_log2>, .ball = ball::logarithm<2>,
     .monotony = EachSideOfZero, .batch = batch::log2, .precise = precise::log2, .extended = wide<log2l>,
     .fourthDerivative = logarithmic, .derivatives = {"1 / (x * log(2))"}},
    {.name = "powf", .arity = 2, .trait = Power, .exact = binary<mpfr_pow>, .ball = ball::binary<arb_pow>,
     .undefined = signalsInUnitPower, .isDefinedWhereRegular = true, .monotony = EachSideOfZero, .batch = batch::pow,
     .precise = precise::pow, .extended = powl, .closedForm = closed::power, .brackets = brackets::power,
     .neverZero = true,
     .derivatives = {"where(y == 0 or (isinf(y) and x**y == 0), 0, y * x**(y - 1))",
                     "where(x**y == 0, 0, x**y * log(x))"}},
    {.name = "round", .trait = Rounding, .exact = unary<mpfr_rint_round>, .isExact = true, .monotony = EachSideOfZero,
     .batch = batch::round, .derivatives = {"0"},
     .pieces = "round(x) + (x - round(x) > 0.5) - (x - round(x) < -0.5)", .jumps = true},
    {.name = "roundeven", .trait = Rounding, .exact = unary<mpfr_rint_roundeven>, .isExact = true,
     .monotony = EachSideOfZero, .batch = batch::roundeven, .derivatives = {"0"},
     .pieces = "roundeven(x) + (x - roundeven(x) > 0.5) - (x - roundeven(x) < -0.5)", .jumps = true},
    {.name = "rsqrt", .exact = exactRsqrt, .ball = ball::unary<arb_rsqrt>, .monotony = EachSideOfZero,
     .batch = batch::rsqrt, .precise = precise::rsqrt, .extended = [](Long x, Long) { return 1 / sqrtl(x); },
     .fourthDerivative = [](double x) { return 7 / std::sqrt(x) / fourth(x); }, .derivatives = {"-rsqrt(x) / (2 * x)"}},
    {.name = "sin", .trait = Sine, .exact = unary<mpfr_sin>, .monotony = Periodic, .batch = batch::sin,
     .precise = precise::sin, .extended = wide<sinl>,
     .closedForm = [](X x) { evenSeries(x, Operand, -1.0 / 6); }, .brackets = brackets::sin,
     .fourthDerivative = [](double) { return 1.0; }, .derivatives = {"cos(x)"}},
    {.name = "sincos", .trait = Sine, .results = {"sin", "cos"}},
    {.name = "sinh", .exact = unary<mpfr_sinh>, .ball = ball::unary<arb_sinh>, .monotony = EachSideOfZero,
     .batch = batch::sinh, .precise = precise::sinh, .extended = wide<sinhl>,
     .closedForm = [](X x) { evenSeries(x, Operand, 1.0 / 6); },
     .brackets = brackets::sinh, .fourthDerivative = hyperbolic,
     .derivatives = {"cosh(x)"}},
    {.name = "sqrt", .exact = unary<mpfr_sqrt>, .ball = ball::unary<arb_sqrt>,
     .tail = tail::sqrt, .monotony = EachSideOfZero,
     .batch = batch::sqrt, .precise = precise::sqrt, .extended = wide<sqrtl>, .brackets = brackets::sqrt,
     .fourthDerivative = [](double x) { return std::sqrt(x) / fourth(x); }, .derivatives = {"0.5 / sqrt(abs(x))"}},
    // 8t(1 + t²)(2 + 3t²) with t = tan x is 396 at 1, beyond which periodic ops are not interpolated.
    {.name = "tan", .trait = Tangent, .exact = unary<mpfr_tan>, .monotony = Periodic, .batch = batch::tan,
     .precise = precise::tan, .extended = wide<tanl>, .closedForm = [](X x) { evenSeries(x, Operand, 1.0 / 3); },
     .fourthDerivative = [](double) { return 400.0; }, .derivatives = {"1 + tan(x)**2"}},
    // 8t(1 - t²)(2 - 3t²) with t = tanh x, and 1 - t² <= 4e^(-2|x|).
    {.name = "tanh", .exact = unary<mpfr_tanh>, .ball = ball::unary<arb_tanh>,
     .tail = tail::tanh, .monotony = EachSideOfZero, .batch = batch::tanh,
     .precise = precise::tanh, .extended = wide<tanhl>, .closedForm = closed::tanh, .brackets = brackets::tanh,
     .fourthDerivative = [](double x) { return 64 * std::exp(-2 * std::abs(x)); },
     .derivatives = {"where(abs(x) < 1, 1 - tanh(x)**2, 4 * sigmoid(2 * x) * sigmoid(-2 * x))"}},
    {.name = "trunc", .trait = Rounding, .exact = unary<mpfr_rint_trunc>, .isExact = true, .monotony = EachSideOfZero,
     .batch = batch::trunc, .pieces = "where(x < 0, ceil(x), floor(x))", .jumps = true},

    {.name = "absi", .shape = Integer, .discrete = absoluteInteger, .isExact = true},
    {.name = "ctlz", .shape = Integer, .discrete = leadingZeros, .isExact = true, .isUnsigned = true},
    {.name = "ctpop", .shape = Integer, .discrete = setBits, .isExact = true, .isUnsigned = true},
    {.name = "cttz", .shape = Integer, .discrete = trailingZeros, .isExact = true, .isUnsigned = true},
    {.name = "ipowi", .arity = 2, .shape = Integer, .discrete = integerPower,
     .undefined = [](const Signature &signature, const Input &x) {
       return x[0] == 0 && signature.result->isNegative(x[1]); }, .isPoisonWhereUndefined = true, .isExact = true},
  };
}
// clang-format on

} // namespace

bool Op::takes(const Format &type) const {
  if (isComplex() || isOfRow())
    return suitsComplex(type);
  if (isConversion())
    return std::ranges::any_of(allFormats(), [&](const Format &to) { return converts(type, to); });
  return type.isFloat() != takesIntegers();
}

bool Op::converts(const Format &from, const Format &to) const {
  const auto isCastInteger = [](const Format &type) { return !type.isFloat() && type.name != "index"; };
  if (shape == ToInteger)
    return from.isFloat() && isCastInteger(to);
  if (shape == FromInteger)
    return isCastInteger(from) && to.isFloat();
  if (!isConversion() || !from.isFloat() || !to.isFloat())
    return false;
  return shape == Narrowing || shape == ScaledNarrowing ? to.width < from.width : to.width > from.width;
}

Signature Op::signature(const Format &type, const Format *to) const {
  Signature signature{std::vector(arity, &type), to != nullptr ? to : &type};
  if (isComplex()) {
    signature.complexPlaces = arity == 4 ? 0b101 : 0b1;
    signature.givesComplex = shape != ComplexToReal;
  }
  if (isOfRow()) {
    signature.roles.assign(arity, RowRole::Row);
    signature.givesRow = shape == RowToRow;
  }
  if (shape == Classification)
    signature.result = &booleanFormat();
  if (shape == FloatAndInteger || shape == ComplexAndInteger)
    signature.operands.back() = &findFormat("i32");
  if (shape == ScaledNarrowing || shape == ScaledWidening)
    signature.operands[1] = &scaleFormat();
  return signature;
}

const std::vector<Op> &allOps() {
  static const std::vector<Op> all = [] {
    std::vector<Op> ops = mathOps();
    std::ranges::copy(arithOps(), std::back_inserter(ops));
    return ops;
  }();
  return all;
}

std::vector<std::string> opNames() {
  std::vector<std::string> names = namesOf(allOps());
  std::ranges::copy(namesOf(namedFunctions()), std::back_inserter(names));
  std::ranges::copy(namesOf(complexOps()), std::back_inserter(names));
  std::ranges::copy(namesOf(rowFunctions()), std::back_inserter(names));
  return names;
}

const Op *opNamed(std::string_view name) {
  const size_t dot = name.find('.');
  const std::string_view mnemonic = dot == std::string_view::npos ? name : name.substr(dot + 1);
  for (const Op &op : allOps())
    if (op.name == mnemonic && (dot == std::string_view::npos || op.dialect == name.substr(0, dot)))
      return &op;
  for (const std::vector<Op> *table : {&namedFunctions(), &rowFunctions()})
    if (const auto function = std::ranges::find(*table, name, &Op::name); function != table->end())
      return &*function;
  return complexOpNamed(name);
}

const Op &findOp(std::string_view name) {
  if (const Op *op = opNamed(name))
    return *op;
  std::vector<std::string> known = opNames();
  for (std::string &each : known)
    if (mentions(name, "."))
      each = opNamed(each)->fullName();
  throw unknownName("op", name, known, adviceOnOps);
}

std::string withoutDialect(const std::string &name) {
  if (const Op *op = complexOpNamed(name))
    return op->name;
  if (name.starts_with(complexPrefix))
    return name;
  const std::vector<std::string> parts = split(name, ".");
  const bool hasDialect = parts.size() > 1 && opNamed(parts[0] + "." + parts[1]) != nullptr;
  return hasDialect ? name.substr(parts[0].size() + 1) : name;
}

} // namespace ulpscope
