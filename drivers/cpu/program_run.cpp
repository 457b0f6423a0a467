#include "drivers/cpu/program_run.h"

#include "drivers/compile/finishing.h"
#include "drivers/cpu/runner_prints.h"
#include "drivers/llvm/jit.h"
#include "drivers/lowerings.h"

#include <csetjmp>

namespace ulpscope {
namespace {

struct Listener {
  std::function<bool(Bits)> take;
  /// No exception can pass through compiled code, which has nothing to destroy.
  std::jmp_buf exit;
};

Listener &listener() {
  static Listener current;
  return current;
}

Bits report(Bits word) {
  if (!listener().take(word))
    std::longjmp(listener().exit, 1); // NOLINT(modernize-avoid-setjmp-longjmp)
  return word;
}

void runUntilStopped(Kernel &code) {
  if (setjmp(listener().exit) == 0) // NOLINT(modernize-avoid-setjmp-longjmp)
    code.run({}, nullptr, 1);
}

Cell withProgram(Cell cell, const std::string &text) {
  cell.code.source = KernelFile{.content = {.written = {.text = text}, .runsWhole = true}};
  return cell;
}

ProgramRun finishAndRun(Build &build, Ir ir) {
  finishLowering(build, ir);
  HostFunctions functions{{reportFunction, reinterpret_cast<void *>(report)}};
  for (const RunnerPrint &print : runnerPrints())
    functions[print.name] = print.address;
  const std::string caller =
      fmt::format("define void @sweep(ptr, ptr, i64) {{\n  call void @{}()\n  ret void\n}}\n", WrittenKernel::name);
  const std::unique_ptr<Kernel> code = compileOwnSweep(build, build.toolchain.translate(ir.text) + caller, functions);
  build.activity().enter("running the program");
  takePrinted();
  runUntilStopped(*code);
  return {takePrinted(), build.addedPasses};
}

} // namespace

ProgramRun runWholeProgram(Compiler &compiler, Cell cell, const std::string &text) {
  Build build(compiler, withProgram(std::move(cell), text));
  return finishAndRun(build, applyLowering(build, text));
}

ProgramRun runProbedProgram(Compiler &compiler, Cell cell, const std::string &text,
                            const std::function<bool(Bits)> &report) {
  Build build(compiler, withProgram(std::move(cell), text));
  listener().take = report;
  Ir ir;
  try {
    ir = applyLowering(build, text);
  } catch (const CellStop &stop) {
    // A pipeline that works on tensors finds none here.
    if (stop.status != Status::Unsupported || !findLowering(build.cell.code.lowering).takesPipeline)
      throw;
    ir = build.parse(text);
  }
  return finishAndRun(build, ir);
}

} // namespace ulpscope
