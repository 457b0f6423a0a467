#include "oracles/meaning/bracketed_meaning.h"

#include "oracles/meaning/expansion.h"
#include "oracles/meaning/walker.h"
#include "oracles/ops/bracket_functions.h"

#include <cstring>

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
    const auto truth = [&](int order) { return booleanFormat().toDouble(holds(predicate, order) ? 1 : 0); };
    return {slices::compare(x[0].value - x[1].value, {truth(-1), truth(0), truth(1)})};
  }

  static Value select(X x) { return {slices::selectIfKnown(x[0].value, x[1].value, x[2].value)}; }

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

class Walker {
public:
  explicit Walker(Program program) : program(std::move(program)) {}

  static bool serves(const Program &program, const Signature &signature) {
    // Each step holds a slice, in every copy of the op.
    constexpr size_t mostSteps = 1024;
    return signature.result->isFloat() && signature.isNarrow() && program.size() <= mostSteps;
  }

  /// Gives the value of each step.
  const std::vector<BracketedValue> &run(const OperandSlices &arguments, size_t count) {
    // A constant fills a whole slice, and is kept from one to the next.
    for (BracketedValue &value : values)
      value.value.count = count;
    BracketSlices kind{arguments, count};
    walk(program, kind, values);
    return values;
  }

  /// The same, but it runs only if the arguments are not those that it had last.
  const std::vector<BracketedValue> &runOnce(const OperandSlices &arguments, size_t arity, size_t count) {
    const auto isSame = [&](const Slice<double> &a, const Slice<double> &b) {
      return std::memcmp(a.data(), b.data(), count * sizeof(double)) == 0;
    };
    const std::span given = std::span(arguments).first(arity);
    if (!values.empty() && values[0].value.count == count && std::ranges::equal(given, latest, isSame))
      return values;
    latest.assign(given.begin(), given.end());
    return run(arguments, count);
  }

private:
  Program program;
  std::vector<BracketedValue> values;
  std::vector<Slice<double>> latest;
};

} // namespace

decltype(Op::estimate) bracketedMeaning(const Program &program, const Signature &signature) {
  if (!Walker::serves(program, signature))
    return {};
  return [walker = Walker(program)](const OperandSlices &arguments, size_t count, Estimates &out) mutable {
    slices::estimatesOf(walker.run(arguments, count).back().value, out);
  };
}

std::vector<decltype(Op::estimate)> bracketedMeanings(const std::vector<Program> &programs,
                                                      const Signature &signature) {
  ProgramBuilder steps;
  std::vector<size_t> results(programs.size());
  std::ranges::transform(programs, results.begin(),
                         [&](const Program &program) { return addExpanded(steps, program); });
  std::vector<decltype(Op::estimate)> estimates(programs.size());
  if (!Walker::serves(steps.all(), signature))
    return estimates;
  const auto walker = std::make_shared<Walker>(steps.all());
  for (size_t i = 0; i < results.size(); ++i) {
    estimates[i] = [walker, place = results[i], arity = signature.arity()](const OperandSlices &arguments, size_t count,
                                                                           Estimates &out) {
      slices::estimatesOf(walker->runOnce(arguments, arity, count)[place].value, out);
    };
  }
  return estimates;
}

BracketedValue bracketsOfStep(const Program &alone, const std::vector<BracketedValue> &operands) {
  static const OperandSlices none{};
  BracketSlices kind{none, operands[0].value.count};
  return valueOfStep(kind, {alone, operands, operands.size()});
}

} // namespace ulpscope
