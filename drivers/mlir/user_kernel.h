// Reads a user's MLIR file.
#pragma once

#include "core/program.h"

namespace ulpscope {

/// Throws `UserError`, with file, line and reason. `fastmath` is set on every op that takes such flags.
UserKernel readUserKernel(const std::string &path, const std::vector<std::string> &fastmath = {});

} // namespace ulpscope
