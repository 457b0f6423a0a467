#include "oracles/reference/norm.h"

namespace ulpscope {
namespace {

struct Side {
  Side(const Format &format, Bits given, Bits right) : got(canonical(format, given)), want(canonical(format, right)) {
    if (format.isZero(got) && format.isZero(want))
      want = got;
    if (specialMismatch(format, got, want))
      claim = UINT64_MAX;
    else
      claim = format.isFinite(got) ? stepsBetween(format, got, want) : UINT64_MAX - 1;
  }

  Bits got;
  Bits want;
  /// The part with the larger one leads.
  uint64_t claim = 0;
};

} // namespace

std::string numberText(const Format &format, Number number, bool isComplex, ValueText text) {
  const std::string real = text(format, number.real);
  return isComplex ? complexText(real, text(format, number.imaginary)) : real;
}

LeadingPart leadingPartOf(const Format &format, Number got, Number want) {
  const Side real(format, got.real, want.real);
  const Side imaginary(format, got.imaginary, want.imaginary);
  if (imaginary.claim > real.claim)
    return {imaginary.got, imaginary.want, {Part::Real, real.got, real.want}};
  return {real.got, real.want, {Part::Imaginary, imaginary.got, imaginary.want}};
}

std::string gotText(const Format &format, Bits got, const OtherPart &other, ValueText text) {
  return numberText(format, other.wholeGot(got), other.exists(), text);
}

std::string wantText(const Format &format, Bits want, const OtherPart &other, ValueText text) {
  return numberText(format, other.wholeWant(want), other.exists(), text);
}

} // namespace ulpscope
