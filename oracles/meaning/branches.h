// Which steps of a program serve only one side of a selection, and so need no value while the other is taken.
#pragma once

#include "core/program.h"

#include <optional>

namespace ulpscope {

struct Branch {
  /// The place of a selection.
  size_t selection = 0;
  bool isTrueSide = false;

  bool operator==(const Branch &) const = default;
};

/// For each step, the innermost branch that holds all of its uses, if there is one.
using Branches = std::vector<std::optional<Branch>>;

Branches branchesOf(const Program &program);

} // namespace ulpscope
