// Interval arithmetic over MPFR, for values that come of several steps.
#pragma once

#include "oracles/ops/ops.h"

#include <memory>

namespace ulpscope {

class Ball;
struct Parts;

/// A point, or an open interval. Open ends can say "just short of 1", which no ball could at any precision.
struct Enclosure {
  BigFloat low;
  BigFloat high;
  bool isPoint = true;
  /// Of a value that may be beyond MPFR's range, whose ends then say little.
  std::shared_ptr<const Ball> ball;
  /// Of a value that hugs an exact number, which its ends may not tell it from.
  std::shared_ptr<const Parts> parts;

  /// A value is taken for a number that it cannot be told from at this many bits. That is far below the least f64.
  static constexpr mpfr_prec_t tightBits = 1500;

  static Enclosure of(const Format &format, Bits bits);
  static Enclosure of(const std::string &digits, mpfr_prec_t precision);

  /// Its own ball if it has one, and otherwise one around its ends.
  void copyTo(Ball &out, mpfr_prec_t precision) const;
  bool spansZero() const;
  /// Whether its ends agree to `tightBits`; around zero, to that many places after the point.
  bool isTight() const;
  Enclosure joinedWith(const Enclosure &other) const;
  /// Negative, zero or positive as this is below, at or above `other`; nothing if either is NaN. Throws `Undecided`.
  std::optional<int> compare(const Enclosure &other) const;
};

/// Throws `Undecided` where the operands are too wide to bound the result, as they are around a pole or a jump.
Enclosure enclose(const Op &op, std::span<const Enclosure *const> operands, mpfr_prec_t precision);

} // namespace ulpscope
