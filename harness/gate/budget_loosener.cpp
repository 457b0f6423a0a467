#include "harness/gate/budget_loosener.h"

#include "core/text.h"
#include "harness/gate/budget_draft.h"
#include "harness/gate/budget_overrides.h"

namespace ulpscope {
namespace {

/// None for a drafted entry, which needs no naming.
std::set<std::string> termsOf(const BudgetEntry &entry) {
  return entry.rule.isWrittenBudget() ? std::set{entry.rule.terms} : std::set<std::string>();
}

/// The written budgets that judged some input of the cell.
std::set<std::string> termsApplied(const SurveyedCell &surveyed, const std::vector<const BudgetEntry *> &entries) {
  std::set<std::string> terms;
  for (const auto &[place, found] : surveyed.survey.budgets)
    terms.merge(termsOf(*entries.at(place)));
  return terms;
}

/// Those that the entry wins over as long as it is a person's.
std::set<std::string> termsBeneath(const BudgetEntry &entry, const std::vector<const BudgetEntry *> &entries) {
  std::set<std::string> terms;
  for (const BudgetEntry *other : entries)
    if (other->rule.specificity < entry.rule.specificity)
      terms.merge(termsOf(*other));
  return terms;
}

} // namespace

bool BudgetLoosener::admit(const SurveyedCell &surveyed, const std::vector<const BudgetEntry *> &entries,
                           const Broken &broken) {
  for (const auto &[entry, limits] : broken) {
    for (const BudgetLimit &limit : limits)
      if (limit.isBroken())
        raise(*entry, limit, surveyed.cell);
    if (edits && entry->rule.isWrittenBudget() && entry->namesAlone(surveyed.cell.name()))
      demoted[entry].merge(termsBeneath(*entry, entries));
  }
  const bool redrafts = edits && setApart(surveyed, entries, broken);

  const std::vector<NewEntry> mismatches = draftKnownMismatches(surveyed, !redrafts);
  if (edits)
    addOverriding(mismatches, termsApplied(surveyed, entries));
  if (!mismatches.empty())
    notes.push_back(fmt::format("{} has mismatches that its budgets do not allow; {}.", surveyed.cell.label(),
                                edits ? "they are now listed as known" : "--loosen lists them as known"));
  return redrafts;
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
      replaced.merge(termsOf(*entry));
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
  addOverriding({copy}, termsOf(shared));
  notes.push_back(fmt::format("{}: {} now has a looser copy of this entry.", shared.place, cell.label()));
  copied = true;
}

void BudgetLoosener::addOverriding(std::vector<NewEntry> entries, const std::set<std::string> &overridden) {
  for (NewEntry &entry : entries) {
    if (!overridden.empty())
      entry.fields.emplace_back("overrides", overridesText(overridden));
    editor.add(entry);
  }
}

void BudgetLoosener::put(const BudgetEntry &entry, const std::string &key, const std::string &value) {
  if (editor.has(entry, key))
    editor.set(entry, key, value);
  else
    editor.insert(entry, "lowering", key, value);
}

void BudgetLoosener::finish() {
  // A limit that no person chose must excuse no regression, but the entry keeps its rank.
  for (const auto &[entry, beneath] : demoted) {
    put(*entry, "drafted", "true");
    if (!beneath.empty())
      put(*entry, "overrides", overridesText(beneath));
  }
  for (const auto &[target, highest] : raises) {
    const auto &[entry, key] = target;
    editor.set(*entry, key, highest.second);
    notes.push_back(fmt::format("{}: {} was loosened from {} to {}.", entry->place, key, editor.valueOf(*entry, key),
                                highest.second));
  }
}

} // namespace ulpscope
