#include "harness/gate/budget_limits.h"

#include "core/text.h"
#include "harness/gate/budget_draft.h"

namespace ulpscope {

std::vector<BudgetLimit> limitsOf(const Rule &rule, const Extent &found, const Extent &needed) {
  std::vector<BudgetLimit> limits;
  if (rule.maxUlp)
    limits.push_back({"max_ulp", *rule.maxUlp, found.ulp, needed.ulp, limitText(needed.ulp)});
  if (rule.maxAbsolute)
    limits.push_back({"max_abs", *rule.maxAbsolute, found.absolute, needed.absolute, limitText(needed.absolute)});
  if (rule.maxSteps)
    limits.push_back({"max_steps", static_cast<double>(*rule.maxSteps), static_cast<double>(found.steps),
                      static_cast<double>(needed.steps), fmt::to_string(std::min<uint64_t>(needed.steps, INT64_MAX))});
  return limits;
}

} // namespace ulpscope
