// Brings a budgets file up to date with surveys of its cells.
#pragma once

#include "harness/gate/cell_survey.h"
#include "harness/gate/gate.h"

namespace ulpscope {

struct RevisionOptions {
  /// Raise the limits that are broken.
  bool loosens = false;
  /// Lower those that have gone slack.
  bool tightens = false;
};

struct Revision {
  std::string text;
  /// What was changed, and what could be.
  std::vector<std::string> notes;
  /// A new entry may apply to inputs that the survey held to another, so the new file must be surveyed too.
  bool needsAnotherLook = false;
};

/// Cells that the gate's budgets do not mention get drafted entries. All else changes in place, if it is asked for.
Revision reviseBudgets(const Gate &gate, const std::vector<SurveyedCell> &cells, const RevisionOptions &options);

} // namespace ulpscope
