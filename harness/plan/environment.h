// Finds all that the figures of some cells can depend on.
#pragma once

#include "core/cell.h"
#include "core/error.h"
#include "drivers/devices.h"

namespace ulpscope {

/// Throws `UserError` unless the `mlir-opt` of this code runs, and can read and print a module.
void requireUsableBuild(const Code &code);
/// Also that `--cpu` and `--pipeline` make sense.
void requireUsableOptions(const Cell &cell);

/// A device that is not here adds nothing.
Environment environmentOf(const std::vector<Cell> &cells);

/// None if its driver is missing. A driver that crashes is listed, under the name of the family.
std::vector<DeviceState> membersOf(const Device &family);
std::vector<DeviceState> probeDevices(Cell cell);

} // namespace ulpscope
