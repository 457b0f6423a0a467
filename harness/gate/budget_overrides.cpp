#include "harness/gate/budget_overrides.h"

#include "core/text.h"
#include "harness/gate/budget_draft.h"
#include "harness/gate/budgets_editor.h"

namespace ulpscope {
namespace {

/// The name that each written budget has now, by the one that it had.
std::map<std::string, std::set<std::string>> newNames(const Budgets &before, const Budgets &after) {
  std::map<size_t, std::string> oldByIndex;
  for (const BudgetEntry &entry : before.limits)
    if (entry.rule.isWrittenBudget())
      oldByIndex[entry.index] = *entry.rule.standsFor.begin();
  std::map<std::string, std::set<std::string>> renamed;
  for (const BudgetEntry &entry : after.limits)
    if (entry.rule.isWrittenBudget())
      renamed[oldByIndex.at(entry.index)].insert(*entry.rule.standsFor.begin());
  return renamed;
}

std::string itemsText(const std::set<std::string> &names) {
  std::vector<std::string> items;
  std::ranges::transform(names, std::back_inserter(items), tomlString);
  return joined(items, ", ");
}

} // namespace

std::string overridesText(const std::set<std::string> &names) { return "[" + itemsText(names) + "]"; }

std::string withOverridesRenamed(const Budgets &before, const std::string &path, const std::string &text) {
  const Budgets after = Budgets::parse(path, text);
  const auto renamed = newNames(before, after);
  const auto rename = [&](const std::vector<std::string> &item) {
    const auto found = renamed.find(item[0]);
    const bool isSame = found == renamed.end() || found->second == std::set{item[0]};
    return isSame ? std::nullopt : std::optional(itemsText(found->second));
  };
  BudgetsEditor editor(path, text);
  for (const auto *entries : {&after.limits, &after.knownFailures})
    for (const BudgetEntry &entry : *entries)
      if (editor.has(entry, "overrides"))
        editor.editItems(entry, "overrides", rename);
  return editor.text();
}

} // namespace ulpscope
