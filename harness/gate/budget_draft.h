// Drafts a cell's entries of a budgets file from its survey.
#pragma once

#include "harness/gate/budgets_editor.h"
#include "harness/gate/cell_survey.h"

namespace ulpscope {

/// The keys by which a drafted entry names its cell.
NewEntry::Fields draftedNames(const Cell &cell);

/// A limit has gone slack when it is this many times what a draft would give.
constexpr double slackFactor = 1.5;

/// Limits that these errors keep: rounded up, and with a margin unless the survey was complete.
Extent withMargin(const Extent &errors, bool isComplete);
/// A limit, rounded up to three digits.
std::string limitText(double limit);

/// `max_sampled` and `sampled_with`, for a fault that these inputs show `seen` times.
NewEntry::Fields sampledCountFields(const GateInputs &inputs, uint64_t seen);

/// The inputs that a known mismatch of this kind must cover, by `Bin::place`. With `onlyRefused`, just what the cell's
/// present budgets do not allow.
std::map<uint64_t, std::vector<Box>> whereMismatchLies(const SurveyedCell &surveyed, size_t kind, bool onlyRefused);

/// One for the ordinary inputs, and one for each range that is far worse than those.
std::vector<NewEntry> draftBudgets(const SurveyedCell &surveyed);
std::vector<NewEntry> draftKnownMismatches(const SurveyedCell &surveyed, bool onlyRefused);
NewEntry draftKnownFailure(const SurveyedCell &surveyed);

} // namespace ulpscope
