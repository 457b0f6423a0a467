// Gives a function on complex scalars the signature of a `@kernel`.
#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace ulpscope {

/// It then takes the parts of each complex argument, and returns those of a complex result. Its ops stay as they are.
void passPartsApart(mlir::func::FuncOp function);

} // namespace ulpscope
