// Runs a user's function on rows, as it was written.
#pragma once

#include "drivers/compile/build.h"
#include "drivers/compile/kernel.h"

namespace ulpscope {

/// `llvmIr` defines the build's written kernel. Throws `CellStop`.
std::unique_ptr<Kernel> compileRows(Build &build, const std::string &llvmIr);

} // namespace ulpscope
