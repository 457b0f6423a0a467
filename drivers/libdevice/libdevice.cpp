#include "drivers/libdevice/libdevice.h"

#include "core/activity.h"
#include "core/text.h"
#include "drivers/compile/gpu_module.h"
#include "drivers/libdevice/cuda_device.h"
#include "drivers/libdevice/ptx_on_host.h"
#include "drivers/llvm/codegen.h"
#include "drivers/llvm/sweep_loop.h"
#include "drivers/toolchain/installation.h"

#include <fmt/format.h>

namespace ulpscope {
namespace {

constexpr const char *triple = "nvptx64-nvidia-cuda";
/// What the host stands in for, and what is listed where there is no GPU.
constexpr cuda::Target usualTarget{.capability = 80, .driverVersion = 11080};

/// The newest that LLVM knows and the card can run.
std::string architectureFor(const cuda::Target &target) {
  const std::vector<std::string> known = cpusOf(triple);
  for (int capability = target.capability; capability > 0; --capability)
    if (const std::string name = fmt::format("sm_{}", capability); contains(known, name))
      return name;
  throw CellStop(Status::Unavailable, fmt::format("LLVM has no target for compute capability {}", target.capability));
}

/// A driver reads no PTX that is newer than it is. CUDA 11.N brought PTX 7.N.
std::string ptxVersionFor(const cuda::Target &target) {
  constexpr int newestOfPtx78 = 90;
  if (target.capability > newestOfPtx78)
    return "";
  return fmt::format("+ptx7{}", std::min((target.driverVersion - 11000) / 10, 8));
}

std::unique_ptr<llvm::TargetMachine> gpuMachine(const Build &build, const cuda::Target &target) {
  return makeMachine(triple, architectureFor(target), ptxVersionFor(target), build.cell.code.optLevel);
}

std::filesystem::path requireLibdevice(const Code &code) {
  const auto path = findLibdevice(code.libdevice);
  if (!path)
    throw CellStop(Status::Unavailable,
                   "libdevice.10.bc was not found: run `pip install nvidia-cuda-nvcc-cu12`, or install Triton, a CUDA "
                   "toolkit or conda-forge's cuda-nvvm-tools, or give --libdevice FILE");
  return *path;
}

/// libdevice asks `__nvvm_reflect` whether to flush, and the back end asks each function.
void setFlushing(llvm::Module &module, bool flushes) {
  module.setModuleFlag(llvm::Module::Override, "nvvm-reflect-ftz", flushes ? 1U : 0U);
  if (flushes)
    for (llvm::Function &function : module)
      function.addFnAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign");
}

std::string ptxFor(Build &build, const cuda::Target &target) {
  const Code &code = build.cell.code;
  llvm::LLVMContext context;
  const auto machine = gpuMachine(build, target);
  const auto module = parseLlvm(llvmIrOfGpuModule(build, lowerToNvvm(build)) + ptxSweepEntry(build.source), context);
  build.activity().enter("linking libdevice");
  linkBitcode(*module, *machine, requireLibdevice(code));
  setFlushing(*module, code.ftz);
  build.activity().enter("optimising with LLVM");
  // At level 0 the branches that reflection rules out would stay, and their instructions would count as modelled.
  optimise(*module, *machine, std::max(code.optLevel, 1), "sweep");
  build.activity().enter("generating code with LLVM");
  return emit(*module, *machine, llvm::CodeGenFileType::AssemblyFile);
}

} // namespace

Ir lowerToNvvm(Build &build) {
  Ir ir = lowerGpuModule(build, "convert-gpu-to-nvvm");
  const auto isOfLibdevice = [](const OpUse &op) { return op.symbol.starts_with("__nv_"); };
  if (!build.cell.code.isKernel() && !build.isOfArith() && !build.cell.signature.hasComplex() && !ir.has(isOfLibdevice))
    throw CellStop(Status::Unsupported, "MLIR does not send this op and type to libdevice");
  return ir;
}

std::string ptxForHost(Build &build) { return ptxFor(build, usualTarget); }

std::unique_ptr<Kernel> compileLibdeviceForHost(Build &build) { return compilePtxForHost(build, ptxForHost(build)); }

Recording traceLibdevice(Build &build, const Input &input) {
  return markRoundersOf(tracePtx(build, ptxForHost(build), input));
}

DeviceFacts describeLibdeviceHost(Compiler & /*compiler*/, const Cell &cell) {
  return {.environment = {{"libdevice_hash", fileHash(requireLibdevice(cell.code))}}, .detail = "libdevice on the CPU"};
}

std::string ptxFor(Build &build) {
  cuda::Target target = usualTarget;
  try {
    target = cuda::findCard(build.cell.device.name).target;
  } catch (const CellStop &) { // NOLINT(bugprone-empty-catch): PTX can be listed with no card.
  }
  return ptxFor(build, target);
}

std::unique_ptr<Kernel> compileForCuda(Build &build) {
  const std::string ptx = ptxFor(build);
  const cuda::Card card = cuda::findCard(build.cell.device.name);
  return loadPtx(build.compiler, card, ptx, build.source.signature, build.source.lanes());
}

std::vector<DeviceState> cudaCards(Compiler & /*compiler*/) {
  std::vector<DeviceState> cards;
  int count = 0;
  try {
    count = cuda::mayHaveCards() ? cuda::cardCount() : 0;
  } catch (const CellStop &) {
    // The first is then listed with the driver's error.
    count = 1;
  }
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    DeviceState &card = cards.emplace_back(DeviceState{.name = fmt::format("cuda:{}", ordinal), .isHardware = true});
    try {
      card.detail = cuda::findCard(card.name).description;
      card.available = true;
    } catch (const CellStop &stop) {
      card.detail = stop.what();
    }
  }
  return cards;
}

DeviceFacts describeCuda(Compiler &compiler, const Cell &cell) {
  const std::string gpu = cuda::findCard(cell.device.name).description;
  DeviceFacts facts = describeLibdeviceHost(compiler, cell);
  facts.environment["driver." + cell.device.name] = gpu;
  facts.detail = gpu;
  return facts;
}

} // namespace ulpscope
