#include "oracles/meaning/formula.h"

#include "core/random.h"
#include "core/value.h"
#include "oracles/meaning/row_meaning.h"
#include "oracles/meaning/stated_meaning.h"
#include "oracles/reference/reference.h"

#include <gmock/gmock.h>

namespace ulpscope {
namespace {

using testing::HasSubstr;

const Signature &ofFourDoubles() {
  static const Signature signature{std::vector(4, &findFormat("f64")), &findFormat("f64")};
  return signature;
}

Program programFor(const std::string &formula) {
  return formulaIn(ofFourDoubles(), parseFormula(formula, Author::User));
}

Input inputAt(double x, double y = 0) { return {std::bit_cast<Bits>(x), std::bit_cast<Bits>(y)}; }

double valueOf(const std::string &formula, double x = 0, double y = 0) {
  Reference reference(statedMeaning(programFor(formula), ofFourDoubles(), Rounding::NearestEven), ofFourDoubles());
  const Expected expected = reference.expect(inputAt(x, y));
  EXPECT_FALSE(expected.skipped) << formula;
  return std::bit_cast<double>(expected.want);
}

/// What is said of `got` as the derivative by x.
std::string verdictOn(const std::string &formula, double x, double got) {
  Reference reference(derivativeMeaning(programFor(formula), 0, ofFourDoubles(), Rounding::NearestEven),
                      ofFourDoubles());
  Expected expected = reference.expect(inputAt(x));
  const Verdict verdict = reference.judge(inputAt(x), expected, std::bit_cast<Bits>(got));
  if (verdict.skipped)
    return expected.undecided ? "undecided" : "skipped";
  return verdict.special || verdict.wrong ? "wrong" : "right";
}

std::string mistakeIn(const std::string &formula) {
  try {
    parseFormula(formula, Author::User);
    return "";
  } catch (const UserError &error) {
    return error.what();
  }
}

// The values are Python's.
TEST(Formula, BindsAsPythonDoes) {
  EXPECT_EQ(valueOf("-x**2", 3), -9);
  EXPECT_EQ(valueOf("2**-x", 3), 0.125);
  EXPECT_EQ(valueOf("2**3**2"), 512);
  EXPECT_EQ(valueOf("8 / 4 / 2 - 3 - 1"), -3);
  EXPECT_EQ(valueOf("3 > x > 1", 2), 1);
  EXPECT_EQ(valueOf("not x < 1 and y or 7", 2, 5), 5);
  EXPECT_EQ(valueOf("1 if x < 0 else 2 if x == 0 else 3"), 2);
  EXPECT_EQ(valueOf("(x != x) + 1_0 + 0x1p-1 + .5e1", NAN), 16.5);
}

TEST(Formula, HasExactConstants) {
  // The nearest double is 0.1 + 2^-54 / 10.
  EXPECT_EQ(valueOf("(x - 0.1) * 10", 0.1), 0x1p-54);
  EXPECT_EQ(valueOf("0.1 + 0.2"), 0.3);
  EXPECT_EQ(valueOf("1e400 / 1e399"), 10);
  EXPECT_EQ(valueOf("sin(pi * x)", 7), 0);
  EXPECT_EQ(valueOf("log(e**x)", 1e300), 1e300);
  EXPECT_EQ(valueOf("1." + std::string(900, '0') + "1 > 1"), 1);
}

TEST(Formula, ShowsAMistakeAtItsColumn) {
  EXPECT_EQ(mistakeIn("x * sigmod(x)"),
            "column 5 of the formula: unknown function 'sigmod'; did you mean 'sigmoid'?\n  x * sigmod(x)\n      ^");
  const std::map<std::string, std::string> mistakes{
      {"x ^ 2", "column 3 of the formula: a formula has no such operator; write **"},
      {"2x", "column 1 "},
      {"x y", "column 3 "},
      {"(x + 1", "column 7 "},
      {"x)", "column 2 "},
      {"x +", "column 4 "},
      {"t", "unknown name 't'"},
      {"hypot(x)", "hypot takes 2 operands, not 1"},
      {"x − 1", "column 3 "},
      {"exp", "write exp(x)"},
      {"kink(x)", "unknown function"},
      {"fptosi(x)", "depends on a type"},
      {"__import__('os')", "column "},
      {"1e99999", "a number lies between"},
      {std::string(101, '(') + "x", "nested at most 100"},
      {std::string(200, '-') + "x", "nested at most 100"},
      {std::string(4001, 'x'), "at most 4000"}};
  for (const auto &[formula, said] : mistakes)
    EXPECT_THAT(mistakeIn(formula), HasSubstr(said)) << formula;
}

TEST(Formula, IsReadOrRefusedWhateverItHolds) {
  const std::vector<std::string> pieces{"x",      "y",
                                        "w",      "1",
                                        "0.1",    "1e",
                                        "0x",     "-",
                                        "+",      "*",
                                        "**",     "/",
                                        "(",      ")",
                                        ",",      "<",
                                        "==",     " ",
                                        " if ",   " else ",
                                        " and ",  "not ",
                                        "exp(",   "where(",
                                        "max(",   "gelu(",
                                        "isnan(", "pi",
                                        "e",      "inf",
                                        ".",      "_",
                                        "\xff",   std::string(1, '\0')};
  size_t read = 0;
  for (uint64_t seed = 0; seed < 40000; ++seed) {
    Random random(seed);
    std::string formula;
    for (uint64_t left = 1 + random.below(9); left != 0; --left)
      formula += random.pick(pieces);
    if (const std::string mistake = mistakeIn(formula); !mistake.empty()) {
      ASSERT_THAT(mistake, HasSubstr("column ")) << formula;
      continue;
    }
    ++read;
    if (!isOfRows(parseFormula(formula, Author::User)))
      verdictOn(formula, 0.5, 1);
  }
  EXPECT_GT(read, 1000U);
}

TEST(Derivative, IsRightFromEitherSideOfAKink) {
  for (const auto &[formula, x, below, above] : {std::tuple{"abs(x)", 0.0, -1.0, 1.0},
                                                 {"max(x, 0)", 0, 0, 1},
                                                 {"where(x >= 1, 3 * x, x)", 1, 1, 3},
                                                 {"hardswish(x)", 3, 1.5, 1},
                                                 {"hardswish(x)", -3, 0, -0.5},
                                                 {"i0e(x)", 0, 1, -1},
                                                 {"hypot(x, y)", 0, -1, 1},
                                                 {"abs(x) + abs(-x)", 0, -2, 2}}) {
    EXPECT_EQ(verdictOn(formula, x, below), "right") << formula;
    EXPECT_EQ(verdictOn(formula, x, above), "right") << formula;
    EXPECT_EQ(verdictOn(formula, x, (below + above) / 2), "wrong") << formula;
  }
  // Both kinks turn together.
  EXPECT_EQ(verdictOn("max(x, 0) + min(x, 0)", 0, 2), "wrong");
}

TEST(Derivative, TakesEachSideOfAJumpByItself) {
  for (const char *identity : {"sign(x) * abs(x)", "x * (ceil(x) - floor(x))",
                               "x * (1 + round(x + 0.5) + roundeven(-x - 0.5))", "remf(x + 2, 2)"}) {
    EXPECT_EQ(verdictOn(identity, 0, 1), "right") << identity;
    EXPECT_EQ(verdictOn(identity, 0, 0), "wrong") << identity;
  }
  EXPECT_EQ(verdictOn("x * trunc(x)", 2, 1), "right");
  EXPECT_EQ(verdictOn("x * trunc(x)", 2, 2), "right");
  EXPECT_EQ(verdictOn("x * sign(x * x)", 0, 0), "undecided");
}

TEST(Derivative, IsNeverTakenFromABranchThatHoldsAtOnePoint) {
  // It is 1/2, and the constant's is 0.
  EXPECT_EQ(verdictOn("where(x == 0, 1, expm1(x) / x)", 0, 0), "undecided");
  EXPECT_EQ(verdictOn("where(x * x > 0, expm1(x) / x, 1)", 0, 0), "undecided");
}

TEST(Derivative, HasItsLimitsAndNoValueOutsideTheDomain) {
  EXPECT_EQ(verdictOn("sqrt(max(x, 0))", -1, 0), "right");
  EXPECT_EQ(verdictOn("where(x != x, x, 2 * x)", 1, 2), "right");
  EXPECT_EQ(verdictOn("log(x)", -1, -1), "skipped");
  EXPECT_EQ(verdictOn("hypot(x, 1)", -INFINITY, -1), "right");
  EXPECT_EQ(verdictOn("atan2(1, x)", INFINITY, 0), "right");
  EXPECT_EQ(verdictOn("x**inf", 0.5, 0), "right");
  EXPECT_EQ(verdictOn("sinc(x)", 0, -0.0), "right");
  for (const char *gate : {"silu(x)", "gelu(x)", "gelu_tanh(x)", "mish(x)", "softplus(x)"}) {
    EXPECT_EQ(verdictOn(gate, INFINITY, 1), "right") << gate;
    EXPECT_EQ(verdictOn(gate, -INFINITY, 0), "right") << gate;
  }
}

} // namespace
} // namespace ulpscope
