// Passes for those of MLIR's patterns that have none in its library.
#pragma once

#include <map>
#include <set>
#include <string>

namespace ulpscope {

void registerOwnPasses();

/// For each of these passes, the full names of the math ops that its patterns have rewritten. The caller clears it.
std::map<std::string, std::set<std::string>> &rewrittenOps();

} // namespace ulpscope
