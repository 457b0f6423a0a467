// Judges the results of rows into a tally, and holds them to a cell's rules.
#pragma once

#include "oracles/rows/row_reference.h"
#include "oracles/rules/rule_judge.h"

#include <set>

namespace ulpscope {

/// A row counts as one input. The bins of its profile have the scaled error, and all else is in ULP.
class RowScorer {
public:
  RowScorer(Signature given, std::vector<Rule> rules);

  /// For one of the rows that the reference has loaded.
  void score(const Input &name, RowReference &reference, size_t row, std::span<const Bits> got);

  Tally tally() const;
  const Judgement &judgement() const { return judged; }

private:
  struct OfRow;

  /// False, with nothing changed, if a figure that would be kept is in doubt.
  bool tryToScore(const Input &name, const RowErrors &errors);
  void skip(const Input &name, const RowErrors &errors, bool isUndecided);
  /// Nothing if that is in doubt. A row that keeps the rule has no figure, and a special mismatch has the largest.
  std::optional<WorstElement> breachOf(size_t place, const RowErrors &errors, const OfRow &figures) const;
  void keep(const Input &name, const RowErrors &errors, const OfRow &figures, const WorstElement &scaled);

  Signature signature;
  RuleSelector selector;
  Tally totals;
  std::map<uint32_t, Bin> bins;
  std::set<uint32_t> binsWithSkipped;
  Judgement judged;
};

} // namespace ulpscope
