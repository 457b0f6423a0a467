#include "oracles/meaning/scaled_program.h"

#include "oracles/meaning/formula.h"
#include "oracles/meaning/program_builder.h"
#include "oracles/meaning/walker.h"
#include "oracles/ops/bracket_functions.h"
#include <ranges>

namespace ulpscope {
namespace {

/// A sum of steps, each with a whole factor. So terms cancel exactly, even where a step is only known to lie in a
/// range.
using Exponent = std::map<size_t, int>;

Exponent combined(Exponent sum, const Exponent &more, int factor) {
  for (const auto &[place, times] : more) {
    sum[place] += factor * times;
    if (sum[place] == 0)
      sum.erase(place);
  }
  return sum;
}

/// factor · e^exponent, by places in the new program.
struct Scaled {
  size_t factor = 0;
  Exponent exponent;
};

/// A step that is one of two exponents.
struct Choice {
  size_t condition = 0;
  Exponent ifTrue;
  Exponent ifFalse;
};

/// The kind of value.
struct Scaler {
  using Value = Scaled;
  using X = const StepOn<Value> &;

  Value run(const Program &program) const {
    std::vector<Value> values;
    return walk(program, *this, values);
  }

  Value argument(X x) const { return arguments.empty() ? Value{steps.add(x.step())} : arguments[x.step().argument]; }
  Value constant(X x) const { return {steps.add(x.step())}; }
  static Value copy(X x) { return x[0]; }
  Value compare(X x) const { return plainly(x); }

  Value select(X x) const {
    const Exponent &exponent = x[x[1].exponent.size() >= x[2].exponent.size() ? 1 : 2].exponent;
    return {steps.select(x[0].factor, factorBeside(exponent, x[1]), factorBeside(exponent, x[2])), exponent};
  }

  Value operate(X x) const {
    static const std::map<std::string, std::string> byExp{
        {"cosh", "(exp(x) + exp(-x)) / 2"}, {"sinh", "(exp(x) - exp(-x)) / 2"}, {"expm1", "exp(x) - 1"}};
    const Op &op = *x.step().op;
    if (op.brackets == brackets::exp)
      return powerOf(valueOf(x[0]));
    if (byExp.contains(op.name))
      return Scaler{steps, {x[0]}, gains, choices}.run(parseFormula(byExp.at(op.name)));
    if (x[0].exponent.empty() && x[x.size() - 1].exponent.empty())
      return plainly(x);
    if (op.brackets == brackets::negation || op.brackets == brackets::magnitude || op.brackets == brackets::same)
      return {steps.add(x.step(), {x[0].factor}), x[0].exponent};
    if (op.brackets == brackets::product || op.brackets == brackets::quotient)
      return {steps.add(x.step(), {x[0].factor, x[1].factor}),
              combined(x[0].exponent, x[1].exponent, op.brackets == brackets::product ? 1 : -1)};
    if (op.brackets == brackets::sum || op.brackets == brackets::difference)
      return sumOf(op.name, x[0], x[1]);
    if (op.brackets == brackets::log)
      return logarithmOf(x[0]);
    if (op.brackets == brackets::log1p)
      return logarithmOf(sumOf("addf", x[0], {steps.number(1)}));
    return plainly(x);
  }

  /// Its factor is known only where the exponent is, since that may cancel.
  Value powerOf(size_t exponent) const {
    int sign = 1;
    for (; steps[exponent].op != nullptr && steps[exponent].op->brackets == brackets::negation; sign = -sign)
      exponent = steps[exponent].operands[0];
    return {steps.select(steps.apply("isfinite", {exponent}), steps.number(1), steps.number(0)), {{exponent, sign}}};
  }

  Value plainly(X x) const {
    std::vector<size_t> operands(x.size());
    for (size_t i = 0; i < x.size(); ++i)
      operands[i] = valueOf(x[i]);
    return {steps.add(x.step(), operands)};
  }

  /// A few of its choices are taken apart, so that their terms can cancel against the others.
  size_t placeOf(const Exponent &exponent, int choicesLeft = 3) const {
    const auto isChoice = [&](const Exponent::value_type &term) { return choices.contains(term.first); };
    const auto backwards = std::views::reverse(exponent);
    const auto latest = std::ranges::find_if(backwards, isChoice);
    if (latest != backwards.end() && exponent.size() > 1 && choicesLeft != 0) {
      const auto [place, times] = *latest;
      const Choice &choice = choices.at(place);
      const Exponent others = combined(exponent, {{place, times}}, -1);
      const size_t ifTrue = placeOf(combined(others, choice.ifTrue, times), choicesLeft - 1);
      return steps.select(choice.condition, ifTrue, placeOf(combined(others, choice.ifFalse, times), choicesLeft - 1));
    }
    std::optional<size_t> sum;
    for (const auto &[place, times] : exponent) {
      const size_t term = times == 1 ? place : steps.apply("mulf", {steps.number(times), place});
      sum = sum ? steps.apply("addf", {*sum, term}) : term;
    }
    return sum ? *sum : steps.number(0);
  }

  /// The factor that the value has beside this exponent.
  size_t factorBeside(const Exponent &exponent, const Value &value) const {
    const Exponent rest = combined(value.exponent, exponent, -1);
    if (rest.empty())
      return value.factor;
    // In this order, the bracket of a vanishing product keeps its sign.
    return steps.apply("mulf", {steps.apply("exp", {placeOf(rest)}), value.factor});
  }

  size_t valueOf(const Value &value) const { return factorBeside({}, value); }

  /// Or their difference. It takes the larger exponent.
  Value sumOf(std::string_view op, const Value &a, const Value &b) const {
    gains = true;
    const auto beside = [&](const Exponent &exponent) {
      return steps.apply(op, {factorBeside(exponent, a), factorBeside(exponent, b)});
    };
    if (a.exponent == b.exponent)
      return {beside(a.exponent), a.exponent};
    Exponent shared;
    std::ranges::set_intersection(a.exponent, b.exponent, std::inserter(shared, shared.end()));
    const size_t isFirst =
        steps.compare(Predicate::Below, placeOf(combined(b.exponent, a.exponent, -1)), steps.number(0));
    const Choice choice{isFirst, combined(a.exponent, shared, -1), combined(b.exponent, shared, -1)};
    const size_t larger = steps.select(isFirst, placeOf(choice.ifTrue), placeOf(choice.ifFalse));
    // The builder gives back one of the two if they are the same step.
    if (steps[larger].kind == Step::Kind::Selection && steps[larger].operands[0] == isFirst)
      choices.try_emplace(larger, choice);
    return {steps.select(isFirst, beside(a.exponent), beside(b.exponent)), combined(shared, {{larger, 1}}, 1)};
  }

  Value logarithmOf(const Value &value) const {
    gains = true;
    return {steps.apply("addf", {placeOf(value.exponent), steps.apply("log", {value.factor})})};
  }

  ProgramBuilder &steps;
  /// None for the program's own.
  std::vector<Value> arguments;
  bool &gains;
  /// By their places.
  std::map<size_t, Choice> &choices;
};

} // namespace

Program scaledProgram(const Program &program) {
  ProgramBuilder steps;
  bool gains = false;
  std::map<size_t, Choice> choices;
  const Scaler kind{steps, {}, gains, choices};
  const size_t value = kind.valueOf(kind.run(program));
  return gains ? steps.finish(value) : Program();
}

} // namespace ulpscope
