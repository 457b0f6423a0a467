// The constants and series of the precise functions, which MPFR works out once.
#pragma once

#include <array>
#include <cstddef>

namespace ulpscope {

/// A number as the sum of two doubles.
struct Split {
  double head = 0;
  double tail = 0;
};

struct PreciseConstants {
  Split ln2;
  Split log2e;
  Split log10e;
  Split third;
  Split halfPi;
  /// What `halfPi` leaves out.
  double halfPiRest = 0;
  /// Of 0, 1/4, 1/2, 3/4 and 1.
  std::array<Split, 5> arctangents;

  /// Of each multiple of 1 / `logStepsInOne` below 1.5. That of zero is not used.
  static constexpr size_t logStepsInOne = 64;
  std::array<Split, logStepsInOne * 3 / 2> logarithms;

  // Coefficients, lowest first.
  /// (e^x - 1) / x, for |x| <= 0.35.
  std::array<Split, 20> exponential;
  /// atanh(x) / x in x², for |x| <= 0.0056.
  std::array<Split, 7> hyperbolicArctangent;
  /// atan(x) / x in x², for |x| <= 1/8.
  std::array<Split, 15> arctangent;
  /// sin(x) / x and cos(x) in x², for |x| <= 0.79.
  std::array<Split, 13> sine;
  std::array<Split, 13> cosine;
};

const PreciseConstants &preciseConstants();

/// erf, erfc and the slope of erf, at each multiple of 1 / `nodesInOne` up to `last`.
struct ErrorFunctionNodes {
  static constexpr size_t nodesInOne = 32;
  static constexpr size_t last = 8;
  using Column = std::array<Split, (last * nodesInOne) + 1>;

  Column erf;
  Column erfc;
  Column slope;
  /// 1 / (n + 1)
  std::array<Split, 20> reciprocals;
  /// Beyond the nodes: x · e^(x²) · erfc(x), in 1 / x². It is asymptotic, and the first term left out is under 2^-88.
  std::array<Split, 48> tail;
};

const ErrorFunctionNodes &errorFunctionNodes();

/// For each exponent field of a double: its ulp in quarter turns, modulo 4, as the sum of four doubles.
struct QuarterTurns {
  std::array<Split, 2048> upper;
  std::array<Split, 2048> lower;
};

const QuarterTurns &quarterTurns();

} // namespace ulpscope
