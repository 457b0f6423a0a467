// Runs kernels over rows, with one evaluation of the reference for them all.
#pragma once

#include "corpus/rows/row_set.h"
#include "harness/measure/sweep.h"
#include "oracles/rows/row_scorer.h"

#include <deque>

namespace ulpscope {

/// For each row, its results. The rows have one length, and are repeated to fill the kernel's last call.
std::vector<std::vector<Bits>> resultsOfRows(Kernel &kernel, const Signature &signature,
                                             std::span<const RowValues> rows, Activity activity);

/// The same for one call that has this row throughout.
std::vector<std::vector<Bits>> resultsInEveryRow(Kernel &kernel, const Signature &signature, const RowValues &row,
                                                 Activity activity);

/// A row's name, its place among those that the reference has loaded, and its results from each cell.
using RowVisitor = std::function<void(const Input &name, size_t row, std::span<const std::span<const Bits>> results)>;

/// Rows number `begin` up to `end`.
void visitRows(RowReference &reference, const RowSet &rows, uint64_t begin, uint64_t end,
               std::span<const CompiledCell> cells, Activity activity, const RowVisitor &visit);

/// One for each cell.
std::deque<RowScorer> sweepRows(RowReference &reference, const RowSet &rows, uint64_t begin, uint64_t end,
                                std::span<const CompiledCell> cells, Activity activity);

} // namespace ulpscope
