// Finds the budgets and known mismatches that allow more than is needed, and lowers them if asked.
#pragma once

#include "harness/gate/budgets_editor.h"
#include "harness/gate/cell_survey.h"

#include <set>

namespace ulpscope {

class BudgetTightener {
public:
  /// Without `edits`, it only adds notes.
  BudgetTightener(BudgetsEditor &editor, std::vector<std::string> &notes, bool edits)
      : editor(editor), notes(notes), edits(edits) {}

  /// What one of the entry's cells needs.
  void require(const BudgetEntry &entry, const Extent &needed) { needs[&entry].merge(needed); }
  /// For an entry that is broken, or has a cell that could not be surveyed.
  void leaveAlone(const BudgetEntry &entry) { unsettled.insert(&entry); }
  /// Finds the boxes of a known mismatch in which it no longer occurs.
  void narrow(const BudgetEntry &entry, const SurveyedCell &surveyed);
  /// When every cell has been seen.
  void finish();

private:
  void tighten(const BudgetEntry &entry, const Extent &needed);
  void note(const BudgetEntry &entry, const std::string &key, const std::string &summary);

  BudgetsEditor &editor;
  std::vector<std::string> &notes;
  bool edits;
  std::map<const BudgetEntry *, Extent> needs;
  std::set<const BudgetEntry *> unsettled;
};

} // namespace ulpscope
