// Writes the key `overrides`, in which a drafted entry names the written budgets that give way to it.
#pragma once

#include "oracles/rules/budgets.h"

#include <set>

namespace ulpscope {

/// The value, in TOML, for this `Rule::standsFor`.
std::string overridesText(const std::set<std::string> &names);

/// `text` is the file of `before` with values changed and entries added. A written budget that has changed gets its new
/// name in each `overrides`.
std::string withOverridesRenamed(const Budgets &before, const std::string &path, const std::string &text);

} // namespace ulpscope
