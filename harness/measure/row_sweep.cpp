#include "harness/measure/row_sweep.h"

namespace ulpscope {
namespace {

/// A call of outside code is worth its overhead for so many values.
constexpr size_t valuesInBatch = size_t{1} << 16;

size_t roundedUp(size_t count, size_t granule) { return (count + granule - 1) / granule * granule; }

} // namespace

std::vector<std::vector<Bits>> resultsOfRows(Kernel &kernel, const Signature &signature,
                                             std::span<const RowValues> rows, Activity activity) {
  const size_t length = rows[0][signature.leadOperand()].size();
  const size_t count = roundedUp(rows.size(), kernel.rowsInCall(length));
  std::vector<Column> columns;
  OperandBuffers buffers{};
  for (size_t operand = 0; operand < signature.arity(); ++operand) {
    const size_t size = rows[0][operand].size();
    const size_t copies = signature.roles[operand] == RowRole::Row ? count : 1;
    Column &column = columns.emplace_back(*signature.operands[operand], copies * size);
    for (size_t row = 0; row < copies; ++row)
      for (size_t i = 0; i < size; ++i)
        column.set((row * size) + i, rows[row % rows.size()][operand][i]);
    buffers[operand] = column.at(0);
  }
  const size_t inRow = signature.resultsInRow(length);
  Column given(*signature.result, count * inRow);
  // So that a result that is never written shows.
  given.fill(count * inRow, [&](size_t) { return signature.result->quietNaN(); });
  activity.enter("running the kernel");
  kernel.runRows(buffers, given.data(), count, length);
  std::vector results(rows.size(), std::vector<Bits>(inRow));
  for (size_t row = 0; row < rows.size(); ++row)
    for (size_t i = 0; i < inRow; ++i)
      results[row][i] = given.get((row * inRow) + i);
  return results;
}

std::vector<std::vector<Bits>> resultsInEveryRow(Kernel &kernel, const Signature &signature, const RowValues &row,
                                                 Activity activity) {
  const size_t copies = kernel.rowsInCall(row[signature.leadOperand()].size());
  return resultsOfRows(kernel, signature, std::vector(copies, row), activity);
}

void visitRows(RowReference &reference, const RowSet &rows, uint64_t begin, uint64_t end,
               std::span<const CompiledCell> cells, Activity activity, const RowVisitor &visit) {
  while (begin < end) {
    const uint64_t length = rows.at(begin).length;
    size_t most = roundedUp(roundedUp(valuesInBatch, length) / length, rowsAtOnce);
    for (const CompiledCell &cell : cells)
      most = roundedUp(most, cell.kernel->rowsInCall(length));
    std::vector<Input> names;
    std::vector<RowValues> values;
    for (; begin < end && names.size() < most && rows.at(begin).length == length; ++begin) {
      names.push_back(rows.at(begin).input());
      values.push_back(rows.source.valuesOf(rows.at(begin)));
    }

    std::vector<std::vector<std::vector<Bits>>> results;
    for (const CompiledCell &cell : cells) {
      activity.blame(cell.place);
      results.push_back(resultsOfRows(*cell.kernel, reference.signature(), values, activity));
    }
    activity.blame(Activity::noCell);
    std::vector<std::span<const Bits>> ofRow(cells.size());
    for (size_t row = 0; row < values.size(); ++row) {
      if (row % rowsAtOnce == 0)
        reference.load(std::span(values).subspan(row, std::min(rowsAtOnce, values.size() - row)));
      for (size_t cell = 0; cell < cells.size(); ++cell)
        ofRow[cell] = results[cell][row];
      visit(names[row], row % rowsAtOnce, ofRow);
    }
  }
}

std::deque<RowScorer> sweepRows(RowReference &reference, const RowSet &rows, uint64_t begin, uint64_t end,
                                std::span<const CompiledCell> cells, Activity activity) {
  std::deque<RowScorer> scorers;
  for (const CompiledCell &cell : cells)
    scorers.emplace_back(reference.signature(), cell.rules);
  const auto score = [&](const Input &name, size_t row, std::span<const std::span<const Bits>> results) {
    for (size_t cell = 0; cell < results.size(); ++cell)
      scorers[cell].score(name, reference, row, results[cell]);
  };
  visitRows(reference, rows, begin, end, cells, activity, score);
  return scorers;
}

} // namespace ulpscope
