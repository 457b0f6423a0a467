// Special functions on slices of brackets, from the long double functions of Boost.Math and the C library.
#pragma once

#include "oracles/ops/bracket_functions.h"

namespace ulpscope::brackets {

Function hypot, exp10, sinpi, cospi, sinc, erfinv, erfcinv, erfcx, lgamma, tgamma, digamma, trigamma, i0e, i1e;

} // namespace ulpscope::brackets
