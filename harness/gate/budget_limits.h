// The limits of a budget, each beside what a survey found.
#pragma once

#include "oracles/rules/survey.h"

namespace ulpscope {

struct BudgetLimit {
  std::string key;
  double present = 0;
  double found = 0;
  double needed = 0;
  std::string neededText;

  bool isBroken() const { return found > present; }
};

std::vector<BudgetLimit> limitsOf(const Rule &rule, const Extent &found, const Extent &needed);

} // namespace ulpscope
