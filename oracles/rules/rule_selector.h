// Finds which of a cell's rules apply to an input.
#pragma once

#include "oracles/blocks/block_reference.h"
#include "oracles/rules/box_index.h"
#include "oracles/rules/rule.h"

namespace ulpscope {

class RuleSelector {
public:
  RuleSelector(const Signature &signature, std::vector<Rule> all);

  const Rule &rule(size_t place) const { return rules[place]; }

  /// False if the input is exempt. Otherwise `applying` then has its rules.
  bool select(const Input &input, const Expected &expected);
  /// The places of contracts' rules, and of the most specific budgets.
  const std::vector<size_t> &applying() const { return selected; }
  /// By the budget's own `allow`, or as a known mismatch.
  bool allowsMismatch(const Rule &budget, size_t kind, const Input &input, const Expected &expected);
  /// Those of any kind that cover the input.
  const std::vector<size_t> &knownMismatchesAt(const Input &input, const Expected &expected);
  /// The counted known mismatches that excuse the input under one of `applying`. An entry with no count spares them,
  /// but a drafted one spares none that a person wrote.
  const std::vector<size_t> &chargedFor(size_t kind, const Input &input, const Expected &expected);
  /// Whether the same rules are sure to cover all of these consecutive inputs.
  bool isUniform(Bits first, size_t count) const;

private:
  /// For a rule whose `where` holds the input.
  bool covers(const Rule &rule, const Input &input, const Expected &expected) const;
  const std::vector<size_t> &knownMismatchesFor(const Rule &budget, size_t kind, const Input &input,
                                                const Expected &expected);
  /// To one of `covering`.
  bool givesWay(const Rule &rule) const;

  const Signature &signature;
  std::vector<Rule> rules;
  BoxIndex bounds;
  BoxIndex knownMismatches;
  /// The sorted ends of every box's first range, as bits.
  std::vector<Bits> ends;
  bool hasFormula = false;
  bool hasCount = false;
  std::vector<size_t> covering;
  std::vector<size_t> selected;
  /// Kept from one input to the next, since a sweep may have billions of mismatches.
  std::vector<size_t> excuses;
  std::vector<size_t> charged;
};

} // namespace ulpscope
