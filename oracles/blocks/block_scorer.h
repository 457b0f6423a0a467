// Judges a block of consecutive f32 inputs at once, to the very tally that judging them singly gives.
#pragma once

#include "oracles/blocks/block_results.h"
#include "oracles/score/scorer.h"

namespace ulpscope {

/// Upper bounds over a block's results.
struct BlockBounds {
  bool anySpecial = false;
  uint64_t wrong = 0;
  uint64_t steps = 0;
  double ulp = 0;
  double absolute = 0;
};

class BlockScorer {
public:
  /// The block as it holds for these results, which may have the other zero. Nothing if what is right depends on each.
  static std::optional<Block> fitted(const Op &meaning, const Block &block, const void *values);

  /// Blocks must come to a scorer in ascending order, since the first of equal errors is kept.
  BlockBounds score(Scorer &target, const Block &inputs, const void *values);

private:
  using AboveEdges = std::array<uint64_t, histogramEdges.size()>;

  void scoreBooleans(const uint8_t *values);
  void scoreFloats();
  // The quick ways. Each says whether it has scored the block.
  bool scoreSteady();
  bool scoreAtAGlance();
  /// How many errors are above each edge; nothing if one is too close to an edge.
  std::optional<AboveEdges> countAboveEdges(const loops::Glance &glance) const;
  void addToHistogram(uint64_t counted, const AboveEdges &above);
  void countSpecial(Special kind, uint64_t count);
  void scoreFinite(const loops::Census &census);
  AboveEdges countAboveEdges(const loops::ErrorSpread &spread, uint64_t counted);

  /// A figure no larger than this can raise no maximum.
  double standingFigure() const;
  /// `find` gives the first index, from one on, whose error may be at least a threshold.
  template <typename Find> void raiseMaxima(double leastOfTop, Find find);
  /// Also looks at the inputs that follow with the same result, and returns the last of them.
  size_t raiseOverPlateau(size_t first);
  /// For inputs whose error is largest at an end.
  void raiseOver(size_t first, size_t last);
  void raise(size_t index);
  /// Where ulps differ, so that the largest absolute error need not have the largest figure.
  void raiseAbsolute(size_t index);
  /// Where no error is large enough to settle the largest absolute one.
  void noteSmallErrors(bool allRight);

  // The call in progress.
  Scorer *scorer = nullptr;
  const Block *block = nullptr;
  Bin *bin = nullptr;
  BlockResults results;
  BlockBounds bounds;
  alignas(64) std::array<float, blockSize> glanced{};
  alignas(64) std::array<float, blockSize> glancedAbsolutes{};
};

} // namespace ulpscope
