// From MLIR's types, attributes and ops to ulpscope's own values.
#pragma once

#include "drivers/toolchain/ir.h"

#include <mlir/IR/Operation.h>

namespace ulpscope {

/// Of a scalar, or of a shaped type's elements. Null if ulpscope has no such format.
const Format *formatOf(mlir::Type type);
/// The same, but for complex numbers that of their parts.
const Format *partFormatOf(mlir::Type type);
bool holdsComplex(mlir::Type type);
/// Nothing unless it is a number, or the same one in every place.
std::optional<Bits> splatBits(mlir::Attribute attribute);
/// Empty if it defines none.
std::string symbolOf(mlir::Operation &op);

OpUse useOf(mlir::Operation &op);
std::vector<OpUse> usesIn(mlir::Operation *root);

} // namespace ulpscope
