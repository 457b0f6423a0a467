// A team's own limits, known faults and exempt ranges, from a TOML file. docs/budgets.md gives the format.
#pragma once

#include "core/cell.h"
#include "oracles/rules/rule.h"

namespace ulpscope {

/// "262144 sampled inputs in 1:2".
struct CountedInputs {
  uint64_t count = 0;
  /// All that follows the number.
  std::string description;

  bool operator==(const CountedInputs &) const = default;
};

struct BudgetEntry {
  /// "budgets.toml:12".
  std::string place;
  /// The name of its list in the file, and its index there.
  std::string section;
  size_t index = 0;
  /// `op`, `type`, `to`, `rounding`, `lowering` and `device`, where they are given.
  std::map<std::string, std::vector<std::string>> selectors;
  /// Boxes, as texts that are read for each type in turn. Absent if it covers every input.
  std::optional<std::vector<std::vector<std::string>>> where;
  std::string reason;
  /// The inputs for which `rule.maxCount` holds. Absent if it holds for any.
  std::optional<CountedInputs> countedOn;

  Rule rule;

  bool matches(const CellName &cell) const;
  /// It gives the cell's op, type and lowering, singly or in lists.
  bool namesInFull(const CellName &cell) const;
  /// It gives those, and no other name.
  bool namesAlone(const CellName &cell) const;
  /// Of a known failure, for a cell with these rules.
  bool excusesFailureUnder(const std::vector<Rule> &rules) const;
  Rule ruleFor(const Cell &cell) const;
};

/// A budget with no file.
struct FlagBudget {
  std::optional<double> maxUlp;
  std::optional<double> maxScaled;
  std::optional<double> atol;
  std::optional<double> rtol;
  Mismatches allowed;

  bool exists() const { return maxUlp || maxScaled || atol || rtol; }
  /// "--max-ulp 4 --atol 1e-06".
  std::string flags() const;
  Rule ruleFor(const Cell &cell) const;
};

struct Budgets {
  /// Budgets, known mismatches and exemptions.
  std::vector<BudgetEntry> limits;
  std::vector<BudgetEntry> knownFailures;

  static Budgets parse(const std::string &path, std::string_view text);

  /// The entries of `limits` that match, in the order of `rulesFor`.
  std::vector<const BudgetEntry *> entriesFor(const Cell &cell) const;
  std::vector<Rule> rulesFor(const Cell &cell) const;
  /// Throws `UserError` if an entry matches none of these.
  void requireMatches(const std::vector<CellName> &cells) const;
};

} // namespace ulpscope
