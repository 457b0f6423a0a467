// Rounds an estimate into a format, with no branch, so that a loop over it can be vectorised.
#pragma once

#include "oracles/ops/estimate.h"
#include "oracles/reference/lanewise.h"

namespace ulpscope {

/// In ULP, for a value that is not zero, and so small that it changes no figure.
constexpr double vanishingDoubt = 0x1p-60;

/// An estimate whose ends are this close to its head gives a result that is the head a figure of 0.
constexpr double closeToHead = 0x1p-50;

/// Of a magnitude: it is (units + offset ± doubt) · 2^unitExponent, and rounds to nearest-even as `units` does.
struct RoundedEstimate {
  uint64_t units = 0;
  double offset = 0;
  /// NaN if the estimate does not settle the rounding and the binade.
  double doubt = 0;
  int64_t unitExponent = 0;
  /// 1 if the value is below the normal range.
  int64_t isTiny = 0;
};

/// For a head that is finite and not zero.
inline RoundedEstimate roundEstimate(const Estimate &estimate, int64_t minExponent, int64_t fractionBits) {
  using namespace lanewise;
  const double magnitude = std::abs(estimate.head);
  const int64_t headExponent = static_cast<int64_t>(bitsOf(magnitude) >> 52) - 1023;
  const double significand = timesTwoToThe(magnitude, -headExponent);
  const double reachBelow = significand - 1 + (significand * estimate.low);
  const double reachAbove = significand - 2 + (significand * estimate.high);
  const int64_t justBelow = oneIf(significand == 1) & oneIf(estimate.low < 0) & oneIf(estimate.high <= 0);
  const int64_t mayBeBelow = oneIf(headExponent >= minExponent) & oneIf(reachBelow < 0);
  const int64_t mayBeAbove = oneIf(headExponent + 1 >= minExponent) & oneIf(reachAbove > 0);
  const int64_t exponent = headExponent - justBelow;

  const int64_t unit = std::max(exponent, minExponent) - fractionBits;
  const double units = timesTwoToThe(magnitude, -unit);
  const double shift = units < 0x1p52 ? 0x1p52 : 0;
  const double whole = (units + shift) - shift;
  const double low = units * estimate.low;
  const double high = units * estimate.high;
  const double middle = (units - whole) + ((low + high) / 2);
  // A value that is just to one side of a tie rounds to that side.
  const double side = (low >= 0 ? 0.5 : 0.0) - (high <= 0 ? 0.5 : 0.0);
  const int64_t leavesTie =
      oneIf(std::abs(units - whole) == 0.5) & oneIf(side != 0) & oneIf(std::max(-low, high) < 0.25);
  const double carry = (leavesTie != 0 ? (units - whole) + side : middle) + rounder;
  const double offset = middle - (carry - rounder);
  const bool isExact = estimate.low == estimate.high;
  // Beside a value of the type, `middle` has only its own relative error.
  const double lost = (units == whole ? 0 : 1) + std::abs(middle);
  const double doubt = isExact ? 0 : ((high - low) / 2) + (lost * 0x1p-50);
  const int64_t keepsBinade = justBelow | (1 - (mayBeBelow | mayBeAbove));
  const int64_t settled = keepsBinade & (oneIf(isExact) | leavesTie | oneIf(std::abs(offset) + doubt < 0.5));
  const uint64_t wholeUnits = bitsOf(units + shift) - bitsOf(0x1p52) + (units < 0x1p52 ? 0 : Bits{1} << 52);
  return {.units = wholeUnits + (bitsOf(carry) - bitsOf(rounder)),
          .offset = offset,
          .doubt = settled != 0 ? doubt : NAN,
          .unitExponent = unit,
          .isTiny = oneIf(exponent < minExponent)};
}

} // namespace ulpscope
