// Number formats as values, and what can be read off a bit pattern.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <compare>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ulpscope {

/// A value of some format, in the low bits.
using Bits = uint64_t;

/// Only the room in an `Input`: no file, hash or calling convention depends on it.
constexpr size_t maxOperands = 8;
/// The operands of one evaluation. Unused places hold 0.
using Input = std::array<Bits, maxOperands>;

/// 2^exponent, for an exponent in the normal range of a double.
inline double powerOfTwo(int exponent) { return std::bit_cast<double>(static_cast<Bits>(exponent + 1023) << 52); }

/// `std::ldexp` for exponents within ±2044, without the call.
inline double scaled(double value, int exponent) {
  return value * powerOfTwo(exponent / 2) * powerOfTwo(exponent - (exponent / 2));
}

struct Format {
  enum class Kind : uint8_t { Float, Integer, Boolean };

  /// Where a float keeps its NaNs. That also settles whether it has infinities and -0, and what overflow gives.
  enum class NaNs : uint8_t {
    /// As in IEEE 754. Overflow gives infinity.
    BeyondInfinity,
    /// In the last pattern of each sign. Overflow gives NaN.
    AllOnes,
    /// In the place of -0. Overflow gives NaN.
    AtNegativeZero,
    /// Overflow gives the largest value.
    None,
  };

  /// As MLIR has it, where an integer has no sign of its own: `i8` is signed or unsigned as its op reads it.
  std::string_view name;
  Kind kind = Kind::Float;
  int width = 0;
  /// Significant bits of a float, with the implicit one.
  int precision = 0;
  int bias = 0;
  NaNs nans = NaNs::BeyondInfinity;
  bool hasSign = true;
  /// If not, it has no subnormals either, and its first exponent field is an ordinary one.
  bool hasZero = true;
  /// Empty if LLVM IR can only hold its bits, in an integer.
  std::string_view llvmType;

  bool isFloat() const { return kind == Kind::Float; }
  bool isBoolean() const { return kind == Kind::Boolean; }
  bool isUnsigned() const { return kind == Kind::Integer && !hasSign; }
  /// Its name, with a `u` before that of an unsigned integer.
  std::string label() const { return (isUnsigned() ? "u" : "") + std::string(name); }
  size_t bytes() const { return (width + 7) / 8; }
  Bits mask() const { return ~Bits{0} >> (64 - width); }
  /// 0 if it has no sign.
  Bits signBit() const { return static_cast<Bits>(hasSign) << (width - 1); }
  bool isNegative(Bits bits) const { return (bits & signBit()) != 0; }
  /// An unsigned integer of 64 bits may not fit.
  int64_t toInteger(Bits bits) const { return static_cast<int64_t>((bits ^ signBit()) - signBit()); }

  // The rest is for floats.

  bool hasInfinity() const { return nans == NaNs::BeyondInfinity; }
  bool hasNaN() const { return nans != NaNs::None; }
  bool hasNegativeZero() const { return hasSign && hasZero && nans != NaNs::AtNegativeZero; }

  int fractionBits() const { return precision - 1; }
  Bits fractionMask() const { return (Bits{1} << fractionBits()) - 1; }
  Bits magnitudeMask() const { return mask() ^ signBit(); }
  int exponentFields() const { return exponentField(mask()) + 1; }
  int minExponent() const { return firstNormalField() - bias; }
  int maxExponent() const { return exponentField(largest()) - bias; }
  Bits magnitude(Bits bits) const { return bits & magnitudeMask(); }
  int exponentField(Bits bits) const { return static_cast<int>(magnitude(bits) >> fractionBits()); }
  int firstNormalField() const { return hasZero ? 1 : 0; }
  Bits smallestNormal() const { return static_cast<Bits>(firstNormalField()) << fractionBits(); }

  Bits largest() const {
    if (hasInfinity())
      return magnitudeMask() - fractionMask() - 1;
    return nans == NaNs::AllOnes ? magnitudeMask() - 1 : magnitudeMask();
  }

  /// What a positive overflow rounds to.
  Bits overflow() const { return hasNaN() ? largest() + 1 : largest(); }
  Bits quietBit() const { return hasInfinity() ? smallestNormal() >> 1 : 0; }
  Bits quietNaN() const { return overflow() | quietBit(); }

  bool standsForNegativeZero(Bits bits) const { return nans == NaNs::AtNegativeZero && bits == signBit(); }
  bool isFinite(Bits bits) const { return magnitude(bits) <= largest() && !standsForNegativeZero(bits); }
  bool isInfinite(Bits bits) const { return hasInfinity() && magnitude(bits) == overflow(); }
  bool isNaN(Bits bits) const { return hasInfinity() ? magnitude(bits) > overflow() : !isFinite(bits); }
  bool isSignalling(Bits bits) const { return hasInfinity() && isNaN(bits) && (bits & quietBit()) == 0; }
  bool isZero(Bits bits) const { return magnitude(bits) == 0 && hasZero && !standsForNegativeZero(bits); }
  bool isSubnormal(Bits bits) const { return magnitude(bits) != 0 && magnitude(bits) < smallestNormal(); }
  bool isNormal(Bits bits) const { return isFinite(bits) && magnitude(bits) >= smallestNormal(); }

  /// Counts representable values from zero; both zeros are 0.
  int64_t ordinal(Bits bits) const {
    const auto count = static_cast<int64_t>(magnitude(bits));
    return isNegative(bits) ? -count : count;
  }

  /// Orders the values of any format, with -0 just below +0. NaNs lie beyond the infinities.
  int64_t rank(Bits bits) const {
    if (!isFloat())
      return toInteger(bits ^ rankOffset());
    return isNegative(bits) ? ordinal(bits) - 1 : ordinal(bits);
  }

  Bits fromRank(int64_t rank) const {
    if (isFloat() && rank < 0)
      return signBit() | static_cast<Bits>(~rank);
    return (static_cast<Bits>(rank) ^ rankOffset()) & mask();
  }

  /// Exact for floats, and for integers of up to 53 bits. As in MLIR, an i1 that is true is -1.
  double toDouble(Bits bits) const {
    if (!isFloat())
      return isUnsigned() ? static_cast<double>(bits) : static_cast<double>(toInteger(bits));
    if (width == 64)
      return std::bit_cast<double>(bits);
    double value = isNaN(bits) ? NAN : INFINITY;
    if (isFinite(bits)) {
      const int binade = std::max(exponentField(bits) - firstNormalField(), 0);
      const auto significand = static_cast<int64_t>(magnitude(bits) + missingZero() - startOfBinade(binade));
      value = static_cast<double>(significand) * powerOfTwo(binade + minExponent() - fractionBits());
    }
    // With no branch, which samples of either sign would mispredict.
    const Bits sign = static_cast<Bits>(isNegative(bits)) << 63;
    return std::bit_cast<double>(std::bit_cast<Bits>(value) | sign);
  }

  /// The exponent of one ulp at a value whose own exponent is `exponent`.
  int unitExponent(int exponent) const { return std::max(exponent, minExponent()) - fractionBits(); }

  /// The float ±units · 2^unitExponent, where `units` is at most 2^precision. Too large a value overflows.
  Bits compose(bool negative, uint64_t units, int unitExponent) const {
    const int binade = unitExponent + fractionBits() - minExponent();
    if (binade >= exponentFields())
      return withSign(overflow(), negative);
    const Bits bits = std::max(startOfBinade(binade) + units, missingZero()) - missingZero();
    return withSign(std::min(bits, overflow()), negative);
  }

  /// `bits` is not negative. Without -0 a zero stays as it is, and without a sign a negative is NaN.
  Bits withSign(Bits bits, bool negative) const {
    if (hasNegativeZero())
      return bits | (negative ? signBit() : 0);
    if (!negative || isZero(bits))
      return bits;
    return hasSign ? bits | signBit() : quietNaN();
  }

  /// Rounds to nearest, ties to even: as `BigFloat::nearest`, with no allocation.
  Bits nearest(double value) const;
  /// False where rounding has no answer: for a NaN, a zero or a negative, in a format that has none.
  bool expresses(double value) const;
  /// Whether every value of the other is one of its own.
  bool holds(const Format &other) const {
    const bool hasRange = maxExponent() >= other.maxExponent() && minExponent() <= other.minExponent();
    return precision >= other.precision && hasRange;
  }

private:
  /// Ranks are signed, so those of the widest unsigned integer begin at -2^63.
  Bits rankOffset() const { return isUnsigned() && width == 64 ? Bits{1} << 63 : 0; }
  Bits startOfBinade(int binade) const { return static_cast<Bits>(binade) << fractionBits(); }
  /// How far the patterns lag behind those of a format that begins with zero and the subnormals.
  Bits missingZero() const { return hasZero ? 0 : fractionMask() + 1; }
};

/// The types that can be measured.
std::span<const Format> allFormats();
const Format &findFormat(std::string_view name);
const Format &booleanFormat();
/// One of `allFormats`, or the boolean one, or null.
const Format *formatNamed(std::string_view name);
/// Any format, by its `label`.
const Format &findLabelled(std::string_view label);
/// An integer of the same width with no sign. Any other format is its own.
const Format &unsignedFormat(const Format &format);
/// The format that has this one's name, and reads an integer's top bit as its sign.
const Format &signedFormat(const Format &format);

/// An operand as users count them.
struct WholeOperand {
  /// In an `Input`. The imaginary part of a complex one has the next.
  size_t place = 0;
  const Format *format = nullptr;
  bool isComplex = false;

  /// As MLIR has it: "f32" or "complex<f32>".
  std::string typeName() const;
};

/// What an operand is to a function of rows. All rows share their weights, which are as many as a row's values.
enum class RowRole : uint8_t { Row, Weights, Scalar };

/// The formats of a cell's operands and result. Each part of a complex operand counts as an operand here.
struct Signature {
  std::vector<const Format *> operands;
  const Format *result = nullptr;
  /// A bit for each place at which a complex operand begins.
  unsigned complexPlaces = 0;
  /// Then `result` is the format of each part.
  bool givesComplex = false;
  /// Of a function of rows: one for each operand.
  std::vector<RowRole> roles;
  /// Otherwise it gives one value for a row.
  bool givesRow = false;

  size_t arity() const { return operands.size(); }
  bool isOfRows() const { return !roles.empty(); }
  /// The first that is a row.
  size_t leadOperand() const { return std::ranges::find(roles, RowRole::Row) - roles.begin(); }
  size_t resultsInRow(size_t length) const { return givesRow ? length : 1; }
  bool hasComplex() const { return complexPlaces != 0 || givesComplex; }
  std::vector<WholeOperand> wholeOperands() const;
  void addOperand(const Format &format, bool isComplex);
  /// The parts of a complex result stand together, as they do in C.
  size_t resultParts() const { return givesComplex ? 2 : 1; }
  size_t resultBytes() const { return resultParts() * result->bytes(); }
  /// "f32", "ui8", "complex<f32>" or "row<f32>".
  std::string resultLabel() const;
  /// Whether every format has at most 32 bits.
  bool isNarrow() const {
    const auto fitsWord = [](const Format *format) { return format->width <= 32; };
    return fitsWord(result) && std::ranges::all_of(operands, fitsWord);
  }
  /// Whether no operand, nor the result, is a NaN or an infinity.
  bool isAllFinite(const Input &input, Bits value) const;
  /// The names of the operands' formats, and then of the result's.
  std::vector<std::string_view> names() const;
  /// The labels of the whole operands, and then of the result.
  std::vector<std::string> labels() const;
  /// With the `signedFormat` of each, as MLIR's types are read.
  Signature allSigned() const;

  bool operator==(const Signature &) const = default;
  std::strong_ordering operator<=>(const Signature &other) const;
};

} // namespace ulpscope
