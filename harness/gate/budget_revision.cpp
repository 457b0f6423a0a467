#include "harness/gate/budget_revision.h"

#include "core/text.h"
#include "harness/gate/budget_draft.h"
#include "harness/gate/budget_loosener.h"
#include "harness/gate/budget_overrides.h"
#include "harness/gate/budget_tightener.h"
#include "harness/gate/count_revision.h"

namespace ulpscope {
namespace {

class Reviser {
public:
  Reviser(const Gate &gate, const RevisionOptions &options)
      : budgets(gate.budgets), options(options), editor(gate.terms.budgetsPath, gate.terms.budgetsText),
        loosener(editor, notes, options.loosens), tightener(editor, notes, options.tightens) {}

  Revision revise(const std::vector<SurveyedCell> &cells) {
    for (const SurveyedCell &surveyed : cells)
      reviseCell(surveyed);
    loosener.finish();
    tightener.finish();
    if (added != 0)
      notes.push_back("Drafted entries for " + counted(added, "cell") + ".");
    return {editor.text(), notes, loosener.needsAnotherLook()};
  }

private:
  bool isKnownToFail(const SurveyedCell &surveyed) const {
    return std::ranges::any_of(budgets.knownFailures, [&](const BudgetEntry &entry) {
      const bool isExcused = !surveyed.outcome.measured() && entry.excusesFailureUnder(budgets.rulesFor(surveyed.cell));
      return entry.matches(surveyed.cell.name()) && (!entry.rule.isDrafted || isExcused);
    });
  }

  void reviseCell(const SurveyedCell &surveyed) {
    const std::vector<const BudgetEntry *> entries = budgets.entriesFor(surveyed.cell);
    const auto isBudget = [](const BudgetEntry *entry) { return entry->rule.kind == Rule::Kind::Budget; };
    const bool isMentioned = std::ranges::any_of(entries, isBudget);
    const Status status = surveyed.outcome.status;
    if (status == Status::Failed || status == Status::Unavailable || !surveyed.fartherFailure.empty())
      for (const BudgetEntry *entry : entries)
        tightener.leaveAlone(*entry);
    if (isKnownToFail(surveyed))
      return;
    if (status == Status::Failed && isMentioned) {
      loosener.admitFailure(surveyed, entries);
    } else if (status == Status::Failed) {
      editor.add(draftKnownFailure(surveyed));
      ++added;
    }
    if (status != Status::Measured)
      return;
    if (!surveyed.fartherFailure.empty())
      notes.push_back(
          fmt::format("{} fails at an input that the gate does not try, so only the gate's inputs count: {}",
                      surveyed.cell.label(), surveyed.fartherFailure));
    if (isMentioned) {
      reviseEntries(surveyed, entries);
      return;
    }
    for (const NewEntry &entry : draftBudgets(surveyed))
      editor.add(entry);
    for (const NewEntry &entry : draftKnownMismatches(surveyed, false))
      editor.add(entry);
    ++added;
  }

  void reviseEntries(const SurveyedCell &surveyed, const std::vector<const BudgetEntry *> &entries) {
    BudgetLoosener::Broken broken;
    for (const auto &[place, found] : surveyed.survey.budgets) {
      const BudgetEntry &entry = *entries.at(place);
      // With a tolerance, an input may pass beyond every other limit, so those say nothing of what is needed.
      if (entry.rule.atol || entry.rule.rtol) {
        notes.push_back(fmt::format("{}: an entry with atol or rtol is left as it is.", entry.place));
        continue;
      }
      const Extent needed = withMargin(found, surveyed.isComplete);
      tightener.require(entry, needed);
      const std::vector<BudgetLimit> limits = limitsOf(entry.rule, found, needed);
      if (std::ranges::any_of(limits, &BudgetLimit::isBroken)) {
        tightener.leaveAlone(entry);
        broken[&entry] = limits;
      }
    }
    if (loosener.admit(surveyed, entries, broken))
      ++added;
    for (const BudgetEntry *entry : entries)
      if (entry->rule.kind == Rule::Kind::KnownMismatch && entry->namesAlone(surveyed.cell.name()) &&
          surveyed.fartherFailure.empty())
        tightener.narrow(*entry, surveyed);
    std::ranges::copy(reviseCounts(surveyed, entries, options, editor), std::back_inserter(notes));
  }

  const Budgets &budgets;
  RevisionOptions options;

  BudgetsEditor editor;
  std::vector<std::string> notes;
  BudgetLoosener loosener;
  BudgetTightener tightener;
  size_t added = 0;
};

} // namespace

Revision reviseBudgets(const Gate &gate, const std::vector<SurveyedCell> &cells, const RevisionOptions &options) {
  Revision revision = Reviser(gate, options).revise(cells);
  revision.text = withOverridesRenamed(gate.budgets, gate.terms.budgetsPath, revision.text);
  return revision;
}

} // namespace ulpscope
