// A meaning of one float, as it is over whole ranges of that operand.
#pragma once

#include "oracles/ops/bracket.h"
#include "oracles/ops/gap.h"

#include <span>

namespace ulpscope {

/// What holds throughout a range. If `value` is known, the meaning is smooth there.
struct Outline {
  Bracket value;
  Bracket slope;
  /// A bound on |f''''|.
  double fourthDerivative = INFINITY;
};

/// Ranges include their ends, which are finite and have one sign.
class Curve {
public:
  virtual ~Curve() = default;

  /// The meaning may be written in several forms, each of which gives outlines where another does not.
  virtual size_t forms() = 0;
  /// For at most `sliceSize` ranges.
  virtual void outline(size_t form, std::span<const Interval> ranges, std::span<Outline> outlines) = 0;

  // These use MPFR.
  /// An estimate only if the value is NaN, overflows or vanishes throughout. Throws `NoAnswer` if there is none at all.
  virtual Estimate flatOver(Interval range) = 0;
  /// Of f(x) - (slope · x + constant).
  virtual Gap gapFromLine(Interval range, double slope, double constant) = 0;
};

} // namespace ulpscope
