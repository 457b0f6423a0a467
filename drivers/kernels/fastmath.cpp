#include "drivers/kernels/fastmath.h"

#include "core/cell_options.h"
#include "core/text.h"

#include <mlir/Dialect/Arith/IR/Arith.h>

namespace ulpscope {
namespace {

using mlir::arith::ArithFastMathInterface;
using mlir::arith::FastMathFlags;

FastMathFlags flagsOf(ArithFastMathInterface op) {
  const mlir::arith::FastMathFlagsAttr flags = op.getFastMathFlagsAttr();
  return flags ? flags.getValue() : FastMathFlags::none;
}

} // namespace

void addFastmath(mlir::ModuleOp module, const std::vector<std::string> &flags) {
  const std::optional<FastMathFlags> added = mlir::arith::symbolizeFastMathFlags(joined(flags, ","));
  if (flags.empty() || !added)
    return;
  module.walk([&](ArithFastMathInterface op) {
    const FastMathFlags both = flagsOf(op) | *added;
    op->setAttr(op.getFastMathAttrName(), mlir::arith::FastMathFlagsAttr::get(module.getContext(), both));
  });
}

std::vector<std::string> sharedFastmathOf(mlir::ModuleOp module) {
  using enum FastMathFlags;
  std::optional<FastMathFlags> shared;
  module.walk([&](ArithFastMathInterface op) {
    // Front ends give a cast no flags, nor an op that takes a part of a complex number.
    const llvm::StringRef name = op->getName().getStringRef();
    const bool takesPart = name == "complex.re" || name == "complex.im";
    const bool isPlainCast = (mlir::isa<mlir::CastOpInterface>(*op) || takesPart) && flagsOf(op) == none;
    if (!isPlainCast)
      shared = shared.value_or(nnan | ninf | nsz | afn) & flagsOf(op);
  });
  return parseFastmath(mlir::arith::stringifyFastMathFlags(shared.value_or(none)));
}

} // namespace ulpscope
