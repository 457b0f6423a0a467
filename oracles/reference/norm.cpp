#include "oracles/reference/norm.h"

namespace ulpscope {
namespace {

struct Side {
  Side(const Format &format, Bits given, Bits right) : got(canonical(format, given)), want(canonical(format, right)) {
    const bool areZeros = format.isZero(got) && format.isZero(want);
    judgedWant = areZeros ? got : want;
    const uint64_t steps = format.isFinite(got) ? stepsBetween(format, got, want) : 0;
    claim = {specialMismatch(format, got, judgedWant).has_value(), format.isFinite(got), steps, judgedWant == want};
  }

  Bits got;
  Bits want;
  Bits judgedWant = 0;
  /// The part with the larger one leads.
  std::tuple<bool, bool, uint64_t, bool> claim;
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
    return {imaginary.got, imaginary.judgedWant, {Part::Real, real.got, real.want}};
  return {real.got, real.judgedWant, {Part::Imaginary, imaginary.got, imaginary.want}};
}

std::string gotText(const Format &format, Bits got, const OtherPart &other, ValueText text) {
  return numberText(format, other.wholeGot(got), other.exists(), text);
}

std::string wantText(const Format &format, Bits want, const OtherPart &other, ValueText text) {
  return numberText(format, other.wholeWant(want), other.exists(), text);
}

} // namespace ulpscope
