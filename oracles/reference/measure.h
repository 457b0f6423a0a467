// The error measure: special mismatches, ulps and steps. docs/measure.md defines them.
#pragma once

#include "core/complex_number.h"
#include "core/format.h"
#include "core/interval.h"

#include <cfloat>
#include <optional>

namespace ulpscope {

enum class Special : uint8_t { SpuriousNaN, MissingNaN, SpuriousInf, MissingInf, ZeroSign };
constexpr size_t specialKinds = 5;
constexpr std::array<const char *, specialKinds> specialNames{"spurious_nan", "missing_nan", "spurious_inf",
                                                              "missing_inf", "zero_sign"};
inline const char *specialName(Special special) { return specialNames[static_cast<size_t>(special)]; }

enum class Region : uint8_t { Normal, Subnormal };
constexpr std::array<Region, 2> allRegions{Region::Normal, Region::Subnormal};
constexpr std::array<const char *, 2> regionNames{"normal", "subnormal"};
inline const char *regionName(Region region) { return regionNames[static_cast<size_t>(region)]; }

/// A norm is judged through one part of its result, which stands as `got` and `want`. This is the other part.
struct OtherPart {
  /// `Whole` for any figure but a norm, which has no other part.
  Part part = Part::Whole;
  Bits got = 0;
  Bits want = 0;

  bool exists() const { return part != Part::Whole; }
  /// From the part that stands for them both.
  Number wholeGot(Bits leading) const { return part == Part::Real ? Number{got, leading} : Number{leading, got}; }
  Number wholeWant(Bits leading) const { return part == Part::Real ? Number{want, leading} : Number{leading, want}; }
  auto operator<=>(const OtherPart &) const = default;
};

/// What is right for one input: exact = want + (offset ± doubt) · 2^unitExponent. All but `offset` is certain.
struct Expected {
  Bits want = 0;
  double offset = 0;
  double doubt = 0;
  int unitExponent = 0;
  Region region = Region::Normal;
  /// The input has no defined answer.
  bool skipped = false;
  /// Skipped because the reference could not be certain.
  bool undecided = false;
  /// Skipped because a step of the kernel's own is poison.
  bool isPoison = false;
  /// `want` is a zero, and the other one is as right.
  bool isEitherZero = false;
  /// Skipped until a result chooses between two one-sided derivatives. `want` is the one from above.
  bool isKink = false;
  /// The one from below was chosen.
  bool isFromBelow = false;
  bool fromMpfr = false;
  /// It overflowed to the largest value, or fell below a format with no zero. Then `want` stands for the exact value.
  bool isClamped = false;
  /// The exact value is too close to `want` to tell on which side it lies. So this holds only for a result that is
  /// `want`.
  bool isTentative = false;
  /// Their distance is zero, to the nearest double.
  bool isNearlyExact = false;
  OtherPart other;

  /// `want` is the exact value, or stands for it.
  bool isExact() const { return isClamped || (doubt == 0 && offset == 0); }
  /// It cannot be judged, and that is no reason to pass it.
  bool failsGate() const { return undecided || isPoison; }
};

/// A result, or the part of it that is judged, with what is expected of that.
struct Attempt {
  Bits got = 0;
  Expected expected;
};

inline std::optional<Special> specialMismatch(const Format &format, Bits got, Bits want) {
  if (got == want || !format.isFloat())
    return std::nullopt;
  if (format.isNaN(want))
    return format.isNaN(got) ? std::nullopt : std::optional(Special::MissingNaN);
  if (format.isNaN(got))
    return Special::SpuriousNaN;
  if (!format.isFinite(want))
    return Special::MissingInf;
  if (!format.isFinite(got))
    return Special::SpuriousInf;
  return format.isZero(got) && format.isZero(want) ? std::optional(Special::ZeroSign) : std::nullopt;
}

/// A result's bits, with all NaNs alike.
inline Bits canonical(const Format &format, Bits bits) {
  return format.isFloat() && format.isNaN(bits) ? format.quietNaN() : bits;
}

inline uint64_t stepsBetween(const Format &format, Bits a, Bits b) {
  const int64_t from = format.ordinal(a);
  const int64_t to = format.ordinal(b);
  return static_cast<uint64_t>(std::max(from, to)) - static_cast<uint64_t>(std::min(from, to));
}

/// In ULP: at more than this, fewer than half of a result's bits are right.
inline double halfOfBits(const Format &format) { return powerOfTwo(format.precision / 2); }

/// Rounds to 24 significant bits, ties to even, and saturates at the largest double.
inline double to24Bits(double value) {
  constexpr int dropped = 29;
  Bits bits = std::bit_cast<Bits>(value);
  bits += (Bits{1} << (dropped - 1)) - 1 + ((bits >> dropped) & 1);
  return std::min(std::bit_cast<double>(bits >> dropped << dropped), DBL_MAX);
}

/// An error as it is kept: to the nearest 2^-20, or to 24 significant bits where that is coarser.
inline double keptFigure(double ulp) { return ulp < 16 ? (ulp + 0x1p32) - 0x1p32 : to24Bits(ulp); }

/// Half the distance from a kept figure to the next one up.
inline double halfQuantum(double figure) {
  return std::max(0x1p-21, std::bit_cast<double>(std::bit_cast<Bits>(figure) >> 52 << 52) * 0x1p-24);
}

/// The kept figure lies from `low` to `high`.
struct FigureBounds {
  double low;
  double high;

  static FigureBounds around(double error, double doubt) {
    // `error` comes of at most three roundings.
    return {keptFigure(std::max((error * (1 - 0x1p-50)) - doubt, 0.0)), keptFigure((error * (1 + 0x1p-50)) + doubt)};
  }
  bool certain() const { return low == high; }
};

/// got - exact in ulps, give or take `expected.doubt`, for finite `got` and `want`.
inline double signedError(const Format &format, const Expected &expected, Bits got) {
  double units = 0;
  if (got != expected.want) {
    const double gotValue = format.toDouble(got);
    const double wantValue = format.toDouble(expected.want);
    // Near the top of f64 the difference itself could overflow.
    const int halved = expected.unitExponent > 0 ? 1 : 0;
    units =
        scaled((gotValue * powerOfTwo(-halved)) - (wantValue * powerOfTwo(-halved)), halved - expected.unitExponent);
  }
  return units - expected.offset;
}

inline double roughError(const Format &format, const Expected &expected, Bits got) {
  return std::abs(signedError(format, expected, got));
}

inline FigureBounds figureBounds(const Format &format, const Expected &expected, Bits got) {
  return FigureBounds::around(roughError(format, expected, got), expected.doubt);
}

/// Of |got - exact|.
inline Interval absoluteBounds(const Format &format, const Expected &expected, Bits got) {
  double error = roughError(format, expected, got);
  int unit = expected.unitExponent;
  // Too many ulps for a double, so `want` is as good as the exact value.
  if (!std::isfinite(error)) {
    error = std::abs(format.toDouble(got) - format.toDouble(expected.want));
    unit = 0;
  }
  const double low = std::max((error * (1 - 0x1p-50)) - expected.doubt, 0.0);
  const double high = (error * (1 + 0x1p-50)) + expected.doubt;
  return {std::min(scaled(low, unit), DBL_MAX), std::min(scaled(high, unit), DBL_MAX)};
}

/// All that the measure says of one result.
struct Verdict {
  Bits want = 0;
  bool skipped = false;
  std::optional<Special> special;
  bool wrong = false;
  /// Only where `got` and `want` are both finite floats, and there is no special mismatch.
  std::optional<double> ulp;
  uint64_t steps = 0;
  OtherPart other;
};

} // namespace ulpscope
