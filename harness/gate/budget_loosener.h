// Finds the budgets that a cell breaks, and makes room for it if asked.
#pragma once

#include "harness/gate/budget_limits.h"
#include "harness/gate/budgets_editor.h"
#include "harness/gate/cell_survey.h"

#include <set>

namespace ulpscope {

class BudgetLoosener {
public:
  /// The limits of each entry of which a cell breaks one.
  using Broken = std::map<const BudgetEntry *, std::vector<BudgetLimit>>;

  /// Without `edits`, it only adds notes.
  BudgetLoosener(BudgetsEditor &editor, std::vector<std::string> &notes, bool edits)
      : editor(editor), notes(notes), edits(edits) {}

  /// `entries` are those of the cell. True if it drafted the whole cell afresh.
  bool admit(const SurveyedCell &surveyed, const std::vector<const BudgetEntry *> &entries, const Broken &broken);

  /// For a cell that has budgets, and fails to compile or run.
  void admitFailure(const SurveyedCell &surveyed, const std::vector<const BudgetEntry *> &entries);
  /// When every cell has been seen.
  void finish();

  /// A budget now applies to other inputs, or other known mismatches to it, than in the survey.
  bool needsAnotherLook() const { return hasAdded || !demoted.empty(); }

private:
  /// A limit, and its text.
  using Raise = std::pair<double, std::string>;

  void raise(const BudgetEntry &entry, const BudgetLimit &limit, const Cell &cell);
  bool setApart(const SurveyedCell &surveyed, const std::vector<const BudgetEntry *> &entries, const Broken &broken);
  void addCopy(const BudgetEntry &shared, const std::vector<BudgetLimit> &limits, const Cell &cell);
  void addOverriding(std::vector<NewEntry> entries, const std::set<std::string> &overridden);

  BudgetsEditor &editor;
  std::vector<std::string> &notes;
  bool edits;
  /// By entry and key. An entry that names no device may be broken on several.
  std::map<std::pair<const BudgetEntry *, std::string>, Raise> raises;
  /// The written entries that are raised, each with its `overrides`.
  std::map<const BudgetEntry *, std::set<std::string>> demoted;
  bool hasAdded = false;
};

} // namespace ulpscope
