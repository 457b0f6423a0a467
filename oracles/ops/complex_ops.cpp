#include "oracles/ops/complex_ops.h"

#include <fmt/format.h>

#include <numbers>

namespace ulpscope {
namespace {

using enum Op::Shape;
using Cut = ComplexFunction::Cut;

constexpr double inf = INFINITY;
constexpr double halfPi = std::numbers::pi / 2;
constexpr const char *firstIsNotZero = "x != 0 or y != 0";

std::vector<Cut> beyondOne(bool isImaginary) { return {{isImaginary, {-inf, -1}}, {isImaginary, {1, inf}}}; }

/// The first on each side of zero.
std::vector<Cut> polesOfTangent(bool isImaginary) {
  return {{isImaginary, {-halfPi, -halfPi}}, {isImaginary, {halfPi, halfPi}}};
}

// clang-format off
std::vector<ComplexFunction> arithmetic() {
  return {
    {.name = "abs", .inC = "cabs", .shape = ComplexToReal, .value = complex::abs, .parts = {"sqrt(x * x + y * y)"}},
    {.name = "add", .inC = "cadd", .arity = 4, .value = complex::add, .parts = {"x + z", "y + w"}, .isPartwise = true},
    {.name = "angle", .inC = "carg", .shape = ComplexToReal, .value = complex::angle, .parts = {"atan2(y, x)"},
     .cuts = {{false, {-inf, 0}}}},
    {.name = "conj", .inC = "conj", .value = complex::conj, .parts = {"x", "-y"}, .isPartwise = true},
    {.name = "div", .inC = "cdiv", .arity = 4, .value = complex::div,
     .parts = {"(x * z + y * w) / (z * z + w * w)", "(y * z - x * w) / (z * z + w * w)"}, .condition = "z != 0 or w != 0"},
    {.name = "mul", .inC = "cmul", .arity = 4, .value = complex::mul, .parts = {"x * z - y * w", "x * w + y * z"}},
    {.name = "neg", .inC = "cneg", .value = complex::neg, .parts = {"-x", "-y"}, .isPartwise = true},
    {.name = "sign", .inC = "csign", .value = complex::sign, .parts = {"share_of_modulus(x, y)", "share_of_modulus(y, x)"},
     .modulus = "1", .condition = firstIsNotZero},
    {.name = "sub", .inC = "csub", .arity = 4, .value = complex::sub, .parts = {"x - z", "y - w"}, .isPartwise = true},
  };
}

std::vector<ComplexFunction> powersAndLogarithms() {
  const std::vector<Cut> negatives{{false, {-inf, 0}}};
  const std::string size = "exp(log_of_modulus(x, y) * z - atan2(y, x) * w)";
  const std::string turn = "atan2(y, x) * z + log_of_modulus(x, y) * w";
  const std::string wholeSize = "exp(log_of_modulus(x, y) * z)";
  return {
    {.name = "exp", .inC = "cexp", .value = complex::exp, .parts = {"exp(x) * cos(y)", "exp(x) * sin(y)"}, .modulus = "exp(x)"},
    {.name = "expm1", .inC = "cexpm1", .value = complex::expm1,
     .parts = {"where(x < -1, exp(x) * cos(y) - 1, expm1(x) * cos(y) - 2 * sin(y * 0.5)**2)", "exp(x) * sin(y)"},
     .modulus = "sqrt(where(x < -1, 1 + exp(x) * (exp(x) - 2 * cos(y)), expm1(x)**2 + 4 * exp(x) * sin(y * 0.5)**2))"},
    {.name = "log", .inC = "clog", .value = complex::log, .parts = {"log_of_modulus(x, y)", "atan2(y, x)"},
     .condition = firstIsNotZero, .cuts = negatives},
    {.name = "log1p", .inC = "clog1p", .value = complex::log1p,
     .parts = {"where(x > -0.5, log1p(x + x + y * y + x * x) * 0.5, log_of_modulus(1 + x, y))", "atan2(y, 1 + x)"},
     .condition = "x != -1 or y != 0", .cuts = {{false, {-inf, -1}}}},
    {.name = "pow", .inC = "cpow", .arity = 4, .value = complex::pow,
     .parts = {size + " * cos(" + turn + ")", size + " * sin(" + turn + ")"}, .modulus = size,
     .condition = firstIsNotZero, .cuts = negatives},
    {.name = "powi", .inC = "cpown", .shape = ComplexAndInteger, .arity = 3, .value = complex::powi,
     .parts = {wholeSize + " * cos(atan2(y, x) * z)", wholeSize + " * sin(atan2(y, x) * z)"}, .modulus = wholeSize,
     .condition = firstIsNotZero},
    {.name = "rsqrt", .inC = "crsqrt", .value = complex::rsqrt,
     .parts = {"root_re(x, y) / sqrt(x * x + y * y)", "-root_im(x, y) / sqrt(x * x + y * y)"},
     .condition = firstIsNotZero, .cuts = negatives},
    {.name = "sqrt", .inC = "csqrt", .value = complex::sqrt, .parts = {"root_re(x, y)", "root_im(x, y)"},
     .condition = firstIsNotZero, .cuts = negatives},
  };
}

std::vector<ComplexFunction> circularAndHyperbolic() {
  // complex_balls.cpp derives these.
  const std::string square = "x * x + z * z - y * y - w * w, 2 * (x * y + z * w)";
  const std::string angle = "atan2(2 * abs(x * z + y * w), z * z + w * w - (x * x + y * y)) * 0.5";
  const std::string skew = "(y * z - x * w)";
  // On the cut of the root there is no answer, and a zero leaves it to MPC to say so.
  const std::string offCut = "x * y + z * w != 0 or x * x + z * z > y * y + w * w";
  return {
    {.name = "atan2", .inC = "catan2", .arity = 4, .value = complex::atan2,
     .parts = {fmt::format("sign_of(x * root_re({0}) + y * root_im({0})) *"
                           " where(z * root_re({0}) + w * root_im({0}) < 0, pi - {1}, {1})", square, angle),
               fmt::format("where({1}, sign_of({0}), 0) * 0.25 *"
                           " log1p(4 * abs({0}) / where({0} < 0, (z + y)**2 + (w - x)**2, (z - y)**2 + (w + x)**2))",
                             skew, offCut)},
     .condition = offCut},
    {.name = "cos", .inC = "ccos", .value = complex::cos, .parts = {"cos(x) * cosh(y)", "-(sin(x) * sinh(y))"}},
    {.name = "sin", .inC = "csin", .value = complex::sin, .parts = {"sin(x) * cosh(y)", "cos(x) * sinh(y)"},
     .modulus = "sqrt(sin(x)**2 + sinh(y)**2)"},
    {.name = "tan", .inC = "ctan", .value = complex::tan, .parts = {"tanh_im(y, x)", "tanh_re(y, x)"},
     .modulus = "tanh_modulus(y, x)", .cuts = polesOfTangent(false)},
    {.name = "tanh", .inC = "ctanh", .value = complex::tanh, .parts = {"tanh_re(x, y)", "tanh_im(x, y)"},
     .modulus = "tanh_modulus(x, y)", .cuts = polesOfTangent(true)},
    {.name = "cosh", .inC = "ccosh", .value = complex::cosh, .parts = {"cosh(x) * cos(y)", "sinh(x) * sin(y)"},
     .definition = "(exp(z) + exp(-z)) / 2"},
    {.name = "sinh", .inC = "csinh", .value = complex::sinh, .parts = {"sinh(x) * cos(y)", "cosh(x) * sin(y)"},
     .definition = "(exp(z) - exp(-z)) / 2"},
  };
}

/// The formulas are Kahan's, from "Branch cuts for complex elementary functions".
std::vector<ComplexFunction> inverses() {
  const std::string ofAcos = "2 * atan2(root_re(1 - x, -y), root_re(1 + x, y))";
  const std::string offBranchPoints = "abs(x) != 1 or y != 0";
  const std::string offTurnedPoints = "abs(y) != 1 or x != 0";
  return {
    {.name = "acos", .inC = "cacos", .value = complex::acos, .parts = {ofAcos, "-asin_im(x, y)"},
     .condition = offBranchPoints, .cuts = beyondOne(false), .definition = "pi / 2 - asin(z)"},
    {.name = "acosh", .inC = "cacosh", .value = complex::acosh, .parts = {"abs(asin_im(x, y))", "sign_of(y) * " + ofAcos},
     .condition = offBranchPoints, .cuts = {{false, {-inf, 1}}}, .definition = "log(z + sqrt(z + 1) * sqrt(z - 1))"},
    {.name = "asin", .inC = "casin", .value = complex::asin, .parts = {"asin_re(x, y)", "asin_im(x, y)"},
     .condition = offBranchPoints, .cuts = beyondOne(false), .definition = "-1j * asinh(1j * z)"},
    {.name = "asinh", .inC = "casinh", .value = complex::asinh, .parts = {"asin_im(y, x)", "asin_re(y, x)"},
     .condition = offTurnedPoints, .cuts = beyondOne(true), .definition = "log(z + sqrt(z * z + 1))"},
    {.name = "atan", .inC = "catan", .value = complex::atan, .parts = {"atanh_im(y, x)", "atanh_re(y, x)"},
     .condition = offTurnedPoints, .cuts = beyondOne(true), .definition = "-1j * atanh(1j * z)"},
    {.name = "atanh", .inC = "catanh", .value = complex::atanh, .parts = {"atanh_re(x, y)", "atanh_im(x, y)"},
     .condition = offBranchPoints, .cuts = beyondOne(false), .definition = "(log(1 + z) - log(1 - z)) / 2"},
  };
}

/// What those formulas call, by name.
std::vector<Op> helpers() {
  const std::string decay = "exp(-2 * abs(x))";
  const std::string cosine = "(1 - 2 * sin(y)**2)";
  const std::string scale = fmt::format("(2 * {0} / (1 + {0} * ({0} + 2 * {1})))", decay, cosine);
  const std::string divisor = "(sinh(x)**2 + cos(y)**2)";
  return {
    // A zero has a sign too.
    {.name = "sign_of", .formula = "where(x > 0, 1, where(x < 0, -1, where(1 / x < 0, -1, 1)))"},
    {.name = "log_of_modulus", .arity = 2, .formula = "log(x * x + y * y) * 0.5"},
    {.name = "share_of_modulus", .arity = 2,
     .formula = "where(abs(x) > abs(y), sign_of(x) / sqrt(1 + (y / x)**2), x / sqrt(x * x + y * y))"},
    {.name = "larger_of_root", .arity = 2, .formula = "sqrt((sqrt(x * x + y * y) + abs(x)) * 0.5)"},
    {.name = "root_re", .arity = 2, .formula = "where(x >= 0, larger_of_root(x, y), abs(y) * 0.5 / larger_of_root(x, y))"},
    {.name = "root_im", .arity = 2, .formula = "where(x >= 0, y * 0.5 / larger_of_root(x, y), sign_of(y) * larger_of_root(x, y))"},
    {.name = "tanh_re", .arity = 2, .formula = fmt::format(
      "where(abs(x) > 1, sign_of(x) * (1 - {} * ({} + {})), sinh(x) * cosh(x) / {})", scale, decay, cosine, divisor)},
    {.name = "tanh_im", .arity = 2, .formula = fmt::format("sin(y) * cos(y) / {}", divisor)},
    {.name = "tanh_modulus", .arity = 2, .formula = fmt::format(
      "sqrt(where(abs(x) > 1, 1 - 2 * {} * {}, (sinh(x)**2 + sin(y)**2) / {}))", scale, cosine, divisor)},
    {.name = "asin_re", .arity = 2,
     .formula = "atan2(x, root_re(1 - x, -y) * root_re(1 + x, y) - root_im(1 - x, -y) * root_im(1 + x, y))"},
    {.name = "asin_im", .arity = 2,
     .formula = "asinh(root_re(1 - x, -y) * root_im(1 + x, y) - root_im(1 - x, -y) * root_re(1 + x, y))"},
    {.name = "atanh_re", .arity = 2, .formula = "sign_of(x) * 0.25 * log1p(4 * abs(x) / ((1 - abs(x))**2 + y * y))"},
    {.name = "atanh_im", .arity = 2, .formula = "atan2(y + y, 1 - x * x - y * y) * 0.5"},
  };
}
// clang-format on

/// The ops by name, and then the named functions.
const std::vector<ComplexFunction> &functions() {
  static const std::vector<ComplexFunction> all = [] {
    std::vector<ComplexFunction> found;
    for (const auto group : {arithmetic, powersAndLogarithms, circularAndHyperbolic, inverses})
      std::ranges::copy(group(), std::back_inserter(found));
    std::ranges::sort(found, {},
                      [](const ComplexFunction &row) { return std::pair(!row.definition.empty(), row.name); });
    return found;
  }();
  return all;
}

Op rowOf(const ComplexFunction &function) {
  return {.name = std::string(complexPrefix) + function.name,
          .dialect = function.definition.empty() ? "complex" : "",
          .arity = function.arity,
          .shape = function.shape,
          .definition = function.definition,
          .complex = &function,
          .isExact = function.isPartwise && function.arity == 2,
          .isCorrectlyRounded = function.isPartwise};
}

/// A step hands one value on, so it has no answer where more than the sign of a zero is open.
Op exactStepOf(const ComplexFunction &function, size_t part) {
  Op step{.arity = function.arity, .absorbsNaN = !function.isPartwise};
  step.exact = [&function, part](mpfr_ptr out, const BigFloat *x) {
    const ComplexValue value = function.value(x, mpfr_get_prec(out));
    const ComplexValue::Part &own = value.parts[part];
    if (value.isAnyInfinity || (own.hasEitherSign && !mpfr_zero_p(own.value.get())))
      throw NoAnswer();
    mpfr_set(out, own.value.get(), MPFR_RNDZ);
    return own.ternary;
  };
  step.hasEitherSign = [&function, part](const Signature &signature, const Input &input) {
    return function.value(exactOperands(signature, input).data(), MPFR_PREC_MIN + 1).parts[part].hasEitherSign;
  };
  return step;
}

std::string callOn(const std::string &name, size_t arity) {
  constexpr std::array operands{"x", "y", "z", "w"};
  return fmt::format("{}({})", name, fmt::join(std::span(operands).first(arity), ", "));
}

std::string whereFormulasHold(const ComplexFunction &function) {
  const std::string ofSecond = function.arity == 4 ? " and isfinite(z) and isfinite(w)" : "";
  const std::string own = function.condition.empty() ? "" : " and (" + function.condition + ")";
  return "isfinite(x) and isfinite(y)" + ofSecond + own;
}

} // namespace

const std::vector<Op> &complexOps() {
  static const std::vector<Op> all = [] {
    std::vector<Op> rows;
    std::ranges::transform(functions(), std::back_inserter(rows), rowOf);
    return rows;
  }();
  return all;
}

const Op *complexOpNamed(std::string_view name) {
  const auto goesByIt = [&](const Op &op) { return op.name == name || op.complex->inC == name; };
  const auto found = std::ranges::find_if(complexOps(), goesByIt);
  return found != complexOps().end() ? &*found : nullptr;
}

std::string stepNameOf(const ComplexFunction &function, size_t part) {
  return function.parts.size() == 1 ? function.inC : function.inC + (part == 0 ? ".re" : ".im");
}

std::vector<BigFloat> exactOperands(const Signature &signature, const Input &input) {
  std::vector<BigFloat> operands(signature.arity());
  for (size_t i = 0; i < operands.size(); ++i)
    operands[i].assign(*signature.operands[i], input[i]);
  return operands;
}

std::vector<Op> complexSteps() {
  std::vector<Op> steps = helpers();
  for (const ComplexFunction &function : functions()) {
    for (size_t part = 0; part < function.parts.size(); ++part) {
      Op step = exactStepOf(function, part);
      step.name = stepNameOf(function, part);
      // Beside an infinity, a NaN or a pole, the value depends only on the signs of the other parts.
      Op singular = step;
      singular.name = fmt::format("singular_{}_{}", function.name, part);
      singular.monotony = Op::Monotony::EachSideOfZero;
      step.formula = function.isPartwise ? function.parts[part]
                                         : fmt::format("where({}, {}, {})", whereFormulasHold(function),
                                                       function.parts[part], callOn(singular.name, function.arity));
      steps.insert(steps.end(), {step, singular});
    }
  }
  for (Op &step : steps) {
    step.dialect.clear();
    step.isOnlyAStep = true;
  }
  return steps;
}

} // namespace ulpscope
