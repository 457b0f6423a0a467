// Some inputs and what is expected of them, laid out for vector loops.
#pragma once

#include "oracles/ops/estimate.h"
#include "oracles/reference/measure.h"

#include <numeric>

namespace ulpscope {

struct InputSlice {
  /// At most `sliceSize`, which must outlive it.
  void load(std::span<const Input> some, size_t arity) {
    inputs = some;
    for (size_t operand = 0; operand < arity; ++operand)
      for (size_t i = 0; i < some.size(); ++i)
        operands[operand][i] = some[i][operand];
  }
  size_t size() const { return inputs.size(); }
  std::vector<size_t> places() const {
    std::vector<size_t> all(size());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }

  std::span<const Input> inputs;
  std::array<Slice<Bits>, maxOperands> operands{};
};

struct ExpectedSlice {
  // The bits of `marks`.
  static constexpr uint64_t subnormal = 1;
  static constexpr uint64_t skipped = 2;
  static constexpr uint64_t undecided = 4;
  static constexpr uint64_t fromMpfr = 8;
  static constexpr uint64_t clamped = 16;
  static constexpr uint64_t poison = 32;
  static constexpr uint64_t eitherZero = 64;
  static constexpr uint64_t kink = 128;
  static constexpr uint64_t tentative = 256;
  static constexpr uint64_t nearlyExact = 512;
  /// Only while the reference works: the vector loops have left this place to it.
  static constexpr uint64_t unsettled = 1024;

  Region regionAt(size_t i) const { return (marks[i] & subnormal) != 0 ? Region::Subnormal : Region::Normal; }

  Expected at(size_t i) const {
    return {.want = want[i],
            .offset = offset[i],
            .doubt = doubt[i],
            .unitExponent = static_cast<int>(unitExponent[i]),
            .region = regionAt(i),
            .skipped = (marks[i] & skipped) != 0,
            .undecided = (marks[i] & undecided) != 0,
            .isPoison = (marks[i] & poison) != 0,
            .isEitherZero = (marks[i] & eitherZero) != 0,
            .isKink = (marks[i] & kink) != 0,
            .fromMpfr = (marks[i] & fromMpfr) != 0,
            .isClamped = (marks[i] & clamped) != 0,
            .isTentative = (marks[i] & tentative) != 0,
            .isNearlyExact = (marks[i] & nearlyExact) != 0};
  }

  void set(size_t i, const Expected &expected) {
    want[i] = expected.want;
    offset[i] = expected.offset;
    doubt[i] = expected.doubt;
    unitExponent[i] = expected.unitExponent;
    marks[i] = (expected.region == Region::Subnormal ? subnormal : 0) | (expected.skipped ? skipped : 0) |
               (expected.undecided ? undecided : 0) | (expected.fromMpfr ? fromMpfr : 0) |
               (expected.isClamped ? clamped : 0) | (expected.isPoison ? poison : 0) |
               (expected.isEitherZero ? eitherZero : 0) | (expected.isKink ? kink : 0) |
               (expected.isTentative ? tentative : 0) | (expected.isNearlyExact ? nearlyExact : 0);
  }

  Slice<Bits> want;
  Slice<double> offset;
  Slice<double> doubt;
  Slice<int64_t> unitExponent;
  Slice<uint64_t> marks;
};

} // namespace ulpscope
