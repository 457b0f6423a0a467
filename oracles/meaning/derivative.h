// Automatic differentiation: from a program to the program of its partial derivative.
#pragma once

#include "core/program.h"

namespace ulpscope {

/// From where the operand nears a kink. The program for `Both` throws `Kink` there.
enum class Approach : uint8_t { Both, FromAbove, FromBelow };

/// There is no answer where the function is NaN or has a pole. Throws `UserError` if a step has no derivative.
Program derivativeOf(const Program &program, size_t operand, Approach approach);

/// The step, if the program is one op on its arguments in their order.
const Step *onlyStepOf(const Program &program);

} // namespace ulpscope
