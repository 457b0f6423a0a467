// Measures a range of one operand afresh, finely enough for a plot and quickly enough for a drag.
#pragma once

#include "core/value.h"
#include "harness/workers/workspace.h"
#include "reports/model/answers.h"

namespace ulpscope {

/// In a worker. It gives the worst input in each of up to 512 parts of one range, or 64 by 64 parts of two. Any further
/// operands are drawn near 1.
Zoom zoomInto(const Cell &cell, const Box &box, Workspace &workspace);

} // namespace ulpscope
