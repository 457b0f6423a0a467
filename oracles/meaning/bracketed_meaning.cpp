#include "oracles/meaning/bracketed_meaning.h"

#include "oracles/meaning/expansion.h"
#include "oracles/meaning/scaled_program.h"
#include "oracles/meaning/walker.h"
#include "oracles/ops/bracket_functions.h"

#include <cstring>
#include <utility>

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
  using Value = Brackets;
  using X = const StepOn<Value> &;

  Value argument(X x) const { return arguments[x.step().argument]; }

  Value constant(X x) const { return repeated(bracketOf(x.step()), count); }
  static Value copy(X x) { return x[0]; }

  Value compare(X x) const {
    if (!x.typeOf(0).isFloat())
      return unknown();
    const Predicate predicate = x.step().predicate;
    const auto truth = [&](int order) { return booleanFormat().toDouble(holds(predicate, order) ? 1 : 0); };
    return slices::compare(x[0] - x[1], {truth(-1), truth(0), truth(1)});
  }

  static Value select(X x) { return slices::selectIfKnown(x[0], x[1], x[2]); }

  Value operate(X x) const {
    const Op &op = *x.step().op;
    if (op.brackets == nullptr && (op.batch == nullptr || op.monotony == Op::Monotony::Unknown))
      return unknown();
    BracketOperands operands{&x[0], &x[0], &x[0]};
    for (size_t i = 1; i < x.size(); ++i)
      operands[i] = &x[i];
    return op.brackets != nullptr ? op.brackets(op, operands) : brackets::fromBatch(op, operands);
  }

  Value unknown() const { return repeated({}, count); }

  std::span<const Brackets> arguments;
  size_t count;
};

class Walker {
public:
  explicit Walker(Program program) : program(std::move(program)) {}

  static bool serves(const Program &program, const Signature &signature) {
    return signature.result->isFloat() && signature.isNarrow() && program.size() <= mostBracketedSteps;
  }

  /// Gives the value of each step.
  const std::vector<Brackets> &run(std::span<const Brackets> arguments) {
    const size_t count = arguments[0].count;
    // Constants are kept from one run to the next.
    if (count > filled) {
      values.clear();
      filled = count;
    }
    for (Brackets &value : values)
      value.count = count;
    BracketSlices kind{arguments, count};
    walk(program, kind, values);
    return values;
  }

  const std::vector<Brackets> &run(std::span<const Slice<double>> arguments, size_t count) {
    exactArguments.clear();
    for (const Slice<double> &argument : arguments)
      exactArguments.push_back(slices::exactly(argument, count));
    return run(exactArguments);
  }

  /// The same, but it runs only if the arguments are not those that it had last.
  const std::vector<Brackets> &runOnce(std::span<const Slice<double>> arguments, size_t count) {
    const auto isSame = [&](const Slice<double> &a, const Slice<double> &b) {
      return std::memcmp(a.data(), b.data(), count * sizeof(double)) == 0;
    };
    if (!values.empty() && values[0].count == count && std::ranges::equal(arguments, latest, isSame))
      return values;
    latest.assign(arguments.begin(), arguments.end());
    return run(arguments, count);
  }

private:
  Program program;
  std::vector<Brackets> values;
  size_t filled = 0;
  std::vector<Brackets> exactArguments;
  std::vector<Slice<double>> latest;
};

/// It tries the program as it is, and then in its scaled form where that has given nothing.
class Estimator {
public:
  Estimator(const Program &program, size_t arity) : program(program), arity(arity), plain(program) {}

  void operator()(const OperandSlices &arguments, size_t count, Estimates &out) {
    slices::estimatesOf(plain.run(std::span(arguments).first(arity), count).back(), out);
    open.clear();
    for (size_t i = 0; i < count; ++i)
      if (std::isnan(out.low[i]) && std::isfinite(arguments[0][i]) && arguments[0][i] != 0)
        open.push_back(i);
    if (Walker *walker = open.empty() ? nullptr : scaledForm())
      tryScaled(*walker, arguments, out);
  }

private:
  /// Null if there is none.
  Walker *scaledForm() {
    if (!program.empty())
      if (Program form = scaledProgram(std::exchange(program, {})); !form.empty() && form.size() <= mostBracketedSteps)
        scaled.emplace(std::move(form));
    return scaled ? &*scaled : nullptr;
  }

  void tryScaled(Walker &walker, const OperandSlices &arguments, Estimates &out) {
    gathered.resize(arity);
    for (size_t operand = 0; operand < arity; ++operand)
      for (size_t i = 0; i < open.size(); ++i)
        gathered[operand][i] = arguments[operand][open[i]];
    Estimates estimates;
    slices::estimatesOf(walker.run(gathered, open.size()).back(), estimates);
    for (size_t i = 0; i < open.size(); ++i)
      // The sign of an exact zero may depend on the form.
      if (estimates.head[i] != 0)
        out.set(open[i], estimates.at(i));
  }

  /// Until its scaled form has been made.
  Program program;
  size_t arity;
  Walker plain;
  std::optional<Walker> scaled;
  std::vector<size_t> open;
  std::vector<Slice<double>> gathered;
};

} // namespace

decltype(Op::estimate) bracketedMeaning(const Program &program, const Signature &signature) {
  if (!Walker::serves(program, signature))
    return {};
  return Estimator(program, signature.arity());
}

BracketFunction overBrackets(const Program &program) {
  if (program.empty() || program.size() > 4 * mostBracketedSteps)
    return [](const Brackets &operands) { return repeated({}, operands.count); };
  return [walker = Walker(program)](const Brackets &operands) mutable { return walker.run({&operands, 1}).back(); };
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
      slices::estimatesOf(walker->runOnce(std::span(arguments).first(arity), count)[place], out);
    };
  }
  return estimates;
}

Brackets bracketsOfStep(const Program &alone, const std::vector<Brackets> &operands) {
  BracketSlices kind{{}, operands[0].count};
  return valueOfStep(kind, {alone, operands, operands.size()});
}

} // namespace ulpscope
