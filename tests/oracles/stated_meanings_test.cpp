// Named functions, derivatives and directed rounding: every input is decided, and the fast references agree with MPFR.
#include "core/text.h"
#include "oracles/meaning/kernel_meaning.h"
#include "oracles/ops/named_functions.h"
#include "tests/fake_kernel.h"

namespace ulpscope {
namespace {

/// At most `most` of its edge cases, and as many samples.
std::vector<Input> someInputs(const Cell &cell, uint64_t most) {
  std::vector<Input> inputs;
  Random random(1);
  for (const InputKind kind : {InputKind::Edge, InputKind::Sampled}) {
    const InputSet set(cell, {.kind = kind, .samples = std::max<uint64_t>(most, 1 << 16)});
    for (uint64_t i = 0; i < std::min(most, set.size()); ++i)
      set.fill(set.size() <= most ? i : random.below(set.size()), {&inputs.emplace_back(), 1});
  }
  return inputs;
}

void expectDecidedAlike(const Cell &cell, uint64_t most) {
  SCOPED_TRACE(cell.label());
  const std::vector<Input> inputs = someInputs(cell, most);
  Reference quick = referenceFor(cell);
  Reference exact = referenceFor(cell, OracleMode::Mpfr);
  for (const Input &input : inputs)
    ASSERT_FALSE(quick.expect(input).undecided) << joined(operandTexts(cell.signature, input), " ");
  const auto nearlyRight = [](const Input &input, Bits want) { return want + (mixBits(input[0]) % 5) - 2; };
  std::vector<FakeKernel> kernels{{quick, nearlyRight}};
  std::array sweeps{Sweep(quick, cellsOf(kernels)), Sweep(exact, cellsOf(kernels))};
  constexpr size_t chunk = 1024;
  for (Sweep &sweep : sweeps)
    for (size_t done = 0; done < inputs.size(); done += chunk)
      sweep.run(std::span(inputs).subspan(done, std::min(chunk, inputs.size() - done)));
  EXPECT_EQ(sweeps[1].tally(0).undecided, 0U);
  EXPECT_TRUE(sweeps[0].tally(0) == sweeps[1].tally(0));
}

void expectDerivativesDecided(const std::string &name, uint64_t most) {
  for (const char *type : {"bf16", "f32", "f64"}) {
    Cell cell = cellOf(name, type);
    for (size_t operand = 0; operand < cell.signature.arity(); ++operand) {
      cell.meaning.derivative = operand;
      if (cell.signature.operands[operand]->isFloat())
        expectDecidedAlike(cell, most);
    }
  }
}

std::vector<std::string> differentiableNames() {
  std::vector<std::string> names = floatOpNames(3);
  std::erase_if(names, [](const std::string &name) { return findOp(name).shape == Op::Shape::Classification; });
  std::ranges::copy(namesOf(namedFunctions()), std::back_inserter(names));
  return names;
}

class NamedFunction : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Each, NamedFunction, testing::ValuesIn(namesOf(namedFunctions())), parameterName);

TEST_P(NamedFunction, IsDecidedAlikeByBothOracles) {
  for (const Format &type : allFormats())
    if (type.isFloat())
      expectDecidedAlike(cellOf(GetParam(), std::string(type.name)), type.name == "f32" ? 2000 : 200);
}

TEST_P(NamedFunction, IsRoundedDownwardAlikeByBothOracles) {
  Cell cell = cellOf(GetParam(), "f32");
  cell.meaning.rounding = Rounding::Downward;
  expectDecidedAlike(cell, 500);
}

class Derivative : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Each, Derivative, testing::ValuesIn(differentiableNames()), parameterName);

TEST_P(Derivative, IsDecidedAlikeByBothOracles) { expectDerivativesDecided(GetParam(), 200); }

TEST(StatedMeanings, AreDecidedAlikeAtLength) {
  for (const std::string &name : differentiableNames())
    expectDerivativesDecided(name, 4000);
  for (const Op &function : namedFunctions())
    for (const char *type : {"f16", "bf16", "f32", "f64"})
      expectDecidedAlike(cellOf(function.name, type), 16000);
}

TEST(DirectedRounding, IsAlikeUnderBothOracles) {
  for (const std::string &name : floatOpNames(3)) {
    for (const char *type : {"f32", "f64"}) {
      for (const Rounding mode : {Rounding::Downward, Rounding::Upward, Rounding::TowardZero}) {
        Cell cell = cellOf(name, type);
        cell.meaning.rounding = mode;
        expectDecidedAlike(cell, 300);
      }
    }
  }
}

TEST(DirectedRounding, GivesTheNeighbourOnItsSide) {
  const auto want = [](const char *op, Rounding mode, const std::vector<std::string> &operands) {
    Cell cell = cellOf(op, "f32");
    cell.meaning.rounding = mode;
    return valueText(*cell.signature.result, referenceFor(cell).expect(parseOperands(cell.signature, operands)).want);
  };
  EXPECT_EQ(want("exp", Rounding::Upward, {"-1e30"}), "0x1p-149");
  EXPECT_EQ(want("exp", Rounding::TowardZero, {"1e30"}), "0x1.fffffep+127");
  EXPECT_EQ(want("exp", Rounding::TowardZero, {"inf"}), "inf");
  EXPECT_EQ(want("tanh", Rounding::Downward, {"1e30"}), "0x1.fffffep-1");
  EXPECT_EQ(want("sigmoid", Rounding::Upward, {"1e-30"}), "0x1.000002p-1");
  // IEEE 754, 6.3.
  EXPECT_EQ(want("subf", Rounding::Downward, {"1", "1"}), "-0x0p+0");
  EXPECT_EQ(want("fma", Rounding::Downward, {"2", "3", "-6"}), "-0x0p+0");
  EXPECT_EQ(want("addf", Rounding::Downward, {"0", "0"}), "0x0p+0");
  EXPECT_EQ(want("subf", Rounding::Upward, {"1", "1"}), "0x0p+0");
}

} // namespace
} // namespace ulpscope
