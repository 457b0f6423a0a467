// What C's libm calls the ops.
#pragma once

#include "oracles/ops/ops.h"

namespace ulpscope {

/// Without the suffix of its type.
std::string stemInC(const std::string &op);
/// As in `exp`, `expf` and `expf16`.
std::string suffixInC(const std::string &type);
/// The real op that a function of this type computes, or null.
const Op *opOfLibm(const std::string &symbol, const Format &type);

} // namespace ulpscope
