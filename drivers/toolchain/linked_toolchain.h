// The MLIR that ulpscope is linked with.
#pragma once

#include "core/activity.h"
#include "drivers/toolchain/toolchain.h"

#include <memory>

namespace ulpscope {

std::unique_ptr<Toolchain> makeLinkedToolchain(Activity activity);

/// The mnemonics of all ops in a linked dialect.
std::vector<std::string> linkedOpsOf(const std::string &dialect);

} // namespace ulpscope
