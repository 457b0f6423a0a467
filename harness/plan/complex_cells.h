// What the flags for complex numbers select, and which lowerings have to do with them.
#pragma once

#include "drivers/lowerings.h"
#include "harness/plan/request.h"

namespace ulpscope {

/// Takes `complex<f32>` among the selection's types for `f32`, and notes that it was asked for so.
void readComplexTypes(Selection &selection);
/// Whether MLIR's code for it has an op of the complex dialect that computes.
bool hasComplexOps(const Cell &cell);
/// Without the real cells in a type that was given only as a complex one. Throws `UserError` if that leaves none of
/// something that was named, or if a complex cell has an option that means nothing for it.
std::vector<Cell> fittingComplexFlags(std::vector<Cell> subjects, const Selection &selection);
/// Each complex result as its entries: by op, type and entry. Throws `UserError` for a flag that no cell takes.
std::vector<Cell> withComplexEntries(const std::vector<Cell> &cells, const Selection &selection);

} // namespace ulpscope
