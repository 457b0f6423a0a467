#include "harness/gate/budget_overrides.h"

#include "core/text.h"
#include "harness/gate/budget_draft.h"
#include "harness/gate/budgets_editor.h"

namespace ulpscope {
namespace {

/// The terms that each written budget has now, by those that it had.
std::multimap<std::string, std::string> newTerms(const Budgets &before, const Budgets &after) {
  std::map<size_t, std::string> oldByIndex;
  for (const BudgetEntry &entry : before.limits)
    if (entry.rule.isWrittenBudget())
      oldByIndex[entry.index] = entry.rule.terms;
  std::multimap<std::string, std::string> renamed;
  for (const BudgetEntry &entry : after.limits)
    if (entry.rule.isWrittenBudget())
      renamed.emplace(oldByIndex.at(entry.index), entry.rule.terms);
  return renamed;
}

} // namespace

std::string overridesText(const std::set<std::string> &terms) {
  std::vector<std::string> items;
  std::ranges::transform(terms, std::back_inserter(items), tomlString);
  return "[" + joined(items, ", ") + "]";
}

std::string withOverridesRenamed(const Budgets &before, const std::string &path, const std::string &text) {
  const Budgets after = Budgets::parse(path, text);
  const std::multimap<std::string, std::string> renamed = newTerms(before, after);
  BudgetsEditor editor(path, text);
  for (const BudgetEntry &entry : after.limits) {
    const std::set<std::string> named(entry.rule.overrides.begin(), entry.rule.overrides.end());
    std::set<std::string> present = named;
    std::erase_if(present, [&](const std::string &terms) { return renamed.contains(terms); });
    for (const auto &[old, now] : renamed)
      if (named.contains(old))
        present.insert(now);
    if (present != named)
      editor.set(entry, "overrides", overridesText(present));
  }
  return editor.text();
}

} // namespace ulpscope
