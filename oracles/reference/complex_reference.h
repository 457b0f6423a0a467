// What the three entries of a complex result share: a reference for each part, and the measure of the norm.
#pragma once

#include "oracles/reference/reference.h"

namespace ulpscope {

struct ComplexExpected {
  std::array<Expected, 2> parts;
  /// Only where the parts cannot tell which binade |exact| is in, and it has been asked for.
  std::optional<Expected> modulus;
};

struct ComplexSlice {
  ComplexExpected at(size_t i) const { return {{parts[0].at(i), parts[1].at(i)}, moduli[i]}; }
  const ExpectedSlice &of(Part part) const { return parts[part == Part::Imaginary ? 1 : 0]; }

  std::array<ExpectedSlice, 2> parts;
  std::array<std::optional<Expected>, sliceSize> moduli;
};

class ComplexReference {
public:
  /// `modulus` is that of |exact|.
  ComplexReference(const Reference &real, const Reference &imaginary, Reference modulus);

  const Reference &of(Part part) const { return parts[part == Part::Imaginary ? 1 : 0]; }

  void expect(const InputSlice &inputs, ComplexSlice &expected, bool isForNorm);
  ComplexExpected expect(const Input &input);
  /// For one entry. That of a norm has an `offset` that makes the error of its leading part the norm.
  Attempt attempt(Part part, const Input &input, const ComplexExpected &expected, Number got);

  // As those of `Reference`, for the attempt at a norm.
  double figure(const Input &input, const Expected &norm, Bits got);
  double absoluteError(const Input &input, const Expected &norm, Bits got);
  bool isClose(const Input &input, const Expected &norm, Bits got, double absolute, double relative);

private:
  using Both = std::array<Expected, 2>;

  /// |got - exact| and |exact|, rounded to odd.
  struct Distance {
    BigFloat error;
    BigFloat size;
  };

  bool rulesInputsOut() const { return parts[0].rulesInputsOut() || parts[1].rulesInputsOut(); }
  Expected decided(size_t part, const Input &input, const Expected &expected, Number got);
  Attempt attemptAtNorm(const Input &input, const Both &decided, std::optional<Expected> modulus, Number got);
  /// That of one ulp of |exact|. Nothing if that cannot be decided.
  std::optional<int> unitOf(const Input &input, const Both &both, std::optional<Expected> modulus);
  Distance distanceAt(const Input &input, Number got, mpfr_prec_t precision);
  /// With enough bits for any double.
  Distance distanceOf(const Input &input, const Expected &norm, Bits got);

  std::array<Reference, 2> parts;
  Reference ofModulus;
  const Format &format;
};

} // namespace ulpscope
