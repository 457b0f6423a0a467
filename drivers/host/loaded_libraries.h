// The shared libraries that the loader has brought into this process.
#pragma once

#include <string>
#include <vector>

namespace ulpscope {

/// The paths of a loaded library and of all that it needs, itself first. Empty if one of them cannot be read.
std::vector<std::string> withItsDependencies(const std::string &library);

/// Whether it comes with the C or C++ run time.
bool isOfSystem(const std::string &library);

/// Whether all that a loaded library imports, itself or through the others of a user's that it needs, is known to read
/// nothing but its arguments.
bool importsOnlyPureFunctions(const std::string &library);

} // namespace ulpscope
