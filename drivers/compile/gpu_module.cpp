#include "drivers/compile/gpu_module.h"

#include "drivers/lowerings.h"
#include "drivers/toolchain/inspection.h"

namespace ulpscope {

Ir lowerGpuModule(Build &build, const std::string &passes) {
  Ir ir = applyLowering(build, "gpu.module @kernels {\n" + build.source.text + "}\n");
  requireLowered(ir, passes);
  const auto isLeft = [](const OpUse &op) { return op.dialect() == "arith" && op.hasFormatBeyondLlvm(); };
  if (ir.has(isLeft))
    throw CellStop(Status::Unsupported, passes + " has nothing for floats of fewer than 16 bits");
  if (ir.hasDialect("scf"))
    build.apply("convert-scf-to-cf,gpu.module(" + passes + ")", ir);
  // The conversion leaves some vector ops, such as the casts around a 2-D kernel.
  if (ir.hasDialect("vector"))
    build.apply("convert-vector-to-llvm,convert-arith-to-llvm,convert-ub-to-llvm", ir);
  if (ir.count("builtin.unrealized_conversion_cast") != 0)
    build.apply("reconcile-unrealized-casts", ir);
  return ir;
}

Recording markRoundersOf(Recording trace) {
  for (RecordedStep &step : trace) {
    if (step.operation != "addf" && step.operation != "fma")
      continue;
    const RecordedStep &addend = trace[step.operands.back()];
    if (addend.kind == RecordedStep::Kind::Constant &&
        std::ilogb(step.type->toDouble(addend.bits)) == step.type->fractionBits())
      step.operation = "rounding to an integer";
  }
  return trace;
}

std::string llvmIrOfGpuModule(Build &build, const Ir &ir) {
  return build.toolchain.translate(bodyOfOp(ir, "gpu.module"));
}

} // namespace ulpscope
