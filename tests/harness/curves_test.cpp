// Blocks and ranges of any meaning give the tally that its inputs give one by one.
#include "core/text.h"
#include "oracles/meaning/formula.h"
#include "oracles/meaning/stated_meaning.h"
#include "oracles/ops/named_functions.h"
#include "tests/fake_kernel.h"
#include "tests/instruction_sets.h"

namespace ulpscope {
namespace {

const Signature &ofOneFloat() {
  static const Signature signature{{&findFormat("f32")}, &findFormat("f32")};
  return signature;
}

/// A `'` at the end of the formula asks for its derivative.
Reference referenceOf(const std::string &formula, OracleMode mode = OracleMode::Auto) {
  const bool isDerivative = formula.ends_with('\'');
  const Program program = parseFormula(formula.substr(0, formula.find('\'')), Author::User);
  return {isDerivative ? derivativeMeaning(program, 0, ofOneFloat(), Rounding::NearestEven)
                       : statedMeaning(program, ofOneFloat(), Rounding::NearestEven),
          ofOneFloat(), mode};
}

/// Right; the same with the other zero; a few steps off; stuck on plateaus; and now and then anything at all.
std::vector<FakeKernel> kernelsFor(const Reference &reference) {
  return {{reference, [](const Input &, Bits want) { return want; }},
          {reference, [](const Input &, Bits want) { return want << 33 == 0 ? want ^ 0x80000000 : want; }},
          {reference, [](const Input &input, Bits want) { return want + (mixBits(input[0]) % 7) - 3; }},
          {reference, [](const Input &, Bits want) { return want | 0x3ff; }},
          {reference,
           [](const Input &input, Bits want) { return mixBits(input[0]) % 5 == 0 ? mixBits(~input[0]) : want; }}};
}

/// Most lie where functions change, or where a value or its error leaves the range of a type.
uint64_t anyStart(Random &random) {
  const int64_t exponent = random.oneIn(3) ? random.between(0, 255) : random.between(127 - 27, 127 + 11);
  const uint64_t binade = (exponent + (256 * random.below(2))) << 23;
  const uint64_t start = binade + (random.oneIn(4) ? random.below(4) << 21 : random.below(1 << 23));
  return std::clamp<uint64_t>(start, 24, UINT32_MAX - (4 * blockSize)) - 24;
}

/// Each window is a sweep of its own, so that no larger error hides its small ones.
void expectSameTallies(const std::string &formula, OracleMode plainMode, uint64_t length, int windows, uint64_t seed) {
  Reference quick = referenceOf(formula);
  Reference plain = referenceOf(formula, plainMode);
  std::vector<FakeKernel> kernels = kernelsFor(quick);
  const std::vector<Rule> rules{{.maxUlp = 2.75}, {.maxAbsolute = 0x1p-23}};
  const InputSet inputs(quick.op(), ofOneFloat(), {.kind = InputKind::Exhaustive});
  Random random(seed, std::hash<std::string>()(formula));
  for (int window = 0; window < windows; ++window) {
    const uint64_t start = anyStart(random);
    Sweep inBlocks(quick, cellsOf(kernels, rules));
    Sweep singly(plain, cellsOf(kernels, rules));
    inBlocks.run(inputs, start, start + length);
    for (uint64_t at = start; at < start + length; at += blockSize) {
      std::vector<Input> some(std::min<uint64_t>(blockSize, start + length - at));
      inputs.fill(at, some);
      singly.run(some);
    }
    for (size_t i = 0; i < kernels.size(); ++i) {
      SCOPED_TRACE(fmt::format("{}, kernel {}, from {:#x}", formula, i, start));
      ASSERT_TRUE(inBlocks.tally(i) == singly.tally(i));
      ASSERT_TRUE(inBlocks.judgement(i) == singly.judgement(i));
    }
  }
}

std::vector<std::string> formulas() {
  std::vector<std::string> all{"x / (1 + exp(-x))",
                               "x / (1 + exp(-x))'",
                               "x * sigmoid(x)'",
                               "log(1 + exp(x))",
                               "log1p(exp(x))'",
                               "x * tanh(log1p(exp(x)))'",
                               "log(cosh(x))",
                               "exp(x) / (1 + exp(x))",
                               "(exp(x) - exp(-x)) / (exp(x) + exp(-x))",
                               "exp(sqrt(x)) / exp(sqrt(x))",
                               "x * (1 + erf(x / sqrt(2))) / 2",
                               "max(x, 0)",
                               "x + 1 - 1 / x",
                               "sqrt(x) * 2",
                               "x**3 - 2 * x",
                               "where(x > 1.3, 2, x * 4)",
                               "floor(x * 3) + x",
                               "sin(x) / x",
                               "log(x)'",
                               "tanh(x)'"};
  for (const Op &op : namedFunctions())
    for (const char *ending : {"(x)", "(x)'"})
      // MPFR takes milliseconds for the slopes of the Bessel functions.
      if (op.arity == 1 && !mentions(op.definition, "Bessel"))
        all.push_back(op.name + ending);
  return all;
}

class Curves : public testing::TestWithParam<std::string> {};

TEST_P(Curves, HaveTheTallyOfMpfr) { expectSameTallies(GetParam(), OracleMode::Mpfr, 64, 12, 1); }
TEST_P(Curves, HaveTheTallyOfMpfrAtLength) { expectSameTallies(GetParam(), OracleMode::Mpfr, 64, 200, 2); }
TEST_P(Curves, HaveThatTallyInWholeBlocksAtLength) {
  expectSameTallies(GetParam(), OracleMode::Auto, 3 * blockSize, 16, 3);
}

INSTANTIATE_TEST_SUITE_P(Formulas, Curves, testing::ValuesIn(formulas()));

TEST(InstructionSets, AllGiveACurveTheTallyOfSingleInputs) {
  forEachInstructionSet([](uint64_t seed) {
    for (const char *formula : {"silu(x)", "softplus(x)'", "log(cosh(x))"})
      expectSameTallies(formula, OracleMode::Auto, 2 * blockSize, 3, seed);
  });
}

TEST(Blocks, ServeNearlyAllInputsOfTheUsualActivations) {
  for (const char *formula : {"silu(x)", "silu(x)'", "gelu(x)", "gelu(x)'", "softplus(x)", "log(1 + exp(x))",
                              "log1p(exp(x))'", "x / (1 + exp(-x))'", "exp(x) / (1 + exp(x))"}) {
    Reference reference = referenceOf(formula);
    const auto blocks = std::make_unique<BlockReference>(reference);
    int served = 0;
    for (uint32_t binade = 0; binade < 512; ++binade)
      served += blocks->next((binade << 23) + 0x543000, blockSize).count == blockSize ? 1 : 0;
    EXPECT_GT(served, 500) << formula;
  }
}

/// How many of 2^16 samples in the range go to MPFR.
uint64_t slowSamplesOf(Reference reference, const std::string &range) {
  std::vector<FakeKernel> kernels{{reference, [](const Input &, Bits want) { return want; }}};
  const InputSet inputs(reference.op(), ofOneFloat(),
                        {.kind = InputKind::Sampled, .samples = 1 << 16, .ranges = {range}});
  Sweep sweep(reference, cellsOf(kernels));
  sweep.run(inputs, 0, inputs.size());
  EXPECT_EQ(sweep.tally(0).overall().wrong, 0U);
  return reference.mpfrCalls();
}

TEST(Ranges, SpareMpfrOnAPlateauAndOutsideTheDomain) {
  EXPECT_LT(slowSamplesOf(referenceOf("silu(x)"), "2000:1e38"), 6000U);
  EXPECT_LT(slowSamplesOf(referenceOf("sqrt(x) * 2"), "-1e38:-1e-38"), 3000U);
  EXPECT_LT(slowSamplesOf(referenceOf("log(x)'"), "-1e38:-1e-38"), 3000U);
  EXPECT_LT(slowSamplesOf(referenceOf("log(cosh(x))"), "-1e38:1e38"), 600U);
  EXPECT_LT(slowSamplesOf(referenceOf("x * sigmoid(x)'"), "-1e38:1e38"), 600U);
}

} // namespace
} // namespace ulpscope
