#include "drivers/cpu/program_run.h"

#include "drivers/compile/finishing.h"
#include "drivers/cpu/runner_prints.h"
#include "drivers/llvm/jit.h"
#include "drivers/lowerings.h"

namespace ulpscope {
namespace {

std::function<void(Bits)> &listener() {
  static std::function<void(Bits)> current;
  return current;
}

void report(Bits word) { listener()(word); }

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
  code->run({}, nullptr, 1);
  return {takePrinted(), build.addedPasses};
}

} // namespace

ProgramRun runWholeProgram(Compiler &compiler, Cell cell, const std::string &text) {
  Build build(compiler, withProgram(std::move(cell), text));
  return finishAndRun(build, applyLowering(build, text));
}

ProgramRun runProbedProgram(Compiler &compiler, Cell cell, const std::string &text,
                            const std::function<void(Bits)> &report) {
  Build build(compiler, withProgram(std::move(cell), text));
  listener() = report;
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
