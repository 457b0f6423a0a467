#include "oracles/ops/step_ops.h"

#include "oracles/ops/complex_ops.h"
#include "oracles/ops/named_functions.h"
#include "oracles/ops/row_functions.h"

#include <utility>

namespace ulpscope {
namespace {

using Role = Op::Role;
using Wide = __int128;

struct Operands {
  const Format &type;
  Bits a;
  Bits b;

  int64_t signedA() const { return type.toInteger(a); }
  int64_t signedB() const { return type.toInteger(b); }
};

/// `Op::discrete` from a function whose result may have bits to spare.
decltype(Op::discrete) onIntegers(Bits (*function)(const Operands &)) {
  return [function](const Signature &signature, const Input &x) {
    return function({*signature.operands[0], x[0], x[1]}) & signature.result->mask();
  };
}

bool shiftsTooFar(const Signature &signature, const Input &x) {
  return std::cmp_greater_equal(x[1], signature.result->width);
}

/// No step defines the payload of a NaN.
bool isOfNaN(const Signature &signature, const Input &x) {
  return signature.operands[0]->isFloat() && signature.operands[0]->isNaN(x[0]);
}

/// Operands have at most 64 bits, so only a product of unsigned ones could pass 2^127, and that wraps to a negative.
Wide product(Wide a, Wide b) { return static_cast<Wide>(static_cast<__uint128_t>(a) * b); }

int scaledByPowerOfTwo(mpfr_ptr out, const BigFloat *x) {
  return mpfr_mul_2si(out, x[0].get(), mpfr_get_si(x[1].get(), MPFR_RNDZ), MPFR_RNDZ);
}

int reciprocal(mpfr_ptr out, const BigFloat *x) { return mpfr_ui_div(out, 1, x[0].get(), MPFR_RNDZ); }

bool dividesByZero(const Signature & /*signature*/, const Input &x) { return x[1] == 0; }

/// The least integer over -1 does not fit.
bool hasNoSignedQuotient(const Signature &signature, const Input &x) {
  const Format &type = signedFormat(*signature.result);
  return x[1] == 0 || (x[0] == type.signBit() && x[1] == type.mask());
}

/// `direction` is 1 to round up, -1 to round down, and 0 for towards zero.
Bits signedQuotient(const Operands &x, int direction) {
  const int sign = (x.signedA() < 0) == (x.signedB() < 0) ? 1 : -1;
  const bool movesOn = sign == direction && x.signedA() % x.signedB() != 0;
  return static_cast<Bits>((x.signedA() / x.signedB()) + (movesOn ? direction : 0));
}

Op division(const char *name, bool isUnsigned, Bits (*function)(const Operands &)) {
  return {.name = name,
          .arity = 2,
          .role = Role::Division,
          .discrete = onIntegers(function),
          .undefined = isUnsigned ? dividesByZero : hasNoSignedQuotient,
          .isPoisonWhereUndefined = true,
          .isUnsigned = isUnsigned};
}

Bits highHalf(Wide whole, const Operands &x) { return static_cast<Bits>(whole >> x.type.width); }

/// A step that a derivative takes only where it has no plain value.
template <typename Failure> Op throwing(const char *name) {
  return {.name = name,
          .dialect = "",
          .exact = [](mpfr_ptr, const BigFloat *) -> int { throw Failure(); },
          .alwaysThrows = true,
          .monotony = Op::Monotony::Everywhere};
}

// clang-format off
std::vector<Op> integerRows() {
  using X = const Operands &;
  return {
    {.name = "addi", .arity = 2, .discrete = onIntegers([](X x) { return x.a + x.b; }),
     .unwrapped = [](Wide a, Wide b) { return a + b; }},
    {.name = "subi", .arity = 2, .discrete = onIntegers([](X x) { return x.a - x.b; }),
     .unwrapped = [](Wide a, Wide b) { return a - b; }},
    {.name = "muli", .arity = 2, .discrete = onIntegers([](X x) { return x.a * x.b; }), .unwrapped = product},
    division("divui", true, [](X x) { return x.a / x.b; }),
    division("ceildivui", true, [](X x) { return (x.a / x.b) + (x.a % x.b != 0 ? 1 : 0); }),
    division("remui", true, [](X x) { return x.a % x.b; }),
    division("divsi", false, [](X x) { return signedQuotient(x, 0); }),
    division("ceildivsi", false, [](X x) { return signedQuotient(x, 1); }),
    division("floordivsi", false, [](X x) { return signedQuotient(x, -1); }),
    division("remsi", false, [](X x) { return static_cast<Bits>(x.signedA() % x.signedB()); }),
    {.name = "addui_extended", .arity = 2, .results = {"addi", "carry"}},
    {.name = "mului_extended", .arity = 2, .results = {"muli", "high_unsigned"}},
    {.name = "mulsi_extended", .arity = 2, .results = {"muli", "high_signed"}},
    {.name = "carry", .arity = 2, .discrete = onIntegers([](X x) { return highHalf(Wide{x.a} + x.b, x); })},
    {.name = "high_unsigned", .arity = 2, .discrete = onIntegers([](X x) { return highHalf(product(x.a, x.b), x); }),
     .isUnsigned = true},
    {.name = "high_signed", .arity = 2,
     .discrete = onIntegers([](X x) { return highHalf(Wide{x.signedA()} * x.signedB(), x); })},
    {.name = "andi", .arity = 2, .discrete = onIntegers([](X x) { return x.a & x.b; })},
    {.name = "ori", .arity = 2, .discrete = onIntegers([](X x) { return x.a | x.b; })},
    {.name = "xori", .arity = 2, .discrete = onIntegers([](X x) { return x.a ^ x.b; })},
    {.name = "shli", .arity = 2, .role = Role::Shift, .discrete = onIntegers([](X x) { return x.a << x.b; }),
     .undefined = shiftsTooFar, .isPoisonWhereUndefined = true,
     .unwrapped = [](Wide a, Wide b) { return product(a, Wide{1} << b); }},
    {.name = "shrui", .arity = 2, .role = Role::Shift, .discrete = onIntegers([](X x) { return x.a >> x.b; }),
     .undefined = shiftsTooFar, .isPoisonWhereUndefined = true, .isUnsigned = true},
    {.name = "shrsi", .arity = 2, .role = Role::Shift,
     .discrete = onIntegers([](X x) { return static_cast<Bits>(x.signedA() >> x.b); }),
     .undefined = shiftsTooFar, .isPoisonWhereUndefined = true},
    {.name = "minui", .arity = 2, .discrete = onIntegers([](X x) { return std::min(x.a, x.b); }), .isUnsigned = true},
    {.name = "maxui", .arity = 2, .discrete = onIntegers([](X x) { return std::max(x.a, x.b); }), .isUnsigned = true},
    {.name = "minsi", .arity = 2, .discrete = onIntegers([](X x) { return x.signedA() < x.signedB() ? x.a : x.b; })},
    {.name = "maxsi", .arity = 2, .discrete = onIntegers([](X x) { return x.signedA() < x.signedB() ? x.b : x.a; })},
    {.name = "extui", .role = Role::Carrier, .discrete = onIntegers([](X x) { return x.a; }), .isUnsigned = true},
    {.name = "trunci", .role = Role::Carrier, .discrete = onIntegers([](X x) { return x.a; }),
     .unwrapped = [](Wide a, Wide) { return a; }},
    {.name = "extsi", .discrete = onIntegers([](X x) { return static_cast<Bits>(x.signedA()); })},
    {.name = "index_cast", .discrete = onIntegers([](X x) { return static_cast<Bits>(x.signedA()); })},
    {.name = "index_castui", .discrete = onIntegers([](X x) { return x.a; }), .isUnsigned = true},
    {.name = "bitcast", .role = Role::Carrier, .discrete = onIntegers([](X x) { return x.a; }), .undefined = isOfNaN,
     .readsEncoding = true},
  };
}
// clang-format on

std::vector<Op> rows() {
  std::vector<Op> ops = integerRows();
  for (Op &op : ops) {
    op.dialect = "arith";
    op.shape = Op::Shape::Integer;
  }
  // Only the instructions of GPUs have these.
  ops.push_back({.name = "ldexp", .dialect = "gpu", .arity = 2, .exact = scaledByPowerOfTwo});
  ops.push_back({.name = "rcp", .dialect = "gpu", .exact = reciprocal});
  ops.insert(ops.end(), {throwing<Kink>("kink"), throwing<NoAnswer>("no_answer"), throwing<Undecided>("undecided")});
  std::ranges::copy(helperFunctions(), std::back_inserter(ops));
  std::ranges::copy(rowSteps(), std::back_inserter(ops));
  for (Op &op : ops)
    op.isOnlyAStep = true;
  return ops;
}

bool keepsPromises(const Step &step, const Operands &x, Bits result) {
  const Promises &promises = step.promises;
  if (promises.noSignedWrap && step.op->unwrapped(x.signedA(), x.signedB()) != step.type->toInteger(result))
    return false;
  if (promises.noUnsignedWrap && step.op->unwrapped(x.a, x.b) != result)
    return false;
  if (promises.isExact && step.op->role == Role::Division)
    return ((result * x.b) & x.type.mask()) == x.a;
  return !promises.isExact || ((x.a >> x.b) << x.b) == x.a;
}

template <typename Number> std::optional<int> orderOf(Number a, Number b) {
  if (a < b)
    return -1;
  if (a == b)
    return 0;
  return a > b ? std::optional(1) : std::nullopt;
}

std::optional<int> orderOf(const Operands &x, Signedness signedness) {
  if (x.type.isFloat())
    return orderOf(x.type.toDouble(x.a), x.type.toDouble(x.b));
  return signedness == Signedness::Signed ? orderOf(x.signedA(), x.signedB()) : orderOf(x.a, x.b);
}

} // namespace

const Op *stepOpNamed(std::string_view name) {
  static const std::vector<Op> all = [] {
    std::vector<Op> steps = rows();
    std::ranges::copy(complexSteps(), std::back_inserter(steps));
    return steps;
  }();
  const auto found = std::ranges::find(all, name, &Op::name);
  return found != all.end() ? &*found : opNamed(name);
}

StepBits stepOnBits(const Step &step, const Signature &signature, const Input &x) {
  using enum StepBits::State;
  const Operands operands{*signature.operands[0], x[0], x[1]};
  if (step.kind == Step::Kind::Comparison)
    return {holds(step.predicate, orderOf(operands, step.signedness)) ? 1U : 0U};
  const Op &op = *step.op;
  if (op.undefined != nullptr && op.undefined(signature, x))
    return {.state = op.isPoisonWhereUndefined ? StepBits::State::Poison : Undefined};
  const Bits result = op.discrete(signature, x);
  return {result, keepsPromises(step, operands, result) ? Defined : StepBits::State::Poison};
}

bool takesSignOfComputedValue(const Program &program, const Step &step) {
  return step.op->role == Role::SignCopy && program[step.operands[1]].kind != Step::Kind::Argument;
}

} // namespace ulpscope
