#include "oracles/meaning/derivative.h"

#include "oracles/meaning/expansion.h"
#include "oracles/meaning/formula.h"
#include "oracles/meaning/walker.h"
#include "oracles/ops/ops.h"

namespace ulpscope {
namespace {

/// Places in the new program.
struct Dual {
  size_t value = 0;
  /// Nothing if the value is the same for every value of the operand.
  std::optional<size_t> slope;
  /// With a slope: false where the value is level nearby. Then the slope of sqrt(max(x, 0)) at -1 is 0, and not 0 · ∞.
  size_t moves = 0;
};

/// The kind of value.
struct Differentiator {
  using Value = Dual;
  using X = const StepOn<Value> &;

  Value run(const Program &program) const {
    std::vector<Value> values;
    return walk(program, *this, values);
  }

  Value argument(X x) const { return arguments.at(x.step().argument); }
  Value constant(X x) const { return {steps.add(x.step())}; }
  static Value copy(X x) { return x[0]; }

  Value compare(X x) const {
    const size_t a = x[0].value;
    const size_t b = x[1].value;
    const size_t plain = steps.add(x.step(), {a, b});
    if ((!x[0].slope && !x[1].slope) || a == b || approach == Approach::Never)
      return {plain};
    const size_t areEqual = steps.compare(Predicate::Equal, a, b);
    // Of two equal infinities, either may be the one that a maximum follows.
    const bool isOfExtremum = within != nullptr && within->isExtremum();
    const size_t isMet = isOfExtremum ? areEqual : steps.both(areEqual, steps.apply("isfinite", {a}));
    const size_t isTie = steps.both(isMet, steps.either(movesOf(x[0]), movesOf(x[1])));
    return {steps.select(isTie, besideTie(x, plain), plain)};
  }

  Value select(X x) const {
    const size_t condition = x[0].value;
    const size_t value = steps.select(condition, x[1].value, x[2].value);
    if (!x[1].slope && !x[2].slope)
      return {value};
    return {value, steps.select(condition, slopeOf(x[1]), slopeOf(x[2])),
            approach == Approach::Never ? steps.truth(true) : steps.select(condition, movesOf(x[1]), movesOf(x[2]))};
  }

  Value operate(X x) const {
    const Op &op = *x.step().op;
    std::vector<Dual> operands(x.size());
    std::vector<size_t> values(x.size());
    for (size_t i = 0; i < x.size(); ++i) {
      operands[i] = x[i];
      values[i] = x[i].value;
    }
    const auto hasSlope = [](const Dual &operand) { return operand.slope.has_value(); };
    if (!x.step().type->isFloat() || std::ranges::none_of(operands, hasSlope) || op.alwaysThrows)
      return {addExpanded(steps, x.step(), values)};
    if (!op.derivatives.empty() && (op.pieces.empty() || &op == within))
      return byChainRule(x, values);
    const std::string &formula = op.pieces.empty() ? op.formula : op.pieces;
    if (formula.empty())
      throw UserError("{} has no derivative", op.name);
    return Differentiator{steps, operands, approach, &op}.run(parseFormula(formula));
  }

  size_t slopeOf(const Dual &dual) const { return dual.slope ? *dual.slope : steps.number(0); }
  size_t movesOf(const Dual &dual) const { return dual.slope ? dual.moves : steps.truth(false); }

  /// A truth value that throws as this row does. Its operand keeps it apart from those of other branches.
  size_t truthThatThrows(std::string_view row, size_t operand) const {
    return steps.compare(Predicate::Equal, steps.apply(row, {operand}), operand);
  }

  /// What the comparison gives just beside a place where its operands are equal, as their slopes tell.
  size_t besideTie(X x, size_t plain) const {
    if (approach == Approach::Both)
      return truthThatThrows("kink", steps.apply("subf", {x[0].value, x[1].value}));
    const size_t gap = steps.apply("subf", {slopeOf(x[0]), slopeOf(x[1])});
    const size_t zero = steps.number(0);
    const size_t doTell = steps.compare(Predicate::Unequal, gap, zero);
    const size_t told = approach == Approach::FromAbove ? steps.compare(x.step().predicate, gap, zero)
                                                        : steps.compare(x.step().predicate, zero, gap);
    // Where pieces meet and their slopes are equal too, either serves.
    const bool isContinuous = within != nullptr && !within->jumps;
    return steps.select(doTell, told, isContinuous ? plain : truthThatThrows("undecided", gap));
  }

  size_t times(size_t a, size_t b) const {
    if (steps.isNumber(a, 1))
      return b;
    return steps.isNumber(b, 1) ? a : steps.apply("mulf", {a, b});
  }

  /// Not past a factor or a dividend that stays 0.
  size_t reachesResult(X x, size_t operand) const {
    static const Op &quotient = findOp("divf");
    const bool hasOther = x.step().op->role == Op::Role::Product || (x.step().op == &quotient && operand == 1);
    if (!hasOther || approach == Approach::Never)
      return steps.truth(true);
    const Dual &other = x[1 - operand];
    const size_t moves = movesOf(other);
    return steps.either(moves, steps.compare(Predicate::UnorderedOrUnequal, other.value, steps.number(0)));
  }

  Value byChainRule(X x, std::vector<size_t> values) const {
    Dual result{addExpanded(steps, x.step(), values)};
    for (size_t i = 0; i < x.size(); ++i)
      if (!x.typeOf(i).isFloat())
        values[i] = steps.apply("sitofp", {values[i]});
    for (size_t i = 0; i < x.size(); ++i) {
      const Dual &operand = x[i];
      if (!operand.slope)
        continue;
      const size_t partial = addExpanded(steps, parseFormula(x.step().op->derivatives.at(i)), values);
      if (steps.isNumber(partial, 0))
        continue;
      const size_t moves = steps.both(operand.moves, reachesResult(x, i));
      const size_t term = steps.select(moves, times(partial, *operand.slope), steps.number(0));
      result.moves = steps.either(movesOf(result), moves);
      result.slope = result.slope ? steps.apply("addf", {*result.slope, term}) : term;
    }
    return result;
  }

  ProgramBuilder &steps;
  const std::vector<Dual> &arguments;
  Approach approach;
  /// The op whose formula this is; null for the user's own program.
  const Op *within = nullptr;
};

} // namespace

Program derivativeOf(const Program &program, size_t operand, Approach approach) {
  ProgramBuilder steps;
  std::vector<Dual> arguments(maxOperands);
  size_t areFinite = steps.truth(true);
  for (const Step &step : program) {
    if (step.kind != Step::Kind::Argument)
      continue;
    Dual &argument = arguments[step.argument] = {steps.add(step)};
    if (step.argument == operand)
      argument = {argument.value, steps.number(1), steps.truth(true)};
    if (step.type->isFloat())
      areFinite = steps.both(areFinite, steps.apply("isfinite", {argument.value}));
  }
  const size_t value = addExpanded(steps, program);
  const size_t isPole = steps.both(steps.apply("isinf", {value}), areFinite);
  const size_t hasNone = steps.either(steps.apply("isnan", {value}), isPole);

  const Differentiator kind{steps, arguments, approach};
  const size_t slope = kind.slopeOf(kind.run(program));
  // A row's own rule gives NaN only where there is no derivative. The chain rule may meet 0 · ∞ where there is one.
  const size_t isLost = steps.apply("isnan", {slope});
  const size_t mayExist = onlyStepOf(program) != nullptr ? steps.truth(false) : areFinite;
  const size_t ifLost = steps.select(mayExist, steps.apply("undecided", {slope}), steps.apply("no_answer", {slope}));
  return steps.finish(steps.select(hasNone, steps.apply("no_answer", {value}), steps.select(isLost, ifLost, slope)));
}

Program slopeWhereSmooth(const Program &program) {
  ProgramBuilder steps;
  const std::vector<Dual> arguments{{steps.argument(0), steps.number(1), steps.truth(true)}};
  const Differentiator kind{steps, arguments, Approach::Never};
  try {
    return steps.finish(kind.slopeOf(kind.run(program)));
  } catch (const UserError &) {
    return {};
  }
}

const Step *onlyStepOf(const Program &program) {
  const Step &last = program[program.back().operands.at(0)];
  if (last.op == nullptr)
    return nullptr;
  for (size_t i = 0; i < last.operands.size(); ++i) {
    const Step &operand = program[last.operands[i]];
    if (operand.kind != Step::Kind::Argument || operand.argument != i)
      return nullptr;
  }
  return &last;
}

} // namespace ulpscope
