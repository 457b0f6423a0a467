#include "drivers/kernels/runner_test.h"

#include "core/error.h"
#include "core/text.h"
#include "drivers/toolchain/ir_facts.h"

#include <llvm/ADT/SetVector.h>
#include <mlir/IR/Matchers.h>
#include <mlir/IR/SymbolTable.h>

namespace ulpscope {
namespace {

using mlir::func::FuncOp;

bool isCalled(mlir::Operation *op, llvm::StringRef name) {
  return op != nullptr && op->getName().getStringRef() == name;
}

[[noreturn]] void refuse(FuncOp function, const std::string &why) {
  throw UserError(
      "{}: @{} {}. Move one computation into a function that takes its operands and returns its result, such as "
      "`func.func @f(%x: f32) -> f32`; or run the whole program with `ulpscope check`",
      placeOf(function.getLoc()), function.getName().str(), why);
}

/// Those of a constant, or of the global that it is loaded from. None if they are not known.
std::vector<Bits> valuesOf(mlir::Value value) {
  mlir::Attribute constant;
  mlir::Operation *source = value.getDefiningOp();
  if (isCalled(source, "memref.load"))
    source = source->getOperand(0).getDefiningOp();
  if (isCalled(source, "memref.get_global"))
    constant = mlir::SymbolTable::lookupNearestSymbolFrom(source, source->getAttrOfType<mlir::SymbolRefAttr>("name"))
                   ->getAttr("initial_value");
  else
    mlir::matchPattern(value, mlir::m_Constant(&constant));
  if (const std::optional<Bits> bits = splatBits(constant))
    return {*bits};
  std::vector<Bits> values;
  if (const auto dense = mlir::dyn_cast_or_null<mlir::DenseElementsAttr>(constant))
    for (const mlir::Attribute element : dense.getValues<mlir::Attribute>())
      values.push_back(splatBits(element).value_or(0));
  return values;
}

bool isComputation(mlir::Operation *op) {
  if (op == nullptr || op->getNumOperands() == 0)
    return false;
  const std::string dialect = op->getName().getDialectNamespace().str();
  return contains(std::array{"arith", "complex", "math", "tosa"}, dialect) || isCalled(op, "func.call") ||
         isCalled(op, "vector.broadcast");
}

/// What the computation of these values starts from: what is loaded, or else its constants.
std::vector<mlir::Value> sourcesOf(mlir::ValueRange results) {
  llvm::SetVector<mlir::Value> seen(results.begin(), results.end());
  std::vector<mlir::Value> constants;
  std::vector<mlir::Value> loaded;
  for (size_t i = 0; i < seen.size(); ++i) {
    const mlir::Value value = seen[i];
    if (isComputation(value.getDefiningOp()))
      seen.insert_range(value.getDefiningOp()->getOperands());
    else if (mlir::matchPattern(value, mlir::m_Constant()))
      constants.push_back(value);
    else
      loaded.push_back(value);
  }
  return loaded.empty() ? constants : loaded;
}

void returnWhatIsPrinted(FuncOp function) {
  std::vector<mlir::Operation *> prints;
  function.walk([&](mlir::Operation *op) {
    if (isCalled(op, "vector.print") && op->getNumOperands() == 1)
      prints.push_back(op);
  });
  if (prints.size() != 1 || prints[0]->getParentOp() != function)
    refuse(function, fmt::format("returns nothing, and has {} of a value where one in its own body would do",
                                 counted(prints.size(), "vector.print")));
  const mlir::Value printed = prints[0]->getOperand(0);
  prints[0]->erase();
  function.getBody().front().getTerminator()->setOperands(printed);
  function.setFunctionType(
      mlir::FunctionType::get(function.getContext(), function.getArgumentTypes(), printed.getType()));
}

} // namespace

bool isRunnerTest(FuncOp function) {
  const bool hasBuffer = llvm::any_of(function.getArgumentTypes(), llvm::IsaPred<mlir::BaseMemRefType>);
  return function.getNumArguments() == 0 || (function.getNumResults() == 0 && !hasBuffer);
}

OwnValues valuesInCalls(OwnedFunction &owned) {
  OwnValues own;
  owned.module->walk([&](mlir::func::CallOp call) {
    if (call.getCallee() == owned.function.getName())
      llvm::transform(call.getOperands(), std::back_inserter(own.emplace_back()), valuesOf);
  });
  return own;
}

void liftRunnerTest(FuncOp function, OwnValues &own) {
  if (!function.getBody().hasOneBlock())
    refuse(function, "has branches");
  if (function.getNumResults() == 0)
    returnWhatIsPrinted(function);
  if (function.getNumArguments() != 0)
    return;
  mlir::Block &body = function.getBody().front();
  const std::vector<mlir::Value> sources = sourcesOf(body.getTerminator()->getOperands());
  if (sources.size() > maxOperands)
    refuse(function,
           fmt::format("computes from {} values, and a kernel has at most {} operands", sources.size(), maxOperands));
  own.emplace_back();
  for (mlir::Value source : sources) {
    own.back().push_back(valuesOf(source));
    source.replaceAllUsesWith(body.addArgument(source.getType(), source.getLoc()));
  }
  function.setFunctionType(
      mlir::FunctionType::get(function.getContext(), body.getArgumentTypes(), function.getResultTypes()));
  // All else only made the operands.
  for (mlir::Operation &op : llvm::make_early_inc_range(llvm::reverse(body)))
    if (op.use_empty() && !op.hasTrait<mlir::OpTrait::IsTerminator>())
      op.erase();
}

} // namespace ulpscope
