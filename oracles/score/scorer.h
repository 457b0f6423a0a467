// Judges one cell's results into its tally. It works a figure out exactly only where the tally could depend on it.
#pragma once

#include "oracles/reference/reference.h"
#include "oracles/score/absolute_search.h"
#include "oracles/score/grid.h"
#include "oracles/score/readings.h"
#include "oracles/score/tally.h"

namespace ulpscope {

class Scorer {
public:
  explicit Scorer(Reference &reference);

  void score(const Input &input, Expected &expected, Bits got);
  /// Scores those of a slice that only add to the counts, which is nearly all, and returns the places of the others.
  /// Those include the `repeats`, which has a mark for each input, or is empty. It fills `readings` for those that it
  /// scores.
  std::vector<size_t> scoreUneventful(const SliceResults &slice, std::span<const uint8_t> repeats, Readings &readings);
  /// For an input that has been scored already, here or in another part of the sweep.
  void scoreRepeat(const Input &input, Expected &expected, Bits got);
  /// Counts an input for which the lowering gave no result.
  void decline(const Input &input, bool isRepeat);
  /// The tally so far.
  Tally tally();

private:
  /// Scores whole blocks into the same tally.
  friend class BlockScorer;
  friend class RunScorer;

  Standing standingIn(Region region);
  /// Says whether it could.
  bool countTogether(const SliceResults &slice, const Readings &readings);
  std::vector<size_t> countSingly(const SliceResults &slice, const Readings &readings);
  Bin &binOf(const Input &input, Region region);
  /// For inputs of one bin, which have been counted.
  void skip(const Input &first, uint64_t count);
  /// A result may depend on its lane, so a repeat may be the worst.
  void raiseForRepeat(const Witness &witness, Expected &expected, Bin &bin);
  void scoreFinite(const Witness &witness, Expected &expected, Bin &bin);
  void countWrong(Bin &bin, const Occurrences &more);
  void countSpecial(Bin &bin, Special kind, const Occurrences &more);
  void raise(Bin &bin, const Worst &worst);
  /// Works the figure out, for every maximum that it may raise.
  double raiseExactly(Bin &bin, const Witness &witness, Expected &expected);
  /// False, with nothing done, unless it goes on from the open one. `stretch` names inputs whose error is monotonic.
  bool extendPlateau(const Plateau &more, uint64_t stretch);
  /// Its first input has been scored. The worst of the others is found when it is closed.
  void openPlateau(const Plateau &begun, uint64_t stretch);
  void closePlateau();
  AbsoluteSearch &absoluteIn(Region region) { return absolutes[static_cast<size_t>(region)]; }

  Reference &reference;
  const Format &format;
  Grid grid;
  Tally totals;
  std::array<AbsoluteSearch, 2> absolutes;
  /// By the place in the grid.
  std::vector<bool> hasSkipped;
  /// By `Bin::place`.
  std::vector<Bin> bins;
  std::map<uint64_t, Bin> repeatedBins;
  std::optional<Plateau> plateau;
  uint64_t stretchOfPlateau = 0;
};

} // namespace ulpscope
