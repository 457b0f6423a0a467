#include "oracles/ops/named_functions.h"

#include "oracles/ops/special_balls.h"
#include "oracles/ops/special_brackets.h"

#include <fmt/format.h>
#include <numbers>

// A `formula` or a derivative equals the definition. It adds the limits, and is arranged so that no two tiny terms
// compete: then the fast reference can tell on which side of 1, or of x, the value lies.

namespace ulpscope {
namespace {

using enum Op::Monotony;
using ball::Special;

constexpr double inf = INFINITY;
constexpr Interval unit{0, 1};

/// The derivative of x · g(x), where g(x) + g(-x) = 1, from how far it is above 1 at abs(x).
std::string slopeOfGate(std::string_view excess) {
  return fmt::format("where(x < 0, 0, 1) + where(x < 0, -1, 1) * where(isinf(x), 0, {})", excess);
}

std::string gated(std::string_view gate) { return fmt::format("where(isinf(x), max(x, 0), x * {})", gate); }

// clang-format off
std::vector<Op> activations() {
  const std::string twiceInner = "sqrt(8 / pi) * (abs(x) + 0.044715 * abs(x)**3)";
  return {
    {.name = "sigmoid", .definition = "1 / (1 + exp(-x))", .formula = "1 / (1 + exp(-x))",
     .derivatives = {"where(abs(x) < 1, (1 - tanh(x / 2)**2) / 4, sigmoid(x) * sigmoid(-x))"}},
    {.name = "log_sigmoid", .definition = "log(sigmoid(x))", .formula = "-softplus(-x)", .derivatives = {"sigmoid(-x)"}},
    {.name = "logit", .definition = "log(x / (1 - x))", .formula = "log(x / (1 - x))",
     .derivatives = {"1 / (x * (1 - x))"}, .domain = unit, .hardPlaces = {0.5}},
    // Libraries give x itself from 20 on.
    {.name = "softplus", .definition = "log(1 + exp(x))", .formula = "max(x, 0) + log1p(exp(-abs(x)))",
     .derivatives = {"sigmoid(x)"}, .hardPlaces = {20}},
    {.name = "silu", .definition = "x * sigmoid(x)", .formula = gated("sigmoid(x)"),
     .derivatives = {slopeOfGate("sigmoid(-abs(x)) * (abs(x) * sigmoid(abs(x)) - 1)")},
     .hardPlaces = {-1.2784645427610738}},
    {.name = "gelu", .definition = "x * ndtr(x)", .formula = gated("ndtr(x)"),
     .derivatives = {slopeOfGate("exp(-x * x / 2) * (abs(x) / sqrt(2 * pi) - erfcx(abs(x) / sqrt(2)) / 2)")},
     .hardPlaces = {-0.7517915246935645}},
    {.name = "gelu_tanh", .definition = "x * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x**3))) / 2",
     .formula = gated("sigmoid(sqrt(8 / pi) * (x + 0.044715 * x**3))"),
     .derivatives = {slopeOfGate(fmt::format(
         "sigmoid(-{0}) * (sqrt(8 / pi) * (abs(x) + 0.134145 * abs(x)**3) * sigmoid({0}) - 1)", twiceInner))},
     .hardPlaces = {-0.7524614220710163}},
    {.name = "mish", .definition = "x * tanh(softplus(x))", 
     .formula = gated("where(abs(x) < 1, 1 - 2 / (exp(x) * (exp(x) + 2) + 2), tanh(softplus(x)))"),
     .derivatives = {"where(isinf(x), x > 0, where(x < 1,"
                     " exp(x) * (4 * x + 4 + exp(x) * (4 * x + 6 + exp(x) * (4 + exp(x)))) / (exp(x) * (exp(x) + 2) + 2)**2,"
                     " 1 + 2 * sigmoid(-2 * softplus(x)) * (2 * x * sigmoid(x) * sigmoid(2 * softplus(x)) - 1)))"},
     .hardPlaces = {-1.1924312145154952, 20}},
    {.name = "elu", .definition = "where(x > 0, x, exp(x) - 1)", .formula = "where(x > 0, x, expm1(x))"},
    {.name = "softsign", .definition = "x / (1 + abs(x))", .formula = "where(isinf(x), sign(x), x / (1 + abs(x)))",
     .derivatives = {"1 / (1 + abs(x))**2"}},
    {.name = "hardswish", .definition = "x * min(max(x + 3, 0), 6) / 6",
     .formula = "where(x <= -3, 0, where(x >= 3, x, x * (x + 3) / 6))", .hardPlaces = {-3, -1.5, 3}},
  };
}

std::vector<Op> elementary() {
  return {
    {.name = "reciprocal", .definition = "1 / x", .formula = "1 / x", .fixesSignOfZero = true},
    {.name = "square", .definition = "x * x", .formula = "x * x", .fixesSignOfZero = true},
    {.name = "sign", .definition = "-1, 0 or 1", .formula = "where(x > 0, 1, where(x < 0, -1, x))", .jumps = true},
    {.name = "hypot", .arity = 2, .definition = "sqrt(x * x + y * y)", .exact = binary<mpfr_hypot>, .ball = ball::hypot,
     .absorbsNaN = true, .monotony = EachSideOfZero, .brackets = brackets::hypot,
     .pieces = "where(y == 0 or (isinf(x) and isfinite(y)), abs(x),"
               " where(x == 0 or (isinf(y) and isfinite(x)), abs(y), sqrt(x * x + y * y)))",
     .fixesSignOfZero = true},
    {.name = "exp10", .definition = "10**x", .exact = unary<mpfr_exp10>, .ball = ball::exp10, .monotony = EachSideOfZero,
     .brackets = brackets::exp10, .derivatives = {"log(10) * exp10(x)"}, .fixesSignOfZero = true},
    {.name = "sinpi", .definition = "sin(pi * x)", .exact = unary<mpfr_sinpi>, .ball = ball::unary<arb_sin_pi>,
     .brackets = brackets::sinpi, .derivatives = {"pi * cospi(x)"}, .fixesSignOfZero = true},
    {.name = "cospi", .definition = "cos(pi * x)", .exact = unary<mpfr_cospi>, .ball = ball::unary<arb_cos_pi>,
     .brackets = brackets::cospi, .derivatives = {"-pi * sinpi(x)"}, .fixesSignOfZero = true},
    {.name = "sinc", .definition = "sin(pi * x) / (pi * x)",
     .exact = Special{ball::unary<arb_sinc_pi>, {{-inf, 0}, {-0.0, 1}, {0, 1}, {inf, 0}}},
     .ball = ball::unary<arb_sinc_pi>, .brackets = brackets::sinc,
     .derivatives = {"where(x == 0 or isinf(x), 0, (cospi(x) - sinc(x)) / x)"}, .hardPlaces = {1.4302966531242027}},
    {.name = "logaddexp", .arity = 2, .definition = "log(exp(x) + exp(y))",
     .formula = "where(x == y, x + log(2), max(x, y) + log1p(exp(-abs(x - y))))",
     .derivatives = {"sigmoid(x - y)", "sigmoid(y - x)"}, .hardPlaces = {-std::numbers::ln2}},
    {.name = "logaddexp2", .arity = 2, .definition = "log2(2**x + 2**y)",
     .formula = "where(x == y, x + 1, where(abs(x - y) < 1,"
                " (x + y) / 2 + 1 + log1p(2 * sinh((x - y) * log(2) / 4)**2) / log(2),"
                " max(x, y) + log1p(exp(-abs(x - y) * log(2))) / log(2)))",
     .derivatives = {"sigmoid((x - y) * log(2))", "sigmoid((y - x) * log(2))"}},
    {.name = "xlogy", .arity = 2, .definition = "x * log(y); 0 for any y if x is 0",
     .formula = "where(x == 0 and not isnan(y), 0, x * log(y))", .derivatives = {"log(y)", "where(x == 0, 0, x / y)"},
     .domain = Interval{0, inf}},
    {.name = "deg2rad", .definition = "x * pi / 180", .formula = "x * (pi / 180)"},
    {.name = "rad2deg", .definition = "x * 180 / pi", .formula = "x * (180 / pi)"},
  };
}

std::vector<Op> special() {
  const std::vector<double> ofGamma{1.4616321449683622, -0.5040830082644554, -1.5734984731623904, -2.6107208684441447};
  constexpr Interval ofErf{-1, 1};
  constexpr Interval ofErfc{0, 2};
  return {
    {.name = "erfinv", .definition = "the inverse of erf",
     .exact = Special{ball::unary<arb_hypgeom_erfinv>, {{-1, -inf}, {-0.0, -0.0}, {0, 0}, {1, inf}}, {}, ofErf},
     .ball = ball::unary<arb_hypgeom_erfinv>, .monotony = EachSideOfZero, .brackets = brackets::erfinv,
     .derivatives = {"sqrt(pi) / 2 * exp(erfinv(x)**2)"}, .domain = ofErf},
    {.name = "erfcinv", .definition = "the inverse of erfc",
     .exact = Special{ball::unary<arb_hypgeom_erfcinv>, {{-0.0, inf}, {0, inf}, {1, 0}, {2, -inf}}, {}, ofErfc},
     .ball = ball::unary<arb_hypgeom_erfcinv>, .monotony = EachSideOfZero, .brackets = brackets::erfcinv,
     .derivatives = {"-sqrt(pi) / 2 * exp(erfcinv(x)**2)"}, .domain = ofErfc},
    {.name = "erfcx", .definition = "exp(x * x) * erfc(x)",
     .exact = Special{ball::erfcx, {{-inf, inf}, {-0.0, 1}, {0, 1}, {inf, 0}}}, .ball = ball::erfcx,
     .monotony = EachSideOfZero, .brackets = brackets::erfcx,
     .derivatives = {"where(isinf(x), min(x, 0), 2 * x * erfcx(x) - 2 / sqrt(pi))"}},
    {.name = "ndtr", .definition = "erfc(-x / sqrt(2)) / 2", .formula = "erfc(-x / sqrt(2)) / 2"},
    {.name = "ndtri", .definition = "the inverse of ndtr", .formula = "-sqrt(2) * erfcinv(2 * x)", .domain = unit,
     .hardPlaces = {0.5}},
    {.name = "lgamma", .definition = "log(abs(tgamma(x)))",
     .exact = Special{ball::lgamma, {{-inf, inf}, {-0.0, inf}, {0, inf}, {1, 0}, {2, 0}, {inf, inf}}, inf},
     .ball = ball::lgamma, .brackets = brackets::lgamma, .derivatives = {"digamma(x)"},
     .hardPlaces = {ofGamma[0], -2.4570247382208006, -2.7476826467274127, -3.14358088834998, -3.955294284858598},
     .fixesSignOfZero = true},
    {.name = "tgamma", .definition = "Euler's gamma function",
     .exact = Special{ball::unary<arb_gamma>, {{-inf, NAN}, {-0.0, -inf}, {0, inf}, {inf, inf}}, NAN},
     .ball = ball::unary<arb_gamma>, .brackets = brackets::tgamma, .derivatives = {"tgamma(x) * digamma(x)"},
     .hardPlaces = ofGamma, .fixesSignOfZero = true},
    {.name = "digamma", .definition = "the derivative of lgamma",
     .exact = Special{ball::unary<arb_digamma>, {{-inf, NAN}, {-0.0, inf}, {0, -inf}, {inf, inf}}, NAN},
     .ball = ball::unary<arb_digamma>, .brackets = brackets::digamma, .derivatives = {"trigamma(x)"},
     .hardPlaces = ofGamma},
    // Libraries change from one series to another at 8.
    {.name = "i0e", .definition = "exp(-abs(x)) times Bessel's I0", .formula = "scaled_i0(abs(x))", .hardPlaces = {8}},
    {.name = "i1e", .definition = "exp(-abs(x)) times Bessel's I1",
     .exact = Special{ball::i1e, {{-inf, -0.0}, {-0.0, -0.0}, {0, 0}, {inf, 0}}}, .ball = ball::i1e,
     .brackets = brackets::i1e, .derivatives = {"where(x == 0, 0.5, i0e(x) - i1e(x) * (sign(x) + 1 / x))"},
     .hardPlaces = {1.5451272579251427, 8}},
  };
}
// clang-format on

} // namespace

const std::vector<Op> &namedFunctions() {
  static const std::vector<Op> all = [] {
    std::vector<Op> functions;
    for (const auto group : {activations, elementary, special})
      std::ranges::copy(group(), std::back_inserter(functions));
    for (Op &function : functions)
      function.dialect.clear();
    return functions;
  }();
  return all;
}

// clang-format off
std::vector<Op> helperFunctions() {
  return {
    // The smooth half of i0e, from 0 up.
    {.name = "scaled_i0", .dialect = "", .exact = Special{ball::i0e, {{-0.0, 1}, {0, 1}, {inf, 0}}}, .ball = ball::i0e,
     .monotony = EachSideOfZero, .brackets = brackets::i0e, .derivatives = {"i1e(x) - scaled_i0(x)"}},
    {.name = "trigamma", .dialect = "",
     .exact = Special{ball::trigamma, {{-inf, NAN}, {-0.0, inf}, {0, inf}, {inf, 0}}, inf}, .ball = ball::trigamma,
     .brackets = brackets::trigamma},
  };
}
// clang-format on

} // namespace ulpscope
