// The special values of C17's Annex G, and both sides of each branch cut.
#include "core/text.h"
#include "core/value.h"
#include "oracles/meaning/kernel_meaning.h"
#include "oracles/ops/complex_ops.h"
#include "tests/fake_kernel.h"

#include <gtest/gtest.h>

#include <numbers>

namespace ulpscope {
namespace {

constexpr std::array typeNames{"f16", "bf16", "f32", "f64"};

/// A value, or `pi`, `pi/2`, `pi/4` or `3pi/4` with any sign.
Bits valueOf(const Format &format, const std::string &text) {
  const std::map<std::string, double> turns{{"pi", 1}, {"pi/2", 0.5}, {"pi/4", 0.25}, {"3pi/4", 0.75}};
  const bool isNegative = text.starts_with('-');
  const auto turn = turns.find(text.substr(isNegative ? 1 : 0));
  if (turn == turns.end())
    return parseValue(format, text);
  return format.withSign(format.nearest(turn->second * std::numbers::pi), isNegative);
}

class Judge {
public:
  Judge(const std::string &op, const char *type) : cell(cellOf(std::string(complexPrefix) + op, type)) {
    for (const Part part : {Part::Real, Part::Imaginary})
      references.push_back(referenceFor(cell.entry(part)));
  }

  const Format &format() const { return *cell.signature.result; }

  bool isRight(const Input &input, Number got) {
    return std::ranges::all_of(references, [&](Reference &reference) {
      auto [own, expected] = reference.attempt(input, got);
      const Verdict verdict = reference.judge(input, expected, own);
      return !verdict.skipped && !verdict.special && !verdict.wrong;
    });
  }

  bool isRight(const std::string &operands, const std::string &result) {
    const std::array parts = splitComplex(result);
    return isRight(parseOperands(cell.signature, words(operands)),
                   {valueOf(format(), parts[0]), valueOf(format(), parts[1])});
  }

  /// `?` begins a part of either sign. The other sign of any other part must be wrong.
  void check(const Input &input, const std::array<std::string, 2> &result, bool isConjugate) {
    const Bits sign = format().signBit();
    std::array<Bits, 2> want{};
    for (size_t part = 0; part < 2; ++part)
      want[part] = valueOf(format(), result[part].substr(result[part].starts_with('?') ? 1 : 0));
    want[1] ^= isConjugate ? sign : 0;
    EXPECT_TRUE(isRight(input, {want[0], want[1]}));
    EXPECT_EQ(isRight(input, {want[0] ^ sign, want[1]}), result[0].starts_with('?') || result[0] == "nan");
    EXPECT_EQ(isRight(input, {want[0], want[1] ^ sign}), result[1].starts_with('?') || result[1] == "nan");
  }

private:
  Cell cell;
  std::vector<Reference> references;
};

/// Each case is the parts of an operand and of its result. The conjugate of each is checked too.
void checkTable(const std::string &op, const std::string &cases) {
  for (const char *type : typeNames) {
    Judge judge(op, type);
    const Format &format = judge.format();
    for (const std::string &line : words(cases, ",")) {
      SCOPED_TRACE(fmt::format("{} in {}: {}", op, type, line));
      const std::vector<std::string> parts = words(line, " >");
      const Input input{valueOf(format, parts.at(0)), valueOf(format, parts.at(1))};
      judge.check(input, {parts.at(2), parts.at(3)}, false);
      if (parts[1] != "nan")
        judge.check({input[0], input[1] ^ format.signBit()}, {parts[2], parts[3]}, true);
    }
  }
}

// In G.6, cis(2) has a negative real part and a positive imaginary one.

TEST(AnnexG, Acos) {
  checkTable("acos", "0 0 > pi/2 -0, -0 0 > pi/2 -0, 0 nan > pi/2 nan, 3 inf > pi/2 -inf, 3 nan > nan nan, "
                     "-inf 2 > pi -inf, inf 2 > 0 -inf, -inf inf > 3pi/4 -inf, inf inf > pi/4 -inf, "
                     "inf nan > nan ?inf, -inf nan > nan ?inf, nan 2 > nan nan, nan inf > nan -inf, nan nan > nan nan");
}

TEST(AnnexG, Acosh) {
  checkTable("acosh", "0 0 > 0 pi/2, -0 0 > 0 pi/2, 3 inf > inf pi/2, 0 nan > nan ?pi/2, 3 nan > nan nan, "
                      "-inf 2 > inf pi, inf 2 > inf 0, -inf inf > inf 3pi/4, inf inf > inf pi/4, inf nan > inf nan, "
                      "-inf nan > inf nan, nan 2 > nan nan, nan inf > inf nan, nan nan > nan nan");
}

TEST(AnnexG, Asinh) {
  checkTable("asinh", "0 0 > 0 0, -0 0 > -0 0, 3 inf > inf pi/2, -3 inf > -inf pi/2, 3 nan > nan nan, inf 2 > inf 0, "
                      "inf inf > inf pi/4, inf nan > inf nan, nan 0 > nan 0, nan 2 > nan nan, nan inf > ?inf nan, "
                      "nan nan > nan nan");
}

TEST(AnnexG, Atanh) {
  checkTable("atanh", "0 0 > 0 0, 0 nan > 0 nan, 1 0 > inf 0, -1 0 > -inf 0, 3 inf > 0 pi/2, 3 nan > nan nan, "
                      "inf 2 > 0 pi/2, -inf 2 > -0 pi/2, inf inf > 0 pi/2, inf nan > 0 nan, nan 2 > nan nan, "
                      "nan inf > ?0 pi/2, nan nan > nan nan");
}

TEST(AnnexG, Cosh) {
  checkTable("cosh", "0 0 > 1 0, -0 0 > 1 -0, 0 inf > nan ?0, 0 nan > nan ?0, 3 inf > nan nan, 3 nan > nan nan, "
                     "inf 0 > inf 0, inf 2 > -inf inf, -inf 2 > -inf -inf, inf inf > ?inf nan, inf nan > inf nan, "
                     "nan 0 > nan ?0, nan 2 > nan nan, nan nan > nan nan");
}

TEST(AnnexG, Sinh) {
  checkTable("sinh", "0 0 > 0 0, -0 0 > -0 0, 0 inf > ?0 nan, 0 nan > ?0 nan, 3 inf > nan nan, 3 nan > nan nan, "
                     "inf 0 > inf 0, inf 2 > -inf inf, -inf 2 > inf inf, inf inf > ?inf nan, inf nan > ?inf nan, "
                     "nan 0 > nan 0, nan 2 > nan nan, nan nan > nan nan");
}

TEST(AnnexG, Tanh) {
  checkTable("tanh", "0 0 > 0 0, -0 0 > -0 0, 0 inf > 0 nan, 3 inf > nan nan, 0 nan > 0 nan, 3 nan > nan nan, "
                     "inf 1 > 1 0, inf 2 > 1 -0, -inf 1 > -1 0, inf inf > 1 ?0, inf nan > 1 ?0, nan 0 > nan 0, "
                     "nan 2 > nan nan, nan nan > nan nan");
}

TEST(AnnexG, Exp) {
  checkTable("exp", "0 0 > 1 0, -0 0 > 1 0, 3 inf > nan nan, 3 nan > nan nan, inf 0 > inf 0, -inf 2 > -0 0, "
                    "inf 2 > -inf inf, -inf inf > ?0 ?0, inf inf > ?inf nan, -inf nan > ?0 ?0, inf nan > ?inf nan, "
                    "nan 0 > nan 0, nan 2 > nan nan, nan nan > nan nan");
}

TEST(AnnexG, Log) {
  checkTable("log", "-0 0 > -inf pi, 0 0 > -inf 0, 3 inf > inf pi/2, 3 nan > nan nan, -inf 2 > inf pi, inf 2 > inf 0, "
                    "-inf inf > inf 3pi/4, inf inf > inf pi/4, inf nan > inf nan, -inf nan > inf nan, "
                    "nan 2 > nan nan, nan inf > inf nan, nan nan > nan nan");
}

TEST(AnnexG, Sqrt) {
  checkTable("sqrt", "0 0 > 0 0, -0 0 > 0 0, 3 inf > inf inf, -inf inf > inf inf, nan inf > inf inf, 3 nan > nan nan, "
                     "-inf 2 > 0 inf, inf 2 > inf 0, -inf nan > nan ?inf, inf nan > inf nan, nan 2 > nan nan, "
                     "nan nan > nan nan");
}

TEST(AnnexG, TheCircularFunctionsAreHyperbolicOnesTurned) {
  checkTable("sin", "0 inf > 0 inf, inf 0 > nan ?0, 2 inf > inf -inf");
  checkTable("cos", "0 0 > 1 -0, 0 inf > inf -0, inf 0 > nan ?0");
  checkTable("tan", "1 inf > 0 1, 2 inf > -0 1, inf inf > ?0 1");
  checkTable("asin", "0 inf > 0 inf, inf 2 > pi/2 inf, inf nan > nan ?inf");
  checkTable("atan", "0 1 > 0 inf, inf 2 > pi/2 0, inf nan > pi/2 ?0");
}

TEST(AnnexG, AnInfiniteProductOrQuotientMayBeAnyInfinity) {
  for (const auto &[op, operands] : {std::pair{"mul", "inf+nanj 1+1j"},
                                     {"mul", "inf+0j inf+infj"},
                                     {"div", "inf+infj 2+1j"},
                                     {"div", "1+2j 0+0j"}}) {
    Judge judge(op, "f32");
    for (const char *result : {"inf+nanj", "nan-infj", "-inf+3j"})
      EXPECT_TRUE(judge.isRight(operands, result)) << op << " " << operands << " " << result;
    for (const char *result : {"nan+nanj", "1+1j"})
      EXPECT_FALSE(judge.isRight(operands, result)) << op << " " << operands << " " << result;
  }
  EXPECT_TRUE(Judge("div", "f32").isRight("1+2j inf+nanj", "-0+0j"));
  EXPECT_FALSE(Judge("div", "f32").isRight("1+2j inf+nanj", "nan+nanj"));
  // An overflow of finite operands has one right value.
  EXPECT_FALSE(Judge("mul", "f32").isRight("3e38+3e38j 4+1j", "inf+nanj"));
}

TEST(ComplexPower, KeepsItsSignsFarBeyondEveryType) {
  Judge power("pow", "f64");
  // The angle is log 2.
  EXPECT_TRUE(power.isRight("0.5+0j 0x1p62-1j", "0+0j"));
  EXPECT_FALSE(power.isRight("0.5+0j 0x1p62-1j", "0-0j"));
  EXPECT_TRUE(power.isRight("0.5+0j -0x1p62+4j", "-inf-infj"));
  // Here one part is exactly zero.
  EXPECT_TRUE(power.isRight("2+2j 0x1000000000002p0+0j", "0+infj"));
}

TEST(BranchCuts, TheSignOfAZeroChoosesTheSide) {
  // acosh(1.25) = log 2, and atanh(0.6) = log 2.
  const std::string log2 = "0.69314718055994530942";
  checkTable("sqrt", "-4 0 > 0 2");
  checkTable("rsqrt", "-4 0 > ?0 -0.5");
  checkTable("log", "-2 0 > " + log2 + " pi");
  checkTable("log1p", "-3 0 > " + log2 + " pi, -1 0 > -inf 0");
  checkTable("acos", fmt::format("1.25 0 > 0 -{0}, -1.25 0 > pi -{0}", log2));
  checkTable("asin", fmt::format("1.25 0 > pi/2 {0}, -1.25 0 > -pi/2 {0}", log2));
  checkTable("acosh", "-1.25 0 > " + log2 + " pi, 0 0 > 0 pi/2");
  checkTable("asinh", fmt::format("0 1.25 > {0} pi/2, -0 1.25 > -{0} pi/2", log2));
  // atanh(3) = log(2) / 2 + iπ/2.
  checkTable("atanh", "3 0 > 0.34657359027997265471 pi/2, -3 0 > -0.34657359027997265471 pi/2");
  checkTable("atan", "0 3 > pi/2 0.34657359027997265471, -0 3 > -pi/2 0.34657359027997265471");
  Judge power("pow", "f64");
  EXPECT_TRUE(power.isRight("-4+0j 0.5+0j", "0+2j"));
  EXPECT_TRUE(power.isRight("-4-0j 0.5+0j", "0-2j"));
  EXPECT_FALSE(power.isRight("-4-0j 0.5+0j", "0+2j"));
  const Format &single = findFormat("f32");
  Reference angle = referenceFor(cellOf("complex.angle", "f32"));
  EXPECT_EQ(angle.expect({single.nearest(-1), 0}).want, valueOf(single, "pi"));
  EXPECT_EQ(angle.expect({single.nearest(-1), single.signBit()}).want, valueOf(single, "-pi"));
}

} // namespace
} // namespace ulpscope
