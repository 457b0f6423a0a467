// Gives each cell its own C function, from the names, pairs and patterns of `--symbol`.
#pragma once

#include "harness/plan/request.h"

namespace ulpscope {

/// Those that `--symbol OP=NAME` names, unless a pattern serves every op.
std::vector<std::string> opsOfSymbols(const std::vector<std::string> &symbols);

/// Throws `UserError` otherwise: a C function has one prototype and one meaning.
void requireOneUseOfEachSymbol(const std::vector<Cell> &subjects);

/// For cells with no lowering yet. Throws `UserError` if one of them is given no name.
void assignSymbols(const std::vector<std::string> &symbols, std::vector<Cell> &subjects);

} // namespace ulpscope
