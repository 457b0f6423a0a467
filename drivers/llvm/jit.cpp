#include "drivers/llvm/jit.h"

#include "core/activity.h"
#include "core/error.h"
#include "core/text.h"
#include "drivers/host/fingerprint.h"
#include "drivers/host/library.h"
#include "drivers/llvm/codegen.h"
#include "drivers/llvm/float_mode.h"
#include "drivers/llvm/sweep_loop.h"
#include "drivers/toolchain/installation.h"
#include "drivers/toolchain/toolchain.h"

#include <llvm/ExecutionEngine/Orc/AbsoluteSymbols.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/TargetParser/Host.h>

namespace ulpscope {
namespace {

std::unique_ptr<llvm::TargetMachine> hostMachine(const std::string &cpu, int optLevel) {
  std::vector<std::string> features;
  if (cpu.empty())
    for (const auto &feature : llvm::sys::getHostCPUFeatures())
      features.push_back((feature.second ? "+" : "-") + feature.first().str());
  std::ranges::sort(features);
  return makeMachine(llvm::sys::getProcessTriple(), cpu.empty() ? llvm::sys::getHostCPUName().str() : cpu,
                     joined(features, ","), optLevel);
}

/// The instruction sets that code for this machine may use.
std::vector<std::string> featuresOf(const llvm::TargetMachine &machine) {
  const auto known = llvm::sys::getHostCPUFeatures();
  std::vector<std::string> features;
  for (const llvm::SubtargetFeatureKV &feature : machine.getMCSubtargetInfo()->getEnabledProcessorFeatures())
    if (known.contains(feature.Key))
      features.emplace_back(feature.Key);
  return features;
}

void requireRunnable(const llvm::TargetMachine &machine, const Code &code, const std::string &cpu) {
  const auto host = llvm::sys::getHostCPUFeatures();
  for (const std::string &feature : cpu.empty() ? std::vector<std::string>() : featuresOf(machine))
    if (!host.lookup(feature))
      throw CellStop(Status::Unavailable, fmt::format("code for {} may use {}, which this CPU lacks", cpu, feature));
  if (code.ftz && !FloatMode::canFlush)
    throw CellStop(Status::Unavailable, "ulpscope cannot set flush-to-zero on this architecture");
}

class JitKernel : public Kernel {
public:
  JitKernel(const std::string &object, size_t lanes, const Code &code, Compiler &compiler,
            const HostFunctions &functions, std::optional<Rounding> rounding)
      : lanes(lanes), flushes(code.ftz), rounding(rounding), libraries(librariesOf(compiler, code)),
        libraryNames(code.libraryNames()) {
    Fingerprint fingerprint(compiler);
    fingerprint.add(object);
    fingerprint.add(fmt::format("{} lanes, flushing {}", lanes, flushes));
    if (rounding)
      fingerprint.add(roundingName(*rounding));
    granule = lanes == 1 ? wholePasses : lanes;
    jit = orFail(llvm::orc::LLJITBuilder()
                     .setLinkProcessSymbolsByDefault(false)
                     .setPlatformSetUp(llvm::orc::setUpInactivePlatform)
                     .create());
    auto buffer = llvm::MemoryBuffer::getMemBufferCopy(object);
    llvm::orc::SymbolMap outside;
    for (const std::string &name : undefinedSymbolsOf(object)) {
      const bool isOfLibrary = name == outsideSymbol;
      void *address = functions.contains(name)
                          ? functions.at(name)
                          : resolve(isOfLibrary ? code.as<Code::Symbol>().name : name, isOfLibrary, fingerprint);
      outside[jit->mangleAndIntern(name)] = {llvm::orc::ExecutorAddr::fromPtr(address), llvm::JITSymbolFlags::Exported};
    }
    std::ranges::sort(outcome.calls);
    outcome.fingerprint = fingerprint.text();
    llvm::cantFail(jit->getMainJITDylib().define(llvm::orc::absoluteSymbols(std::move(outside))));
    if (llvm::Error error = jit->addObjectFile(std::move(buffer)))
      throw CellStop(Status::Failed, llvm::toString(std::move(error)));
    sweep = orFail(jit->lookup("sweep")).toPtr<Sweep>();
  }

  void run(const OperandBuffers &operands, void *results, size_t count) override {
    std::optional<FloatMode> mode;
    if (flushes || !libraries.empty())
      mode.emplace(libraryMode, flushes, rounding);
    sweep(operands.data(), results, count / lanes);
  }

private:
  using Sweep = void (*)(const void *const *operands, void *results, uint64_t calls);

  void *resolve(const std::string &name, bool isOfLibrary, Fingerprint &fingerprint) {
    outcome.calls.push_back(name);
    for (size_t place = 0; place < libraries.size(); ++place) {
      const std::shared_ptr<Library> &library = libraries[place];
      if (void *address = library->find(name)) {
        if (!contains(outcome.usedLibraries, libraryNames[place]))
          outcome.usedLibraries.push_back(libraryNames[place]);
        outcome.libraryCalls.push_back(name);
        libraryMode = &library->mode;
        fingerprint.addUsersFunction(address);
        return address;
      }
    }
    ensure(!isOfLibrary, "a symbol has been found before it is called");
    void *address = findRuntimeSymbol(name);
    fingerprint.addFunction(address);
    return address;
  }

  size_t lanes;
  bool flushes;
  /// The mode that a symbol runs in, if one is asked for.
  std::optional<Rounding> rounding;
  Libraries libraries;
  std::vector<std::string> libraryNames;
  const std::fenv_t *libraryMode = nullptr;
  std::unique_ptr<llvm::orc::LLJIT> jit;
  Sweep sweep = nullptr;
};

std::string objectFor(Build &build, const std::string &llvmIr, const Code &code) {
  const std::string &cpu = build.cell.device.cpu;
  if (!cpu.empty() && !contains(hostCpuNames(), cpu))
    throw CellStop(Status::Unsupported, cpu + " is a CPU of another architecture");
  const auto machine = hostMachine(cpu, code.optLevel);
  if (!code.vectorLibrary.empty())
    machine->Options.VecLib = llvm::VectorLibrary::LIBMVEC;
  requireRunnable(*machine, code, cpu);
  llvm::LLVMContext context;
  std::string complaint;
  const auto module = parseLlvm(llvmIr, context, complaint);
  if (!module && !code.vectorLibrary.empty())
    throw CellStop(Status::Unavailable, "--veclib needs IR that the linked LLVM can read: " + firstLine(complaint));
  if (!module)
    return build.toolchain.compileTooNew(llvmIr, complaint, code.optLevel, cpu);
  if (code.ftz)
    assumeFlushing(*module);
  build.activity().enter("optimising with LLVM");
  optimise(*module, *machine, code.optLevel, "sweep");
  build.activity().enter("generating code with LLVM");
  return emit(*module, *machine, llvm::CodeGenFileType::ObjectFile);
}

std::unique_ptr<Kernel> load(Build &build, const std::string &llvmIr, size_t lanes, const Code &code,
                             const HostFunctions &functions = {}) {
  const std::string object = objectFor(build, llvmIr, code);
  build.activity().enter("loading the kernel");
  const std::optional<Rounding> rounding = code.is<Code::Symbol>() ? build.cell.meaning.rounding : std::nullopt;
  return std::make_unique<JitKernel>(object, lanes, code, build.compiler, functions, rounding);
}

} // namespace

std::unique_ptr<Kernel> compileSweep(Build &build, const std::string &llvmIr) {
  const Code &code = build.cell.code;
  const bool hasVectorCalls = !code.vectorLibrary.empty() && build.source.width == 0;
  const std::string loop = hasVectorCalls ? hostSweepLoopWithoutRemainder(build.source) : hostSweepLoop(build.source);
  return load(build, llvmIr + loop, build.source.lanes(), code);
}

std::unique_ptr<Kernel> compileGpuSweep(Build &build, const std::string &llvmIr, const HostFunctions &functions) {
  return load(build, llvmIr, build.source.lanes(), {.optLevel = build.cell.code.optLevel}, functions);
}

std::unique_ptr<Kernel> compileOwnSweep(Build &build, const std::string &llvmIr, const HostFunctions &functions) {
  return load(build, llvmIr, 1, build.cell.code, functions);
}

Environment describeCpu(const std::string &cpu) {
  const auto target = hostMachine(contains(hostCpuNames(), cpu) ? cpu : "", 0);
  return {{"cpu", target->getTargetCPU().str()}, {"features", joined(featuresOf(*target), ",")}};
}

std::vector<std::string> hostCpuNames() { return cpusOf(llvm::sys::getProcessTriple()); }

} // namespace ulpscope
