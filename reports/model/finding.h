// A fault that `fuzz` found, as it is kept and shown.
#pragma once

#include "core/cell.h"

namespace ulpscope {

struct Finding {
  /// Of its signature, only the first operand is kept.
  Cell cell;
  std::vector<std::string> operands;
  /// Both are empty for a crash, which has a `reason`. Poison has no `want`.
  std::string got;
  std::string want;
  std::string reason;
  std::string kind;
  std::string description;
  /// All the types in which it was seen.
  std::vector<std::string> types;
  std::vector<std::string> laws;
  /// The lane that is wrong, and the operands of each.
  size_t lane = 0;
  std::vector<std::vector<std::string>> lanes;
  std::string command;
  /// Its path; empty if none could be written.
  std::string reproducer;
  /// What that file held, so that a page can carry it.
  std::string reproducerText;
};

} // namespace ulpscope
