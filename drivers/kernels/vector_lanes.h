// Reads ops on vectors as steps and moves of their lanes.
#pragma once

#include "drivers/kernels/loop_writer.h"

namespace ulpscope {

/// The indices of a lane.
std::vector<int64_t> positionOf(int64_t lane, llvm::ArrayRef<int64_t> shape);

/// False if it does not know the op.
bool readOnLanes(mlir::Operation *op, LoopWriter &writer);

} // namespace ulpscope
