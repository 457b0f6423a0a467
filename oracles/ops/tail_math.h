// Ops on a value that hugs an exact number, as tanh(1e30) does 1. No interval could show how far off it is.
#pragma once

#include "oracles/ops/ball_math.h"

namespace ulpscope {

/// The sum of an exact number and a ball, which keeps all of its bits however small it is.
struct Parts {
  Ball head;
  Ball tail;
};

/// An operand that hugs no number has a head of zero.
struct TailStep {
  Parts &out;
  std::vector<const Parts *> x;
  slong precision;
};

namespace tail {

/// `Op::tail`. False if the result has no exact head.
using Function = bool(const TailStep &step);

Function sum, difference, product, quotient, fma, negation, magnitude, same;
Function sqrt, exp, expm1, log, tanh, erf, erfc;

} // namespace tail
} // namespace ulpscope
