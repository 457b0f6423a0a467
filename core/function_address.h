// The Python package ends its command with where the function is, such as a copy that is named by its content.
#pragma once

#include <string>

namespace ulpscope {

/// What is left names the code, and stays the same from night to night. Any other command is given back as it is.
std::string withoutFunctionAddress(const std::string &command);

} // namespace ulpscope
