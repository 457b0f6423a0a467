// The vector loops over slices of brackets, in the widest instruction set that this CPU has.
#pragma once

#include "oracles/ops/bracket.h"

namespace ulpscope {

struct Brackets : SlicesOf<Bracket> {
  explicit Brackets(size_t count) : count(count) {}
  // NOLINTNEXTLINE(bugprone-copy-constructor-init): the assignment copies the places in use.
  Brackets(const Brackets &other) : count(other.count) { *this = other; }
  ~Brackets() = default;

  /// Only the places in use, which may be very few.
  Brackets &operator=(const Brackets &other) {
    if (this == &other)
      return *this;
    count = other.count;
    std::copy_n(other.head.begin(), count, head.begin());
    std::copy_n(other.low.begin(), count, low.begin());
    std::copy_n(other.high.begin(), count, high.begin());
    return *this;
  }

  size_t count;
};

// Each does for every place what the function of that name does for one.
namespace slices {

/// `sign` is that of one of the four operators.
Brackets arithmetic(char sign, const Brackets &a, const Brackets &b);
Brackets exactly(const Slice<double> &values, size_t count);
Brackets between(const Slice<double> &a, const Slice<double> &b, double error, size_t count);
/// `least` and `most`.
void endsOf(const Brackets &values, Slice<double> &least, Slice<double> &most);
/// A condition holds where it is not zero.
Brackets choose(const Slice<double> &conditions, const Brackets &ifTrue, const Brackets &ifFalse);
/// Unknown where the condition is.
Brackets selectIfKnown(const Brackets &conditions, const Brackets &ifTrue, const Brackets &ifFalse);
/// One of `truths`, as each gap is below, at or above zero. Unknown where that is.
Brackets compare(const Brackets &gaps, const std::array<double, 3> &truths);
Brackets magnitude(const Brackets &values);
void estimatesOf(const Brackets &values, Estimates &estimates);

} // namespace slices

inline Brackets operator+(const Brackets &a, const Brackets &b) { return slices::arithmetic('+', a, b); }
inline Brackets operator-(const Brackets &a, const Brackets &b) { return slices::arithmetic('-', a, b); }
inline Brackets operator*(const Brackets &a, const Brackets &b) { return slices::arithmetic('*', a, b); }
inline Brackets operator/(const Brackets &a, const Brackets &b) { return slices::arithmetic('/', a, b); }

} // namespace ulpscope
