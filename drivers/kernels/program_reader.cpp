#include "drivers/kernels/program_reader.h"

#include "drivers/kernels/stablehlo.h"
#include "drivers/kernels/step_reader.h"
#include "drivers/toolchain/context.h"
#include "drivers/toolchain/ir_facts.h"

#include <fmt/format.h>

namespace ulpscope {

void readProgram(mlir::func::FuncOp function, UserKernel &kernel) {
  StepReader reader;
  for (const mlir::BlockArgument argument : function.getArguments())
    reader.add(
        argument,
        {.kind = Step::Kind::Argument, .type = formatOf(argument.getType()), .argument = argument.getArgNumber()});
  mlir::Block &body = function.getBody().front();
  if (mlir::Operation *op = reader.read(body)) {
    const auto meant = op->getAttrOfType<mlir::StringAttr>(standsFor);
    kernel.obstacle = fmt::format("{}: {} has no meaning over the reals, nor step by step", placeOf(op->getLoc()),
                                  meant ? meant.str() : op->getName().getStringRef().str());
    return;
  }
  for (const mlir::Value result : body.getTerminator()->getOperands())
    reader.append({.kind = Step::Kind::Copy, .type = formatOf(result.getType())}, reader.placesOf(result));
  kernel.program = reader.program;
}

} // namespace ulpscope
