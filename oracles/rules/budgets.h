// A team's own limits, known faults and exempt ranges, from a TOML file. docs/budgets.md gives the format.
#pragma once

#include "core/cell.h"
#include "oracles/rules/rule.h"

namespace ulpscope {

/// "262144 samples in 0x1p+0:0x1p+1".
struct Sampling {
  static constexpr const char *ofSamples = "samples";
  static constexpr const char *ofSearch = "steps of a search";

  uint64_t samples = 0;
  /// All that follows the number: one of those, and any ranges.
  std::string description;

  std::string text() const { return std::to_string(samples) + " " + description; }
  bool operator==(const Sampling &) const = default;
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
  /// Of a known mismatch: the most inputs of one cell that it excuses in any gate, and in one that samples so.
  std::optional<uint64_t> maxCount;
  std::optional<uint64_t> maxSampled;
  Sampling sampledWith;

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
