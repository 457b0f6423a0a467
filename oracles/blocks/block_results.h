// One kernel's results for a block, and what is true of each, worked out only when it is asked for.
#pragma once

#include "oracles/blocks/block_reference.h"
#include "oracles/score/tally.h"

namespace ulpscope {

class BlockResults {
public:
  void open(Reference &source, const Block &inputs, const void *results);
  /// Measures every result against the block's arrays. If `anySpecial`, a special mismatch gets an error of -1.
  loops::ErrorSpread measureAll(bool anySpecial);

  const uint32_t *all() const { return got; }
  /// In ULP. They need `measureAll`.
  const std::array<double, blockSize> &errors() const { return measured; }

  // These are for finite results. They need `measureAll`, or else a cubic, or a rotation whose glance was sure.
  FigureBounds boundsAt(size_t index) const;
  double figureAt(size_t index);
  double unitAt(size_t index) const;

  Witness witnessAt(size_t index);
  /// `isInTurn` says that the next ones will be asked for too.
  Expected &expectedAt(size_t index, bool isInTurn = false);

private:
  double valueAt(size_t index) const;

  Reference *reference = nullptr;
  const Block *block = nullptr;
  const uint32_t *got = nullptr;
  bool isMeasured = false;
  alignas(64) std::array<double, blockSize> measured{};
  /// Of the inputs from `firstNear` on. Those in doubt come in runs, and a vector of them costs no more than one.
  std::vector<Expected> near;
  size_t firstNear = 0;
};

} // namespace ulpscope
