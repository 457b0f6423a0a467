#include "corpus/complex_cases.h"

#include <cmath>
#include <numbers>

namespace ulpscope {
namespace {

/// The squares of these overflow, are subnormal, and vanish.
std::array<double, 3> edgesOfSquare(const Format &format) {
  const int leastExponent = format.unitExponent(format.minExponent());
  return {powerOfTwo((format.maxExponent() + 1) / 2), 1.5 * powerOfTwo((format.minExponent() / 2) - 1),
          powerOfTwo((leastExponent / 2) - 1)};
}

std::vector<Bits> magnitudes(const Format &format) {
  const Bits one = format.nearest(1);
  std::vector<Bits> found{0,   1,       format.smallestNormal(), format.largest(), format.overflow(), one - 1,
                          one, one + 1, format.quietNaN()};
  // e^x has just overflowed here, and half of it has not.
  const double ofExponential = std::ceil((format.maxExponent() + 1) * std::numbers::ln2 * 2) / 2;
  const int precision = format.precision;
  for (const double value : {0x1p-30, 0x1p-20, powerOfTwo(-precision), powerOfTwo(-precision / 2), 0.5, 2.0, 4.0,
                             std::numbers::pi / 2, std::numbers::pi, powerOfTwo(precision / 2), powerOfTwo(precision),
                             ofExponential / 2, ofExponential, 2 * ofExponential, powerOfTwo(format.maxExponent())})
    found.push_back(format.nearest(value));
  for (const double value : edgesOfSquare(format))
    found.push_back(format.nearest(value));
  return found;
}

void addWithEverySign(const Format &format, Number number, std::vector<Number> &cases) {
  for (const Bits ofReal : {Bits{0}, format.signBit()})
    for (const Bits ofImaginary : {Bits{0}, format.signBit()})
      cases.push_back({number.real ^ ofReal, number.imaginary ^ ofImaginary});
}

/// `t` is the tangent of half the angle. With it no sine is needed, which could differ between machines.
void addCircles(const Format &format, double t, std::vector<Number> &cases) {
  const double sine = 2 * t / (1 + (t * t));
  const double belowOne = t * sine;
  const Number onCircle{format.nearest(1 - belowOne), format.nearest(sine)};
  addWithEverySign(format, onCircle, cases);
  addWithEverySign(format, {onCircle.imaginary, onCircle.real}, cases);
  // The real parts of log1p and of expm1 cancel here.
  addWithEverySign(format, {format.nearest(belowOne), onCircle.imaginary}, cases);
}

} // namespace

std::vector<Number> complexCases(const Format &format) {
  constexpr int angles = 24;
  std::vector<Number> cases;
  const std::vector<Bits> sizes = magnitudes(format);
  for (const Bits real : sizes)
    for (const Bits imaginary : sizes)
      addWithEverySign(format, {real, imaginary}, cases);
  for (int step = 1; step < angles; ++step)
    addCircles(format, static_cast<double>(step) / angles, cases);
  for (int bit = 5; bit <= format.precision; bit += 2)
    addCircles(format, 1.25 * powerOfTwo(-bit), cases);
  return cases;
}

std::vector<Number> fewComplexCases(const Format &format) {
  const Bits minus = format.signBit();
  const Bits one = format.nearest(1);
  const std::array plain{Bits{0},          minus, one, format.nearest(-2), format.overflow(), format.overflow() | minus,
                         format.quietNaN()};
  std::vector<Number> cases{{format.nearest(0.6), format.nearest(0.8)}, {one + 1, one - 1}, {one - 1, one + 1}};
  for (const Bits real : plain)
    for (const Bits imaginary : plain)
      cases.push_back({real, imaginary});
  std::vector<Bits> sizes{1, format.smallestNormal(), format.largest()};
  for (const double value : {edgesOfSquare(format)[0], edgesOfSquare(format)[2], 0x1p-12, 0.5, 3.0})
    sizes.push_back(format.nearest(value));
  for (const Bits size : sizes)
    cases.insert(cases.end(), {{size, size}, {size | minus, size}, {size, 0}, {size, one}, {one | minus, size}});
  return cases;
}

} // namespace ulpscope
