#include "drivers/compile/compiler.h"

#include "drivers/devices.h"
#include "drivers/lowerings.h"
#include "drivers/toolchain/linked_toolchain.h"
#include "drivers/toolchain/outside_toolchain.h"
#include <utility>

namespace ulpscope {

namespace {

void requireDeviceForRows(const Cell &cell) {
  if (cell.signature.isOfRows() && !deviceOf(cell).isNative && !cell.code.isOutside())
    throw CellStop(Status::Unsupported, "a kernel on rows runs only on the device cpu");
}

} // namespace

std::unique_ptr<Kernel> Compiler::compile(const Cell &cell) {
  requireDeviceForRows(cell);
  Build build(*this, cell);
  std::unique_ptr<Kernel> kernel = deviceOf(cell).compile(build);
  kernel->outcome.addedPasses = build.addedPasses;
  return kernel;
}

std::string Compiler::loweredIr(const Cell &cell) {
  requireDeviceForRows(cell);
  Build build(*this, cell);
  const Device &device = deviceOf(cell);
  return device.listing != nullptr ? device.listing(build) : device.backend->lower(build).text;
}

void Compiler::releaseDevices() {
  for (const std::function<void()> &release : std::exchange(releases, {}))
    release();
}

Toolchain &Compiler::toolchain(const std::string &mlirOpt) {
  const auto open = [&] {
    return mlirOpt.empty() ? makeLinkedToolchain(activity) : makeOutsideToolchain(mlirOpt, activity);
  };
  return *toolchains.get(mlirOpt, open);
}

} // namespace ulpscope
