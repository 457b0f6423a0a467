#include "harness/gate/budget_revision.h"

#include "core/text.h"
#include "harness/gate/boxes.h"
#include "harness/gate/budget_draft.h"

#include <set>

namespace ulpscope {
namespace {

/// A limit has gone slack when it is this many times what a draft would give.
constexpr double slackFactor = 1.5;

/// One key of a budget, beside what was found.
struct Limit {
  std::string key;
  double present = 0;
  double found = 0;
  double needed = 0;
  std::string neededText;
};

std::vector<Limit> limitsOf(const Rule &rule, const Extent &found, const Extent &needed) {
  std::vector<Limit> limits;
  if (rule.maxUlp)
    limits.push_back({"max_ulp", *rule.maxUlp, found.ulp, needed.ulp, limitText(needed.ulp)});
  if (rule.maxAbsolute)
    limits.push_back({"max_abs", *rule.maxAbsolute, found.absolute, needed.absolute, limitText(needed.absolute)});
  if (rule.maxSteps)
    limits.push_back({"max_steps", static_cast<double>(*rule.maxSteps), static_cast<double>(found.steps),
                      static_cast<double>(needed.steps), fmt::to_string(std::min<uint64_t>(needed.steps, INT64_MAX))});
  return limits;
}

bool isBroken(const Limit &limit) { return limit.found > limit.present; }

bool isSlack(const Limit &limit) {
  return limit.present > slackFactor * std::strtod(limit.neededText.c_str(), nullptr);
}

class Reviser {
public:
  Reviser(const Gate &gate, const RevisionOptions &options)
      : budgets(gate.budgets), options(options), editor(gate.terms.budgetsPath, gate.terms.budgetsText) {}

  Revision revise(const std::vector<SurveyedCell> &cells) {
    for (const SurveyedCell &surveyed : cells)
      reviseCell(surveyed);
    for (const auto &[target, raise] : raises) {
      const auto &[entry, key] = target;
      editor.set(*entry, key, raise.second);
      if (!entry->rule.isDrafted) {
        // A limit that no person chose must excuse no regression, but the entry keeps its rank.
        marks.insert({entry, "drafted"});
        marks.insert({entry, "overrides"});
      }
      notes.push_back(fmt::format("{}: {} was loosened to {}.", entry->place, key, raise.second));
    }
    for (const auto &[entry, key] : marks)
      mark(*entry, key);
    for (const auto &[entry, needed] : needs)
      if (!unsettled.contains(entry))
        offerToTighten(*entry, needed);
    if (added != 0)
      notes.push_back("Drafted entries for " + counted(added, "cell") + ".");
    return {editor.text(), notes};
  }

private:
  void addAll(const std::vector<NewEntry> &entries) {
    for (const NewEntry &entry : entries)
      editor.add(entry);
  }

  void mark(const BudgetEntry &entry, const std::string &key) {
    if (editor.has(entry, key))
      editor.set(entry, key, "true");
    else
      editor.insert(entry, "lowering", key, "true");
  }

  bool isKnownToFail(const SurveyedCell &surveyed) const {
    return std::ranges::any_of(budgets.knownFailures, [&](const BudgetEntry &entry) {
      return entry.matches(surveyed.cell.name()) && (!entry.rule.isDrafted || !surveyed.outcome.measured());
    });
  }

  void reviseCell(const SurveyedCell &surveyed) {
    const std::vector<const BudgetEntry *> entries = budgets.entriesFor(surveyed.cell);
    const auto isBudget = [](const BudgetEntry *entry) { return entry->rule.kind == Rule::Kind::Budget; };
    const bool isMentioned = std::ranges::any_of(entries, isBudget);
    const Status status = surveyed.outcome.status;
    if (status == Status::Failed || status == Status::Unavailable)
      unsettled.insert(entries.begin(), entries.end());
    if (isKnownToFail(surveyed))
      return;
    if (status == Status::Failed && (!isMentioned || options.loosens)) {
      editor.add(draftKnownFailure(surveyed));
      ++added;
    }
    if (status != Status::Measured)
      return;
    if (isMentioned) {
      reviseEntries(surveyed, entries);
      return;
    }
    addAll(draftBudgets(surveyed));
    addAll(draftKnownMismatches(surveyed, false));
    ++added;
  }

  void reviseEntries(const SurveyedCell &surveyed, const std::vector<const BudgetEntry *> &entries) {
    bool breaksSharedEntry = false;
    for (const auto &[place, found] : surveyed.survey.budgets) {
      const BudgetEntry &entry = *entries.at(place);
      // With a tolerance, an input may pass beyond every other limit, so those say nothing of what is needed.
      if (entry.rule.atol || entry.rule.rtol) {
        notes.push_back(fmt::format("{}: an entry with atol or rtol is left as it is.", entry.place));
        continue;
      }
      const Extent needed = withMargin(found, surveyed.isComplete);
      needs[&entry].merge(needed);
      for (const Limit &limit : limitsOf(entry.rule, found, needed)) {
        if (!isBroken(limit))
          continue;
        unsettled.insert(&entry);
        breaksSharedEntry |= !entry.namesAlone(surveyed.cell.name());
        loosen(entry, limit, surveyed.cell);
      }
    }
    const bool redrafts = options.loosens && breaksSharedEntry && setApart(surveyed, entries);
    const std::vector<NewEntry> mismatches = draftKnownMismatches(surveyed, !redrafts);
    if (options.loosens)
      addAll(mismatches);
    if (!mismatches.empty())
      notes.push_back(fmt::format("{} has mismatches that its budgets do not allow; {}.", surveyed.cell.label(),
                                  options.loosens ? "they are now listed as known" : "--loosen lists them as known"));
    for (const BudgetEntry *entry : entries)
      if (entry->rule.kind == Rule::Kind::KnownMismatch && entry->namesAlone(surveyed.cell.name()))
        offerToNarrow(*entry, surveyed);
  }

  /// Lets the cell's own entries override a shared one, whose other cells keep their limit. True if it drafted them.
  bool setApart(const SurveyedCell &surveyed, const std::vector<const BudgetEntry *> &entries) {
    bool hasOwnBase = false;
    for (const BudgetEntry *entry : entries) {
      if (entry->rule.kind != Rule::Kind::Budget || !entry->namesAlone(surveyed.cell.name()))
        continue;
      hasOwnBase |= !entry->where && !entry->rule.region;
      if (entry->rule.isDrafted && !entry->rule.overrides) {
        marks.insert({entry, "overrides"});
        notes.push_back(fmt::format("{}: the entry now overrides less specific ones.", entry->place));
      }
    }
    if (hasOwnBase)
      return false;
    for (NewEntry &entry : draftBudgets(surveyed)) {
      entry.fields.emplace_back("overrides", "true");
      editor.add(entry);
    }
    ++added;
    return true;
  }

  void loosen(const BudgetEntry &entry, const Limit &limit, const Cell &cell) {
    if (!options.loosens) {
      notes.push_back(fmt::format("{}: {} needs {} = {}, not {}; --loosen gives it that.", entry.place, cell.label(),
                                  limit.key, limit.neededText, limit.present));
    } else if (entry.namesAlone(cell.name())) {
      Raise &raise = raises[{&entry, limit.key}];
      raise = std::max(raise, Raise{limit.needed, limit.neededText});
    }
  }

  void offer(const BudgetEntry &entry, const std::string &key, const std::string &value, const std::string &summary) {
    if (options.tightens)
      editor.set(entry, key, value);
    notes.push_back(fmt::format("{}: {} {}{}", entry.place, key,
                                options.tightens ? "was tightened to " : "is slack; --tighten makes it ",
                                summary + "."));
  }

  void offerToTighten(const BudgetEntry &entry, const Extent &needed) {
    for (const Limit &limit : limitsOf(entry.rule, needed, needed))
      if (isSlack(limit))
        offer(entry, limit.key, limit.neededText, limit.neededText);
    if ((entry.rule.allowed & ~needed.mismatches).none())
      return;
    std::vector<std::string> kinds;
    for (size_t kind = 0; kind < mismatchKinds; ++kind)
      if (entry.rule.allowed[kind] && needed.mismatches[kind])
        kinds.push_back(tomlString(mismatchName(kind)));
    const std::string list = "[" + joined(kinds, ",") + "]";
    offer(entry, "allow", list, list);
  }

  /// Finds the boxes of a known mismatch in which it no longer occurs.
  void offerToNarrow(const BudgetEntry &entry, const SurveyedCell &surveyed) {
    if (!editor.has(entry, "where") || !entry.selectors.contains("device"))
      return;
    std::vector<Box> occupied;
    for (size_t kind = 0; kind < mismatchKinds; ++kind)
      for (const auto &[region, boxes] : whereMismatchLies(surveyed, kind, false))
        if (entry.rule.allowed[kind] && entry.rule.region.value_or(region) == region)
          std::ranges::copy(boxes, std::back_inserter(occupied));
    std::vector<Box> boxes = entry.ruleFor(surveyed.cell).where;
    const size_t dropped = std::erase_if(boxes, [&](const Box &box) {
      return std::ranges::none_of(occupied,
                                  [&](const Box &other) { return overlap(surveyed.cell.signature, box, other); });
    });
    if (dropped != 0)
      offer(entry, "where", whereText(surveyed.cell.signature, boxes), counted(boxes.size(), "range"));
  }

  using Raise = std::pair<double, std::string>;

  const Budgets &budgets;
  RevisionOptions options;
  BudgetsEditor editor;
  /// What each budget must allow, over all the cells that it applies to.
  std::map<const BudgetEntry *, Extent> needs;
  /// Those that are broken, or have a cell that could not be surveyed, and so must not be tightened.
  std::set<const BudgetEntry *> unsettled;
  /// By entry and key. An entry that names no device may be broken on several.
  std::map<std::pair<const BudgetEntry *, std::string>, Raise> raises;
  /// The keys to set to true.
  std::set<std::pair<const BudgetEntry *, std::string>> marks;
  std::vector<std::string> notes;
  size_t added = 0;
};

} // namespace

Revision reviseBudgets(const Gate &gate, const std::vector<SurveyedCell> &cells, const RevisionOptions &options) {
  return Reviser(gate, options).revise(cells);
}

} // namespace ulpscope
