#include "oracles/meaning/unrolling.h"

#include "oracles/meaning/loop_runner.h"

#include <utility>

namespace ulpscope {
namespace {

class Recorder {
public:
  using Value = NodeId;

  explicit Recorder(const LoopProgram &loops) : loops(loops), kinds(loops.steps.size()) {}

  Value constant(const Format &type, Bits bits) { return writer.constant(type, bits); }

  Value compute(const Instruction &instruction, std::span<const Value> operands) {
    const size_t place = instruction.to[0];
    if (operands.size() > Node().operands.size())
      throw CannotRun(loops.places[instruction.place], "a complex op has a meaning only in an elementwise kernel");
    std::optional<uint32_t> &kind = kinds[place];
    if (!kind)
      kind = writer.kindOf(stepAlone(loops.steps, place), instruction.number, place);
    return writer.append(*kind, operands);
  }

  static std::optional<Bits> known(const Format & /*type*/, Value /*value*/) { return std::nullopt; }

  TapeWriter writer;

private:
  const LoopProgram &loops;
  std::vector<std::optional<uint32_t>> kinds;
};

using Runner = LoopRunner<Recorder>;

/// The registers that a port is passed in.
std::vector<Runner::Register> unknownValues(const Port &port, size_t number, Runner &runner, TapeWriter &writer) {
  std::vector<Runner::Register> registers;
  if (!port.isInMemory()) {
    for (int64_t lane = 0; lane < port.elements(); ++lane)
      registers.push_back({.scalar = writer.argument(*port.format, number, lane)});
    return registers;
  }
  registers.push_back({.view = runner.allocate(port.shape, 1)});
  size_t element = 0;
  for (Runner::Scalar &scalar : registers[0].view->buffer->scalars)
    scalar = writer.argument(*port.format, number, element++);
  return registers;
}

} // namespace

Unrolled unroll(const LoopProgram &loops, const std::vector<Port> &ports) {
  if (std::ranges::any_of(ports, &Port::isComplex))
    throw CannotRun(loops.places[0], "a complex value can be an operand or the result only of an elementwise kernel");
  Recorder recorder(loops);
  TapeWriter &writer = recorder.writer;
  Runner runner(loops, recorder);
  std::vector<Runner::Register> arguments;
  // The first register of each argument. The last port is no argument if the function returns its result.
  std::vector<Runner::Register> given;
  while (arguments.size() < loops.functions[0].parameters.size()) {
    const std::vector<Runner::Register> own = unknownValues(ports.at(given.size()), given.size(), runner, writer);
    given.push_back(own.at(0));
    arguments.insert(arguments.end(), own.begin(), own.end());
  }
  const std::vector<Runner::Register> returned = runner.run(arguments);

  const auto output = std::ranges::find_if(ports, &Port::holdsResult);
  const auto place = static_cast<size_t>(output - ports.begin());
  const auto addResult = [&](const Runner::Scalar &scalar) {
    const std::optional<NodeId> node = runner.valueOf(scalar, *output->format);
    writer.tape.results.push_back(node ? *node : writer.undefined());
  };
  for (const Runner::Register &each : place < given.size() ? std::vector{given[place]} : returned) {
    if (each.view)
      runner.forEachScalar(*each.view, addResult);
    else
      addResult(each.scalar);
  }
  Unrolled unrolled{std::move(writer.tape)};
  for (unsigned port = 0; port < given.size(); ++port)
    if (given[port].view && given[port].view->buffer->wasWritten)
      unrolled.written.push_back(port);
  return unrolled;
}

RowCutter::RowCutter(const Tape &tape, const RowFunction &function, size_t length)
    : tape(tape), function(function), layout(function.layoutAt(length)), cutter(tape, /*overReals=*/true) {}

std::optional<Graph> RowCutter::row(size_t number) {
  const bool givesRow = function.result().role == RowRole::Row;
  if (tape.results.size() != layout.rows * (givesRow ? layout.length : 1))
    return std::nullopt;
  std::vector<NodeId> results(givesRow ? layout.length : 1);
  for (size_t position = 0; position < results.size(); ++position)
    results[position] = tape.results[givesRow ? layout.elementOf(number, position) : number];
  const auto renumber = [&](Node &node) {
    auto &[operand, element, unused] = node.operands;
    const Port &port = function.ports[operand];
    // An output that was never written keeps a number that no operand has.
    operand = port.operand.value_or(maxOperands);
    if (!port.operand || port.role != RowRole::Row)
      return port.operand || port.holdsResult;
    const size_t given = std::exchange(element, layout.positionOf(element));
    return given == layout.elementOf(number, element);
  };
  return cutter.cut(results, renumber);
}

} // namespace ulpscope
