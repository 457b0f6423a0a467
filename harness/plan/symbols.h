// Gives each cell its own C function, from the names, pairs and patterns of `--symbol`.
#pragma once

#include "harness/plan/request.h"

namespace ulpscope {

/// Those that `--symbol OP=NAME` names, unless a pattern serves every op.
std::vector<std::string> opsOfSymbols(const std::vector<std::string> &symbols);

/// For cells with no lowering yet. Throws `UserError` if one of them is given no name.
void assignSymbols(const std::vector<std::string> &symbols, std::vector<Cell> &subjects);

} // namespace ulpscope
