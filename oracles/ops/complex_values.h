// The values of the complex functions: by MPC, or Arb where that lacks one, and by C's Annex G where an operand is
// special.
#pragma once

#include "core/big_float.h"

namespace ulpscope {

struct ComplexValue {
  struct Part {
    /// Rounded towards zero, with MPFR's ternary value.
    BigFloat value;
    int ternary = 0;
    bool hasEitherSign = false;
  };

  std::array<Part, 2> parts;
  /// Any value with an infinite part is as right as this one.
  bool isAnyInfinity = false;
};

namespace complex {

/// `x` has the parts of the operands, in order. A real value is the first part. Throws `NoAnswer`.
using Function = ComplexValue(const BigFloat *x, mpfr_prec_t precision);

Function abs, angle, add, sub, mul, div, neg, conj, sign, sqrt, rsqrt, pow, powi, atan2;
Function exp, expm1, log, log1p, sin, cos, tan, sinh, cosh, tanh, asin, acos, atan, asinh, acosh, atanh;

} // namespace complex
} // namespace ulpscope
