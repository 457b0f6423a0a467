// Takes a function down to branches, memrefs and scalar ops, by MLIR's own passes.
#pragma once

#include "drivers/compile/compiler.h"
#include "drivers/kernels/kernel_file.h"

namespace ulpscope {

/// No op on floats is folded on the way, and each keeps its place in the user's file. Throws `UserError`.
OwnedFunction plainLoopsOf(Compiler &compiler, Context &context, OwnedFunction owned);

/// Makes a selection of each `scf.if` that only computes, so that it can be followed where its condition is not known.
void selectInsteadOfBranching(mlir::ModuleOp module);

} // namespace ulpscope
