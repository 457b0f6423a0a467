// Which cells the flags for outside code belong to.
#pragma once

#include "drivers/lowerings.h"
#include "harness/plan/request.h"

namespace ulpscope {

const Lowering &externalLowering();

/// Throws `UserError` unless those flags fit each other and these cells, which have no lowering yet.
void requireUsableOutsideCode(const Code &code, const std::vector<Cell> &subjects);

/// Each cell in each mode of `--rounding`, unless its op has a mode of its own.
std::vector<Cell> inModesOfOutsideCode(const std::vector<Cell> &subjects, const Selection &selection);
/// Throws `UserError` if the cell has a rounding mode that its code would not run in.
void requireModeCanHold(const Cell &cell);

/// Without what is for the other lowerings.
Code codeUnder(const Lowering &lowering, Code code);

} // namespace ulpscope
