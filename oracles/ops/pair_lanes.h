// Arithmetic on vectors of numbers that are each the sum of two doubles. Highway includes it once for each instruction
// set.
#if defined(ULPSCOPE_PAIR_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef ULPSCOPE_PAIR_LANES
#undef ULPSCOPE_PAIR_LANES
#else
#define ULPSCOPE_PAIR_LANES
#endif

#include "oracles/ops/precise_constants.h"

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ulpscope::precise::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<double, 8>;
using Words = hn::RebindToUnsigned<Tag>;
using Real = hn::Vec<Tag>;
using Mask = hn::Mask<Tag>;

struct Pair {
  Real head;
  Real tail;
};

HWY_INLINE Real real(double value) { return hn::Set(Tag(), value); }
HWY_INLINE Pair pair(Real value) { return {value, real(0)}; }
HWY_INLINE Pair pair(double value) { return pair(real(value)); }
HWY_INLINE Pair pair(Split value) { return {real(value.head), real(value.tail)}; }

HWY_INLINE Pair choose(Mask mask, Pair ifTrue, Pair ifFalse) {
  return {hn::IfThenElse(mask, ifTrue.head, ifFalse.head), hn::IfThenElse(mask, ifTrue.tail, ifFalse.tail)};
}

/// Knuth's two-sum.
HWY_INLINE Pair exactSum(Real a, Real b) {
  const Real sum = a + b;
  const Real partOfB = sum - a;
  return {sum, (a - (sum - partOfB)) + (b - partOfB)};
}

/// The same, where `a` is the larger.
HWY_INLINE Pair orderedSum(Real a, Real b) {
  const Real sum = a + b;
  return {sum, b - (sum - a)};
}

#if HWY_NATIVE_FMA
HWY_INLINE Pair exactProduct(Real a, Real b) { return {a * b, hn::MulSub(a, b, a * b)}; }
#else
/// Dekker's, from halves of 26 bits.
HWY_INLINE Pair halves(Real value) {
  const Real spread = value * real(0x1p27 + 1);
  const Real high = spread - (spread - value);
  return {high, value - high};
}

HWY_INLINE Pair exactProduct(Real a, Real b) {
  const Pair x = halves(a);
  const Pair y = halves(b);
  return {a * b, ((x.head * y.head) - (a * b)) + (x.head * y.tail) + (x.tail * y.head) + (x.tail * y.tail)};
}
#endif

/// By a power of two, or by a sign.
HWY_INLINE Pair scaledBy(Pair a, Real factor) { return {a.head * factor, a.tail * factor}; }
HWY_INLINE Pair operator-(Pair a) { return scaledBy(a, real(-1)); }

/// Within 2^-104 of the larger operand.
HWY_INLINE Pair operator+(Pair a, Pair b) {
  const Pair sum = exactSum(a.head, b.head);
  return exactSum(sum.head, sum.tail + (a.tail + b.tail));
}
HWY_INLINE Pair operator-(Pair a, Pair b) { return a + -b; }

HWY_INLINE Pair operator*(Pair a, Pair b) {
  const Pair product = exactProduct(a.head, b.head);
  return orderedSum(product.head, hn::MulAdd(a.head, b.tail, hn::MulAdd(a.tail, b.head, product.tail)));
}

HWY_INLINE Pair operator/(Pair a, Pair b) {
  const Real first = a.head / b.head;
  const Pair back = exactProduct(first, b.head);
  const Real rest = ((a.head - back.head) - back.tail) + (a.tail - (first * b.tail));
  return orderedSum(first, rest / b.head);
}

HWY_INLINE Pair squareRoot(Pair a) {
  const Real first = hn::Sqrt(a.head);
  const Pair back = exactProduct(first, first);
  return orderedSum(first, (((a.head - back.head) - back.tail) + a.tail) / (first + first));
}

/// The terms from `preciseTerms` on are so small that doubles will do. Each coefficient outweighs all the terms after
/// it.
template <size_t Size>
HWY_INLINE Pair polynomial(Pair x, const std::array<Split, Size> &coefficients, size_t preciseTerms) {
  Pair sum = pair(0);
  for (size_t k = Size; k-- > preciseTerms;)
    sum.head = hn::MulAdd(sum.head, x.head, real(coefficients[k].head));
  for (size_t k = preciseTerms; k-- > 0;) {
    const Pair product = exactProduct(sum.head, x.head);
    const Pair heads = orderedSum(real(coefficients[k].head), product.head);
    const Real small = hn::MulAdd(sum.head, x.tail, product.tail) + real(coefficients[k].tail);
    sum = {heads.head, hn::MulAdd(sum.tail, x.head, heads.tail + small)};
  }
  return orderedSum(sum.head, sum.tail);
}

/// For a magnitude under 2^51.
HWY_INLINE Real nearestInteger(Real value) { return (value + real(0x1.8p52)) - real(0x1.8p52); }

/// For an integer in the normal range.
HWY_INLINE Real twoToThe(Real exponent) {
  return hn::BitCast(Tag(), hn::ShiftLeft<52>(hn::BitCast(Words(), exponent + real(0x1p52 + 1023))));
}

/// Of a positive normal number.
HWY_INLINE Real exponentOf(Real value) {
  const Real field = hn::BitCast(Tag(), hn::ShiftRight<52>(hn::BitCast(Words(), value)));
  return hn::Or(field, real(0x1p52)) - real(0x1p52 + 1023);
}

/// `places` holds integers, from 0 to the end of the table.
template <size_t Size> HWY_INLINE Pair lookUp(const std::array<Split, Size> &table, Real places) {
  const hn::RebindToSigned<Tag> integers;
  // The low bits of this sum count doubles.
  const Real shifted = places + places + real(0x1p52);
  const auto indices = hn::BitCast(integers, shifted) - hn::BitCast(integers, real(0x1p52));
  return {hn::GatherIndex(Tag(), &table[0].head, indices), hn::GatherIndex(Tag(), &table[0].tail, indices)};
}

} // namespace ulpscope::precise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
