// Runs a CPU lowering's own instructions for one input, unoptimised, and records the value of each.
#pragma once

#include "core/cell.h"
#include "core/program.h"

namespace ulpscope {

/// Every lane of a vector holds the input, and the first is followed. A step that only passes a value on is a "copy".
Program traceKernel(const Cell &cell, const Input &input);

} // namespace ulpscope
