// Follows values that intervals lose, as balls: exp(1e30), which is beyond even MPFR's range, and 1 + exp(-1e30).
#pragma once

#include "oracles/meaning/enclosure.h"

namespace ulpscope {

/// As `enclose`, and for such values too.
Enclosure encloseAtAnyScale(const Op &op, std::span<const Enclosure *const> operands, mpfr_prec_t precision);
/// As `Enclosure::compare`, and for such values too.
std::optional<int> compareAtAnyScale(const Enclosure &a, const Enclosure &b);

} // namespace ulpscope
