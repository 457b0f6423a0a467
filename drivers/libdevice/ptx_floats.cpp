#include "drivers/libdevice/ptx_instructions.h"

#include "drivers/llvm/float_formulas.h"

namespace ulpscope {
namespace {

using enum PtxRounding;
namespace Intrinsic = llvm::Intrinsic;

Expr onHost(PtxStep &step, const std::string &stem, std::vector<Expr> operands, PtxRounding rounding = Nearest) {
  // There is no such instruction for 16 bits.
  if (rounding == ToOdd)
    step.fail();
  const Expr first = operands.front();
  const std::string name = stem + ".f" + std::to_string(first.width());
  operands.resize(3, first.like(0));
  operands.push_back(first.bits().likeBits(static_cast<uint64_t>(rounding)));
  return step.needs.call("ptx." + name, findPtxFunction(name), operands).as(first.type());
}

Expr sum(PtxStep &step, Expr x, Expr y) {
  const PtxRounding rounding = step.rounding();
  if (rounding == Nearest)
    return x + y;
  return x.width() == 64 ? onHost(step, "add", {x, y}, rounding) : roundedSum(x.toDouble(), y.toDouble(), rounding);
}

Expr addition(PtxStep &step) {
  const Expr x = step[0];
  return sum(step, x, step[1]);
}

Expr subtraction(PtxStep &step) {
  const Expr x = step[0];
  return sum(step, x, -step[1]);
}

/// For an instruction whose result can be both tiny and inexact. `scaled` rounds the exact result times a number.
template <typename Scaled> Expr withUnderflow(PtxStep &step, Scaled scaled) {
  const Expr result = scaled(1);
  return step.flushesResult() ? flushedIfTiny(result, scaled(2)) : result;
}

/// Of two f32s.
Expr exactProduct(Expr x, Expr y) { return x.toDouble() * y.toDouble(); }

Expr roundedProduct(PtxStep &step, Expr x, Expr y) {

  const PtxRounding rounding = step.rounding();
  if (rounding == Nearest)
    return x * y;
  return x.width() == 64 ? onHost(step, "mul", {x, y}, rounding) : roundedToSingle(exactProduct(x, y), rounding);
}

Expr product(PtxStep &step) {
  const Expr x = step[0];
  const Expr y = step[1];
  return withUnderflow(step, [&](double scale) { return roundedProduct(step, x * scale, y); });
}

Expr roundedFma(PtxStep &step, Expr x, Expr y, Expr z) {

  const PtxRounding rounding = step.rounding();
  if (rounding == Nearest)
    return x.apply(Intrinsic::fma, {y, z});
  if (x.width() == 64)
    return onHost(step, "fma", {x, y, z}, rounding);
  return roundedSum(exactProduct(x, y), z.toDouble(), rounding);
}

Expr fused(PtxStep &step) {
  const Expr x = step[0];
  const Expr y = step[1];
  const Expr z = step[2];
  return withUnderflow(step, [&](double scale) { return roundedFma(step, x * scale, y, z * scale); });
}

Expr quotient(PtxStep &step, Expr x, Expr y) {
  const PtxRounding rounding = step.rounding();
  return rounding == Nearest ? x / y : onHost(step, "div", {x, y}, rounding);
}

Expr division(PtxStep &step) {
  const Expr x = step[0];
  const Expr y = step[1];
  return withUnderflow(step, [&](double scale) { return quotient(step, x * scale, y); });
}

Expr reciprocal(PtxStep &step) {
  const Expr x = step[0];
  return quotient(step, x.like(1), x);
}

Expr root(PtxStep &step) {
  const PtxRounding rounding = step.rounding();
  return rounding == Nearest ? step[0].apply(Intrinsic::sqrt) : onHost(step, "sqrt", {step[0]}, rounding);
}

/// -0 is below +0. A NaN loses, unless the instruction has `.NaN`.
Expr extremum(PtxStep &step) {
  const bool isMinimum = step.stem == "min";
  const Expr x = step[0];
  if (!step.has("NaN"))
    return x.apply(isMinimum ? Intrinsic::minimumnum : Intrinsic::maximumnum, {step[1]});
  step.operation = isMinimum ? "minimumf" : "maximumf";
  return x.apply(isMinimum ? Intrinsic::minimum : Intrinsic::maximum, {step[1]});
}

/// The sign is the first source's.
Expr signCopied(PtxStep &step) {
  const Expr sign = step[0];
  return step[1].apply(Intrinsic::copysign, {sign});
}

Expr comparison(PtxStep &step) {
  using enum llvm::CmpInst::Predicate;
  static const std::map<std::string, llvm::CmpInst::Predicate> predicates{
      {"eq", FCMP_OEQ},  {"ne", FCMP_ONE},  {"lt", FCMP_OLT},  {"le", FCMP_OLE},  {"gt", FCMP_OGT},
      {"ge", FCMP_OGE},  {"equ", FCMP_UEQ}, {"neu", FCMP_UNE}, {"ltu", FCMP_ULT}, {"leu", FCMP_ULE},
      {"gtu", FCMP_UGT}, {"geu", FCMP_UGE}, {"num", FCMP_ORD}, {"nan", FCMP_UNO}};
  const auto predicate = step.choice(predicates);
  if (!predicate)
    step.fail();
  step.operation = "cmpf " + llvm::CmpInst::getPredicateName(*predicate).str();
  const Expr x = step[0];
  return x.compare(*predicate, step[1]);
}

Expr classTest(PtxStep &step) {
  // PTX counts a zero as normal.
  static const std::map<std::string, llvm::FPClassTest> tests{
      {"finite", llvm::fcFinite},  {"infinite", llvm::fcInf},        {"number", ~llvm::fcNan},
      {"notanumber", llvm::fcNan}, {"subnormal", llvm::fcSubnormal}, {"normal", llvm::fcNormal | llvm::fcZero}};
  const auto classes = step.choice(tests);
  if (!classes)
    step.fail();
  return step[0].is(*classes);
}

/// It saturates. A NaN gives 0, or the integer's top bit if either type has 64 bits.
Expr toInteger(Expr whole, const PtxType &type) {
  const Expr result = whole.to(type.scalar, type.isSigned);
  if (whole.width() < 64 && type.width() < 64)
    return result;
  return choose(whole.isNaN(), result.likeBits(uint64_t{1} << (type.width() - 1)), result);
}

Expr toFloat(PtxStep &step, Expr x) {
  const unsigned from = step.type().width();
  const unsigned to = step.resultType().width();
  if (to != from)
    step.operation = to > from ? "extf" : "truncf";
  if (to == 64)
    return x.toDouble();
  const PtxRounding rounding = step.rounding();
  if (from != 64)
    return x;
  return withUnderflow(step, [&](double scale) { return roundedToSingle(x * scale, rounding); });
}

Expr conversion(PtxStep &step) {
  struct ToWhole {
    Intrinsic::ID intrinsic;
    const char *operation;
  };
  static const std::map<std::string, ToWhole> roundings{{"rni", {Intrinsic::roundeven, "roundeven"}},
                                                        {"rzi", {Intrinsic::trunc, "trunc"}},
                                                        {"rmi", {Intrinsic::floor, "floor"}},
                                                        {"rpi", {Intrinsic::ceil, "ceil"}}};
  const PtxType &result = step.resultType();
  // A packed result has the first source in its high half.
  const Expr x = step[result.isPacked && !step.isHighHalf ? 1 : 0];
  const std::optional<ToWhole> rounding = step.choice(roundings);
  if (!rounding && result.isFloat())
    return toFloat(step, x);
  if (!rounding || (result.isFloat() && result.scalar != step.type().scalar))
    step.fail();
  const Expr whole = x.apply(rounding->intrinsic);
  if (!result.isFloat())
    return toInteger(whole, result);
  step.operation = rounding->operation;
  return whole;
}

/// For a model that is only of f32.
Expr single(PtxStep &step) {
  if (!step.type().scalar->isFloatTy())
    step.fail();
  return step[0];
}

Expr approximateReciprocal(PtxStep &step) {
  const auto inverse = [](Expr x) { return x.like(1) / x; };
  if (step.type().width() != 64)
    return inverse(single(step));
  step.require("ftz");
  return modelInUpperWord(step[0], inverse);
}

Expr approximateInverseRoot(PtxStep &step) {
  if (step.type().width() != 64)
    return modelOfRsqrt(single(step));
  return step.has("ftz") ? modelInUpperWord(step[0], modelOfRsqrt) : onHost(step, "rsqrt", {step[0]});
}

Expr approximateQuotient(PtxStep &step) {
  const Expr x = single(step);
  return modelOfQuotient(x, step[1]);
}

} // namespace

const PtxInstructions &ptxOfFloats() {
  static const PtxInstructions instructions{{"add", {addition, "addf"}},
                                            {"sub", {subtraction, "subf"}},
                                            {"mul", {product, "mulf"}},
                                            {"fma", {fused, "fma"}},
                                            {"div", {division, "divf"}},
                                            {"rcp", {reciprocal, "rcp"}},
                                            {"sqrt", {root, "sqrt"}},
                                            {"abs", {[](PtxStep &step) { return step[0].abs(); }, "absf"}},
                                            {"neg", {[](PtxStep &step) { return -step[0]; }, "negf"}},
                                            {"min", {extremum, "minnumf"}},
                                            {"max", {extremum, "maxnumf"}},
                                            {"copysign", {signCopied, "copysign"}},
                                            {"setp", {comparison}},
                                            {"testp", {classTest}},
                                            {"selp", {ptxSelection, "select"}},
                                            {"cvt", {conversion}}};
  return instructions;
}

/// Each is the nearest value to a wider result: the centre of the hardware's documented error bound.
const PtxInstructions &ptxModels() {
  static const PtxInstructions instructions{
      {"rcp", {approximateReciprocal, "rcp"}},
      {"rsqrt", {approximateInverseRoot, "rsqrt"}},
      {"div", {approximateQuotient, "divf"}},
      {"sqrt", {[](PtxStep &step) { return single(step).apply(Intrinsic::sqrt); }, "sqrt"}},
      {"ex2", {[](PtxStep &step) { return modelOfExp2(single(step)); }, "exp2"}},
      {"lg2", {[](PtxStep &step) { return modelOfLog2(single(step)); }, "log2"}},
      {"sin", {[](PtxStep &step) { return onHost(step, "sin", {single(step)}); }, "sin"}},
      {"cos", {[](PtxStep &step) { return onHost(step, "cos", {single(step)}); }, "cos"}}};
  return instructions;
}

} // namespace ulpscope
