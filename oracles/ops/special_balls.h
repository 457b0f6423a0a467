// Special functions on Arb's balls. MPFR lacks most of them, and is five times slower for the rest.
#pragma once

#include "oracles/ops/ball_math.h"
#include "oracles/ops/ops.h"

namespace ulpscope::ball {

using Function = void(const BallStep &step);

Function exp10, hypot, lgamma, trigamma, erfcx, i0e, i1e;

/// As `Op::exact`, for finite operands: it raises the precision until the ball settles the rounding.
int truncatedValue(Function *function, mpfr_ptr out, std::span<const BigFloat> x);

/// A function of one operand, with the values that a ball cannot give.
struct Special {
  Function *function = nullptr;
  /// Operands and their values. The two zeros are different operands.
  std::vector<std::pair<double, double>> known;
  /// Its value at each negative integer, if it has poles there.
  std::optional<double> atPoles;
  /// Outside it, the value is NaN.
  Interval domain{-INFINITY, INFINITY};

  /// As `Op::exact`.
  int operator()(mpfr_ptr out, const BigFloat *x) const;
};

} // namespace ulpscope::ball
