// What a cell's results are judged against: an op, a named function, a spec, or its kernel's own meaning.
#pragma once

#include "core/cell.h"
#include "oracles/reference/reference.h"

namespace ulpscope {

/// That of the step that gives the result.
Rounding finalRoundingOf(const Program &program);

/// Stepwise for a kernel that narrows to a type smaller than its result, which nothing could meet over the reals, and
/// for one that names a rounding mode or reads a float's bits.
Reading defaultReading(const Program &program, const Format &result);

/// Throws `UserError` if the kernel has no such meaning. `otherwise` is what the user can do then.
void requireMeaning(const UserKernel &kernel, Reading reading, std::string_view otherwise);

/// For what takes one input at a time. Throws `UserError`.
void requireNoRows(const Cell &cell);

/// Throws `UserError` for a derivative that it lacks.
Op meaningOf(const Cell &cell);
/// For that meaning, in the rounding mode that the cell or its kernel names.
Reference referenceFor(const Cell &cell, OracleMode mode = OracleMode::Auto);

} // namespace ulpscope
