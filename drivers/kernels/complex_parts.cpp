#include "drivers/kernels/complex_parts.h"

#include <mlir/Dialect/Complex/IR/Complex.h>

namespace ulpscope {

void passPartsApart(mlir::func::FuncOp function) {
  namespace complex = mlir::complex;
  constexpr auto isComplex = llvm::IsaPred<mlir::ComplexType>;
  if (llvm::none_of(function.getArgumentTypes(), isComplex) && llvm::none_of(function.getResultTypes(), isComplex))
    return;
  function.getContext()->loadDialect<complex::ComplexDialect>();
  mlir::Block &entry = function.getBody().front();
  mlir::OpBuilder builder = mlir::OpBuilder::atBlockBegin(&entry);
  for (unsigned place = 0; place < entry.getNumArguments(); ++place) {
    mlir::BlockArgument whole = entry.getArgument(place);
    const auto type = mlir::dyn_cast<mlir::ComplexType>(whole.getType());
    if (!type)
      continue;
    const mlir::Value real = entry.insertArgument(place + 1, type.getElementType(), whole.getLoc());
    const mlir::Value imaginary = entry.insertArgument(place + 2, type.getElementType(), whole.getLoc());
    whole.replaceAllUsesWith(complex::CreateOp::create(builder, whole.getLoc(), type, real, imaginary));
    entry.eraseArgument(place);
  }
  llvm::SmallVector<mlir::Type> results(function.getResultTypes());
  if (const auto type = mlir::dyn_cast<mlir::ComplexType>(results[0])) {
    results.assign(2, type.getElementType());
    function.walk([&](mlir::func::ReturnOp exit) {
      builder.setInsertionPoint(exit);
      const mlir::Value real = complex::ReOp::create(builder, exit.getLoc(), exit.getOperand(0));
      const mlir::Value imaginary = complex::ImOp::create(builder, exit.getLoc(), exit.getOperand(0));
      exit->setOperands({real, imaginary});
    });
  }
  function.removeArgAttrsAttr();
  function.removeResAttrsAttr();
  function.setFunctionType(builder.getFunctionType(entry.getArgumentTypes(), results));
}

} // namespace ulpscope
