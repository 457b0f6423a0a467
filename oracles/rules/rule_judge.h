// Holds each of a cell's results to the rules that cover its input.
#pragma once

#include "oracles/blocks/block_scorer.h"
#include "oracles/blocks/run_scorer.h"
#include "oracles/rules/rule_selector.h"

#include <map>

namespace ulpscope {

struct Breach {
  uint64_t count = 0;
  /// A special mismatch counts as the largest error.
  Worst worst;
  /// Those of the inputs that have a special mismatch, by its kind, and the worst of the others.
  std::array<Occurrences, specialKinds> special{};
  Worst ofOthers;
  /// The example of each kind is its least odd input.
  std::array<double, specialKinds> oddness{};

  /// `weight` is 0 for a repeated input.
  void add(const Signature &signature, const Worst &error, std::optional<Special> mismatch, uint64_t weight);
  void merge(const Breach &other);
  uint64_t specialCount() const;
  bool operator==(const Breach &) const = default;
};

/// How many of a bin's inputs may get worse than a baseline: those that are exempt, or within a budget that a person
/// wrote.
struct Leeway {
  uint64_t forErrors = 0;
  /// Without those that keep their budget only because it allows their mismatch.
  uint64_t forMismatches = 0;

  bool operator==(const Leeway &) const = default;
};

/// How inputs fared under the budgets that apply to them.
enum class RuleStanding : uint8_t { Exempt, Kept, Allowed, Broken };

/// Like a tally, it merges in any order.
struct Judgement {
  /// Inputs that a contract or a budget covered, and those that none did.
  uint64_t judged = 0;
  uint64_t uncovered = 0;
  uint64_t exempt = 0;
  /// Those that are not exempt, and stayed undecided or make a step of the kernel poison.
  Occurrences undecided;
  Occurrences poison;
  /// By the place of the rule. A special mismatch counts under only one of the drafted budgets that it breaks.
  std::map<size_t, Breach> breaches;
  /// What each counted known mismatch has excused, by its place.
  std::map<size_t, Breach> charges;
  /// By `Bin::place`.
  std::map<uint64_t, Leeway> leeway;

  /// For inputs of one bin, whose rules `selector` has selected.
  void count(const RuleSelector &selector, uint64_t bin, uint64_t inputs, RuleStanding standing);
  void merge(const Judgement &other);
  bool operator==(const Judgement &) const = default;
};

class RuleJudge {
public:
  RuleJudge(Reference &reference, std::vector<Rule> rules);

  /// A repeated input may break a rule, and adds to no count.
  void judge(const Input &input, Expected &expected, Bits got, bool isRepeat = false);
  /// Passes a whole block if its bounds show that it keeps every rule. Otherwise judge its inputs singly.
  bool clear(const Block &block, const BlockBounds &bounds);
  bool clear(ResultRun &run);

  const Judgement &judgement() const { return totals; }

private:
  using Standing = RuleStanding;

  Standing applyRules(const Input &input, Expected &expected, Bits got, uint64_t weight);
  bool allows(const Rule &rule, const Input &input, const Expected &expected, Bits got);
  void charge(const Input &input, const Expected &expected, Bits got, uint64_t weight);
  bool keeps(const Rule &rule, const Block &block, const BlockBounds &bounds) const;
  void count(const Input &input, Region region, uint64_t inputs, Standing standing);

  Reference &reference;
  const Format &format;
  Grid grid;
  RuleSelector selector;
  Judgement totals;
};

} // namespace ulpscope
