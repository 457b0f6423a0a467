// Reads inputs from lines of text: operands apart by spaces, tabs or commas, `#` comments, and any header.
#pragma once

#include "corpus/files/text_values.h"

#include <set>

namespace ulpscope {

/// Whether a line `@ OP TYPE` restricts the lines after it to that op and type.
bool hasSections(std::string_view text);

/// The ops that those lines name.
std::set<std::string> opsOfSections(std::string_view text);

/// For one operand, a line may hold any number of values. `line` says how far it got, if it throws `UserError`.
void readLines(std::string_view text, std::string_view op, const Format &type, TextInputs &inputs, size_t &line);

} // namespace ulpscope
