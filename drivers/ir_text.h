// Reads the little that drivers need from printed MLIR, which any release's tools may have written.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ulpscope {

/// Each math op with its types, as in "math.exp f32", sorted. A step that leaves this alone has lowered nothing.
std::vector<std::string> mathOpsOf(std::string_view ir);
size_t countLinesWith(std::string_view ir, std::string_view part);
/// The lines of the first op that is called `name`, from its opening to its closing brace.
std::vector<std::string> linesOfOp(std::string_view ir, std::string_view name);
/// What stands between those braces.
std::string bodyOfOp(std::string_view ir, std::string_view name);

} // namespace ulpscope
