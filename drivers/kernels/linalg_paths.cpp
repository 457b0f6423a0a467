#include "drivers/kernels/linalg_paths.h"

#include "core/text.h"
#include "drivers/kernels/op_kinds.h"

#include <fmt/ranges.h>

namespace ulpscope {
namespace {

using mlir::linalg::LinalgOp;

/// In the order of the operand's dimensions.
std::vector<unsigned> loopsOver(LinalgOp op, mlir::OpOperand &operand) {
  std::vector<unsigned> used;
  for (const mlir::AffineExpr result : op.getMatchingIndexingMap(&operand).getResults())
    if (const auto dimension = mlir::dyn_cast<mlir::AffineDimExpr>(result))
      used.push_back(dimension.getPosition());
  return used;
}

/// Whether some loop comes back to the operand's elements, as in a broadcast.
bool isRepeated(LinalgOp op, mlir::OpOperand &operand) {
  const std::vector<unsigned> used = loopsOver(op, operand);
  const llvm::SmallVector<int64_t> ranges = op.getStaticLoopRanges();
  for (unsigned loop = 0; loop < ranges.size(); ++loop)
    if (ranges[loop] != 1 && !contains(used, loop))
      return true;
  return false;
}

/// Whether the map takes every element of the operand, as a broadcast or a transpose does, and a slice does not.
bool takesEveryElement(LinalgOp op, mlir::OpOperand &operand) {
  const mlir::AffineMap map = op.getMatchingIndexingMap(&operand);
  const llvm::ArrayRef<int64_t> shape = op.getShape(&operand);
  for (unsigned i = 0; i < map.getNumResults(); ++i)
    if (!mlir::isa<mlir::AffineDimExpr>(map.getResult(i)) && shape[i] != 1)
      return false;
  const bool hasOneElement = llvm::all_of(shape, [](int64_t size) { return size == 1; });
  return hasOneElement || map.isProjectedPermutation(true);
}

} // namespace

std::string obstacleIn(LinalgOp op) {
  if (op.getNumParallelLoops() != op.getNumLoops())
    return "reduces";
  if (!op.hasPureTensorSemantics() && !op.hasPureBufferSemantics())
    return "mixes tensors and memrefs";
  for (mlir::OpOperand &operand : op->getOpOperands()) {
    if (!takesEveryElement(op, operand) || mlir::isa<mlir::VectorType>(operand.get().getType()))
      return "has an indexing map that is no broadcast or transpose";
    if (op.isDpsInit(&operand) && isRepeated(op, operand))
      return "writes an element more than once";
  }
  return "";
}

std::string pathOf(LinalgOp op, mlir::OpOperand &operand) {
  if (!isRepeated(op, operand) && std::ranges::is_sorted(loopsOver(op, operand)))
    return "";
  return fmt::format("{} over {};", textOf(op.getMatchingIndexingMap(&operand)), op.getStaticLoopRanges());
}

} // namespace ulpscope
