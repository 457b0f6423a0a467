// The meanings that a user states over the reals: a named function, a formula, and the derivative of any meaning.
#pragma once

#include "core/program.h"
#include "oracles/ops/ops.h"

namespace ulpscope {

/// The op on its arguments.
Program programOf(const Op &op);

/// A formula's program, with its value in the result's type. Throws `UserError` if that could not be exact.
Program formulaIn(const Signature &signature, const Program &formula);

/// `program` may call named functions. `rounding` is how `want` will come of the value.
Op statedMeaning(const Program &program, const Signature &signature, Rounding rounding);
/// Throws `UserError` if it has none by that operand.
Op derivativeMeaning(const Program &program, size_t operand, const Signature &signature, Rounding rounding);

} // namespace ulpscope
