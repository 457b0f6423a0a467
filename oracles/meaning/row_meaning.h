// What a cell of rows means, as the straight-line code for one row.
#pragma once

#include "core/cell.h"
#include "oracles/meaning/tape.h"

namespace ulpscope {

/// Whether it calls a function of a row.
bool isOfRows(const Program &formula);
/// Whether it has a value for each element, and not one for the whole row.
bool givesRow(const Program &formula);
bool usesEpsilon(const Program &formula);

/// The named function or the formula of a cell, with any weights applied. Empty if it is judged against a kernel.
Program rowFormulaOf(const Cell &cell);

/// Why the function has no meaning for rows of this length; empty if it has.
std::string obstacleToMeaning(const RowFunction &function, size_t length);

/// An argument has the number of its operand. Throws `UserError` if there is no meaning at this length.
Tape rowTapeOf(const Cell &cell, size_t length);

} // namespace ulpscope
