#include "drivers/kernels/plain_loops.h"

#include "core/text.h"
#include "drivers/compile/finishing.h"
#include "drivers/kernels/op_kinds.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/IR/Builders.h>
#include <mlir/IR/TypeUtilities.h>

namespace ulpscope {
namespace {

/// No pass knows it, so none folds what takes its result.
constexpr const char *veil = "ulpscope.veil";

void veilFloatConstants(mlir::ModuleOp module) {
  module.walk([](mlir::Operation *op) {
    if (!op->hasTrait<mlir::OpTrait::ConstantLike>())
      return;
    mlir::Value constant = op->getResult(0);
    const bool isReal = mlir::isa<mlir::FloatType, mlir::ComplexType>(mlir::getElementTypeOrSelf(constant));
    if (!isReal || mlir::isa<mlir::TensorType>(constant.getType()))
      return;
    mlir::OpBuilder builder(op->getContext());
    builder.setInsertionPointAfter(op);
    mlir::Operation *veiled = builder.create(mlir::OperationState(op->getLoc(), veil, constant, constant.getType()));
    constant.replaceAllUsesExcept(veiled->getResult(0), veiled);
  });
}

void unveil(mlir::ModuleOp module) {
  module.walk([](mlir::Operation *op) {
    if (nameOf(op) != veil)
      return;
    op->replaceAllUsesWith(op->getOperands());
    op->erase();
  });
}

std::string lowered(Compiler &compiler, const std::string &text) {
  Build build(compiler, {.code = {.source = KernelFile{.content = {.written = {.text = text}}}, .lowering = "custom"}});
  Ir ir = build.parse(text);
  lowerToLoops(build, ir);
  if (ir.hasDialect("vector"))
    build.apply(own::unrollVectors, ir);
  build.apply("lower-affine,convert-scf-to-cf", ir);
  return ir.text;
}

} // namespace

OwnedFunction plainLoopsOf(Compiler &compiler, Context &context, OwnedFunction owned) {
  owned.rename(WrittenKernel::name);
  veilFloatConstants(*owned.module);
  OwnedFunction loops;
  try {
    loops.module = context.parse(lowered(compiler, printedWithPlaces(*owned.module)));
  } catch (const CellStop &stop) {
    throw UserError("{}; MLIR's passes cannot take it to loops", firstLine(stop.what()));
  }
  ensure(static_cast<bool>(loops.module), "MLIR reads what it has printed");
  unveil(*loops.module);
  loops.function = loops.module->lookupSymbol<mlir::func::FuncOp>(WrittenKernel::name);
  return loops;
}

void selectInsteadOfBranching(mlir::ModuleOp module) {
  module.getContext()->loadDialect<mlir::arith::ArithDialect>();
  module.walk([](mlir::Operation *op) {
    if (nameOf(op) != "scf.if" || op->getNumResults() == 0 || !isPureScalarCode(op))
      return;
    std::vector<mlir::ValueRange> sides;
    for (mlir::Region &region : op->getRegions()) {
      for (mlir::Operation &inner : llvm::make_early_inc_range(region.front().without_terminator()))
        inner.moveBefore(op);
      sides.emplace_back(region.front().getTerminator()->getOperands());
    }
    mlir::OpBuilder builder(op);
    for (auto [result, ifTrue, ifFalse] : llvm::zip(op->getResults(), sides[0], sides[1]))
      result.replaceAllUsesWith(
          mlir::arith::SelectOp::create(builder, op->getLoc(), op->getOperand(0), ifTrue, ifFalse));
    op->erase();
  });
}

} // namespace ulpscope
