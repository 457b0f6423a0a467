#include "drivers/compile/build.h"
#include "core/text.h"
#include "drivers/kernels/user_kernel.h"
#include "oracles/ops/ops.h"

namespace ulpscope {

Build::Build(Compiler &compiler, const Cell &cell)
    : compiler(compiler), cell(cell), source(kernelSource(cell)), toolchain(compiler.toolchain(cell.code.mlirOpt)) {
  // A pipeline gets the kernel as it was written, so that only a runner test or StableHLO has been changed.
  for (const std::string &pass : cell.code.kernel().addedPasses)
    if (!source.isModule || pass == own::liftRunnerTest || contains(stableHloPasses, pass))
      addedPasses.push_back(pass);
  const bool isLoweredElsewhere = !toolchain.program().empty() && !cell.code.kernel().lifting.passes.empty();
  if (isLoweredElsewhere && !source.isModule)
    source.text = elementSourceIn(compiler, toolchain, cell);
}

bool Build::isOfArith() const {
  const Op *op = opNamed(cell.meaning.op);
  return op != nullptr && op->isArith();
}

std::string Build::withComplexRange(const std::string &pass) const {
  const std::string &range = cell.code.complexRange;
  return range.empty() ? pass : fmt::format("{}{{complex-range={}}}", pass, range);
}

bool Build::isSubject(const OpUse &op) const {
  if (op.computesComplex())
    return true;
  if (cell.code.isKernel())
    return op.isMath() || op.isFloatArith();
  if (!isOfArith())
    return op.isMath();
  const Signature signature = cell.signature.allSigned();
  std::set formats(signature.operands.begin(), signature.operands.end());
  formats.insert(signature.result);
  return op.name == findOp(cell.meaning.op).fullName() && op.formats == formats;
}

std::vector<std::string> Build::subjectsIn(const Ir &ir) const {
  std::vector<std::string> found;
  for (const OpUse &op : ir.ops)
    if (isSubject(op))
      found.push_back(op.name + " " + op.operandTypes);
  std::ranges::sort(found);
  return found;
}

Ir Build::parse(const std::string &text) {
  history = {.source = text};
  try {
    return toolchain.apply("", {.text = text});
  } catch (const PassFailure &failure) {
    // The linked library reads what this toolchain does not.
    if (failure.refused)
      throw CellStop(Status::Unsupported, failure.refusedMath() || cell.code.isKernel()
                                              ? "this MLIR has no such op"
                                              : "this MLIR has no such op or type");
    throw;
  }
}

void Build::apply(const std::string &pipeline, Ir &ir) {
  if (history.passes.empty() || history.passes.back() != pipeline)
    history.passes.push_back(pipeline);
  ir = toolchain.apply(pipeline, ir);
  if (!ir.rewritten.empty())
    history.rewritten[pipeline].insert(ir.rewritten.begin(), ir.rewritten.end());
}

bool Build::tryApply(const std::string &pipeline, Ir &ir) {
  try {
    apply(pipeline, ir);
    return true;
  } catch (const PassFailure &failure) {
    if (!failure.refusedMath())
      throw;
    return false;
  }
}

} // namespace ulpscope
