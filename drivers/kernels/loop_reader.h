// Reads a function of branches, calls, memrefs and vectors as a loop program.
#pragma once

#include "core/loop_program.h"
#include "drivers/kernels/step_reader.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace ulpscope {

/// An op that computes, with the registers of its operands and its results.
struct ReadOp {
  mlir::Operation *op = nullptr;
  Places operands;
  Places results;
};

struct ReadLoops {
  /// The `number` of a `Compute` is the same for two steps just if their ops have one name and the same attributes.
  LoopProgram program;
  std::vector<ReadOp> computing;
};

/// `function` is from `plainLoopsOf`. Throws `UserError`, with the place of an op that it does not know.
ReadLoops readLoops(mlir::func::FuncOp function);

} // namespace ulpscope
