#include "core/error.h"
#include "core/text.h"
#include "corpus/distinct_samples.h"
#include "corpus/input_set.h"
#include "corpus/repeats.h"
#include "oracles/reference/reference.h"

#include <gtest/gtest.h>

#include <set>

namespace ulpscope {
namespace {

std::vector<Input> inputsOf(const char *op, const char *type, const InputRequest &request) {
  const InputSet set(findOp(op), findFormat(type), request);
  std::vector<Input> inputs(set.size());
  set.fill(0, inputs);
  return inputs;
}

TEST(EdgeCases, HoldEachOpsHardPlaces) {
  // The last input before overflow, the float nearest π/2, the one below a tie, and a signalling NaN.
  for (const auto &[op, bits] : {std::pair<const char *, Bits>{"exp", 0x42b17217},
                                 {"cos", 0x3fc90fdb},
                                 {"round", 0x3effffff},
                                 {"isnan", 0x7f800001}})
    EXPECT_TRUE(contains(inputsOf(op, "f32", {.kind = InputKind::Edge}), Input{bits})) << op;
}

TEST(Samples, CoverEveryBinadeAndFollowTheSeed) {
  const std::vector<Input> inputs = inputsOf("exp", "f64", {.kind = InputKind::Sampled});
  std::set<Bits> binades;
  for (const Input &input : inputs)
    binades.insert(input[0] >> 52);
  EXPECT_EQ(binades.size(), 4096U);
  EXPECT_EQ(inputs, inputsOf("exp", "f64", {.kind = InputKind::Sampled}));
  EXPECT_NE(inputs, inputsOf("exp", "f64", {.kind = InputKind::Sampled, .seed = 2}));
}

TEST(Samples, AreThoseOfFormat1WhereAProductIsNaN) {
  for (const auto &[type, identity] : {std::pair{"f16", "225e51e04ba1eea6"},
                                       {"f32", "3a48b8c9bba160da"},
                                       {"f8E5M2", "949c971db2cd9886"},
                                       {"f8E4M3FN", "a772c3bb35506844"}})
    EXPECT_EQ(InputSet(findOp("fma"), findFormat(type), {}).identity(), identity) << type;
}

TEST(Samples, MostlyHaveOrdinaryResults) {
  const Format &f32 = findFormat("f32");
  for (const char *op : {"powf", "fma"}) {
    Reference reference(findOp(op), f32);
    const std::vector<Input> inputs = inputsOf(op, "f32", {.kind = InputKind::Sampled, .samples = 1 << 15});
    const auto ordinary = [&](const Input &input) {
      return f32.isNormal(reference.expect(input).want) && reference.expect(input).want != 0x3f800000;
    };
    EXPECT_GT(std::ranges::count_if(inputs, ordinary), std::ssize(inputs) * 2 / 3) << op;
  }
}

TEST(Samples, MarkTheirRepeatsAlikeInAnyPieces) {
  const InputRequest request{.samples = 30000};
  const InputSet set(findOp("powf"), findFormat("f16"), request);
  std::set<Input> seen;
  std::vector<uint8_t> repeats;
  for (const Input &input : inputsOf("powf", "f16", request))
    repeats.push_back(seen.insert(input).second ? 0 : 1);
  std::vector<uint8_t> inPieces;
  // The last is so short that its filter suspects more inputs than it may hold.
  const std::array<uint64_t, 4> cuts{0, 12345, set.size() - 40, set.size()};
  for (size_t piece = 0; piece + 1 < cuts.size(); ++piece) {
    std::vector<Input> inputs(cuts[piece + 1] - cuts[piece]);
    set.fill(cuts[piece], inputs);
    RepeatFinder finder(set, cuts[piece], cuts[piece + 1]);
    std::ranges::copy(finder.mark(inputs), std::back_inserter(inPieces));
    inPieces.resize(cuts[piece + 1]);
  }
  EXPECT_EQ(inPieces, repeats);
  EXPECT_LT(seen.size(), repeats.size());
}

std::vector<Input> distinctSamplesOf(const char *op, const char *type, uint64_t wanted, const char *range = nullptr) {
  const InputRequest request{.ranges =
                                 std::vector<std::string>(range != nullptr ? 1 : 0, range != nullptr ? range : "")};
  const InputSet set(findOp(op), findFormat(type), request);
  const DistinctSamples samples(findOp(op), set.domains(), 1, wanted);
  std::vector<Input> inputs(samples.size());
  for (size_t done = 0; done < inputs.size(); done += 1001)
    samples.draw(done, std::span(inputs).subspan(done, std::min<size_t>(1001, inputs.size() - done)));
  for (const Input &input : inputs)
    EXPECT_TRUE(std::ranges::equal(set.domains(), std::span(input).first(set.domains().size()), &Domain::contains));
  EXPECT_EQ(std::set(inputs.begin(), inputs.end()).size(), inputs.size()) << op << " " << type;
  return inputs;
}

TEST(DistinctSamples, AreAsManyAsWereWantedOrElseEveryInput) {
  for (const char *op : {"exp", "powf", "fma", "fpowi"})
    for (const char *type : {"f32", "f64"})
      EXPECT_EQ(distinctSamplesOf(op, type, 50001).size(), 50001U);
  EXPECT_EQ(distinctSamplesOf("exp", "f16", 1 << 20).size(), 65536U);
  EXPECT_EQ(distinctSamplesOf("exp", "f32", 1 << 20, "0.999:1.001").size(), 25167U);
  EXPECT_EQ(distinctSamplesOf("ipowi", "i8", 1 << 20).size(), 65536U);
  EXPECT_EQ(distinctSamplesOf("powf", "f8E5M2", 60000).size(), 60000U);
  EXPECT_EQ(distinctSamplesOf("fma", "f8E5M2", 1 << 20, "1:1.25").size(), 2 * 65536U);
}

TEST(DistinctSamples, VisitEveryBinadeAndAimTheOtherOperands) {
  std::set<Bits> binades;
  size_t cancelling = 0;
  const Format &type = findFormat("f32");
  for (const Input &input : distinctSamplesOf("fma", "f32", 100000)) {
    binades.insert(input[0] >> 23);
    const double product = type.toDouble(input[0]) * type.toDouble(input[1]);
    cancelling += std::abs(product + type.toDouble(input[2])) < std::abs(product) * 0x1p-20 ? 1 : 0;
  }
  EXPECT_EQ(binades.size(), 512U);
  EXPECT_GT(cancelling, 15000U);
}

TEST(DistinctSamples, OfAPowerMostlyHaveOrdinaryResults) {
  const Format &type = findFormat("f32");
  const auto isOrdinary = [&](const Input &input) {
    const auto power = static_cast<float>(std::pow(type.toDouble(input[0]), type.toDouble(input[1])));
    return std::isfinite(power) && power != 0 && std::abs(power) != 1;
  };
  EXPECT_GT(std::ranges::count_if(distinctSamplesOf("powf", "f32", 100000), isOrdinary), 75000);
}

TEST(Samples, OfALargeSetRepeatOnlyEdgeCases) {
  const InputSet set(findOp("exp"), findFormat("f32"), {.samples = 1 << 25, .ranges = {"1:1.01"}});
  ASSERT_TRUE(set.hasDistinctSamples());
  std::vector<Input> samples(set.size() - set.listedCount());
  set.fill(set.listedCount(), samples);
  RepeatFinder finder(set, set.listedCount(), set.size());
  EXPECT_EQ(samples.size(), set.spaceSize());
  EXPECT_EQ(std::ranges::count(finder.mark(samples), 1), set.listedCount());
}

TEST(Exhaustive, IncludesBothEndsOfARange) {
  EXPECT_EQ(inputsOf("exp", "f16", {.kind = InputKind::Exhaustive, .ranges = {"1:2"}}).size(), 1025U);
  EXPECT_EQ(inputsOf("exp", "f32", {.kind = InputKind::Exhaustive, .ranges = {"-0x1p-149:0"}}),
            (std::vector<Input>{{0}, {0x80000000}, {0x80000001}}));
}

} // namespace
} // namespace ulpscope
