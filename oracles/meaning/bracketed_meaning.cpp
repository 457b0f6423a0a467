#include "oracles/meaning/bracketed_meaning.h"

#include "oracles/meaning/walker.h"
#include "oracles/ops/bracket_functions.h"

namespace ulpscope {
namespace {

/// Integers too are brackets, where a double holds them.
Bracket bracketOf(const Step &constant) {
  const double value = constant.type->toDouble(constant.constant);
  if (!constant.literal.empty())
    return Bracket::between(value, value, 0);
  return constant.type->isFloat() || constant.type->width <= 32 ? Bracket::exactly(value) : Bracket();
}

/// The kind of value: a slice of brackets.
struct BracketSlices {
  using Value = BracketedValue;
  using X = const StepOn<Value> &;

  Value argument(X x) const { return {slices::exactly(arguments[x.step().argument], count)}; }

  Value constant(X x) const {
    Brackets all = repeated(bracketOf(x.step()), sliceSize);
    all.count = count;
    return {all};
  }

  static Value copy(X x) { return x[0]; }

  Value compare(X x) const {
    if (!x.typeOf(0).isFloat())
      return unknown();
    const Predicate predicate = x.step().predicate;
    const std::array truths{holds(predicate, -1), holds(predicate, 0), holds(predicate, 1)};
    const Brackets difference = x[0].value - x[1].value;
    return {bracketsBy(count, [&](size_t i) {
      const Bracket gap = difference.at(i);
      const Bits truth = truths[static_cast<size_t>(gap.side() + 1)] ? 1 : 0;
      return choose(gap.side() != 0 || gap.isZero(), {booleanFormat().toDouble(truth)}, {});
    })};
  }

  Value select(X x) const {
    const Brackets &condition = x[0].value;
    const Brackets &ifTrue = x[1].value;
    const Brackets &ifFalse = x[2].value;
    return {bracketsBy(count, [&](size_t i) {
      return choose(condition.at(i).isKnown(), choose(condition.head[i] != 0, ifTrue.at(i), ifFalse.at(i)), {});
    })};
  }

  Value operate(X x) const {
    const Op &op = *x.step().op;
    if (op.brackets == nullptr && (op.batch == nullptr || op.monotony == Op::Monotony::Unknown))
      return unknown();
    BracketOperands operands{&x[0], &x[0], &x[0]};
    for (size_t i = 1; i < x.size(); ++i)
      operands[i] = &x[i];
    return op.brackets != nullptr ? op.brackets(op, operands) : brackets::fromBatch(op, operands);
  }

  Value unknown() const { return {repeated({}, count)}; }

  const OperandSlices &arguments;
  size_t count;
};

} // namespace

decltype(Op::estimate) bracketedMeaning(const Program &program, const Signature &signature) {
  // Each step holds a slice, in every copy of the op.
  constexpr size_t mostSteps = 1024;
  if (!signature.result->isFloat() || !signature.isNarrow() || program.size() > mostSteps)
    return {};
  return [program, values = std::vector<BracketedValue>()](const OperandSlices &arguments, size_t count,
                                                           Estimates &out) mutable {
    // A constant fills a whole slice, and is kept from one to the next.
    for (BracketedValue &value : values)
      value.value.count = count;
    BracketSlices kind{arguments, count};
    slices::estimatesOf(walk(program, kind, values).value, out);
  };
}

} // namespace ulpscope
