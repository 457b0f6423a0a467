#include "harness/gate/budget_tightener.h"

#include "core/text.h"
#include "harness/gate/boxes.h"
#include "harness/gate/budget_draft.h"
#include "harness/gate/budget_limits.h"

namespace ulpscope {
namespace {

bool isSlack(const BudgetLimit &limit) {
  return limit.present > slackFactor * std::strtod(limit.neededText.c_str(), nullptr);
}

} // namespace

void BudgetTightener::note(const BudgetEntry &entry, const std::string &key, const std::string &summary) {
  notes.push_back(fmt::format("{}: {} {}{}", entry.place, key,
                              edits ? "was tightened to " : "is slack; --tighten makes it ", summary + "."));
}

void BudgetTightener::tighten(const BudgetEntry &entry, const Extent &needed) {
  for (const BudgetLimit &limit : limitsOf(entry.rule, needed, needed)) {
    if (!isSlack(limit))
      continue;
    if (edits)
      editor.set(entry, limit.key, limit.neededText);
    note(entry, limit.key, limit.neededText);
  }
  if ((entry.rule.allowed & ~needed.mismatches).none())
    return;
  std::vector<std::string> kinds;
  for (size_t kind = 0; kind < mismatchKinds; ++kind)
    if (entry.rule.allowed[kind] && needed.mismatches[kind])
      kinds.emplace_back(mismatchName(kind));
  const auto dropUnneeded = [&](const std::vector<std::string> &item) {
    const bool isNeeded = std::ranges::find_first_of(item, kinds) != item.end();
    return isNeeded ? std::nullopt : std::optional<std::string>("");
  };
  if (edits)
    editor.editItems(entry, "allow", dropUnneeded);
  note(entry, "allow", "[" + joined(kinds, ", ") + "]");
}

void BudgetTightener::narrow(const BudgetEntry &entry, const SurveyedCell &surveyed) {
  if (!entry.where || !editor.has(entry, "where") || !entry.selectors.contains("device"))
    return;
  std::vector<Box> occupied;
  for (size_t kind = 0; kind < mismatchKinds; ++kind)
    for (const auto &[place, boxes] : whereMismatchLies(surveyed, kind, false))
      if (entry.rule.allowed[kind] && entry.rule.region.value_or(regionOfPlace(place)) == regionOfPlace(place))
        std::ranges::copy(boxes, std::back_inserter(occupied));

  const Signature &signature = surveyed.cell.signature;
  const Grid grid(signature);
  std::vector<Box> tried;
  tried.reserve(surveyed.survey.bins.size());
  for (const auto &[place, bin] : surveyed.survey.bins)
    tried.push_back(boxOfBin(signature, grid, indexOfPlace(place)));
  const auto meets = [&](const std::vector<std::string> &ranges, const std::vector<Box> &others) {
    const BudgetEntry part{.where = std::vector<std::vector<std::string>>{ranges}};
    return std::ranges::any_of(part.ruleFor(surveyed.cell).where, [&](const Box &box) {
      return std::ranges::any_of(others, [&](const Box &other) { return overlap(signature, box, other); });
    });
  };
  const auto dropMended = [&](const std::vector<std::string> &ranges) {
    return meets(ranges, tried) && !meets(ranges, occupied) ? std::optional<std::string>("") : std::nullopt;
  };
  const size_t left = std::ranges::count_if(*entry.where, [&](const auto &ranges) { return !dropMended(ranges); });
  if (left == entry.where->size())
    return;
  if (edits)
    editor.editItems(entry, "where", dropMended);
  note(entry, "where", counted(left, "range") + (left == 0 ? ", so you can delete the entry" : ""));
}

void BudgetTightener::finish() {
  for (const auto &[entry, needed] : needs)
    if (!unsettled.contains(entry))
      tighten(*entry, needed);
}

} // namespace ulpscope
