#include "drivers/emulated/emulated.h"

#include "core/error.h"
#include "core/process.h"
#include "core/text.h"
#include "drivers/cpu/cpu_kernel.h"
#include "drivers/emulated/emulator.h"
#include "drivers/emulated/guest_program.h"
#include "drivers/host/fingerprint.h"
#include "drivers/llvm/codegen.h"
#include "drivers/llvm/sweep_loop.h"
#include "drivers/toolchain/installation.h"

namespace ulpscope {
namespace {

void requireOptionsApply(const Build &build, const Architecture &architecture) {
  const Cell &cell = build.cell;
  const auto refuse = [&](const std::string &what) {
    throw CellStop(Status::Unsupported, fmt::format("{} has no {}", architecture.name, what));
  };
  if (!cell.device.cpu.empty() && !contains(cpusOf(architecture.triple()), cell.device.cpu))
    refuse("CPU " + cell.device.cpu);
  if (cell.code.ftz && architecture.startFlushing.empty())
    refuse("mode that flushes subnormals");
  if (!cell.code.libraries.empty() || !cell.code.vectorLibrary.empty())
    refuse("use for a library of the host");
  if (build.source.isModule && !build.cell.code.kernel().written.ports.empty())
    refuse("way yet to pass tensors or memrefs to a --pipeline; give a --lowering");
}

std::unique_ptr<llvm::TargetMachine> machineFor(const Architecture &architecture, const Cell &cell) {
  if (cell.device.cpu.empty())
    return makeMachine(architecture.triple(), architecture.cpu, architecture.features, cell.code.optLevel);
  return makeMachine(architecture.triple(), cell.device.cpu, "", cell.code.optLevel);
}

std::string objectOfKernel(Build &build, const std::string &llvmIr, llvm::TargetMachine &machine) {
  llvm::LLVMContext context;
  std::string complaint;
  const auto module = parseLlvm(llvmIr + hostSweepLoop(build.source), context, complaint);
  if (!module)
    throw CellStop(Status::Unavailable, "the linked LLVM cannot read this MLIR's output: " + firstLine(complaint));
  if (build.cell.code.ftz)
    assumeFlushing(*module);
  build.activity().enter("optimising with LLVM");
  optimise(*module, machine, build.cell.code.optLevel, "sweep");
  build.activity().enter("generating code with LLVM");
  return emit(*module, machine, llvm::CodeGenFileType::ObjectFile);
}

/// One architecture has it with glibc, and another with the compiler.
std::filesystem::path startupFile(const CrossTools &tools, const std::string &name) {
  return exists(tools.libc / name) ? tools.libc / name : tools.libgcc / name;
}

/// A static program. The linker reads the objects as its standard input and its descriptor 3.
std::string linked(const CrossTools &tools, const std::string &kernel, const std::string &guest) {
  const std::array streams{memoryFile(kernel), memoryFile(), memoryFile(), memoryFile(guest)};
  const std::vector<std::string> command{tools.linker,
                                         "--threads=1",
                                         "--static",
                                         "--strip-all",
                                         "-o",
                                         "-",
                                         "-L",
                                         tools.libc,
                                         "-L",
                                         tools.libgcc,
                                         tools.libc / "crt1.o",
                                         startupFile(tools, "crti.o"),
                                         tools.libgcc / "crtbeginT.o",
                                         "/dev/fd/0",
                                         "/dev/fd/3",
                                         "-lm",
                                         "-lc",
                                         "-lgcc",
                                         "-lgcc_eh",
                                         tools.libgcc / "crtend.o",
                                         startupFile(tools, "crtn.o")};
  const int status =
      awaitProgram(startProgram(command, {streams[0].get(), streams[1].get(), streams[2].get(), streams[3].get()}));
  if (status != 0)
    throw CellStop(Status::Failed, "the kernel cannot be linked: " + firstLine(contentOf(streams[2])));
  return contentOf(streams[1]);
}

std::string emulatorVersion(const CrossTools &tools) {
  return firstLine(runProgram({tools.emulator, "--version"}).output);
}

/// From its header, such as "glibc 2.36".
std::string libcVersion(const CrossTools &tools) {
  constexpr uint64_t mostBytes = 1 << 20;
  const std::vector<std::string> header = words(readText(tools.libc / "../include/features.h", mostBytes));
  const auto minor = std::ranges::search(header, std::array{"#define", "__GLIBC_MINOR__"}).end();
  return minor != header.end() ? "glibc 2." + *minor : "glibc";
}

} // namespace

std::unique_ptr<Kernel> compileForEmulator(Build &build) {
  const Architecture &architecture = findArchitecture(build.cell.device.name);
  requireOptionsApply(build, architecture);
  const std::string llvmIr = llvmIrForCpu(build);
  const CrossTools tools = findCrossTools(architecture);
  const auto machine = machineFor(architecture, build.cell);
  const std::string object = objectOfKernel(build, llvmIr, *machine);
  const std::vector<std::string> calls = undefinedSymbolsOf(object);
  build.activity().enter("linking for " + architecture.name);
  const GuestProgram guest = guestProgram(architecture, *machine, calls, build.cell.code.ftz);
  const std::string program = linked(tools, object, guest.object);
  const std::string &cpu = architecture.emulatedCpuIn(emulatorVersion(tools));
  auto kernel = startEmulator(build, {tools.emulator, "-cpu", cpu}, program, guest.forwarded);
  kernel->outcome.calls = calls;
  Fingerprint fingerprint(build.compiler);
  fingerprint.add(program);
  fingerprint.add(fileHash(tools.emulator));
  for (const std::string &name : guest.forwarded)
    fingerprint.addFunction(findRuntimeSymbol(name));
  kernel->outcome.fingerprint = fingerprint.text();
  return kernel;
}

DeviceFacts describeEmulator(Compiler & /*compiler*/, const Cell &cell) {
  const std::string &device = cell.device.name;
  const Architecture &architecture = findArchitecture(device);
  const CrossTools tools = findCrossTools(architecture);
  const std::string emulator = emulatorVersion(tools);
  const std::string libc = libcVersion(tools);
  const bool isOwnCpu = contains(cpusOf(architecture.triple()), cell.device.cpu);
  return {.environment = {{"emulator." + device, emulator},
                          {"cpu." + device, isOwnCpu ? cell.device.cpu : architecture.cpu},
                          {"libc." + device, libc},
                          {"libm_hash." + device, fileHash(tools.libc / "libm.a")}},
          .detail = libc + " under " + emulator};
}

std::vector<std::string> emulatedCpuNames(const std::string &device) {
  return cpusOf(findArchitecture(device).triple());
}

} // namespace ulpscope
