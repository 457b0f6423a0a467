// Gathers what a cell's budgets would have to allow: upper bounds on its errors, and where its mismatches lie.
#pragma once

#include "oracles/blocks/block_scorer.h"
#include "oracles/blocks/run_scorer.h"
#include "oracles/rules/rule_selector.h"

#include <map>

namespace ulpscope {

/// Upper bounds over some results.
struct Extent {
  double ulp = 0;
  double absolute = 0;
  uint64_t steps = 0;
  Mismatches mismatches;

  void merge(const Extent &other);
};

/// How often a mismatch was seen, and the ranks between which each operand then lay.
struct Sightings {
  using Ranks = std::array<int64_t, maxOperands>;
  static constexpr uint64_t mostListed = 16;

  uint64_t count = 0;
  /// Those of them at an input that had been tried already.
  uint64_t repeats = 0;
  Ranks lowest{};
  Ranks highest{};
  /// Each of them, or none if they are more than `mostListed`.
  std::vector<Ranks> listed;
  /// Whether a budget that the cell has already would refuse one of them.
  bool anyRefused = false;

  void merge(const Sightings &other);
};

struct BinSurvey {
  uint64_t inputs = 0;
  Extent errors;
  std::array<Sightings, mismatchKinds> sightings;
};

/// What one known mismatch covers, with each input counted once.
struct KnownUse {
  /// Only those that were noted singly, as all samples are.
  uint64_t inputs = 0;
  /// The inputs that have its mismatch, and those of them that count against it.
  uint64_t faults = 0;
  uint64_t charges = 0;
};

/// It leaves out exempt inputs, and merges in any order.
struct Survey {
  /// By `Bin::place`.
  std::map<uint64_t, BinSurvey> bins;
  /// Of the inputs that each budget applies to, by the place of the rule.
  std::map<size_t, Extent> budgets;
  /// By the place of the rule too.
  std::map<size_t, KnownUse> known;

  void merge(const Survey &other);
};

class Surveyor {
public:
  Surveyor(const Reference &reference, std::vector<Rule> rules);

  void note(const Input &input, const Expected &expected, Bits got, bool isRepeat = false);
  /// False if the block's inputs must be noted singly. `results` are of the block's own inputs.
  bool note(const Block &block, const BlockBounds &bounds, const void *results);
  bool note(const ResultRun &run);

  const Survey &survey() const { return totals; }

private:
  BinSurvey &binOf(const Input &input, Region region);
  void addErrors(BinSurvey &bin, const Extent &errors);
  /// It stands for `count` inputs under the same rules, of which the others lie between ones that are sighted.
  void sight(BinSurvey &bin, size_t kind, const Input &input, const Expected &expected, uint64_t count,
             bool isRepeat = false);

  const Signature &signature;
  Grid grid;
  double roundingError;
  RuleSelector selector;
  Survey totals;
};

} // namespace ulpscope
