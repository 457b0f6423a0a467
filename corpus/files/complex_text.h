// Complex values as programs print them.
#pragma once

#include <string>
#include <string_view>

namespace ulpscope {

/// Makes one word of each: `(1+2j)`, `1. +2.j` and `1 + 2i` lose their brackets and spaces. Lines stay as they are.
std::string withCompactComplexValues(std::string_view text);

} // namespace ulpscope
