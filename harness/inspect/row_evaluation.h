// One cell's answer for one row.
#pragma once

#include "core/rows.h"
#include "harness/workers/workspace.h"
#include "reports/model/answers.h"

namespace ulpscope {

/// The row stands in every row of the kernel's tensor, and the worst of those is shown. Throws `CellStop`.
Evaluation evaluateRow(const Cell &cell, const RowValues &row, Workspace &workspace);

} // namespace ulpscope
