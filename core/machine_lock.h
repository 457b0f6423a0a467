// Locks that all processes of a machine see. They need no file, and are free again when their holder dies.
#pragma once

#include "core/process.h"

namespace ulpscope {

/// Nothing if another process has it. It is held until the descriptor is closed.
std::optional<Descriptor> tryToLock(const std::string &name);
bool isLocked(const std::string &name);

} // namespace ulpscope
