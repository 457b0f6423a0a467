// Raises or lowers the counts of a cell's known mismatches, or says that it could.
#pragma once

#include "harness/gate/budget_revision.h"
#include "harness/gate/budgets_editor.h"

namespace ulpscope {

/// `entries` are those of the cell. It edits only the drafted ones that apply to no other cell. Returns its notes.
std::vector<std::string> reviseCounts(const SurveyedCell &surveyed, const std::vector<const BudgetEntry *> &entries,
                                      const RevisionOptions &options, BudgetsEditor &editor);

} // namespace ulpscope
