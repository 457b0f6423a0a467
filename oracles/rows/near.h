// Pairs of doubles with a bound on their error. A long sum loses next to nothing in them, and infinities and NaNs are
// values like any other. There is no branch, so that a loop over them can be vectorised.
#pragma once

#include <cmath>

// Truth values are joined by & and |, which do not branch.
// NOLINTBEGIN(readability-implicit-bool-conversion)
#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wbitwise-instead-of-logical"
#endif
namespace ulpscope {

/// The value is within `radius` of head + tail, where the tail is at most half an ulp of the head. A radius that is NaN
/// says nothing. A head that is not finite is the value itself, with a radius of 0.
///
/// A radius is itself rounded at each step. `radiusSlack` covers that for 2^40 steps.
struct Near {
  double head = 0;
  double tail = 0;
  double radius = 0;

  static constexpr double radiusSlack = 1.001;

  bool isKnown() const { return radius >= 0; }
  bool isFinite() const { return std::abs(head) < INFINITY; }
  /// It is just its head.
  bool isExact() const { return std::abs(tail) + radius == 0; }
  /// Or it is surely zero, or NaN.
  bool hasSign() const { return !(std::abs(head) <= 2 * radius) | isExact(); }
};

constexpr Near unknownNear{NAN, 0, NAN};

inline Near choose(bool condition, const Near &ifTrue, const Near &ifFalse) {
  return {condition ? ifTrue.head : ifFalse.head, condition ? ifTrue.tail : ifFalse.tail,
          condition ? ifTrue.radius : ifFalse.radius};
}

namespace nearness {

/// Far above what an underflow loses, and far below what a type of 32 bits can show.
constexpr double underflow = 0x1p-500;

/// Exact, unless it overflows. Then the tail is NaN, and the radius becomes so too.
inline Near sumOf(double a, double b, double radius) {
  const double sum = a + b;
  const double partOfB = sum - a;
  const double lost = (a - (sum - partOfB)) + (b - partOfB);
  // Adding +0 would take the sign from a zero.
  return {b == 0 ? a : sum, lost, radius + (0 * std::abs(lost))};
}

/// That of an op whose value follows from the signs of its operands, as beside an infinity.
inline Near bySigns(double value, const Near &a, const Near &b) {
  const bool isSure = (a.hasSign() & b.hasSign()) | std::isnan(a.head) | std::isnan(b.head);
  return choose(isSure & a.isKnown() & b.isKnown(), {value}, unknownNear);
}

inline double lostToUnderflow(double value, const Near &a, const Near &b) {
  const bool isSafe = (std::abs(value) > underflow) & a.isExact() & b.isExact();
  return isSafe ? 0 : underflow;
}

} // namespace nearness

inline Near operator-(const Near &a) { return {-a.head, -a.tail, a.radius}; }

inline Near operator+(const Near &a, const Near &b) {
  using namespace nearness;
  const double sum = a.head + b.head;
  const double lost = sumOf(a.head, b.head, 0).tail;
  const double tails = std::abs(a.tail) + std::abs(b.tail);
  const double rounding = tails == 0 ? 0 : 0x1p-52 * (tails + std::abs(lost));
  const Near finite = sumOf(sum, a.tail + b.tail + lost, a.radius + b.radius + rounding);
  return choose(a.isFinite() & b.isFinite(), finite, choose(a.isKnown() & b.isKnown(), {sum}, unknownNear));
}

inline Near operator-(const Near &a, const Near &b) { return a + -b; }

inline Near operator*(const Near &a, const Near &b) {
  using namespace nearness;
  const double product = a.head * b.head;
  const double lost = std::fma(a.head, b.head, -product);
  const double crossed = std::abs(a.head * b.tail) + std::abs(a.tail * b.head);
  // This covers the product of the tails too.
  const double rounding = crossed == 0 ? 0 : 0x1p-50 * (crossed + std::abs(lost));
  const double inherited = (std::abs(a.head) * b.radius) + ((std::abs(b.head) + b.radius) * a.radius);
  const Near finite = sumOf(product, lost + (a.head * b.tail) + (a.tail * b.head),
                            inherited + rounding + lostToUnderflow(product, a, b));
  const bool hasZero = ((a.head == 0) & a.isExact()) | ((b.head == 0) & b.isExact());
  const bool areFinite = a.isFinite() & b.isFinite();
  const Near ofZero = choose(a.isKnown() & b.isKnown(), {product}, unknownNear);
  return choose(areFinite, choose(hasZero, ofZero, finite), bySigns(product, a, b));
}

inline Near operator/(const Near &a, const Near &b) {
  using namespace nearness;
  // a / b = quotient + (a - quotient · b) / b. With a radius under 2^-20 of it, b is at least this share of its head.
  constexpr double leastShare = 1 - 0x1p-19;
  const double quotient = a.head / b.head;
  const double rest = std::fma(-quotient, b.head, a.head);
  const double ofTail = quotient * b.tail;
  const double size = std::abs(rest) + std::abs(a.tail) + std::abs(ofTail);
  const double doubt =
      a.radius + ((std::abs(quotient) * (1 + 0x1p-50)) * b.radius) + (0x1p-50 * size) + lostToUnderflow(a.head, a, b);
  const double radius = (doubt / (std::abs(b.head) * leastShare)) + lostToUnderflow(quotient, a, b);
  const Near finite = choose(b.radius < 0x1p-20 * std::abs(b.head),
                             sumOf(quotient, (rest + a.tail - ofTail) / b.head, radius), unknownNear);
  const bool hasZero = ((a.head == 0) & a.isExact()) | ((b.head == 0) & b.isExact());
  return choose(a.isFinite() & b.isFinite() & !hasZero, finite, bySigns(quotient, a, b));
}

/// Its head has the sign of a - b, is 0 if they are equal, and is NaN if they are unordered.
inline Near orderOf(const Near &a, const Near &b) {
  const Near gap = a - b;
  const Near order = choose((a.head == b.head) & !a.isFinite(), {0, 0, gap.radius}, gap);
  return choose(order.hasSign() & order.isKnown(), {order.head}, unknownNear);
}

/// If it is not known which is larger, it lies within the larger radius of the one with the larger pair.
inline Near largerOf(const Near &a, const Near &b, bool passesNaN) {
  const bool areZeros = (a.head == 0) & (b.head == 0);
  const bool isAbove = (a.head > b.head) | ((a.head == b.head) & (a.tail >= b.tail));
  const bool isNaNTaken = passesNaN ? std::isnan(a.head) : std::isnan(b.head);
  Near larger = choose((areZeros ? std::signbit(b.head) : isAbove) | isNaNTaken, a, b);
  const double radius = a.radius > b.radius ? a.radius : b.radius;
  larger.radius = (larger.isFinite() & !orderOf(a, b).isKnown()) ? radius : larger.radius;
  return choose(a.isKnown() & b.isKnown(), larger, unknownNear);
}

} // namespace ulpscope
#ifdef __clang__
#pragma clang diagnostic pop
#endif
// NOLINTEND(readability-implicit-bool-conversion)
