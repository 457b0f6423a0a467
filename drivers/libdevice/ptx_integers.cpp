#include "drivers/libdevice/ptx_formulas.h"
#include "drivers/libdevice/ptx_instructions.h"

namespace ulpscope {
namespace {

namespace Intrinsic = llvm::Intrinsic;
using Operation = llvm::Instruction::BinaryOps;
using enum llvm::CmpInst::Predicate;

Expr extended(Expr x, unsigned width, bool isSigned) { return isSigned ? x.signExtended(width) : x.resized(width); }

Expr applied(Operation operation, Expr x, Expr y) {
  return x.with(x.builder().CreateBinOp(operation, x.get(), y.get()));
}

template <Operation Bitwise> Expr bitwise(PtxStep &step) {
  const Expr x = step[0];
  return applied(Bitwise, x, step[1]);
}

/// An addition or a subtraction. A stem that ends in `c` takes in the carry, and `.cc` sets it.
Expr withCarry(PtxStep &step, Operation operation, Expr x, Expr y) {
  const bool readsCarry = step.stem.ends_with('c');
  const bool writesCarry = step.has("cc");
  if (!readsCarry && !writesCarry)
    return applied(operation, x, y);
  const unsigned width = x.width();
  Expr wide = applied(operation, x.resized(2 * width), y.resized(2 * width));
  if (readsCarry)
    wide = applied(operation, wide, step.variables.read(ptxCarry, x.builder().getInt1Ty()).value.resized(2 * width));
  if (writesCarry)
    step.variables.write(ptxCarry, (wide >> width).resized(1));
  return wide.resized(width);
}

template <Operation AddOrSubtract> Expr sum(PtxStep &step) {
  const Expr x = step[0];
  return withCarry(step, AddOrSubtract, x, step[1]);
}

Expr product(PtxStep &step) {
  const Expr x = step[0];
  const Expr y = step[1];
  if (step.has("lo"))
    return x * y;
  const unsigned width = x.width();
  const bool isSigned = step.type().isSigned;
  const Expr whole = extended(x, 2 * width, isSigned) * extended(y, 2 * width, isSigned);
  if (step.has("hi"))
    return (whole >> width).resized(width);
  step.require("wide");
  return whole;
}

Expr productAndSum(PtxStep &step) {
  const Expr part = product(step);
  return withCarry(step, Operation::Add, part, step.source(2, part.type()));
}

/// PTX leaves the result open for a divisor of 0, and the host must not trap.
Expr quotient(PtxStep &step) {
  const Expr x = step[0];
  const Expr y = step[1];
  const Expr divisor = choose(equal(y, 0), y.like(1), y);
  if (!step.type().isSigned)
    return x / divisor;
  // Nor must it for the lowest integer over -1.
  const Expr negates = equal(y, -1);
  return choose(negates, -x, applied(Operation::SDiv, x, choose(negates, y.like(1), divisor)));
}

Expr remainderOf(PtxStep &step) {
  const Expr whole = quotient(step);
  const Expr x = step[0];
  return x - (whole * step[1]);
}

template <Intrinsic::ID Signed, Intrinsic::ID Unsigned> Expr extremum(PtxStep &step) {
  const Expr x = step[0];
  return x.apply(step.type().isSigned ? Signed : Unsigned, {step[1]});
}

Expr magnitude(PtxStep &step) {
  const Expr x = step[0];
  return choose(x.compare(ICMP_SLT, x.like(0)), -x, x);
}

/// By an i32 of any size, where LLVM's long shifts are poison. libdevice relies on this.
Expr shifted(Operation operation, Expr x, Expr amount) {
  const Expr isLong = amount > x.width() - 1;
  const Expr result = applied(operation, x, choose(isLong, amount.like(x.width() - 1), amount).resized(x.width()));
  return operation == Operation::AShr ? result : choose(isLong, x.like(0), result);
}

Operation rightShiftOf(const PtxStep &step) { return step.type().isSigned ? Operation::AShr : Operation::LShr; }

Expr shift(PtxStep &step) {
  const Expr x = step[0];
  return shifted(step.stem == "shl" ? Operation::Shl : rightShiftOf(step), x, step.word(1));
}

/// The second source above the first, in 64 bits.
Expr bothWords(PtxStep &step) {
  const Expr low = step.word(0);
  return (step.word(1).resized(64) << 32) | low.resized(64);
}

Expr funnelShift(PtxStep &step) {
  const Expr both = bothWords(step);
  Expr amount = step.word(2).resized(64);
  if (step.has("clamp")) {
    amount = amount.apply(Intrinsic::umin, {amount.like(32)});
  } else {
    step.require("wrap");
    amount = amount & 31;
  }
  if (step.has("l"))
    return ((both << amount) >> 32).resized(32);
  step.require("r");
  return (both >> amount).resized(32);
}

/// Four bits choose each byte of the result: three for a byte of the sources, and one for its sign in its place.
Expr permutation(PtxStep &step) {
  const Expr both = bothWords(step);
  const Expr selectors = step.word(2);
  Expr result = selectors.like(0);
  for (int place = 0; place < 4; ++place) {
    const Expr selector = selectors >> (4 * place);
    const Expr byte = (both >> ((selector & 7) * 8).resized(64)).resized(8);
    const Expr sign = applied(Operation::AShr, byte, byte.like(7));
    result = result | (choose(equal(selector & 8, 0), byte, sign).resized(32) << (8 * place));
  }
  return result;
}

/// The position or the length of a field of bits.
Expr fieldNumber(PtxStep &step, size_t place) { return step.word(place) & 0xff; }

/// In the type of `like`.
Expr lowOnes(Expr like, Expr count) { return ~shifted(Operation::Shl, like.like(-1), count); }

Expr fieldExtracted(PtxStep &step) {
  const Expr x = step[0];
  const Expr field = shifted(rightShiftOf(step), x, fieldNumber(step, 1));
  const Expr length = fieldNumber(step, 2);
  const Expr mask = lowOnes(x, length);
  if (!step.type().isSigned)
    return field & mask;
  const Expr topBit = shifted(Operation::AShr, field, length - 1).resized(1);
  return choose(topBit & (length > 0), field | ~mask, field & mask);
}

Expr fieldInserted(PtxStep &step) {
  const Expr field = step[0];
  const Expr target = step[1];
  const Expr position = fieldNumber(step, 2);
  const Expr mask = shifted(Operation::Shl, lowOnes(target, fieldNumber(step, 3)), position);
  return (target & ~mask) | (shifted(Operation::Shl, field, position) & mask);
}

Expr leadingZeros(PtxStep &step) {
  const Expr x = step[0];
  const Expr zeroIsPoison = x.with(x.builder().getFalse());
  return x.apply(Intrinsic::ctlz, {zeroIsPoison}).resized(32);
}

Expr comparison(PtxStep &step) {
  static const std::map<std::string, llvm::CmpInst::Predicate> predicates{
      {"eq", ICMP_EQ}, {"ne", ICMP_NE}, {"lt", ICMP_ULT}, {"le", ICMP_ULE}, {"gt", ICMP_UGT}, {"ge", ICMP_UGE}};
  const auto predicate = step.choice(predicates);
  if (!predicate)
    step.fail();
  const Expr x = step[0];
  return x.compare(step.type().isSigned ? llvm::ICmpInst::getSignedPredicate(*predicate) : *predicate, step[1]);
}

Expr conversion(PtxStep &step) {
  const bool isSigned = step.type().isSigned;
  const PtxType &result = step.resultType();
  if (!result.isFloat())
    return extended(step[0], result.width(), isSigned);
  step.require("rn");
  step.operation = isSigned ? "sitofp" : "uitofp";
  if (result.width() != 16)
    return step[0].to(result.scalar, isSigned);
  // Each half is exact as a double, so the result is rounded only once.
  const Expr whole = extended(step[0], 64, isSigned);
  const Expr lower = whole & whole.likeBits(UINT32_MAX);
  const Expr upper = (whole - lower).to(whole.builder().getDoubleTy(), isSigned);
  return roundedSum(upper, lower.toDouble(), PtxRounding::ToOdd);
}

} // namespace

Expr ptxSelection(PtxStep &step) {
  const Expr ifTrue = step[0];
  const Expr ifFalse = step[1];
  return choose(step.source(2, step.variables.builder.getInt1Ty()), ifTrue, ifFalse);
}

const PtxInstructions &ptxOfIntegers() {
  static const PtxInstructions instructions{
      {"add", {sum<Operation::Add>}},
      {"addc", {sum<Operation::Add>}},
      {"sub", {sum<Operation::Sub>}},
      {"subc", {sum<Operation::Sub>}},
      {"mul", {product}},
      {"mad", {productAndSum}},
      {"madc", {productAndSum}},
      {"div", {quotient}},
      {"rem", {remainderOf}},
      {"abs", {magnitude}},
      {"neg", {[](PtxStep &step) { return -step[0]; }}},
      {"min", {extremum<Intrinsic::smin, Intrinsic::umin>}},
      {"max", {extremum<Intrinsic::smax, Intrinsic::umax>}},
      {"and", {bitwise<Operation::And>}},
      {"or", {bitwise<Operation::Or>}},
      {"xor", {bitwise<Operation::Xor>}},
      {"not", {[](PtxStep &step) { return ~step[0]; }}},
      {"shl", {shift}},
      {"shr", {shift}},
      {"shf", {funnelShift}},
      {"prmt", {permutation}},
      {"bfe", {fieldExtracted}},
      {"bfi", {fieldInserted}},
      {"clz", {leadingZeros}},
      {"popc", {[](PtxStep &step) { return step[0].apply(Intrinsic::ctpop).resized(32); }}},
      {"brev", {[](PtxStep &step) { return step[0].apply(Intrinsic::bitreverse); }}},
      {"setp", {comparison}},
      {"selp", {ptxSelection, "select"}},
      {"cvt", {conversion}}};
  return instructions;
}

} // namespace ulpscope
