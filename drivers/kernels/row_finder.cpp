#include "drivers/kernels/row_finder.h"

#include "core/text.h"
#include "oracles/meaning/loop_runner.h"
#include "oracles/meaning/row_meaning.h"
#include "oracles/meaning/unrolling.h"

#include <set>
#include <utility>

namespace ulpscope {
namespace {

/// At which a function of any length is tried. The usual tiles divide it.
constexpr size_t trialLength = 64;

size_t lengthFor(const RowFunction &function) { return function.fixedLength().value_or(trialLength); }

/// The largest argument. One that takes the result is it only if the function works in place.
size_t leadOf(const WrittenKernel &written) {
  const auto arguments = std::span(written.ports).first(written.ports.size() - (written.returnsResult ? 1 : 0));
  const auto size = [](const Port &port) { return std::tuple(port.shape.size(), port.elements(), !port.holdsResult); };
  return std::ranges::max_element(arguments, {}, size) - arguments.begin();
}

bool hasShapeOf(const Port &port, const Port &lead) {
  for (size_t i = 0; i < port.shape.size() && port.shape.size() == lead.shape.size(); ++i)
    if (port.shape[i] != lead.shape[i] && !port.isDynamic(i) && (!lead.isDynamic(i) || port.shape[i] == 1))
      return false;
  return port.shape.size() == lead.shape.size();
}

/// With every argument as an operand, under the number of its port. Nothing if the result's shape does not fit.
std::optional<RowFunction> alongAxis(const WrittenKernel &written, std::optional<size_t> axis,
                                     const LoopProgram &loops) {
  RowFunction function{written.ports, leadOf(written), axis, loops};
  for (size_t i = 0; i < function.ports.size(); ++i) {
    Port &port = function.ports[i];
    if (hasShapeOf(port, written.ports[function.lead]))
      port.role = RowRole::Row;
    else if (!port.holdsResult && (port.elements() > 1 || port.dynamicDimensions != 0))
      port.role = RowRole::Weights;
    if (!port.holdsResult || i == function.lead)
      port.operand = i;
  }
  const size_t length = lengthFor(function);
  const RowLayout layout = function.layoutAt(length);
  const std::vector<Port> sized = function.portsAt(length);
  const Port &result = *std::ranges::find_if(sized, &Port::holdsResult);
  const bool fits = result.role == RowRole::Row ? axis.has_value() : std::cmp_equal(result.elements(), layout.rows);
  return fits ? std::optional(function) : std::nullopt;
}

/// Numbers those of the ports as its operands. False if one cannot be an operand.
bool takeOperands(const std::set<size_t> &used, FoundRows &found) {
  RowFunction &function = found.function;
  const size_t length = lengthFor(function);
  const std::vector<Port> sized = function.portsAt(length);
  found.signature = {.result = function.result().format, .givesRow = function.result().role == RowRole::Row};
  for (size_t i = 0; i < function.ports.size(); ++i) {
    Port &port = function.ports[i];
    if (!std::exchange(port.operand, std::nullopt) || (!used.contains(i) && i != function.lead))
      continue;
    const bool hasOtherLength = port.role == RowRole::Weights && std::cmp_not_equal(sized[i].elements(), length);
    if (!port.format->isFloat() || port.isComplex || hasOtherLength)
      return false;
    port.operand = found.signature.arity();
    found.signature.operands.push_back(port.format);
    found.signature.roles.push_back(port.role);
  }
  return found.signature.result->isFloat() && !function.result().isComplex && found.signature.arity() <= maxOperands;
}

bool takesSeveralOfRow(const Graph &graph, const Tape &tape, size_t lead) {
  constexpr NodeId none = UINT32_MAX;
  // The one value of the row that each node depends on.
  std::vector<NodeId> sources;
  for (const Node &node : graph.nodes) {
    const bool isValue = tape.stepOf(node).kind == Step::Kind::Argument && node.operands[0] == lead;
    NodeId source = isValue ? node.operands[1] : none;
    for (const NodeId operand : tape.operandsOf(node)) {
      if (source != none && sources[operand] != none && sources[operand] != source)
        return true;
      source = std::min(source, sources[operand]);
    }
    sources.push_back(source);
  }
  return false;
}

/// They are operands even if the code forgets them. What it writes to is only a place to work in.
std::set<size_t> possibleWeights(const RowFunction &function, const std::vector<unsigned> &written) {
  const bool hasOneRow = function.ports[function.lead].shape.size() == 1;
  std::set<size_t> ports;
  for (unsigned i = 0; i < function.ports.size(); ++i) {
    const Port &port = function.ports[i];
    const bool hasTheirShape = port.role == RowRole::Weights || (port.role == RowRole::Row && hasOneRow);
    if (hasTheirShape && port.format->isFloat() && !contains(written, i))
      ports.insert(i);
  }
  return ports;
}

/// Nothing unless each row of the result comes of that row of the operands. Throws `CannotRun`.
std::optional<FoundRows> byCode(const RowFunction &function) {
  const size_t length = lengthFor(function);
  const auto [tape, written] = unroll(function.loops, function.portsAt(length));
  RowCutter cutter(tape, function, length);
  FoundRows found{function};
  std::set<size_t> used = possibleWeights(function, written);
  for (size_t row = 0; row < cutter.rows(); ++row) {
    const std::optional<Graph> graph = cutter.row(row);
    if (!graph)
      return std::nullopt;
    found.reduces |= takesSeveralOfRow(*graph, tape, function.lead);
    for (const Node &node : graph->nodes)
      if (tape.stepOf(node).kind == Step::Kind::Argument)
        used.insert(node.operands[0]);
  }
  if (!takeOperands(used, found))
    return std::nullopt;
  found.obstacle = obstacleToMeaning(found.function, length);
  return found;
}

/// The last axis first.
std::vector<RowFunction> candidatesFor(const WrittenKernel &written, const LoopProgram &loops) {
  const Port &lead = written.ports[leadOf(written)];
  std::vector<std::optional<size_t>> axes;
  for (size_t axis = lead.shape.size(); axis-- > 0;)
    axes.emplace_back(axis);
  if (lead.shape.size() > 1 && lead.dynamicDimensions == 0)
    axes.emplace_back();
  std::vector<RowFunction> candidates;
  for (const std::optional<size_t> axis : axes)
    if (const std::optional<RowFunction> function = alongAxis(written, axis, loops))
      candidates.push_back(*function);
  return candidates;
}

} // namespace

std::optional<FoundRows> findRows(const WrittenKernel &written, const LoopProgram &loops) {
  std::vector<RowFunction> candidates = candidatesFor(written, loops);
  std::string obstacle =
      loops.code.empty() ? "" : loops.places[0] + ": a row of its result does not come of one row alone";
  try {
    for (const RowFunction &function : candidates)
      if (const std::optional<FoundRows> found = loops.code.empty() ? std::nullopt : byCode(function))
        return found;
  } catch (const CannotRun &stop) {
    if (stop.isFault)
      throw;
    obstacle = stop.what();
    for (RowFunction &function : candidates)
      function.loops = {};
  }
  std::set<size_t> all;
  for (size_t port = 0; port < written.ports.size(); ++port)
    all.insert(port);
  for (const RowFunction &function : candidates)
    if (FoundRows found{.function = function, .obstacle = obstacle}; takeOperands(all, found))
      return found;
  return std::nullopt;
}

} // namespace ulpscope
