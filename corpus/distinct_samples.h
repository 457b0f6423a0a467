// Seeded samples that are distinct by construction, so that any part of a large set costs only its own inputs.
#pragma once

#include "corpus/domain.h"
#include "oracles/ops/ops.h"

namespace ulpscope {

/// Each binade of the first operand has a share of the samples, and goes through its values in a shuffled order. If it
/// has too few, it goes through them again, and the other operands tell the rounds apart.
class DistinctSamples {
public:
  DistinctSamples(Op meaning, std::vector<Domain> given, uint64_t seed, uint64_t wanted);

  /// Fewer than were wanted only if that is every input.
  uint64_t size() const { return count; }
  /// From sample number `first` on.
  void draw(uint64_t first, std::span<Input> inputs) const;

private:
  struct Share {
    Domain::Piece values{};
    bool isModerate = false;
    /// Among the samples of all shares, one after the other.
    uint64_t begin = 0;
    uint64_t count = 0;
  };

  void divide(uint64_t wanted);
  /// The share's samples from number `first` on.
  void drawFrom(const Share &share, uint64_t first, std::span<Input> inputs) const;
  void drawOthers(const Share &share, uint64_t number, Input &input) const;
  /// Moves the other operands a little, to values that no other round gives this first one.
  void markRound(uint64_t round, uint64_t rounds, Input &input) const;

  Op op;
  std::vector<Domain> domains;
  uint64_t seed;
  std::vector<Share> shares;
  uint64_t count = 0;
  uint64_t stride = 1;
};

} // namespace ulpscope
