#include "drivers/libdevice/ptx_formulas.h"

#include "drivers/llvm/float_formulas.h"

namespace ulpscope {
namespace {

Expr zeroWithSignOf(Expr x) { return x.like(0).apply(llvm::Intrinsic::copysign, {x}); }

} // namespace

Expr roundedSum(Expr x, Expr y, PtxRounding rounding) {
  using enum PtxRounding;
  assert(rounding != Nearest);
  if (rounding == Down)
    return -roundedSum(-x, -y, Up);
  const Expr sum = x + y;
  const Expr partOfY = sum - x;
  const Expr lost = (x - (sum - partOfY)) + (y - partOfY);
  const Expr nearest = sum.to(sum.builder().getFloatTy());
  const Expr excess = (sum - nearest.toDouble()) + lost;
  const Expr bits = nearest.bits();
  const Expr isNegative = (bits >> 31).resized(1);
  if (rounding == Up)
    return choose(excess > 0, choose(isNegative, bits - 1, bits + 1), bits).as(nearest.type());
  const Expr truncated = choose(choose(isNegative, excess > 0, excess < 0), bits - 1, bits);
  if (rounding == TowardZero)
    return truncated.as(nearest.type());
  return (truncated | (excess.abs() > 0).resized(32)).as(nearest.type());
}

Expr roundedToSingle(Expr x, PtxRounding rounding) {
  if (rounding == PtxRounding::Nearest)
    return x.to(x.builder().getFloatTy());
  return roundedSum(x, zeroWithSignOf(x), rounding);
}

Expr flushedIfTiny(Expr result, Expr twice) {
  const llvm::APFloat smallestNormal = llvm::APFloat::getSmallestNormalized(result.type()->getFltSemantics());
  return choose(twice.abs() < 2 * smallestNormal.convertToDouble(), zeroWithSignOf(result), result);
}

Expr widened(Expr x) {
  llvm::Type *single = x.builder().getFloatTy();
  return x.type()->isBFloatTy() ? (x.resized(32) << 16).as(single) : x.to(single);
}

Expr narrowed(Expr x, llvm::Type *type) {
  if (!type->isBFloatTy())
    return x.to(type);
  // In integers, since x86's own instruction flushes subnormals.
  constexpr int belowHalf = 0x7fff;
  constexpr int quietBit = 0x40;
  const Expr upper = x.bits() >> 16;
  const Expr rounded = (x.bits() + belowHalf + (upper & 1)) >> 16;
  return choose(x.isNaN(), upper | quietBit, rounded).as(type);
}

Expr modelOfQuotient(Expr x, Expr y) {
  // The reciprocal of a subnormal must not overflow.
  const Expr scale = choose(y.abs() < 1, y.like(0x1p64), 1);
  const Expr reciprocal = (y.like(1) / (y * scale)).toDouble() * scale.toDouble();
  return (x.toDouble() * choose(y.abs() > 0x1p126, zeroWithSignOf(y).toDouble(), reciprocal)).to(x.type());
}

Expr modelInUpperWord(Expr x, Expr (*exact)(Expr)) {
  const Expr upperWord = x.bits().likeBits(0xffffffff00000000);
  const Expr canonicalNaN = x.bits().likeBits(0x7fffffff00000000);
  const Expr result = flushed(exact(flushed((x.bits() & upperWord).as(x.type()))));
  const Expr rounded = (result.bits() + 0x1p31) & upperWord;
  return choose(result.isNaN(), canonicalNaN, rounded).as(x.type());
}

} // namespace ulpscope
