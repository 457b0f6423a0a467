// The values that one operand may take, cut into binades.
#pragma once

#include "core/random.h"
#include "core/value.h"

namespace ulpscope {

class Domain {
public:
  /// Bit patterns from `first` to `last`, both included.
  struct Piece {
    Bits first;
    Bits last;

    Bits draw(Random &random) const { return first + random.below(last - first + 1); }
  };

  Domain(const Format &format, const Range &range);

  const Format &format() const { return *type; }
  const Range &range() const { return bounds; }
  /// The ends that the inputs' identity and the edge cases come of. All of an integer type has the same ones with a
  /// sign and without, since it has the same bit patterns.
  Range ends() const { return bounds == wholeRange(*type) ? wholeRange(signedFormat(*type)) : bounds; }
  bool contains(Bits bits) const {
    return bounds.contains(*type, bits) && !(type->standsForNegativeZero(bits) && passesOverNaN());
  }
  /// How many values there are; a double, since it may be 2^64.
  double size() const;
  /// The values in ascending order of bit pattern: number `index`, and those that follow it without a gap.
  Piece from(uint64_t index) const;
  /// The number of a value that it holds.
  uint64_t indexOf(Bits bits) const;
  uint64_t lastIndex() const { return indexOf(halves.back().last); }

  /// One piece for each sign and binade, those of subnormals too; zero, infinity and the NaNs have their own.
  const std::vector<Piece> &binades() const { return pieces; }
  /// A value from any binade.
  Bits drawAny(Random &random) const { return random.pick(pieces).draw(random); }
  /// Near 1, where functions do most of their changing.
  bool isModerate(Bits bits) const;
  /// A value from such a binade; from any, if there is none.
  Bits drawModerate(Random &random) const { return random.pick(moderate.empty() ? pieces : moderate).draw(random); }

  /// Uses up the random numbers that either of those would.
  static void skipDraw(Random &random) {
    random.next();
    random.next();
  }

private:
  bool passesOverNaN() const;
  std::vector<Piece> halvesBySign() const;
  std::vector<Piece> halvesByTopBit() const;

  const Format *type;
  Range bounds;
  /// The values whose top bit is clear, then those where it is set.
  std::vector<Piece> halves;
  std::vector<Piece> pieces;
  std::vector<Piece> moderate;
};

} // namespace ulpscope
