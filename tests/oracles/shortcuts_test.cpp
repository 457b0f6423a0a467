// Holds every fast reference against MPFR.
#include "core/error.h"
#include "corpus/edge_cases.h"
#include "tests/fake_kernel.h"
#include "tests/instruction_sets.h"

#include <numbers>

namespace ulpscope {
namespace {

const Format &f32() { return findFormat("f32"); }

class Filter : public testing::TestWithParam<std::string> {};

void expectFiguresOfMpfr(const Op &op, const Format &type, const InputRequest &request) {
  const InputSet inputs(op, type, request);
  std::vector<FakeKernel> kernels = assortedKernels(op, type);
  Reference quick(op, type);
  Reference exact(op, type, OracleMode::Mpfr);
  std::array sweeps{Sweep(quick, cellsOf(kernels)), Sweep(exact, cellsOf(kernels))};
  for (Sweep &sweep : sweeps)
    sweep.run(inputs, 0, inputs.size());
  for (size_t i = 0; i < kernels.size(); ++i)
    EXPECT_TRUE(sweeps[0].tally(i) == sweeps[1].tally(i)) << op.name << " " << type.name << ", kernel " << i;
}

TEST_P(Filter, GivesTheFiguresOfMpfr) {
  for (const char *type : {"f16", "bf16", "f32", "f64", "f8E4M3FN", "f8E5M2FNUZ"})
    expectFiguresOfMpfr(findOp(GetParam()), findFormat(type), {.samples = 1 << 14});
}

/// Relative; 0 where the function gives no number.
double errorOfPrecise(Reference &reference, const Input &input) {
  const Signature &signature = reference.signature();
  const double x = signature.operands[0]->toDouble(input[0]);
  const double y = signature.arity() > 1 ? signature.operands[1]->toDouble(input[1]) : 1;
  double head = 0;
  double tail = 0;
  reference.op().precise(&x, &y, &head, &tail, 1);
  if (!std::isnormal(head) || std::isnan(tail))
    return 0;
  BigFloat error = reference.exactValue(input, 160);
  mpfr_sub_d(error.get(), error.get(), head, MPFR_RNDN);
  mpfr_sub_d(error.get(), error.get(), tail, MPFR_RNDN);
  mpfr_div_d(error.get(), error.get(), head, MPFR_RNDN);
  return mpfr_number_p(error.get()) ? std::abs(mpfr_get_d(error.get(), MPFR_RNDN)) : INFINITY;
}

/// Gives `check` a seed of its own for each.

void expectWellWithinBound(const Op &op, const InputRequest &request) {
  const Format &f64 = findFormat("f64");
  std::vector<Input> inputs(request.samples);
  InputSet(op, f64, request).fill(0, inputs);
  Reference reference(op, f64, OracleMode::Mpfr);
  double worst = 0;
  for (const Input &input : inputs)
    worst = std::max(worst, errorOfPrecise(reference, input));
  EXPECT_GT(worst, 0) << op.name;
  EXPECT_LT(worst, preciseError / 8) << op.name << ": 2^" << std::log2(worst);
}

TEST(InstructionSets, AllKeepThePreciseFunctionsWellWithinTheirBound) {
  forEachInstructionSet([](uint64_t seed) {
    for (const Op &op : allOps()) {
      if (op.precise == nullptr)
        continue;
      expectWellWithinBound(op, {.kind = InputKind::Sampled, .samples = 3 << 12, .seed = seed});
      expectFiguresOfMpfr(op, findFormat("f64"),
                          {.kind = InputKind::Sampled, .samples = 1 << 11, .seed = seed, .ranges = {"-1000:1000"}});
    }
  });
}

TEST(InstructionSets, AllKeepThatBoundWhereAFormulaEnds) {
  const std::vector<std::pair<std::string, std::string>> ends{
      {"exp", "700:711"},      {"exp", "-750:-660"},  {"cosh", "709:711"},          {"sinh", "-711:-590"},
      {"erfc", "7:9"},         {"erfc", "25:28"},     {"erf", "0x1p-910:0x1p-890"}, {"sin", "0x1p19:0x1p22"},
      {"tan", "0x1p1022:inf"}, {"log", "0:0x1p-890"}, {"cbrt", "-inf:-0x1p890"}};
  forEachInstructionSet([&](uint64_t seed) {
    for (const auto &[name, range] : ends) {
      const InputRequest request{.kind = InputKind::Sampled, .samples = 1 << 10, .seed = seed, .ranges = {range}};
      expectWellWithinBound(findOp(name), request);
      expectFiguresOfMpfr(findOp(name), findFormat("f64"), request);
    }
  });
}

TEST(InstructionSets, AllGiveTheFiguresOfMpfrInNarrowTypes) {
  forEachInstructionSet([](uint64_t seed) {
    for (const std::string &name : floatOpNames(3))
      for (const char *type : {"bf16", "f32"})
        expectFiguresOfMpfr(findOp(name), findFormat(type),
                            {.kind = InputKind::Sampled, .samples = 1 << 10, .seed = seed});
  });
}

TEST(InstructionSets, AllGiveTheFiguresOfMpfrOnConsecutivePairs) {
  forEachInstructionSet([](uint64_t) {
    for (const char *name : {"powf", "atan2", "divf", "addf", "copysign"})
      expectFiguresOfMpfr(findOp(name), findFormat("f16"),
                          {.kind = InputKind::Exhaustive, .ranges = {"0x1p-7:0x1.00cp-7", "0.5:600"}});
  });
}

INSTANTIATE_TEST_SUITE_P(EveryOp, Filter, testing::ValuesIn(floatOpNames(3)), parameterName);

/// A place in every `stride`th binade, and some of the op's own hard places: its zeros, poles and thresholds.
std::vector<uint32_t> windowStarts(const Op &op, uint32_t stride, size_t hardPlaces) {
  Random random(5);
  std::vector<uint32_t> starts;
  for (uint32_t binade = 0; binade < 512; binade += stride)
    starts.push_back((binade << 23) + random.below((1 << 23) - (2 * blockSize)));
  const std::vector<Input> edges = edgeCases(op, op.signature(f32()), {Domain(f32(), wholeRange(f32()))});
  for (size_t i = 0; i < hardPlaces; ++i)
    starts.push_back(std::clamp<Bits>(random.pick(edges)[0], blockSize, UINT32_MAX - (2 * blockSize)) -
                     (blockSize / 2));
  starts.insert(starts.end(),
                {0x3f800000 - 1000, 0x7f800000 - 1000, 0x80000000 - 1000, 0xbf800000 - 1000, 0x40490fdb - 1000});
  std::ranges::sort(starts);
  return starts;
}

class Blocks : public testing::TestWithParam<std::string> {};

TEST_P(Blocks, StayWithinTheirStatedBound) {
  Reference quick(findOp(GetParam()), f32());
  Reference exact(quick.op(), f32(), OracleMode::Mpfr);
  const auto blocks = std::make_unique<BlockReference>(quick);
  for (const uint32_t start : windowStarts(quick.op(), 1, 200)) {
    const Block &block = blocks->next(start, blockSize);
    block.fill();
    // The interpolation is worst at the ends and the middle, and between the nodes.
    for (size_t eighth = 0; eighth <= 8 && block.count != 0; ++eighth) {
      const size_t i = (block.count - 1) * eighth / 8;
      const Expected expected = exact.expect(Input{start + i});
      const Format &format = *quick.signature().result;
      ASSERT_EQ(canonical(format, expected.want), canonical(format, block.wants[i])) << std::hex << start + i;
      ASSERT_EQ(expected.region, block.shared.region);
      if (!format.isFloat() || !format.isFinite(expected.want))
        continue;
      const double scale = block.reference.scales != nullptr ? block.reference.scales[i] : block.reference.scale;
      ASSERT_EQ(scale, powerOfTwo(-expected.unitExponent)) << std::hex << start + i;
      ASSERT_NEAR((block.reference.values[i] - format.toDouble(expected.want)) * scale, expected.offset,
                  block.doubt + expected.doubt)
          << std::hex << start + i;
      ASSERT_LE(std::abs(expected.offset), block.steadyError.value_or(0.5) + block.doubt + expected.doubt);
    }
  }
}

void expectSameAsSingly(const Op &op, uint32_t stride, size_t hardPlaces) {
  const InputSet inputs(op, f32(), {.kind = InputKind::Exhaustive});
  std::vector<FakeKernel> kernels = assortedKernels(op, f32());
  const std::vector<Rule> rules{{.maxUlp = 2.75, .conventions = {.smallerGap = true}},
                                {.specificity = 1, .where = {Box{{0x3f000000, 0x3f7ffffa}}}, .maxAbsolute = 0x1p-23}};
  Reference reference(op, f32());
  Sweep inBlocks(reference, cellsOf(kernels, rules));
  Sweep singly(reference, cellsOf(kernels, rules));
  uint64_t done = 0;
  for (const uint64_t start : windowStarts(op, stride, hardPlaces)) {
    const uint64_t begin = std::max(start, done);
    done = start + (2 * blockSize);
    inBlocks.run(inputs, begin, done);
    for (uint64_t at = begin; at < done; at += blockSize) {
      std::vector<Input> window(std::min<uint64_t>(blockSize, done - at));
      inputs.fill(at, window);
      singly.run(window);
    }
  }
  for (size_t i = 0; i < kernels.size(); ++i) {
    EXPECT_TRUE(inBlocks.tally(i) == singly.tally(i)) << op.name << ", kernel " << i;
    EXPECT_TRUE(inBlocks.judgement(i) == singly.judgement(i)) << op.name << ", kernel " << i;
  }
}

TEST_P(Blocks, GiveTheTallyOfSingleInputs) { expectSameAsSingly(findOp(GetParam()), 9, 20); }

INSTANTIATE_TEST_SUITE_P(EveryOp, Blocks, testing::ValuesIn(floatOpNames(1)), parameterName);

/// Long stretches, so that most blocks raise no maximum, and are judged at a glance.
void expectGlancesAsSingly(const Op &op, const std::vector<uint32_t> &starts) {
  constexpr uint32_t length = 12 * blockSize;
  std::vector<FakeKernel> kernels = assortedKernels(op, f32());
  // Right but for rare inputs; and wrong as the polynomial sine is far from zero, with huge results that tie.
  kernels.emplace_back(op, f32(), [](const Input &input, Bits want) {
    return want + (mixBits(input[0]) % 9001 == 0 ? 1 + (input[0] % 3) : 0);
  });
  kernels.emplace_back(op, f32(), [](const Input &input, Bits) {
    constexpr std::array<Bits, 6> results{0, 0x3f800000, 0xbf800000, 0x7f800000, 0x7fc00000, 0x5d000000};
    return results[mixBits(input[0]) % (5 + (input[0] >> 23 & 1))];
  });
  const std::vector<Rule> rules{{.maxUlp = 2.75}, {.maxAbsolute = 0x1p-23}};
  Reference reference(op, f32());
  Sweep inBlocks(reference, cellsOf(kernels, rules));
  Sweep singly(reference, cellsOf(kernels, rules));
  const InputSet inputs(op, f32(), {.kind = InputKind::Exhaustive});
  std::vector<Input> window(blockSize);
  for (const uint32_t start : starts) {
    inBlocks.run(inputs, start, start + length);
    for (uint32_t at = start; at < start + length; at += blockSize) {
      inputs.fill(at, window);
      singly.run(window);
    }
  }
  for (size_t i = 0; i < kernels.size(); ++i) {
    EXPECT_TRUE(inBlocks.tally(i) == singly.tally(i)) << op.name << ", kernel " << i;
    EXPECT_TRUE(inBlocks.judgement(i) == singly.judgement(i)) << op.name << ", kernel " << i;
  }
}

TEST_P(Blocks, GiveThatTallyAtAGlance) {
  expectGlancesAsSingly(findOp(GetParam()), {0x00400000, 0x31230000, 0x39400000, 0x3f330000, 0x42a80000, 0x4d9a0000,
                                             0x5a2b0000, 0xb8d00000, 0xbfc90000, 0xc2b00000});
}

TEST(InstructionSets, AllGiveTheTallyOfSingleInputs) {
  forEachInstructionSet([](uint64_t) {
    for (const char *name : {"tanh", "sin", "ceil", "isnan"})
      expectSameAsSingly(findOp(name), 31, 5);
    for (const char *name : {"exp", "cos"})
      expectGlancesAsSingly(findOp(name), {0x3f330000, 0x4d9a0000, 0xc2a00000});
  });
}

/// Says whether the glance at results a few steps off was sure.
bool expectGlanceWithinItsDoubt(Reference &exact, const Block &block) {
  std::array<uint32_t, blockSize> results{};
  for (size_t i = 0; i < block.count; ++i)
    results[i] = block.wantAt(i) + (mixBits(i) % 5) - 2;
  std::array<float, blockSize> errors{};
  std::array<float, blockSize> absolutes{};
  loops::Glance glance;
  if (block.rotation)
    glance = loops::glanceAtRotation(*block.rotation, results.data(), errors.data(), absolutes.data(), block.count);
  else if (block.cubic)
    glance = loops::glanceAtCubic(*block.cubic, block.reference.scale, block.doubt, block.shared.want, results.data(),
                                  errors.data(), block.count);
  for (size_t i = 0; glance.isSure && i < block.count; i += 89) {
    const double error = roughError(f32(), exact.expect(Input{block.first + i}), results[i]);
    EXPECT_NEAR(errors[i] * glance.unit, error, glance.doubt + (error * loops::Glance::relativeDoubt))
        << std::hex << block.first + i;
  }
  return glance.isSure;
}

TEST(Glances, AreMostlySureAndThenWithinTheirDoubt) {
  forEachInstructionSet([](uint64_t seed) {
    for (const char *name : {"sin", "cos", "exp", "log", "erfc"}) {
      Reference quick(findOp(name), f32());
      Reference exact(quick.op(), f32(), OracleMode::Mpfr);
      const auto blocks = std::make_unique<BlockReference>(quick);
      Random random(seed);
      const uint32_t last = quick.op().isPeriodic() ? 0x7f000000 : 0x40800000;
      int sure = 0;
      for (int tried = 0; tried < 40; ++tried)
        sure += expectGlanceWithinItsDoubt(exact, blocks->next(random.between(0x3c000000, last), blockSize)) ? 1 : 0;
      EXPECT_GT(sure, 20) << name;
    }
  });
}

/// A row with its meaning and a batch function, and nothing else.
Op bareRow(const std::string &like) {
  return {.name = "new", .exact = findOp(like).exact, .batch = findOp(like).batch};
}

TEST(NewRow, GetsNoBlocksUnlessItDeclaresItsMonotony) {
  EXPECT_FALSE(BlockReference::serves(Reference(bareRow("sin"), f32())));
  EXPECT_TRUE(BlockReference::serves(Reference(findOp("sin"), f32())));
}

TEST(NewRow, GetsNoBlocksIfItsResultHasAnotherType) {
  const Signature narrowing{.operands = {&f32()}, .result = &findFormat("bf16")};
  Reference reference(findOp("exp"), narrowing);
  EXPECT_FALSE(BlockReference::serves(reference));
  // e is 0x1.5bf0a8p+1, and bf16 keeps 0x1.5cp+1.
  EXPECT_EQ(reference.expect(Input{0x3f800000}).want, 0x402eU);
}

TEST(NewRow, GoesToMpfrInF64WithoutAnExtendedFunction) {
  const Format &f64 = findFormat("f64");
  Reference reference(bareRow("exp"), f64);
  EXPECT_EQ(reference.expect(Input{f64.nearest(1)}).want, f64.nearest(std::numbers::e));
  EXPECT_EQ(reference.mpfrCalls(), 1U);
}

TEST(NewRow, IsCaughtIfItIsNotAsMonotonicAsItSays) {
  Op sine = bareRow("sin");
  sine.monotony = Op::Monotony::EachSideOfZero;
  Reference reference(sine, f32());
  const auto blocks = std::make_unique<BlockReference>(reference);
  // The sine turns at π/2, within the binade of 1.
  EXPECT_THROW(blocks->next(0x3f800000, blockSize), InternalError);
}

TEST(BrokenKernel, DoesNotSendTheSweepToMpfr) {
  const Op &op = findOp("exp");
  FakeKernel garbage(op, f32(), [](const Input &input, Bits) { return mixBits(input[0]); });
  Reference reference(op, f32());
  Sweep sweep(reference, {{&garbage}});
  sweep.run(InputSet(op, f32(), {.kind = InputKind::Exhaustive}), 0x3f000000, 0x3f400000);
  EXPECT_GT(sweep.tally(0).overall().wrong, 0x3f0000U);
  EXPECT_LT(reference.mpfrCalls(), 1000U);
}

TEST(RightKernel, DoesNotSendSampledSubnormalsToMpfr) {
  const Op &op = findOp("sin");
  FakeKernel identity(op, f32(), [](const Input &input, Bits) { return input[0]; });
  Reference reference(op, f32());
  Sweep sweep(reference, {{&identity}});
  std::vector<Input> subnormals(sweep.chunk());
  for (size_t i = 0; i < subnormals.size(); ++i)
    subnormals[i] = {mixBits(i) & f32().fractionMask()};
  sweep.run(subnormals);
  EXPECT_GT(sweep.tally(0).in(Region::Subnormal).absolute.error, 0);
  EXPECT_LT(reference.mpfrCalls(), subnormals.size() / 10);
}

} // namespace
} // namespace ulpscope
