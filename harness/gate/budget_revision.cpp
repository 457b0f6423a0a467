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
    std::set<const BudgetEntry *> raised;
    for (const auto &[target, raise] : raises) {
      const auto &[entry, key] = target;
      editor.set(*entry, key, raise.second);
      // A limit that no person chose must excuse no regression, but the entry keeps its rank.
      if (!entry->rule.isDrafted && raised.insert(entry).second) {
        mark(*entry, "drafted");
        mark(*entry, "overrides");
      }
      notes.push_back(fmt::format("{}: {} was loosened from {} to {}.", entry->place, key, editor.valueOf(*entry, key),
                                  raise.second));
    }
    for (const auto &[entry, needed] : needs)
      if (!unsettled.contains(entry))
        offerToTighten(*entry, needed);
    if (added != 0)
      notes.push_back("Drafted entries for " + counted(added, "cell") + ".");
    return {editor.text(), notes, hasCopied};
  }

private:
  void addAll(std::vector<NewEntry> entries, bool overrides = false) {
    for (NewEntry &entry : entries) {
      if (overrides)
        entry.fields.emplace_back("overrides", "true");
      editor.add(entry);
    }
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
    std::map<const BudgetEntry *, std::vector<Limit>> brokenShared;
    for (const auto &[place, found] : surveyed.survey.budgets) {
      const BudgetEntry &entry = *entries.at(place);
      // With a tolerance, an input may pass beyond every other limit, so those say nothing of what is needed.
      if (entry.rule.atol || entry.rule.rtol) {
        notes.push_back(fmt::format("{}: an entry with atol or rtol is left as it is.", entry.place));
        continue;
      }
      const Extent needed = withMargin(found, surveyed.isComplete);
      needs[&entry].merge(needed);
      const std::vector<Limit> limits = limitsOf(entry.rule, found, needed);
      for (const Limit &limit : limits) {
        if (!isBroken(limit))
          continue;
        unsettled.insert(&entry);
        if (!entry.namesAlone(surveyed.cell.name()))
          brokenShared[&entry] = limits;
        loosen(entry, limit, surveyed.cell);
      }
    }
    const bool redrafts = options.loosens && setApart(surveyed, entries, brokenShared);
    const std::vector<NewEntry> mismatches = draftKnownMismatches(surveyed, !redrafts);
    const auto isWritten = [](const BudgetEntry *entry) { return entry->rule.isWrittenBudget(); };
    if (options.loosens)
      addAll(mismatches, std::ranges::any_of(entries, isWritten));
    if (!mismatches.empty())
      notes.push_back(fmt::format("{} has mismatches that its budgets do not allow; {}.", surveyed.cell.label(),
                                  options.loosens ? "they are now listed as known" : "--loosen lists them as known"));
    for (const BudgetEntry *entry : entries)
      if (entry->rule.kind == Rule::Kind::KnownMismatch && entry->namesAlone(surveyed.cell.name()))
        offerToNarrow(*entry, surveyed);
  }

  /// Gives the cell entries of its own, so that the other cells of a shared entry keep their limit. True if it drafted
  /// the whole cell.
  bool setApart(const SurveyedCell &surveyed, const std::vector<const BudgetEntry *> &entries,
                const std::map<const BudgetEntry *, std::vector<Limit>> &brokenShared) {
    const auto coversAll = [](const BudgetEntry *entry) { return !entry->where && !entry->rule.region; };
    const auto isOwnBase = [&](const BudgetEntry *entry) {
      return entry->rule.kind == Rule::Kind::Budget && entry->namesAlone(surveyed.cell.name()) && coversAll(entry);
    };
    bool redrafts = false;
    for (const auto &[shared, limits] : brokenShared) {
      if (shared->selectors.size() >= draftedNames(surveyed.cell).size())
        notes.push_back(fmt::format("{}: no entry for {} can be more specific than this one; take the cell out of it.",
                                    shared->place, surveyed.cell.label()));
      else if (coversAll(shared) && std::ranges::none_of(entries, isOwnBase))
        redrafts = true;
      else
        addCopy(*shared, limits, surveyed.cell);
    }
    if (redrafts) {
      addAll(draftBudgets(surveyed), true);
      ++added;
    }
    return redrafts;
  }

  /// The entry for one cell alone, with its broken limits raised.
  void addCopy(const BudgetEntry &shared, const std::vector<Limit> &limits, const Cell &cell) {
    NewEntry copy{"budget", draftedNames(cell)};
    copy.fields.emplace_back("drafted", "true");
    for (const char *key : {"region", "range", "where", "allow"})
      if (editor.has(shared, key))
        copy.fields.emplace_back(key, editor.valueOf(shared, key));
    for (const Limit &limit : limits)
      copy.fields.emplace_back(limit.key, isBroken(limit) ? limit.neededText : editor.valueOf(shared, limit.key));
    addAll({copy}, true);
    notes.push_back(fmt::format("{}: {} now has a looser copy of this entry.", shared.place, cell.label()));
    hasCopied = true;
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
    const Signature &signature = surveyed.cell.signature;
    const Grid grid(signature);
    std::vector<Box> tried;
    tried.reserve(surveyed.survey.bins.size());
    for (const auto &[place, bin] : surveyed.survey.bins)
      tried.push_back(boxOfBin(signature, grid, indexOfPlace(place)));
    const auto meets = [&](const Box &box, const std::vector<Box> &others) {
      return std::ranges::any_of(others, [&](const Box &other) { return overlap(signature, box, other); });
    };
    const size_t dropped =
        std::erase_if(boxes, [&](const Box &box) { return meets(box, tried) && !meets(box, occupied); });
    if (dropped != 0)
      offer(entry, "where", whereText(signature, boxes), counted(boxes.size(), "range"));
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

  std::vector<std::string> notes;
  size_t added = 0;
  bool hasCopied = false;
};

} // namespace

Revision reviseBudgets(const Gate &gate, const std::vector<SurveyedCell> &cells, const RevisionOptions &options) {
  return Reviser(gate, options).revise(cells);
}

} // namespace ulpscope
