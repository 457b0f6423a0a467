#include "oracles/meaning/real_values.h"

#include "oracles/meaning/any_scale.h"
#include "oracles/meaning/walker.h"
#include "oracles/ops/arith_ops.h"
#include "oracles/ops/step_ops.h"

#include <set>
#include <variant>

namespace ulpscope {
namespace {

/// No integer type holds so much.
bool isBeyondIntegers(const Enclosure &x) {
  constexpr int widestInteger = 64;
  return mpfr_cmp_si_2exp(x.low.get(), 1, widestInteger) > 0 || mpfr_cmp_si_2exp(x.high.get(), -1, widestInteger) < 0;
}

/// One that has cancelled to about zero says nothing of its size.
mpfr_exp_t reachOf(const Enclosure &x) {
  if (x.ball)
    return mpfr_get_emax();
  if (!mpfr_regular_p(x.low.get()) || !mpfr_regular_p(x.high.get()) || x.spansZero())
    return 0;
  return std::abs(mpfr_get_exp(x.low.get()));
}

bool areOnePoint(const Enclosure &a, const Enclosure &b) {
  return a.isPoint && b.isPoint && mpfr_equal_p(a.low.get(), b.low.get()) != 0 &&
         mpfr_signbit(a.low.get()) == mpfr_signbit(b.low.get());
}

bool isMultipleOfHalf(BigFloat number) {
  mpfr_mul_2si(number.get(), number.get(), 1, MPFR_RNDN);
  return mpfr_integer_p(number.get()) != 0;
}

/// An end at a multiple of 1/2 is moved inwards. So an op that jumps just at an open end is seen not to.
Enclosure withinEnds(const Enclosure &x) {
  const auto isHuge = [](const BigFloat &end) { return mpfr_cmpabs_ui(end.get(), ULONG_MAX) > 0; };
  if (x.isPoint || isHuge(x.low) || isHuge(x.high))
    return x;
  const mpfr_prec_t finer = std::max(mpfr_get_prec(x.low.get()), mpfr_get_prec(x.high.get())) + 68;
  Enclosure inner{BigFloat(finer), BigFloat(finer), false};
  mpfr_set(inner.low.get(), x.low.get(), MPFR_RNDN);
  mpfr_set(inner.high.get(), x.high.get(), MPFR_RNDN);
  if (isMultipleOfHalf(x.low))
    mpfr_nextabove(inner.low.get());
  if (isMultipleOfHalf(x.high))
    mpfr_nextbelow(inner.high.get());
  return inner;
}

/// Over the reals a number never overflows.
Enclosure classified(const Op &op, const Enclosure &x) {
  const Format &wide = findFormat("f64");
  double like = mpfr_get_d(x.low.get(), MPFR_RNDZ);
  if (!x.isPoint || mpfr_regular_p(x.low.get()))
    like = 1;
  return Enclosure::of(booleanFormat(), op.discrete(op.signature(wide), {wide.nearest(like)}));
}

/// The kind of value: an enclosure, or why there is none. That matters only if the step is used, and not on the side of
/// a selection that is not taken.
class RealValues {
public:
  using Value = RealStepper::Held;
  using X = const StepOn<Value> &;

  RealValues(const Branches &branches, const BigFloat *arguments, mpfr_prec_t precision)
      : branches(branches), arguments(arguments), precision(precision) {}

  Value argument(X x) const {
    return range != nullptr ? *range : Enclosure{arguments[x.step().argument], arguments[x.step().argument]};
  }
  Value constant(X x) {
    const Step &step = x.step();
    if (step.literal.empty())
      return Enclosure::of(*step.type, step.constant);
    Enclosure value = Enclosure::of(step.literal, precision);
    // 1.000…01 is as near to 1 as it has digits, and a digit has at most 4 bits.
    reach = std::max({reach, reachOf(value), 4 * std::ssize(step.literal)});
    return value;
  }

  static Value copy(X x) { return x[0]; }

  static Value select(X x) {
    const Enclosure *condition = std::get_if<Enclosure>(&x[0]);
    if (condition == nullptr)
      return x[0];
    return mpfr_zero_p(condition->low.get()) ? x[2] : x[1];
  }

  Value compare(X x) const {
    if (const std::optional<Value> none = lackOfValue(x))
      return *none;
    return attempt([&] {
      if (!x.typeOf(0).isFloat())
        return fromIntegers(x);
      const Enclosure &first = required(x[0]);
      const Enclosure &second = required(x[1]);
      const std::optional<int> order = hasOneValueTwice(x) ? 0 : orderOf(first, second);
      return Enclosure::of(booleanFormat(), holds(x.step().predicate, order) ? 1 : 0);
    });
  }

  Value operate(X x) {
    if (const std::optional<Value> none = lackOfValue(x))
      return *none;
    Value value = attempt([&] { return x.typeOf(0).isFloat() ? fromFloats(x) : fromIntegers(x); });
    if (const Enclosure *enclosure = std::get_if<Enclosure>(&value))
      reach = std::max(reach, reachOf(*enclosure));
    return value;
  }

  static const Enclosure &required(const Value &value) {
    if (const auto *failure = std::get_if<std::exception_ptr>(&value))
      std::rethrow_exception(*failure);
    return std::get<Enclosure>(value);
  }

  /// As in `RealValue`, so far.
  mpfr_exp_t reach = 0;
  /// If it is given, it stands for the arguments.
  const Enclosure *range = nullptr;

private:
  /// A step has no value if an operand has none, and needs none on the side of a selection that is not taken.
  std::optional<Value> lackOfValue(X x) const {
    static const std::exception_ptr passedOver = std::make_exception_ptr(Undecided());
    // Looking further would cost more than it could save.
    constexpr int deepest = 16;
    std::optional<Branch> branch = branches[x.place];
    for (int depth = 0; branch && depth < deepest; ++depth, branch = branches[branch->selection]) {
      const size_t place = x.program[branch->selection].operands[0];
      const Enclosure *condition = place < x.place ? std::get_if<Enclosure>(&x.values[place]) : nullptr;
      if (condition != nullptr && (mpfr_zero_p(condition->low.get()) != 0) == branch->isTrueSide)
        return passedOver;
    }
    for (size_t i = 0; i < x.size(); ++i)
      if (!std::holds_alternative<Enclosure>(x[i]))
        return x[i];
    return std::nullopt;
  }

  template <typename Work> static Value attempt(Work work) {
    try {
      return work();
    } catch (const Undecided &) {
      return std::current_exception();
    } catch (const NoAnswer &) {
      return std::current_exception();
    }
  }

  /// Whether a step's two operands are inexact and yet surely equal, as e^x and e^y are where x = y. No interval could
  /// show that.
  static bool hasOneValueTwice(X x) {
    using Pair = std::pair<size_t, size_t>;
    if (required(x[0]).isPoint)
      return false;
    std::set<Pair> open{{x.step().operands[0], x.step().operands[1]}};
    while (!open.empty()) {
      // The latest first, so that no pair comes up again.
      const auto [a, b] = open.extract(std::prev(open.end())).value();
      const Enclosure &first = required(x.values[a]);
      const Enclosure &second = required(x.values[b]);
      if (a == b || areOnePoint(first, second))
        continue;
      const Op *op = x.program[a].op;
      if (op == nullptr || op != x.program[b].op || first.isPoint)
        return false;
      for (size_t i = 0; i < op->arity; ++i)
        open.emplace(x.program[a].operands[i], x.program[b].operands[i]);
    }
    return true;
  }

  /// A value of an integer or a boolean type is always a point.
  static Enclosure fromIntegers(X x) {
    const Step &step = x.step();
    Input operands{};
    for (size_t i = 0; i < x.size(); ++i)
      operands[i] = required(x[i]).low.integerBits(x.typeOf(i));
    if (step.type->isFloat()) {
      Enclosure value = required(x[0]);
      if (step.op->isUnsigned)
        mpfr_set_ui(value.low.get(), operands[0], MPFR_RNDN);
      return {value.low, value.low};
    }
    const StepBits result = stepOnBits(step, signatureOf(x.program, step), operands);
    return result.state == StepBits::State::Defined ? Enclosure::of(*step.type, result.bits) : throw Poison();
  }

  std::optional<int> orderOf(const Enclosure &a, const Enclosure &b) const {
    try {
      return compareAtAnyScale(a, b);
    } catch (const Undecided &) {
      if (!isTakenForOneNumber(a.joinedWith(b), precision, reach))
        throw;
      return 0;
    }
  }

  /// The same, with -0 below +0.
  std::optional<int> rankOf(const Enclosure &a, const Enclosure &b) const {
    const std::optional<int> order = orderOf(a, b);
    if (order != 0 || !a.isPoint || !b.isPoint)
      return order;
    return static_cast<int>(mpfr_signbit(b.low.get()) != 0) - static_cast<int>(mpfr_signbit(a.low.get()) != 0);
  }

  Enclosure extreme(const Op &operation, const Enclosure &a, const Enclosure &b) const {
    std::optional<int> order;
    try {
      order = rankOf(a, b);
    } catch (const Undecided &) {
      // Whichever it is, it lies between their outer ends.
      return a.joinedWith(b);
    }
    if (!order) {
      const bool firstIsNaN = mpfr_nan_p(a.low.get()) != 0;
      return firstIsNaN == operation.passesNaN ? a : b;
    }
    return (*order > 0) == (operation.role == Op::Role::Maximum) ? a : b;
  }

  Enclosure clamped(const Enclosure &x, const Enclosure &least, const Enclosure &most) const {
    if (rankOf(least, most) > 0)
      throw Poison();
    return extreme(findOp("minimumf"), extreme(findOp("maximumf"), x, least), most);
  }

  Enclosure withinOneOf(const Enclosure &x) const {
    const Format &wide = findFormat("f64");
    const Enclosure one = Enclosure::of(wide, wide.nearest(1.0));
    const std::array operands{&x, &one};
    return enclose(findOp("subf"), operands, precision).joinedWith(enclose(findOp("addf"), operands, precision));
  }

  /// For an op that jumps only at multiples of 1/2.
  Enclosure rounded(const Op &op, const Enclosure &x) const {
    try {
      const Enclosure inner = withinEnds(x);
      return enclose(op, std::array{&inner}, precision);
    } catch (const Undecided &) {
      if (isBeyondIntegers(x))
        return withinOneOf(x);
      if (!isTakenForOneNumber(x, precision, reach))
        throw;
    }
    BigFloat jump = x.high;
    mpfr_mul_2si(jump.get(), jump.get(), 1, MPFR_RNDN);
    mpfr_rint(jump.get(), jump.get(), MPFR_RNDN);
    mpfr_mul_2si(jump.get(), jump.get(), -1, MPFR_RNDN);
    const Enclosure atJump{jump, jump};
    return enclose(op, std::array{&atJump}, precision);
  }

  Enclosure truncatedToInteger(const Op &op, const Format &type, const Enclosure &x) const {
    if (isBeyondIntegers(x))
      throw Poison();
    const std::optional<Bits> bits = fittedInteger(type, op.isUnsigned, rounded(findOp("trunc"), x).low);
    return bits ? Enclosure::of(type, *bits) : throw Poison();
  }

  /// x - y · trunc(x / y), where the operands are not both points.
  Enclosure remainderOf(const Enclosure &x, const Enclosure &y) const {
    const Enclosure whole = rounded(findOp("trunc"), enclose(findOp("divf"), std::array{&x, &y}, precision));
    if (mpfr_zero_p(whole.low.get()))
      return x;
    const Enclosure product = enclose(findOp("mulf"), std::array{&whole, &y}, precision);
    Enclosure rest = enclose(findOp("subf"), std::array{&x, &product}, precision);
    // A divisor of zero, or an infinite dividend.
    if (mpfr_inf_p(whole.low.get()))
      rest = Enclosure::of(findFormat("f64"), findFormat("f64").quietNaN());
    return rest;
  }

  /// That a scale is a power of two is part of what the op means, so this narrowing rounds even here.
  Enclosure scaledBy(const Op &op, const Enclosure &x, Enclosure scale, const Format &scaleType) const {
    if (&scaleType != &scaleFormat()) {
      const BigFloat narrowed = narrowedScale(scale.high);
      const bool endsDiffer = mpfr_cmp(narrowed.get(), narrowedScale(scale.low).get()) != 0;
      if (endsDiffer && !isTakenForOneNumber(scale, precision, reach))
        throw Undecided();
      scale = {narrowed, narrowed};
    }
    const Op &arithmetic = findOp(op.shape == Op::Shape::ScaledWidening ? "mulf" : "divf");
    return enclose(arithmetic, std::array<const Enclosure *, 2>{&x, &scale}, precision);
  }

  Enclosure applied(std::string_view op, std::initializer_list<const Enclosure *> operands) const {
    return encloseAtAnyScale(findOp(op), std::span(operands), precision);
  }

  /// Of a step that is e^a, or that and far smaller terms b: a + log1p(b / e^a). Unlike the logarithm of the step's own
  /// ends, this keeps the side of `a` on which the value lies.
  std::optional<Enclosure> logarithmByExponent(X on, size_t place) const {
    static const Op &exponential = findOp("exp");
    static const Op &sum = findOp("addf");
    const Step &step = on.program[place];
    const auto operand = [&](size_t i) -> const Enclosure & { return required(on.values[step.operands[i]]); };
    if (step.op == &exponential)
      return operand(0);
    for (size_t side = 0; step.op == &sum && side < 2; ++side) {
      if (!dwarfs(operand(side), operand(1 - side)))
        continue;
      const std::optional<Enclosure> leading = logarithmByExponent(on, step.operands[side]);
      return leading ? std::optional(logarithmOfSum(*leading, operand(side), operand(1 - side))) : std::nullopt;
    }
    return std::nullopt;
  }

  /// The same for 1 more than that step.
  std::optional<Enclosure> logarithmOfOneMore(X on, size_t place) const {
    const Enclosure &large = required(on.values[place]);
    const Enclosure one = Enclosure::of(findFormat("i8"), 1);
    const std::optional<Enclosure> leading = dwarfs(large, one) ? logarithmByExponent(on, place) : std::nullopt;
    return leading ? std::optional(logarithmOfSum(*leading, large, one)) : std::nullopt;
  }

  Enclosure logarithmOfSum(const Enclosure &logarithmOfLarge, const Enclosure &large, const Enclosure &small) const {
    const Enclosure share = applied("divf", {&small, &large});
    const Enclosure growth = applied("log1p", {&share});
    return applied("addf", {&logarithmOfLarge, &growth});
  }

  /// Whether `a` is positive and inexact, and `b` is not zero and under 2^-32 of it.
  bool dwarfs(const Enclosure &a, const Enclosure &b) const {
    const bool isRegular = !b.isPoint || mpfr_regular_p(b.low.get());
    if (a.isPoint || !isRegular || mpfr_signbit(a.low.get()))
      return false;
    const Value quotient = attempt([&] { return applied("divf", {&b, &a}); });
    const Enclosure *share = std::get_if<Enclosure>(&quotient);
    return share != nullptr && mpfr_cmp_si_2exp(share->low.get(), -1, -32) > 0 &&
           mpfr_cmp_si_2exp(share->high.get(), 1, -32) < 0;
  }

  Enclosure fromFloats(X on) const {
    const Step &step = on.step();
    const Op &op = *step.op;
    std::vector<const Enclosure *> x(on.size());
    for (size_t i = 0; i < x.size(); ++i)
      x[i] = &required(on[i]);
    if (takesSignOfComputedValue(on.program, step) && mpfr_nan_p(x[1]->low.get()))
      throw NoAnswer();
    if (op.trait == Op::Trait::Bounds)
      return clamped(*x[0], *x[1], *x[2]);
    if (op.trait == Op::Trait::Rounding)
      return rounded(op, *x[0]);
    if (op.isExtremum())
      return extreme(op, *x[0], *x[1]);
    if (op.shape == Op::Shape::ToInteger)
      return truncatedToInteger(op, *step.type, *x[0]);
    if (op.shape == Op::Shape::Classification)
      return classified(op, *x[0]);
    if (op.exactIn != nullptr)
      return scaledBy(op, *x[0], *x[1], on.typeOf(1));
    if (op.role == Op::Role::Remainder && !(x[0]->isPoint && x[1]->isPoint))
      return remainderOf(*x[0], *x[1]);
    static const Op &difference = findOp("subf");
    if (&op == &difference && hasOneValueTwice(on))
      return Enclosure::of(findFormat("f64"), 0);
    static const Op &logarithm = findOp("log");
    if (&op == &logarithm && !x[0]->isPoint)
      if (const std::optional<Enclosure> value = logarithmByExponent(on, step.operands[0]))
        return *value;
    static const Op &ofOneMore = findOp("log1p");
    if (&op == &ofOneMore && mpfr_cmp_ui(x[0]->low.get(), 1) > 0)
      if (const std::optional<Enclosure> value = logarithmOfOneMore(on, step.operands[0]))
        return *value;
    return encloseAtAnyScale(op, x, precision);
  }

  const Branches &branches;
  const BigFloat *arguments;
  mpfr_prec_t precision;
};

RealValue concluded(const RealValues::Value &result, mpfr_exp_t reach) {
  try {
    return {RealValues::required(result), reach};
  } catch (const Undecided &) {
    return {std::nullopt, reach};
  }
}

RealValue valueBy(RealValues &kind, const Program &steps) {
  std::vector<RealValues::Value> values;
  values.reserve(steps.size());
  const RealValues::Value &result = walk(steps, kind, values);
  return concluded(result, kind.reach);
}

} // namespace

RealValue realValueOf(const RealProgram &program, const BigFloat *arguments, mpfr_prec_t precision) {
  RealValues kind(program.branches, arguments, precision);
  return valueBy(kind, program.steps);
}

RealValue realValueOver(const RealProgram &program, const Enclosure &operand, mpfr_prec_t precision) {
  RealValues kind(program.branches, nullptr, precision);
  kind.range = &operand;
  return valueBy(kind, program.steps);
}

bool RealStepper::isUndecided(const Value &value) {
  try {
    return !concluded(*value, 0).enclosure;
  } catch (const NoAnswer &) {
    return false;
  }
}

RealStepper::Value RealStepper::take(const Program &alone, std::span<const Value> operands) {
  static const Branches none(maxOperands + 1);
  static const Op &difference = findOp("subf");
  const Step &step = alone.back();
  values.clear();
  for (const Value &operand : operands)
    values.push_back(*operand);
  // No interval could show that a value is equal to itself, and zeros are.
  const bool isTwice = operands.size() == 2 && operands[0] == operands[1];
  const Enclosure *first = isTwice ? std::get_if<Enclosure>(values.data()) : nullptr;
  if (first != nullptr && !first->isPoint && (step.op == &difference || step.kind == Step::Kind::Comparison))
    values.assign(2, Enclosure::of(findFormat("f64"), 0));
  RealValues kind(none, nullptr, precision);
  kind.reach = reach;
  const Value value = std::make_shared<Held>(valueOfStep(kind, {alone, values, operands.size()}));
  reach = kind.reach;
  return value;
}

RealValue RealStepper::realValueOf(const Value &value) const { return concluded(*value, reach); }

} // namespace ulpscope
