// Reads a file of inputs: one a line, operands apart by spaces, tabs or commas, and `#` comments.
#pragma once

#include "core/format.h"

#include <string>

namespace ulpscope {

/// `name` stands for the file in errors. A line `@ OP TYPE` restricts the lines after it to that op and type.
std::vector<Input> parseInputs(const std::string &name, std::string_view text, std::string_view op,
                               const Signature &signature);

} // namespace ulpscope
