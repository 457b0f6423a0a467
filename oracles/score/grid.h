// The bins of a profile: sign and binade for one operand, and a coarser grid over the first two of several.
// For rows, family and length.
#pragma once

#include "core/rows.h"
#include "core/value.h"

namespace ulpscope {

class Grid {
public:
  /// Bands on each axis of the coarse grid: 16 of each sign.
  static constexpr uint32_t side = 32;

  explicit Grid(const Signature &signature);

  uint32_t size() const {
    if (isOfRows())
      return rowFamilyNames.size() * lengthBands;
    if (axes.size() > 1)
      return side * side;
    return axes[0].format->hasSign ? axes[0].size : axes[0].size / 2;
  }

  uint32_t binOf(const Input &input) const {
    const uint32_t first = axes[0].bandOf(input[0]);
    return axes.size() == 1 ? first : (first * side) + axes[1].bandOf(input[1]);
  }

  /// The same for many inputs.
  void binsOf(std::span<const Input> inputs, std::span<uint32_t> bins) const;

  /// This bin and those that touch it, on the same side of zero.
  std::vector<uint32_t> binsAround(uint32_t bin) const;
  /// The values of a bin, for each operand that the grid covers. It covers none of a row.
  std::vector<Range> ranges(uint32_t bin) const;
  /// "0x1p-1:0x1.fffffep-1", with ranges of two operands joined by " × ".
  std::string label(uint32_t bin) const;
  /// The values of one operand in one of its bands. Empty for a coarse band that a small type leaves empty.
  std::string bandLabel(size_t operand, uint32_t band) const;

private:
  struct Axis {
    /// An unsigned integer has the bands of the signed one, so those of its upper half are finest near its largest.
    const Format *format;
    /// How its values are written.
    const Format *shown;

    uint32_t size;
    /// The band of each binade, among the non-negative ones.
    std::vector<uint16_t> bands;
    /// `bandOf`, by all the bits above the fraction.
    std::vector<uint16_t> bandsOfFloats;

    Axis(const Format &own, bool coarse);
    /// A float's exponent field, or the length of an integer without its sign bits.
    int binadeOf(Bits bits) const {
      if (format->isFloat())
        return format->exponentField(bits);
      return static_cast<int>(std::bit_width(format->isNegative(bits) ? ~bits & format->mask() : bits));
    }
    uint32_t bandOf(Bits bits) const { return bands[binadeOf(bits)] + (format->isNegative(bits) ? size / 2 : 0); }
    Range range(uint32_t band) const;
    std::vector<uint32_t> bandsAround(uint32_t band) const;
  };

  bool isOfRows() const { return axes.empty(); }

  std::vector<Axis> axes;
};

} // namespace ulpscope
