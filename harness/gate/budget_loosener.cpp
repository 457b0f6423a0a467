#include "harness/gate/budget_loosener.h"

#include "core/text.h"
#include "harness/gate/budget_draft.h"
#include "harness/gate/budget_overrides.h"

namespace ulpscope {
namespace {

void addNames(const BudgetEntry &entry, std::set<std::string> &names) {
  if (entry.rule.kind == Rule::Kind::Budget)
    names.insert(entry.rule.standsFor.begin(), entry.rule.standsFor.end());
}

/// The written budgets that stood behind the judging of some input of the cell.
std::set<std::string> namesApplied(const SurveyedCell &surveyed, const std::vector<const BudgetEntry *> &entries) {
  std::set<std::string> names;
  for (const auto &[place, found] : surveyed.survey.budgets)
    addNames(*entries.at(place), names);
  return names;
}

/// The entry, and those that it wins over as long as it is a person's.
std::set<std::string> namesFrom(const BudgetEntry &entry, const std::vector<const BudgetEntry *> &entries) {
  std::set<std::string> names = entry.rule.standsFor;
  for (const BudgetEntry *other : entries)
    if (other->rule.specificity < entry.rule.specificity)
      addNames(*other, names);
  return names;
}

} // namespace

bool BudgetLoosener::admit(const SurveyedCell &surveyed, const std::vector<const BudgetEntry *> &entries,
                           const Broken &broken) {
  std::set<std::string> applied = namesApplied(surveyed, entries);
  for (const auto &[entry, limits] : broken) {
    for (const BudgetLimit &limit : limits)
      if (limit.isBroken())
        raise(*entry, limit, surveyed.cell);
    if (edits && entry->rule.isWrittenBudget() && entry->namesAlone(surveyed.cell.name())) {
      const std::set<std::string> names = namesFrom(*entry, entries);
      demoted[entry].insert(names.begin(), names.end());
      applied.insert(names.begin(), names.end());
    }
  }
  const bool redrafts = edits && setApart(surveyed, entries, broken);

  const std::vector<NewEntry> mismatches = draftKnownMismatches(surveyed, !redrafts);
  if (edits)
    addOverriding(mismatches, applied);
  if (!mismatches.empty())
    notes.push_back(fmt::format("{} has mismatches that its budgets do not allow; {}.", surveyed.cell.label(),
                                edits ? "they are now listed as known" : "--loosen lists them as known"));
  return redrafts;
}

void BudgetLoosener::admitFailure(const SurveyedCell &surveyed, const std::vector<const BudgetEntry *> &entries) {
  std::set<std::string> names;
  for (const BudgetEntry *entry : entries)
    addNames(*entry, names);
  if (edits)
    addOverriding({draftKnownFailure(surveyed)}, names);
  notes.push_back(fmt::format("{} fails to compile or run; {}.", surveyed.cell.label(),
                              edits ? "it is now listed as a known failure" : "--loosen lists it as a known failure"));
}

void BudgetLoosener::raise(const BudgetEntry &entry, const BudgetLimit &limit, const Cell &cell) {
  if (!edits) {
    notes.push_back(fmt::format("{}: {} needs {} = {}, not {}; --loosen gives it that.", entry.place, cell.label(),
                                limit.key, limit.neededText, limit.present));
  } else if (entry.namesAlone(cell.name())) {
    Raise &highest = raises[{&entry, limit.key}];
    highest = std::max(highest, Raise{limit.needed, limit.neededText});
  }
}

/// Gives the cell entries of its own, so that the other cells of a shared entry keep their limit.
bool BudgetLoosener::setApart(const SurveyedCell &surveyed, const std::vector<const BudgetEntry *> &entries,
                              const Broken &broken) {
  const auto coversAll = [](const BudgetEntry *entry) { return !entry->where && !entry->rule.region; };
  const auto isOwnBase = [&](const BudgetEntry *entry) {
    return entry->rule.kind == Rule::Kind::Budget && entry->namesAlone(surveyed.cell.name()) && coversAll(entry);
  };
  bool redrafts = false;
  std::set<std::string> replaced;
  for (const auto &[entry, limits] : broken) {
    if (entry->namesAlone(surveyed.cell.name()))
      continue;
    if (entry->selectors.size() >= draftedNames(surveyed.cell).size()) {
      notes.push_back(fmt::format("{}: no entry for {} can be more specific than this one; take the cell out of it.",
                                  entry->place, surveyed.cell.label()));
    } else if (coversAll(entry) && std::ranges::none_of(entries, isOwnBase)) {
      redrafts = true;
      addNames(*entry, replaced);
    } else {
      addCopy(*entry, limits, surveyed.cell);
    }
  }
  if (redrafts)
    addOverriding(draftBudgets(surveyed), replaced);
  return redrafts;
}

/// The entry for one cell alone, with its broken limits raised.
void BudgetLoosener::addCopy(const BudgetEntry &shared, const std::vector<BudgetLimit> &limits, const Cell &cell) {
  NewEntry copy{"budget", draftedNames(cell)};
  copy.fields.emplace_back("drafted", "true");
  for (const char *key : {"region", "range", "where", "allow"})
    if (editor.has(shared, key))
      copy.fields.emplace_back(key, editor.valueOf(shared, key));
  for (const BudgetLimit &limit : limits)
    copy.fields.emplace_back(limit.key, limit.isBroken() ? limit.neededText : editor.valueOf(shared, limit.key));
  addOverriding({copy}, shared.rule.standsFor);
  for (const BudgetLimit &limit : limits)
    if (limit.isBroken())
      notes.push_back(fmt::format("{}: {} now has a copy of this entry with {} = {}.", shared.place, cell.label(),
                                  limit.key, limit.neededText));
}

void BudgetLoosener::addOverriding(std::vector<NewEntry> entries, const std::set<std::string> &overridden) {
  for (NewEntry &entry : entries) {
    if (!overridden.empty())
      entry.fields.emplace_back("overrides", overridesText(overridden));
    editor.add(entry);
    hasAdded |= entry.section == "budget";
  }
}

void BudgetLoosener::finish() {
  // A limit that no person chose must excuse no regression, but the entry keeps its rank.
  for (const auto &[entry, names] : demoted) {
    editor.put(*entry, "drafted", "true");
    editor.put(*entry, "overrides", overridesText(names));
  }
  for (const auto &[target, highest] : raises) {
    const auto &[entry, key] = target;
    editor.set(*entry, key, highest.second);
    notes.push_back(fmt::format("{}: {} was loosened from {} to {}.", entry->place, key, editor.valueOf(*entry, key),
                                highest.second));
  }
}

} // namespace ulpscope
