// Which devices exist, and what a figure measured on one depends on. Call these in a worker: a driver may crash.
#pragma once

#include "core/cell.h"

namespace ulpscope {

/// The toolchain, the libraries and the CPU. Throws `UserError` if the options name one that cannot be used.
Environment describeHost(const CellOptions &options);
/// Throws `unavailable`, saying what to do, if the device is not here.
Environment describeDevice(const std::string &device, const CellOptions &options);
/// The devices of the system's own Vulkan and OpenCL drivers, by name, with a description.
Environment systemDevices();

} // namespace ulpscope
