#include "oracles/score/oddness.h"

#include "core/rows.h"

#include <bit>
#include <cmath>

namespace ulpscope {
namespace {

/// How many binades lie between it and 2, which shows more than 1 does. A zero, an infinity or a NaN is furthest.
double oddnessOf(const Format &format, Bits bits) {
  constexpr double ofSpecialValue = 2000;
  if (!format.isFloat())
    return std::bit_width(format.isNegative(bits) ? ~bits & format.mask() : bits);
  if (!format.isFinite(bits) || format.isZero(bits))
    return ofSpecialValue;
  return std::abs(std::log2(std::abs(format.toDouble(bits))) - 1);
}

} // namespace

double oddnessOf(const Signature &signature, const Witness &witness) {
  if (signature.isOfRows())
    return static_cast<double>(RowName::of(witness.input).family);
  double sum = 0;
  for (size_t place = 0; place < signature.arity(); ++place)
    sum += oddnessOf(*signature.operands[place], witness.input[place]);
  return sum;
}

} // namespace ulpscope
