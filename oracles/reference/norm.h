// A complex result as its norm is judged and shown: through one leading part, with the other beside it.
#pragma once

#include "core/value.h"
#include "oracles/reference/measure.h"

namespace ulpscope {

struct LeadingPart {
  Bits got = 0;
  Bits want = 0;
  OtherPart other;
};

/// The part with a special mismatch, or else the finite one that is more steps off. A norm takes no notice of the sign
/// of a zero, so a leading zero of `want` gets that of `got`.
LeadingPart leadingPartOf(const Format &format, Number got, Number want);

std::string numberText(const Format &format, Number number, bool isComplex, ValueText text = valueText);
/// Complex, if there is another part.
std::string gotText(const Format &format, Bits got, const OtherPart &other, ValueText text = valueText);
std::string wantText(const Format &format, Bits want, const OtherPart &other, ValueText text = valueText);

} // namespace ulpscope
