#include "drivers/recipe.h"

#include "core/error.h"
#include "core/process.h"
#include "drivers/compile.h"
#include "drivers/cpu/cpu_kernel.h"
#include "drivers/installation.h"

namespace ulpscope {

Recipe recipeFor(const Cell &cell, const std::string &text) {
  Cell stock = cell;
  if (stock.options.mlirOpt.empty())
    stock.options.mlirOpt = stockTool("mlir-opt");
  if (!findProgram(stock.options.mlirOpt))
    throw UserError("a reproducer needs {}: install Debian's mlir-22-tools, or give --mlir-opt", stock.options.mlirOpt);
  Toolchain &toolchain = toolchainFor(stock.options.mlirOpt);
  const Lowering &lowering = findLowering(cell.lowering);
  Recipe recipe;
  try {
    if (lowering.target != Lowering::Target::Cpu && lowering.target != Lowering::Target::Folder) {
      stock.device = lowering.devices[0];
      loweredIr(stock);
      return {toolchain.history};
    }
    std::string ir;
    try {
      ir = applyLowering(stock, kernelSource(cell), text);
    } catch (const CellStop &stop) {
      if (stop.status == Status::Failed)
        throw;
      recipe.loweredAlready = true;
      ir = applyLowering(cell, kernelSource(cell), text);
      toolchain.history = {ir};
    }
    if (lowering.target == Lowering::Target::Folder)
      toolchain.apply("inline,canonicalize", ir);
    finishLowering(stock, ir);
  } catch (const CellStop &stop) {
    if (stop.status != Status::Failed)
      throw;
  }
  recipe.history = toolchain.history;
  return recipe;
}

} // namespace ulpscope
