// The command `gate`, for those that are built on it.
#pragma once

#include "harness/cli/command.h"
#include "reports/model/run.h"

namespace ulpscope {

/// Changes a verdict before it is stored and shown.
using Amendment = std::function<void(const Run &, GateVerdict &)>;

/// Returns the exit status.
int performGate(const Arguments &arguments, const Amendment &amend);

} // namespace ulpscope
