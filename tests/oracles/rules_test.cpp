#include "core/error.h"
#include "core/text.h"
#include "oracles/rules/budgets.h"
#include "oracles/rules/contracts.h"
#include "oracles/rules/rule_judge.h"

#include <gtest/gtest.h>

namespace ulpscope {
namespace {

/// "pass", "fail" or "uncovered". The operands of `x` are apart by spaces.
std::string fate(const std::vector<Rule> &rules, Reference &reference, const char *x, const char *got) {
  RuleJudge judge(reference, rules);
  const Input input = parseOperands(reference.signature(), words(x));
  Expected expected = reference.expect(input);
  judge.judge(input, expected, parseValue(*reference.signature().result, got));
  if (!judge.judgement().breaches.empty())
    return "fail";
  return judge.judgement().judged == 1 ? "pass" : "uncovered";
}

std::string fate(const std::vector<Rule> &rules, const char *op, const char *x, const char *got,
                 const char *type = "f32") {
  Reference reference(findOp(op), findFormat(type));
  return fate(rules, reference, x, got);
}

std::string under(const char *contract, const char *op, const char *x, const char *got, const Code &code = {},
                  const char *type = "f32") {
  return fate(findContract(contract).rulesFor(
                  {.meaning = {op}, .signature = findOp(op).signature(findFormat(type)), .code = code}),
              op, x, got, type);
}

TEST(Contract, OpenClTakesTheSmallerGapAtAPowerOfTwo) {
  EXPECT_EQ(under("opencl", "exp2", "1", "0x1.fffffap0"), "pass");
  EXPECT_EQ(under("opencl", "exp2", "1", "0x1.fffff8p0"), "fail");
  EXPECT_EQ(under("opencl", "exp2", "1", "0x1.000004p1"), "fail");
  EXPECT_EQ(under("cuda", "exp2", "1", "0x1.000004p1"), "pass");
}

TEST(Contract, OpenClCountsInfinityAsTwoToThe128) {
  // exp2(128) is 2^128, one smaller gap above the largest float; exp2(127.99999) is 89 ulp below it.
  EXPECT_EQ(under("opencl", "exp2", "128", "0x1.fffffep127"), "pass");
  EXPECT_EQ(under("opencl", "exp2", "129", "0x1.fffffep127"), "fail");
  EXPECT_EQ(under("opencl", "exp2", "0x1.fffffep6", "inf"), "fail");
  EXPECT_EQ(under("cuda", "exp2", "128", "0x1.fffffep127"), "fail");
}

TEST(Contract, FlushingIsAllowedOnlyWhereItIsPromised) {
  EXPECT_EQ(under("opencl", "exp2", "-130", "0"), "fail");
  EXPECT_EQ(under("opencl", "exp2", "-130", "-0", {.ftz = true}), "pass");
  EXPECT_EQ(under("opencl", "log", "0x1p-130", "-inf", {.ftz = true}), "pass");
  EXPECT_EQ(under("opencl", "exp2", "-120", "0", {.ftz = true}), "fail");
  EXPECT_EQ(under("vulkan", "exp2", "-130", "0"), "pass");
}

TEST(Contract, VulkanBoundsDependOnTheInput) {
  // 3 + 2·10.5 = 24 ULP, and 2^10.5 is 0x1.6a09e6p10 and a fifth of an ulp.
  EXPECT_EQ(under("vulkan", "exp2", "10.5", "0x1.6a0a16p10"), "pass");
  EXPECT_EQ(under("vulkan", "exp2", "10.5", "0x1.6a0a18p10"), "fail");
  EXPECT_EQ(under("vulkan", "log", "1", "0x1.fp-22"), "pass");
  EXPECT_EQ(under("vulkan", "log", "1", "0x1p-21"), "fail");
  EXPECT_EQ(under("vulkan", "sin", "0x1.921fb4p1", "1"), "fail");
  EXPECT_EQ(under("vulkan", "sin", "0x1.921fb6p1", "1"), "uncovered");
  EXPECT_EQ(under("vulkan", "exp", "nan", "inf"), "uncovered");
  EXPECT_EQ(under("vulkan", "erf", "1", "5"), "uncovered");
}

struct Planted {
  const char *op;
  const char *input;
  /// Not `want`, and within what the formula's steps allow.
  const char *near;
  /// Beyond that, by a factor of under 20.
  const char *far;
};

TEST(Contract, EachInheritedBoundOfVulkanPassesItsFormulaAndFailsBeyondIt) {
  const std::vector<Planted> cases{{"fma", "1.1 1.1 -1.21", "0", "1e-6"},   {"powf", "3 2", "9.00001", "9.0001"},
                                   {"sqrt", "4", "2.0000005", "2.000005"},  {"tan", "1", "1.559", "1.57"},
                                   {"asin", "0.5", "0.5238", "0.525"},      {"acos", "0.5", "1.0476", "1.05"},
                                   {"sinh", "1", "1.1752017", "1.175208"},  {"cosh", "1", "1.5430811", "1.543088"},
                                   {"tanh", "1", "0.7615948", "0.7616"},    {"asinh", "1", "0.881374", "0.88138"},
                                   {"acosh", "2", "1.3169583", "1.316965"}, {"atanh", "0.5", "0.5493063", "0.549309"},
                                   {"remf", "5.5 2", "1.5", "1.500001"},    {"expm1", "0x1p-30", "0", "2e-6"},
                                   {"log1p", "0x1p-30", "0", "2e-6"},       {"log10", "1000", "3.0000005", "3.000005"}};
  for (const Planted &each : cases) {
    EXPECT_EQ(under("vulkan", each.op, each.input, each.near), "pass") << each.op;
    EXPECT_EQ(under("vulkan", each.op, each.input, each.far), "fail") << each.op;
    EXPECT_EQ(under("vulkan", each.op, each.input, "nan"), "fail") << each.op;
  }
}

TEST(Contract, AnInheritedBoundPromisesNothingWhereOneOfItsStepsDoesNot) {
  // exp(100) overflows, sin has no bound beyond pi, and cos may be zero near pi/2.
  EXPECT_EQ(under("vulkan", "tanh", "100", "nan"), "uncovered");
  EXPECT_EQ(under("vulkan", "tan", "4", "0"), "uncovered");
  EXPECT_EQ(under("vulkan", "tan", "1.5707", "0"), "uncovered");
}

TEST(Contract, CudaHasItsOwnRowsForFastFunctions) {
  EXPECT_EQ(under("cuda", "sin", "0x1p-30", "0"), "fail");
  EXPECT_EQ(under("cuda", "sin", "0x1p-30", "0", {.fastmath = {"afn"}}), "pass");
}

TEST(Contract, OpenClPrescribesItsEdgeCasesExactly) {
  // C99 F.9, each one step off, which the bound in ULP would allow.
  for (const auto &[op, x, right, wrong] :
       std::vector<std::array<const char *, 4>>{{"tanh", "inf", "1", "0x1.fffffep-1"},
                                                {"exp", "-inf", "0", "0x1p-149"},
                                                {"cos", "-0", "1", "0x1.fffffep-1"},
                                                {"log", "1", "0", "0x1p-149"},
                                                {"erfc", "-inf", "2", "0x1.fffffep0"},
                                                {"powf", "nan 0", "1", "0x1.000002p0"},
                                                {"powf", "1 3.5", "1", "0x1.000002p0"},
                                                {"fpowi", "3 0", "1", "0x1.000002p0"},
                                                {"atan2", "0 -1", "0x1.921fb6p1", "0x1.921fb4p1"}}) {
    EXPECT_EQ(under("opencl", op, x, right), "pass") << op;
    EXPECT_EQ(under("opencl", op, x, wrong), "fail") << op;
  }
  EXPECT_EQ(under("opencl", "tanh", "100", "0x1.fffffep-1"), "pass");
  EXPECT_EQ(under("opencl", "erfc", "0", "0x1.fffffep-1"), "pass");
}

TEST(Contract, AResultThatIsSubnormalBeforeRoundingMayBeFlushed) {
  EXPECT_EQ(under("opencl", "fma", "0x1p-126 0x1.fffffep-1 0", "0", {.ftz = true}), "pass");
  EXPECT_EQ(under("opencl", "fma", "0x1p-126 0x1.fffffep-1 0x1.fffffcp-127", "0", {.ftz = true}), "pass");
  EXPECT_EQ(under("opencl", "fma", "0x1p-126 1 0", "0", {.ftz = true}), "fail");
}

TEST(Contract, AFlushedExponentMayMakeOneOfASignallingNaN) {
  EXPECT_EQ(under("cuda", "powf", "bits:7f800001 0x1p-130", "1", {.ftz = true}), "pass");
  EXPECT_EQ(under("cuda", "powf", "bits:7f800001 0x1p-130", "nan", {.ftz = true}), "pass");
  EXPECT_EQ(under("cuda", "powf", "bits:7f800001 0x1p-130", "0", {.ftz = true}), "fail");
  EXPECT_EQ(under("cuda", "powf", "bits:7f800001 0x1p-130", "1"), "fail");
}

TEST(Contract, ADeviceWithNoSubnormalsMayFlush) {
  const Cell cell{.meaning = {"exp2"}, .signature = findOp("exp2").signature(findFormat("f32"))};
  EXPECT_EQ(fate(findContract("opencl").rulesFor(cell, {.lacksSubnormals = true}), "exp2", "-130", "0"), "pass");
  EXPECT_EQ(under("cuda", "exp2", "-1030", "0", {.ftz = true}, "f64"), "fail");
}

/// As `fate`, for a cell of any signature.
std::string fateOf(const char *contract, const Cell &cell, const char *x, const char *got,
                   const Outcome &outcome = {}) {
  Reference reference(findOp(cell.meaning.op), cell.signature);
  return fate(findContract(contract).rulesFor(cell, outcome), reference, x, got);
}

Cell conversion(const char *op, const char *from, const char *to, bool ftz = false) {
  return {
      .meaning = {op}, .signature = {.operands = {&findFormat(from)}, .result = &findFormat(to)}, .code = {.ftz = ftz}};
}

TEST(Contract, EachOperandAndTheResultAreFlushedByTheirOwnType) {
  EXPECT_EQ(fateOf("cuda", conversion("truncf", "f64", "f32", true), "0x1p-130", "0"), "pass");
  EXPECT_EQ(fateOf("cuda", conversion("truncf", "f64", "f32"), "0x1p-130", "0"), "fail");
  EXPECT_EQ(fateOf("cuda", conversion("truncf", "f32", "f16", true), "0x1p-20", "0"), "fail");
  EXPECT_EQ(fateOf("cuda", conversion("extf", "f32", "f64", true), "0x1p-130", "0"), "pass");
  EXPECT_EQ(fateOf("cuda", conversion("extf", "f16", "f32", true), "0x1p-20", "0"), "fail");
  EXPECT_EQ(fateOf("opencl", conversion("truncf", "f32", "f16"), "0x1p-20", "0", {.lacksSubnormals = true}), "pass");
  EXPECT_EQ(fateOf("opencl", conversion("truncf", "f32", "f16"), "0x1p-20", "0"), "fail");
}

TEST(Contract, OpenClDoesNotRequireSignallingNaNs) {
  EXPECT_EQ(under("opencl", "maxnumf", "nan 1", "nan"), "fail");
  for (const char *operands : {"bits:7f800001 1", "1 bits:ffbfffff", "bits:ff800001 1"})
    EXPECT_EQ(under("opencl", "maxnumf", operands, "nan"), "uncovered") << operands;
  EXPECT_EQ(under("opencl", "maxnumf", "inf 1", "nan"), "fail");
}

TEST(Contract, OpenClLetsHalfArithmeticRoundTowardsZero) {
  // 1 + 3 · 2^-12 is nearer to 1 + 2^-10 than to 1, and 1 + 2^-12 is nearer to 1.
  EXPECT_EQ(under("opencl", "addf", "1 0x3p-12", "1", {}, "f16"), "pass");
  EXPECT_EQ(under("opencl", "addf", "-1 -0x3p-12", "-1", {}, "f16"), "pass");
  EXPECT_EQ(under("opencl", "addf", "1 0x1p-12", "0x1.004p0", {}, "f16"), "fail");
  EXPECT_EQ(under("opencl", "addf", "1 0x1p-12", "0x1.ffcp-1", {}, "f16"), "fail");
  EXPECT_EQ(under("opencl", "mulf", "1000 1000", "65504", {}, "f16"), "pass");
  EXPECT_EQ(under("opencl", "mulf", "inf 1", "65504", {}, "f16"), "fail");
  EXPECT_EQ(under("opencl", "addf", "1 0x3p-25", "1"), "fail");
  // A conversion rounds to nearest in every type.
  EXPECT_EQ(fateOf("opencl", conversion("truncf", "f32", "f16"), "0x1.003p0", "1"), "fail");
}

TEST(Contract, OpenClBoundsFmodAndNotOpFRem) {
  Cell cell{
      .meaning = {"remf"}, .signature = findOp("remf").signature(findFormat("f32")), .code = {.lowering = "llvm"}};
  EXPECT_EQ(fateOf("opencl", cell, "5.5 2", "1"), "fail");
  cell.code.lowering = "spirv-opencl";
  EXPECT_EQ(fateOf("opencl", cell, "5.5 2", "1"), "uncovered");
}

TEST(Contract, NszFreesTheSignOfAZeroAndNothingElse) {
  const Code nsz{.fastmath = {"nsz"}};
  for (const char *contract : {"opencl", "cuda", "correctly-rounded"}) {
    EXPECT_EQ(under(contract, "ceil", "-0.5", "0"), "fail");
    EXPECT_EQ(under(contract, "ceil", "-0.5", "0", nsz), "pass");
    EXPECT_EQ(under(contract, "rsqrt", "-0", "inf", nsz), "pass");
    EXPECT_EQ(under(contract, "ceil", "-1.5", "1", nsz), "fail");
  }
}

TEST(Contract, AnOverflowWithinTheBoundIsAllowed) {
  // exp2(0x1.fffffep6) is 88 ulp below the largest float, and Vulkan allows 259; at 127.99 it is 115,000 below.
  EXPECT_EQ(under("vulkan", "exp2", "0x1.fffffep6", "inf"), "pass");
  EXPECT_EQ(under("vulkan", "exp2", "0x1.fffffep6", "-inf"), "fail");
  EXPECT_EQ(under("vulkan", "exp2", "127.99", "inf"), "fail");
  EXPECT_EQ(under("opencl", "powf", "0x1.fffffffffffffp1023 1", "inf", {}, "f64"), "pass");
  EXPECT_EQ(under("opencl", "powf", "0x1.fffffffffffp1023 1", "inf", {}, "f64"), "fail");
}

TEST(Contract, VulkanHoldsDoublesToSinglePrecision) {
  // Two ulps of f32 above 1.5 are 2^-22.
  EXPECT_EQ(under("vulkan", "rsqrt", "0x1.c71c71c71c71cp-2", "0x1.800003p0", {}, "f64"), "pass");
  EXPECT_EQ(under("vulkan", "rsqrt", "0x1.c71c71c71c71cp-2", "0x1.800005p0", {}, "f64"), "fail");
  EXPECT_EQ(under("vulkan", "floor", "2.5", "0x1.0000000000001p1", {}, "f64"), "fail");
  EXPECT_EQ(under("vulkan", "atan2", "0 0", "1"), "uncovered");
}

TEST(Contract, CudaHasTheFunctionsThatAreCompiled) {
  const Cell cosine{.meaning = {"sincos", "cos"},
                    .signature = findOp("sincos").signature(findFormat("f32")),
                    .code = {.fastmath = {"afn"}}};
  EXPECT_EQ(fate(findContract("cuda").rulesFor(cosine), "cos", "0", "0x1.fffff4p-1"), "pass");
  EXPECT_EQ(fate(findContract("cuda").rulesFor(cosine), "cos", "0", "0x1.fffffp-1"), "fail");
  EXPECT_EQ(under("cuda", "sqrt", "4", "0x1.000002p1"), "pass");
  EXPECT_EQ(under("cuda", "sqrt", "4", "0x1.000004p1"), "fail");
}

TEST(Contract, ARowThatDoesNotParseIsAnError) {
  EXPECT_EQ(parseContractTable("t", "exp\tf16,f32\texp\tulp\t3\t-\tall\t-").size(), 2U);
  for (const char *row : {"epx\tf32\texp\tulp\t3\t-\tall\t-", "exp\tf33\texp\tulp\t3\t-\tall\t-",
                          "exp\tf32\texp\tulps\t3\t-\tall\t-", "exp\tf32\texp\tulp\t3x\t-\tall\t-",
                          "exp\tf32\texp\tulp\t3\t-\tin 0:1\t-", "exp\tf32\texp\tulp\t3\t-\tall\tafm", "exp f32"})
    EXPECT_THROW(parseContractTable("t", row), InternalError) << row;
}

std::string budgeted(const std::string &text, const char *x, const char *got) {
  return fate(Budgets::parse("b.toml", text)
                  .rulesFor({.meaning = {"exp2"}, .signature = findOp("exp2").signature(findFormat("f32"))}),
              "exp2", x, got);
}

TEST(Budgets, TheMostSpecificApplies) {
  const std::string text = "[[budget]]\nmax_ulp = 1\n[[budget]]\nop = 'exp2'\nrange = '2:3'\nmax_steps = 4\nallow = "
                           "['spurious_nan']\n[[exempt]]\nrange = '5:6'\nreason = 'r'\n";
  EXPECT_EQ(budgeted(text, "1", "0x1.000002p1"), "pass");
  EXPECT_EQ(budgeted(text, "1", "0x1.000004p1"), "fail");
  EXPECT_EQ(budgeted(text, "1", "nan"), "fail");
  EXPECT_EQ(budgeted(text, "2", "0x1.000008p2"), "pass");
  EXPECT_EQ(budgeted(text, "2", "0x1.00000ap2"), "fail");
  EXPECT_EQ(budgeted(text, "2", "nan"), "pass");
  EXPECT_EQ(budgeted(text, "5", "nan"), "uncovered");
}

TEST(Budgets, AnyFileIsReadOrRefusedWithItsPlace) {
  const std::vector<std::string> keys{"max_ulp", "max_steps", "max_abs", "max_ulps", "range",
                                      "region",  "allow",     "reason",  "op"};
  const std::vector<std::string> values{
      "1", "-1", "0.5", "nan", "inf", "'0:1'", "'1:0'", "'normal'", "['zero_sign']", "[]", "{a = 1}", "'exp2'", "1,5"};
  Random random(6);
  int read = 0;
  for (int i = 0; i < 5000; ++i) {
    std::string text = random.pick(std::array{"[[budget]]\n", "[[exempt]]\n", "[[known_failure]]\n", "[budget]\n"});
    for (uint64_t lines = random.below(3); lines != 0; --lines)
      text += random.pick(keys) + " = " + random.pick(values) + "\n";
    try {
      EXPECT_NE(budgeted(text, "0", "1"), "fail") << text;
      ++read;
    } catch (const UserError &error) {
      EXPECT_TRUE(std::string(error.what()).starts_with("b.toml:")) << error.what();
    }
  }
  EXPECT_GT(read, 50);
}

} // namespace
} // namespace ulpscope
