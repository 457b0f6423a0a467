// From a scalar function to the steps that give its meaning.
#pragma once

#include "core/user_kernel.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace ulpscope {

/// Fills in `program`, or else `obstacle`. The function takes and gives the parts of complex values apart.
void readProgram(mlir::func::FuncOp function, UserKernel &kernel);

} // namespace ulpscope
