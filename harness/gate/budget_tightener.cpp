#include "harness/gate/budget_tightener.h"

#include "core/text.h"
#include "harness/gate/boxes.h"
#include "harness/gate/budget_draft.h"
#include "harness/gate/budget_limits.h"

namespace ulpscope {
namespace {

/// A limit has gone slack when it is this many times what a draft would give.
constexpr double slackFactor = 1.5;

bool isSlack(const BudgetLimit &limit) {
  return limit.present > slackFactor * std::strtod(limit.neededText.c_str(), nullptr);
}

} // namespace

void BudgetTightener::offer(const BudgetEntry &entry, const std::string &key, const std::string &value,
                            const std::string &summary) {
  if (edits)
    editor.set(entry, key, value);
  notes.push_back(fmt::format("{}: {} {}{}", entry.place, key,
                              edits ? "was tightened to " : "is slack; --tighten makes it ", summary + "."));
}

void BudgetTightener::tighten(const BudgetEntry &entry, const Extent &needed) {
  for (const BudgetLimit &limit : limitsOf(entry.rule, needed, needed))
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

void BudgetTightener::narrow(const BudgetEntry &entry, const SurveyedCell &surveyed) {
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

void BudgetTightener::finish() {
  for (const auto &[entry, needed] : needs)
    if (!unsettled.contains(entry))
      tighten(*entry, needed);
}

} // namespace ulpscope
