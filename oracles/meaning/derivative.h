// Automatic differentiation: from a program to the program of its partial derivative.
#pragma once

#include "core/program.h"

namespace ulpscope {

/// From where the operand nears a kink. The program for `Both` throws `Kink` there, and that for `Never` takes no
/// notice.
enum class Approach : uint8_t { Both, FromAbove, FromBelow, Never };

/// There is no answer where the function is NaN or has a pole. Throws `UserError` if a step has no derivative.
Program derivativeOf(const Program &program, size_t operand, Approach approach);

/// By the first operand. It holds only where every step is smooth and has an answer. Empty if one has no derivative.
Program slopeWhereSmooth(const Program &program);

/// The step, if the program is one op on its arguments in their order.
const Step *onlyStepOf(const Program &program);

} // namespace ulpscope
