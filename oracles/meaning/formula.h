// Reads arithmetic as Python writes it, in the operands x, y, z and w, into a program.
#pragma once

#include "core/program.h"

namespace ulpscope {

/// The tables' own formulas may also call the rows that are only steps.
enum class Author : uint8_t { Tables, User };

/// Throws `UserError`, with the column of the mistake.
Program parseFormula(std::string_view text, Author author = Author::Tables);

} // namespace ulpscope
