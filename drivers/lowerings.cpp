#include "drivers/lowerings.h"

#include "core/error.h"
#include "core/text.h"
#include "drivers/ir_text.h"

namespace ulpscope {
namespace {

using enum Lowering::Target;

// clang-format off
std::vector<Lowering> makeLowerings() {
  return {
    {"llvm", "convert-math-to-llvm", {{"convert-math-to-llvm"}}},
    {"libm", "convert-math-to-libm", {{"convert-math-to-libm"}}},
    {"polynomial", "the polynomial approximations, with no widening", {{own::polynomial}}},
    {"f32-widened", "widening to f32, then polynomial", {{own::widen}, {own::polynomial, false}}},
    {"polynomial-legacy", "the overload with no predicate, which widens some ops", {{own::legacy}}},
    {"extend", "math-extend-to-supported-types", {{"math-extend-to-supported-types"}}},
    {"expand", "math-expand-ops", {{"math-expand-ops"}}},
    {"fma-split", "every fma, those of polynomial too, as a multiply and an add",
     {{own::widen, false}, {own::polynomial, false}, {"math-expand-ops{ops=fma}"}}},
    {"funcs", "convert-math-to-funcs", {{"convert-math-to-funcs{convert-ctlz=true}"}}},
    {"apfloat", "convert-math-to-apfloat", {{"convert-math-to-apfloat"}}},
    {"simplify", "the algebraic simplifications, for a --constant operand", {{own::simplify}}},
    {"fold", "the constant folder, with the inputs as constants", {}, Folder, {"compiler"}, false},
    {"libdevice", "convert-gpu-to-nvvm, linked with NVIDIA's libdevice", {{"gpu.module(convert-gpu-to-nvvm)"}}, Nvvm,
     {"host", "cuda"}},
    {"spirv", "convert-math-to-spirv for a Shader target", {{"convert-math-to-spirv"}}, Vulkan,
     {"swiftshader", "lavapipe"}},
    {"spirv-opencl", "convert-math-to-spirv for a Kernel target", {{"convert-math-to-spirv"}}, OpenCl, {"pocl"}},
    {"custom", "the passes given by --pipeline", {{""}}, Cpu, {"cpu"}, false},
  };
}
// clang-format on

std::string parsed(Toolchain &toolchain, const std::string &text) {
  toolchain.history = {text};
  std::string ir = text;
  try {
    toolchain.apply("", ir);
  } catch (const PassFailure &failure) {
    const std::string_view complaint = failure.what();
    if (mentions(complaint, "unregistered operation") || mentions(complaint, "' is unknown"))
      throw CellStop(Status::Unsupported, "this MLIR has no such op");
    throw;
  }
  return ir;
}

} // namespace

bool Lowering::runsOn(const std::string &device) const {
  return contains(devices, device) || (target == Vulkan && device.starts_with("vulkan:")) ||
         (target == OpenCl && device.starts_with("opencl:"));
}

const std::vector<Lowering> &allLowerings() {
  static const std::vector<Lowering> lowerings = makeLowerings();
  return lowerings;
}

const Lowering &findLowering(std::string_view name) { return findNamed(allLowerings(), "lowering", name); }

std::string applyLowering(const Cell &cell, const KernelSource &source, const std::string &text) {
  Toolchain &toolchain = toolchainFor(cell.options.mlirOpt);
  std::string ir = parsed(toolchain, text);
  for (const Lowering::Step &step : findLowering(cell.lowering).steps) {
    const std::string &pipeline = step.pipeline.empty() ? cell.options.pipeline : step.pipeline;
    const std::vector<std::string> before = mathOpsOf(ir);
    try {
      toolchain.apply(pipeline, ir);
    } catch (const PassFailure &failure) {
      // A conversion declines an op by calling it illegal.
      if (!mentions(failure.what(), "failed to legalize operation 'math."))
        throw;
      if (!source.isUsers)
        throw CellStop(Status::Unsupported, "the lowering declines this op and type");
    }
    if (step.defining && !source.isUsers && mathOpsOf(ir) == before)
      throw CellStop(Status::Unsupported, "the lowering has nothing for this op and type");
  }
  return ir;
}

void requireNoMathOps(const std::string &ir, const std::string &passes) {
  if (const std::vector<std::string> left = mathOpsOf(ir); !left.empty())
    throw CellStop(Status::Unsupported, fmt::format("{} is left, and {} cannot lower it", left[0], passes));
}

} // namespace ulpscope
