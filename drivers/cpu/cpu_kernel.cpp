#include "drivers/cpu/cpu_kernel.h"

#include "core/text.h"
#include "drivers/compile/finishing.h"
#include "drivers/cpu/row_kernel.h"
#include "drivers/cpu/shaped_kernel.h"
#include "drivers/llvm/jit.h"
#include "drivers/lowerings.h"

#include <fmt/format.h>

namespace ulpscope {

Ir lowerForCpu(Build &build) { return applyLowering(build, build.source.text); }

std::string llvmIrForCpu(Build &build) {
  Ir ir = lowerForCpu(build);
  finishLowering(build, ir);
  return build.toolchain.translate(ir.text);
}

std::unique_ptr<Kernel> compileForCpu(Build &build) {
  if (build.cell.signature.isOfRows())
    return compileRows(build, llvmIrForCpu(build));
  if (build.source.isModule && !build.cell.code.kernel().written.ports.empty())
    return compileShaped(build, llvmIrForCpu(build));
  return compileSweep(build, llvmIrForCpu(build));
}

DeviceFacts describeNativeCpu(Compiler & /*compiler*/, const Cell &cell) {
  return {.detail = describeCpu(cell.device.cpu).at("cpu")};
}

} // namespace ulpscope
