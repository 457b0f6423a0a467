#include "drivers/toolchain.h"

#include "core/text.h"
#include "drivers/mlir/linked_toolchain.h"
#include "drivers/outside_toolchain.h"

namespace ulpscope {

Toolchain &toolchainFor(const std::string &mlirOpt) {
  static std::map<std::string, std::unique_ptr<Toolchain>> toolchains;
  std::unique_ptr<Toolchain> &toolchain = toolchains[mlirOpt];
  if (!toolchain)
    toolchain = mlirOpt.empty() ? makeLinkedToolchain() : makeOutsideToolchain(mlirOpt);
  return *toolchain;
}

std::string anchored(const std::string &pipeline) {
  return trimmed(pipeline).starts_with("builtin.module(") ? trimmed(pipeline) : "builtin.module(" + pipeline + ")";
}

} // namespace ulpscope
