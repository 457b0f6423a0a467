// The cells that `--spec` and `--derivative` make.
#pragma once

#include "harness/plan/request.h"

namespace ulpscope {

/// With no lowering yet. `types` are for a formula that no kernel gives its types. Throws `UserError`.
std::vector<Cell> specCells(const Selection &selection, const std::vector<std::string> &types);

/// Throws `UserError` unless the cell has the derivative that it names.
void requireDerivative(const Cell &cell);

} // namespace ulpscope
