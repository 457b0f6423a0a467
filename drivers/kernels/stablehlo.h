// Takes a file in StableHLO and CHLO to Linalg, by that dialect's own parser and passes.
#pragma once

#include <string>

namespace ulpscope {

/// On an op that only stands for a named function: that function's name.
constexpr const char *standsFor = "ulpscope.function";

bool hasStableHloOps(const std::string &text);

struct LoweredStableHlo {
  /// With StableHLO's own approximation of each CHLO op.
  std::string code;
  /// With each such op as the function that it is. Empty if there is no CHLO.
  std::string meaning;
  /// "jaxlib 0.10.2".
  std::string converter;
};

/// Throws `UserError`, which says what to install if there is no tool for it.
LoweredStableHlo lowerStableHlo(const std::string &text, const std::string &path);

} // namespace ulpscope
