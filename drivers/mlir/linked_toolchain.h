// The MLIR that ulpscope is linked with.
#pragma once

#include "drivers/toolchain.h"

#include <memory>

namespace ulpscope {

std::unique_ptr<Toolchain> makeLinkedToolchain();

/// The mnemonics of all ops in the linked math dialect.
std::vector<std::string> linkedMathOps();

} // namespace ulpscope
