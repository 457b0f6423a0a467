// Turns a cell into running code. Call this in a worker: a compiler or a driver may crash.
#pragma once

#include "drivers/kernel.h"

namespace ulpscope {

/// Throws `CellStop` unless the cell can be measured.
std::unique_ptr<Kernel> compile(const Cell &cell);

/// The kernel after the lowering's own steps. For the device `cuda`, its PTX.
std::string loweredIr(const Cell &cell);

} // namespace ulpscope
