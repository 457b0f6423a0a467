#include "corpus/domain.h"

namespace ulpscope {
namespace {

/// The last bit pattern of the binade that `bits` is in.
Bits binadeEnd(const Format &format, Bits bits) {
  const Bits sign = bits & format.signBit();
  const Bits magnitude = bits ^ sign;
  const auto filled = [](Bits value) { return value == 0 ? 0 : ~Bits{0} >> std::countl_zero(value); };
  if (!format.isFloat())
    return sign == 0 ? filled(bits) : format.mask() - (std::bit_floor(~bits & format.mask()));
  if (magnitude < format.smallestNormal())
    return sign | filled(magnitude);
  if (format.isInfinite(bits))
    return bits;
  const Bits end = bits | format.fractionMask();
  return format.isFinite(bits) ? std::min(end, sign | format.largest()) : end;
}

} // namespace

Domain::Domain(const Format &format, const Range &range) : type(&format), bounds(range) {
  halves = format.isUnsigned() ? halvesByTopBit() : halvesBySign();
  // The largest unsigned integers are drawn as densely as the small negative ones that have their bits.
  const Format &withSign = signedFormat(format);
  for (const Piece &half : halves) {
    for (Bits first = half.first;; first = pieces.back().last + 1) {
      pieces.push_back({first, std::min(binadeEnd(withSign, first), half.last)});
      if (isModerate(first))
        moderate.push_back(pieces.back());
      if (pieces.back().last == half.last)
        break;
    }
  }
}

bool Domain::isModerate(Bits bits) const {
  const double magnitude = std::abs(signedFormat(*type).toDouble(bits));
  return magnitude >= 0x1p-10 && magnitude < 0x1p10;
}

std::vector<Domain::Piece> Domain::halvesBySign() const {
  const int64_t low = type->rank(bounds.low);
  const int64_t high = type->rank(bounds.high);
  std::vector<Piece> found;
  if (high >= 0)
    found.push_back({type->fromRank(std::max<int64_t>(low, 0)), bounds.high});
  if (low < 0) {
    // A NaN in the place of -0 is no value between two numbers.
    const int64_t top = passesOverNaN() ? -2 : -1;
    const Bits nearZero = type->fromRank(std::min(high, top));
    found.push_back({std::min(bounds.low, nearZero), std::max(bounds.low, nearZero)});
  }
  return found;
}

std::vector<Domain::Piece> Domain::halvesByTopBit() const {
  const Bits top = signedFormat(*type).signBit();
  std::vector<Piece> found;
  for (const Range &part : unwrapped(*type, bounds)) {
    if (part.low < top)
      found.push_back({part.low, std::min(part.high, top - 1)});
    if (part.high >= top)
      found.push_back({std::max(part.low, top), part.high});
  }
  return found;
}

bool Domain::passesOverNaN() const {
  if (type->nans != Format::NaNs::AtNegativeZero)
    return false;
  const bool isAskedFor = bounds == wholeRange(*type) || type->isNaN(bounds.low) || type->isNaN(bounds.high);
  return !isAskedFor;
}

double Domain::size() const {
  double size = 0;
  for (const Piece &half : halves)
    size += static_cast<double>(half.last - half.first) + 1;
  return size;
}

uint64_t Domain::indexOf(Bits bits) const {
  const Piece &front = halves.front();
  if (bits >= front.first && bits <= front.last)
    return bits - front.first;
  return (front.last - front.first) + 1 + (bits - halves.back().first);
}

Domain::Piece Domain::from(uint64_t index) const {
  const Piece &front = halves.front();
  if (index <= front.last - front.first)
    return {front.first + index, front.last};
  return {halves.back().first + (index - (front.last - front.first) - 1), halves.back().last};
}

} // namespace ulpscope
