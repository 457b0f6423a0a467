#include "harness/inspect/workbench.h"

#include "core/text.h"
#include "drivers/devices.h"
#include "drivers/lowerings.h"
#include "harness/inspect/explanation.h"
#include "harness/inspect/reproducer.h"
#include "harness/inspect/row_evaluation.h"
#include "harness/inspect/zoom.h"
#include "harness/measure/row_sweep.h"
#include "harness/measure/sweep.h"
#include "harness/workers/workers.h"
#include "oracles/meaning/kernel_meaning.h"

#include <numbers>

namespace ulpscope {

// NOLINTBEGIN(misc-use-internal-linkage): cereal looks in the namespace of each type.
ULPSCOPE_MESSAGE(RowAnswer, operands, got, want, element, scaled)
ULPSCOPE_MESSAGE(Evaluation, cell, outcome, input, got, verdict, undecided, isPoison, row)
ULPSCOPE_MESSAGE(ExplainedStep, instruction, value, shadow, ulp, matters, source)
ULPSCOPE_MESSAGE(Cause, kind, step, text)
ULPSCOPE_MESSAGE(Explanation, evaluation, steps, cause, traced, disagreement)
ULPSCOPE_MESSAGE(ZoomPoint, witness, verdict, tile)
ULPSCOPE_MESSAGE(Zoom, cell, outcome, isExhaustive, inputs, points, parts)

ULPSCOPE_MESSAGE(Coverage, kind, ranges, inputSet, note)
ULPSCOPE_MESSAGE(Omissions, isPooled, isBrief)
ULPSCOPE_MESSAGE(Result, cell, outcome, coverage, tally, reusedFrom, omits, earlierBests)
ULPSCOPE_MESSAGE(Reproduction, observed, lanes, lane, maxUlp)
ULPSCOPE_MESSAGE(Reproducer, text, fails, checks)
// NOLINTEND(misc-use-internal-linkage)

namespace {

// The questions, and how a worker answers each.

struct Evaluate {
  Cell cell;
  std::vector<Input> lanes;
  size_t lane = 0;
};
ULPSCOPE_MESSAGE(Evaluate, cell, lanes, lane)

Evaluation answer(const Evaluate &question, Workspace &workspace) {
  const auto &[cell, lanes, lane] = question;
  const Compiled code = workspace.compiled(cell);
  Reference reference = referenceFor(cell);
  const std::optional<Number> result = resultsOf(code.require(), reference, lanes, workspace.activity).at(lane);
  if (!result)
    throw CellStop(Status::Unsupported, "the folder declines this input");
  auto [got, expected] = reference.attempt(lanes[lane], *result);
  const Verdict verdict = reference.judge(lanes[lane], expected, got);
  return {cell, code.outcome, lanes[lane], got, verdict, expected.undecided, expected.isPoison};
}

struct EvaluateRow {
  Cell cell;
  RowValues row;
};
ULPSCOPE_MESSAGE(EvaluateRow, cell, row)

Evaluation answer(const EvaluateRow &question, Workspace &workspace) {
  return evaluateRow(question.cell, question.row, workspace);
}

struct Explain {
  Evaluate evaluate;
};
ULPSCOPE_MESSAGE(Explain, evaluate)

Explanation answer(const Explain &question, Workspace &workspace) {
  return explanationOf(answer(question.evaluate, workspace), workspace.compiler);
}

struct Lower {
  Cell cell;
};
ULPSCOPE_MESSAGE(Lower, cell)

std::string answer(const Lower &question, Workspace &workspace) { return workspace.compiler.loweredIr(question.cell); }

struct ZoomInto {
  Cell cell;
  Box box;
};
ULPSCOPE_MESSAGE(ZoomInto, cell, box)

Zoom answer(const ZoomInto &question, Workspace &workspace) { return zoomInto(question.cell, question.box, workspace); }

Reproducer answer(const Reproduction &question, Workspace &workspace) {
  return reproducer(question, workspace.compiler);
}

struct SweepOver {
  Cell cell;
  std::vector<std::string> ranges;
};
ULPSCOPE_MESSAGE(SweepOver, cell, ranges)

Result answer(const SweepOver &question, Workspace &workspace) {
  constexpr double mostExhaustive = 0x1p24;
  const Cell &cell = question.cell;
  InputSet inputs(cell, {.ranges = question.ranges});
  if (inputs.size() == 0)
    throw UserError("the range holds no value of {}", cell.type());
  if (const RowSet *rows = inputs.rows()) {
    const Compiled code = workspace.compiled(cell);
    RowReference reference(cell, OracleMode::Auto, workspace.activity);
    const std::array<CompiledCell, 1> cells{{{.kernel = &code.require()}}};
    return {cell,
            code.outcome,
            {inputs.coverage()},
            sweepRows(reference, *rows, 0, rows->size(), cells, workspace.activity)[0].tally()};
  }
  if (inputs.spaceSize() <= mostExhaustive)
    inputs = InputSet(cell, {.kind = InputKind::Exhaustive, .ranges = question.ranges});
  const Compiled code = workspace.compiled(cell);
  Reference reference = referenceFor(cell);
  Sweep sweep(reference, {{.kernel = &code.require()}}, workspace.activity);
  sweep.run(inputs, 0, inputs.size());
  return {cell, code.outcome, {inputs.coverage(), inputs.ranges()}, sweep.tally(0)};
}

using Question = std::variant<Evaluate, EvaluateRow, Explain, Lower, ZoomInto, Reproduction, SweepOver>;
using Answer = std::variant<Evaluation, Explanation, std::string, Zoom, Result, Reproducer>;

Answer answerAny(const Question &question, Workspace &workspace) {
  return std::visit([&](const auto &asked) { return Answer(answer(asked, workspace)); }, question);
}

Evaluation evaluationFrom(const Evaluate &question, const Reply<Answer> &reply) {
  if (reply.stop)
    return {.cell = question.cell, .outcome = *reply.stop, .input = question.lanes.at(question.lane)};
  return std::get<Evaluation>(reply.value);
}

bool showsFault(const Evaluation &observed, std::optional<double> maxUlp) {
  const Verdict &verdict = observed.verdict;
  if (!observed.outcome.measured() || verdict.special)
    return true;
  const bool isCloseEnough = maxUlp && verdict.ulp && verdict.ulp <= maxUlp;
  return verdict.wrong && !isCloseEnough;
}

} // namespace

class Workbench::Pool : public WorkerPool<Question, Answer> {
public:
  using WorkerPool::WorkerPool;
};

Input inputFor(const Cell &cell, std::vector<std::string> values) {
  requireNoRows(cell);
  const Signature signature = cell.signature;
  const auto &constants = cell.code.constants;
  const size_t operands = signature.wholeOperands().size();
  if (values.size() + constants.size() == operands)
    for (const auto &[index, value] : constants)
      values.insert(values.begin() + static_cast<long>(index), value);
  if (values.size() != operands)
    throw UserError("{} takes {}, not {}{}", cell.meaning.op, counted(operands, "value"), values.size(),
                    signature.complexPlaces != 0 ? "; a complex value is one word, such as -4+0j" : "");
  const Input input = parseOperands(signature, values);
  for (const auto &[index, value] : constants) {
    std::vector<std::string> asFixed = values;
    asFixed[index] = value;
    if (parseOperands(signature, asFixed) != input)
      throw UserError("operand {} is {}, but --constant makes it {}", index, values[index], value);
  }
  return input;
}

Workbench::Workbench(PoolOptions options) {
  // Enough for every lowering of a few ops and types.
  options.keptKernels = 96;
  pool = std::make_unique<Pool>(answerAny, options);
}

Workbench::~Workbench() = default;

std::vector<Evaluation> Workbench::evaluate(const std::vector<Cell> &cells, const std::vector<std::string> &values) {
  std::vector<Question> questions;
  questions.reserve(cells.size());
  for (const Cell &cell : cells) {
    if (cell.signature.isOfRows())
      questions.emplace_back(EvaluateRow{cell, RowSource(cell).valuesIn(values)});
    else
      questions.emplace_back(Evaluate{.cell = cell, .lanes = {inputFor(cell, values)}});
  }
  const std::vector<Reply<Answer>> replies = pool->askAll(questions);
  std::vector<Evaluation> answers(cells.size());
  for (size_t i = 0; i < answers.size(); ++i) {
    const auto *ofRow = std::get_if<EvaluateRow>(&questions[i]);
    answers[i] =
        evaluationFrom(ofRow != nullptr ? Evaluate{cells[i], {Input()}} : std::get<Evaluate>(questions[i]), replies[i]);
    if (ofRow != nullptr)
      answers[i].row.operands = RowName::parse(values[0]) ? values : rowTexts(cells[i].signature, ofRow->row);
  }
  return answers;
}

Listing Workbench::lowered(const Cell &cell) {
  const Reply<Answer> reply = pool->ask(Lower{cell});
  if (reply.stop)
    return {.cell = cell, .outcome = *reply.stop};
  return {.cell = cell, .ir = std::get<std::string>(reply.value)};
}

Cell Workbench::partAtFault(const Cell &cell, const Input &input) {
  if (cell.part() != Part::Norm)
    return cell;
  const std::vector<Evaluation> parts =
      evaluate({cell.entry(Part::Real), cell.entry(Part::Imaginary)}, operandTexts(cell.signature, input));
  return std::ranges::max(parts, {}, &Evaluation::badness).cell;
}

Explanation Workbench::explain(const Cell &entry, const std::vector<std::string> &values) {
  const Cell cell = partAtFault(entry, inputFor(entry, values));
  if (deviceOf(cell).trace == nullptr)
    throw UserError("explain follows the CPU lowerings on this machine, fold, and libdevice and rocdl on the host; {} "
                    "on {} is none of these",
                    cell.code.lowering, cell.device.name);
  const Evaluate evaluate{.cell = cell, .lanes = {inputFor(cell, values)}};
  const Reply<Answer> reply = pool->ask(Explain{evaluate});
  if (reply.stop)
    return {.evaluation = evaluationFrom(evaluate, reply)};
  return std::get<Explanation>(reply.value);
}

Zoom Workbench::zoom(const Cell &cell, const std::vector<std::string> &ranges) {
  const bool isPlane = cell.signature.wholeOperands()[0].isComplex;
  if (cell.signature.arity() != 1 && !isPlane)
    throw UserError("only an op of one operand, or a complex one, can be zoomed into");
  if (ranges.size() != (isPlane ? 2 : 1))
    throw UserError("give one range{}", isPlane ? " for each part" : "");
  const Format &type = *cell.signature.operands[0];
  Box box;
  for (const std::string &range : ranges) {
    const std::optional<Range> values = parseRange(type, range);
    if (!values)
      throw UserError("the range {} holds no value of {}", range, cell.type());
    if (values->wraps(type))
      throw UserError("the range {} wraps around, since the operand is unsigned: give ends that are not negative",
                      range);
    box.push_back(*values);
  }
  const Reply<Answer> reply = pool->ask(ZoomInto{cell, box});
  if (reply.stop)
    return {.cell = cell, .outcome = *reply.stop};
  return std::get<Zoom>(reply.value);
}

Reproducer Workbench::reproduce(const Cell &entry, const std::vector<Input> &lanes, size_t lane,
                                std::optional<double> maxUlp) {
  const Cell cell = partAtFault(entry, lanes[lane]);
  if (entry.part() == Part::Norm && maxUlp) {
    const Evaluate ofNorm{entry, lanes, lane};
    if (!showsFault(evaluationFrom(ofNorm, pool->ask(ofNorm)), maxUlp))
      throw UserError("the norm is within {} ULP at this input, and a test can only check a part: give --part re or im",
                      *maxUlp);
    // A norm that is further off than its limit has a part that is further off than this.
    *maxUlp /= std::numbers::sqrt2;
  }
  if (cell.code.isOutside() || !cell.code.libraries.empty())
    throw UserError("a reproducer uses only MLIR's stock tools, which cannot run outside code");
  // Apart, since running the kernel may crash, and then there is all the more to reproduce.
  const Evaluate evaluate{cell, lanes, lane};
  const Evaluation observed = evaluationFrom(evaluate, pool->ask(evaluate));
  const Outcome &outcome = observed.outcome;
  Evaluate scalar{cell, {lanes[lane]}};
  scalar.cell.code.vector.clear();
  const bool isOfShape = outcome.status == Status::Unsupported && !cell.code.isKernel() && !pool->ask(scalar).stop;
  if ((outcome.status == Status::Unsupported && !isOfShape) || outcome.status == Status::Unavailable)
    throw UserError("{} is {}: {}", cell.label(), statusName(outcome.status), outcome.reason);
  if (observed.undecided)
    throw UserError(
        "this input is undecided: no precision made the exact value certain, so a test has nothing to want");
  if (observed.verdict.skipped)
    throw UserError("this input has no defined answer, so no result is wrong");
  const Reply<Answer> reply = pool->ask(Reproduction{observed, lanes, lane, maxUlp});
  if (reply.stop)
    throw UserError("cannot write a reproducer for {}: {}", cell.label(), reply.stop->reason);
  Reproducer written = std::get<Reproducer>(reply.value);
  written.fails = showsFault(observed, maxUlp);
  return written;
}

Run Workbench::sweep(const std::vector<Cell> &cells, const std::vector<std::string> &ranges) {
  std::vector<Question> questions;
  questions.reserve(cells.size());
  for (const Cell &cell : cells)
    questions.emplace_back(SweepOver{cell, ranges});
  const std::vector<Reply<Answer>> replies = pool->askAll(questions);
  Run run{.complete = true};
  for (size_t i = 0; i < cells.size(); ++i) {
    const Reply<Answer> &reply = replies[i];
    run.results.push_back(reply.stop ? Result{.cell = cells[i], .outcome = *reply.stop}
                                     : std::get<Result>(reply.value));
  }
  return run;
}

} // namespace ulpscope
