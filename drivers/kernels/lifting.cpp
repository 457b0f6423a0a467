#include "drivers/kernels/lifting.h"

#include "core/error.h"
#include "core/text.h"
#include "drivers/compile/finishing.h"
#include "drivers/kernels/complex_parts.h"
#include "drivers/kernels/element_check.h"
#include "drivers/kernels/ports.h"
#include "drivers/kernels/unrolled_kernel.h"

namespace ulpscope {
namespace {

using mlir::func::FuncOp;

bool hasDialect(mlir::ModuleOp module, llvm::StringRef dialect) {
  const auto check = [&](mlir::Operation *op) {
    return op->getName().getDialectNamespace() == dialect ? mlir::WalkResult::interrupt() : mlir::WalkResult::advance();
  };
  return module.walk(check).wasInterrupted();
}

/// With dynamic sizes, TOSA's lowering decides at run time whether to broadcast.
void fixSizesForTosa(FuncOp function, const std::vector<Port> &ports) {
  mlir::Block &body = function.getBody().front();
  for (mlir::BlockArgument argument : body.getArguments()) {
    const auto tensor = mlir::dyn_cast<mlir::TensorType>(argument.getType());
    const auto isTosa = [](mlir::Operation *user) { return user->getName().getDialectNamespace() == "tosa"; };
    if (tensor && llvm::all_of(argument.getUsers(), isTosa))
      argument.setType(tensor.clone(ports[argument.getArgNumber()].shape));
  }
  function.setFunctionType(function.getFunctionType().clone(body.getArgumentTypes(), function.getResultTypes()));
}

/// Such as the tensor that only gives the result its place. Returns those that are left.
std::vector<unsigned> dropUnusedArguments(FuncOp element) {
  llvm::BitVector unused(element.getNumArguments());
  std::vector<unsigned> used;
  for (const mlir::BlockArgument argument : element.getArguments()) {
    if (argument.use_empty())
      unused.set(argument.getArgNumber());
    else
      used.push_back(argument.getArgNumber());
  }
  ensure(mlir::succeeded(element.eraseArguments(unused)), "an unused argument can be dropped");
  return used;
}

} // namespace

Lifting planLifting(OwnedFunction owned, const std::vector<Port> &ports, std::optional<unsigned> output) {
  Lifting lifting{.output = output};
  if (hasDialect(*owned.module, "affine"))
    lifting.passes.emplace_back("lower-affine");
  if (hasDialect(*owned.module, "tosa")) {
    fixSizesForTosa(owned.function, ports);
    lifting.passes.insert(lifting.passes.end(), {"func.func(tosa-infer-shapes)", tosaToLinalg});
  }
  owned.rename(WrittenKernel::name);
  lifting.text = printedWithPlaces(*owned.module);
  return lifting;
}

OwnedFunction lowered(Context &context, Toolchain &toolchain, const Lifting &lifting) {
  const std::string passes = joined(lifting.passes, ",");
  const std::string text = passes.empty() ? lifting.text : toolchain.apply(passes, {.text = lifting.text}).text;
  context.forgetErrors();
  OwnedFunction owned{.module = context.parse(text)};
  if (!owned.module)
    throw CellStop(Status::Unavailable,
                   fmt::format("the linked MLIR cannot read what {} has made of the kernel: {}; give those passes as "
                               "--pipeline",
                               passes, firstLine(context.errors())));
  owned.function = owned.module->lookupSymbol<FuncOp>(WrittenKernel::name);
  if (!owned.function)
    throw CellStop(Status::Failed, passes + " has removed the kernel's function");
  return owned;
}

Lifted lift(Compiler &compiler, Context &context, Toolchain &toolchain, const Lifting &lifting) {
  OwnedFunction whole = lowered(context, toolchain, lifting);
  Lifted lifted{.element = whole.clone()};
  bool isUnrolled = false;
  try {
    const ElementFunction element = elementOf(lifted.element.function, lifting.output);
    lifted.element.function = element.function;
    lifted.isAligned = element.isAligned;
  } catch (const NotElementwise &) {
    std::optional<UnrolledElement> unrolled = elementByUnrolling(compiler, context, whole, lifting.output);
    if (!unrolled)
      throw;
    lifted.element = std::move(unrolled->function);
    lifted.isAligned = unrolled->isAligned;
    isUnrolled = true;
  }
  lifted.operands = dropUnusedArguments(lifted.element.function);
  lifted.element.prune();
  lifted.element.rename("kernel");
  lifted.signature = signatureOf(lifted.element.function);
  // Unrolling has seen every element.
  if (!isUnrolled)
    checkElement(compiler, std::move(whole), lifted.element.clone(),
                 {.output = lifting.output, .operands = lifted.operands}, lifted.isAligned);
  passPartsApart(lifted.element.function);
  return lifted;
}

std::string functionsOf(mlir::ModuleOp module, std::string (*print)(mlir::Operation *)) {
  std::string text;
  for (mlir::Operation &op : *module.getBody())
    text += print(&op) + "\n";
  return text;
}

} // namespace ulpscope
