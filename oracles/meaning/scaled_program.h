// Rewrites a program so that brackets can follow values far beyond their range, such as e^(10^30).
#pragma once

#include "core/program.h"

namespace ulpscope {

/// It has the same value wherever each step of both is finite. A value that comes of `exp` is held as factor ·
/// e^exponent, so log(1 + e^x) becomes x + log(e^-x + 1) for a large x. Empty if no step would gain.
Program scaledProgram(const Program &program);

} // namespace ulpscope
