#include "oracles/meaning/row_meaning.h"

#include "oracles/meaning/expansion.h"
#include "oracles/meaning/formula.h"
#include "oracles/meaning/loop_runner.h"
#include "oracles/meaning/unrolling.h"
#include "oracles/meaning/walker.h"

namespace ulpscope {
namespace {

bool calls(const Program &formula, bool (*test)(const Op &)) {
  return std::ranges::any_of(expanded(formula), [&](const Step &step) { return step.op != nullptr && test(*step.op); });
}

/// The kind of value: a node for each element, or one for them all.
struct Elements {
  using Value = std::vector<NodeId>;
  using X = const StepOn<Value> &;

  Value argument(X x) const {
    const size_t operand = x.step().argument;
    Value nodes(cell.signature.roles.at(operand) == RowRole::Scalar ? 1 : length);
    for (size_t i = 0; i < nodes.size(); ++i)
      nodes[i] = writer.argument(*cell.signature.operands[operand], operand, i);
    return nodes;
  }

  Value constant(X x) const { return mapped(x); }
  static Value copy(X x) { return x[0]; }
  Value compare(X x) const { return mapped(x); }
  Value select(X x) const { return mapped(x); }

  Value operate(X x) const {
    const Op &op = *x.step().op;
    if (!op.isOfRow())
      return mapped(x);
    if (op.reducesBy.empty()) {
      const std::string &epsilon = cell.meaning.rows.epsilon;
      const std::string given = op.name == "epsilon" ? epsilon : std::to_string(length);
      return {writer.add(parseFormula(given.empty() ? "0" : given), {})};
    }
    ProgramBuilder pair;
    pair.apply(op.reducesBy, {pair.argument(0), pair.argument(1)});
    const uint32_t kind = writer.kindOf(stepAlone(pair.all(), 2));
    NodeId total = x[0][0];
    for (size_t i = 1; i < length; ++i)
      total = writer.add(kind, std::array{total, at(x[0], i)});
    return {total};
  }

  static NodeId at(const Value &nodes, size_t i) { return nodes[nodes.size() == 1 ? 0 : i]; }

  Value mapped(X x) const {
    const uint32_t kind = writer.kindOf(stepAlone(x.program, x.place));
    Value nodes(1);
    std::vector<NodeId> operands(x.size());
    for (size_t i = 0; i < x.size(); ++i)
      nodes.resize(std::max(nodes.size(), x[i].size()));
    for (size_t element = 0; element < nodes.size(); ++element) {
      for (size_t i = 0; i < x.size(); ++i)
        operands[i] = at(x[i], element);
      nodes[element] = writer.add(kind, operands);
    }
    return nodes;
  }

  const Cell &cell;
  size_t length;
  TapeWriter &writer;
};

/// Throws `CannotRun`.
Tape tapeOf(const RowFunction &function, size_t length) {
  Tape tape = unroll(function.loops, function.portsAt(length)).tape;
  const std::string &place = function.loops.places[0];
  RowCutter cutter(tape, function, length);
  const std::optional<Graph> first = cutter.row(0);
  if (!first)
    throw CannotRun(place, "a row of its result does not come of one row alone");
  for (size_t row = 1; row < cutter.rows(); ++row)
    if (cutter.row(row) != first)
      throw CannotRun(place, fmt::format("it computes row {} in another way than row 0", row));
  for (const Node &node : first->nodes) {
    const Step &step = tape.stepOf(node);
    if (step.op == stepOpNamed("no_answer") || (step.kind == Step::Kind::Argument && node.operands[0] == maxOperands))
      throw CannotRun(place, "an element of its result is poison, or comes of memory that was never written");
    if (step.op != nullptr && (step.op->readsEncoding || !step.op->formula.empty()) && !step.op->isNamedFunction())
      throw CannotRun(place, step.op->name + " has no meaning over the reals");
  }
  static_cast<Graph &>(tape) = *first;
  return tape;
}

/// A spec may be written in other types than the code has.
Tape takingOperandsOf(const Signature &signature, Tape tape) {
  const size_t firstKind = tape.kinds.size();
  for (const Format *type : signature.operands)
    tape.kinds.push_back({{Step{.kind = Step::Kind::Argument, .type = type}}});
  for (Node &node : tape.nodes)
    if (tape.stepOf(node).kind == Step::Kind::Argument)
      node.kind = firstKind + node.operands[0];
  return tape;
}

} // namespace

bool isOfRows(const Program &formula) {
  return calls(formula, [](const Op &op) { return op.isOfRow(); });
}

bool usesEpsilon(const Program &formula) {
  return calls(formula, [](const Op &op) { return op.name == "epsilon"; });
}

bool givesRow(const Program &formula) {
  std::vector<bool> varies;
  for (const Step &step : expanded(formula)) {
    const bool reduces = step.op != nullptr && step.op->isOfRow();
    const bool takesRow = std::ranges::any_of(step.operands, [&](size_t operand) { return varies[operand]; });
    varies.push_back(step.kind == Step::Kind::Argument || (takesRow && !reduces));
  }
  return varies.back();
}

Program rowFormulaOf(const Cell &cell) {
  if (!cell.meaning.hasRow())
    return cell.meaning.spec.program;
  ProgramBuilder steps;
  std::vector<size_t> rows;
  std::vector<size_t> weights;
  for (size_t i = 0; i < cell.signature.arity(); ++i) {
    const RowRole role = cell.signature.roles[i];
    if (role != RowRole::Scalar)
      (role == RowRole::Row && rows.size() < findOp(cell.meaning.op).arity ? rows : weights)
          .push_back(steps.argument(i));
  }
  size_t value = steps.apply(cell.meaning.op, rows);
  for (size_t i = 0; i < weights.size(); ++i)
    value = steps.apply(i == 0 ? "mulf" : "addf", {value, weights[i]});
  return steps.finish(value);
}

std::string obstacleToMeaning(const RowFunction &function, size_t length) {
  try {
    tapeOf(function, length);
    return "";
  } catch (const CannotRun &obstacle) {
    return obstacle.what();
  }
}

Tape rowTapeOf(const Cell &cell, size_t length) {
  const Program formula = rowFormulaOf(cell);
  if (formula.empty()) {
    try {
      const RowFunction &function = cell.meaning.isOwn() ? cell.meaning.kernel.content.rows : cell.meaning.spec.rows;
      return takingOperandsOf(cell.signature, tapeOf(function, length));
    } catch (const CannotRun &obstacle) {
      throw UserError("{}, for rows of {}; choose others with --length", obstacle.what(), length);
    }
  }
  TapeWriter writer;
  Elements kind{cell, length, writer};
  std::vector<Elements::Value> values;
  writer.tape.results = walk(expanded(formula), kind, values);
  // A part that is the same for every element, such as `sum(x) + y` with a scalar y, may still fill a row.
  writer.tape.results.resize(cell.signature.givesRow ? length : 1, writer.tape.results[0]);
  return std::move(writer.tape);
}

} // namespace ulpscope
