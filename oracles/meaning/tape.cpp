#include "oracles/meaning/tape.h"

#include "core/random.h"
#include "oracles/ops/step_ops.h"

namespace ulpscope {
namespace {

Node nodeOf(uint32_t kind, std::span<const NodeId> operands) {
  Node node{.kind = kind};
  std::ranges::copy(operands, node.operands.begin());
  return node;
}

bool onlyCasts(const Step &step) {
  return step.op != nullptr && (step.op->shape == Op::Shape::Narrowing || step.op->shape == Op::Shape::Widening);
}

} // namespace

size_t NodeSet::Hash::operator()(const Node &node) const {
  const auto words = std::bit_cast<std::array<uint64_t, 2>>(node);
  return mixBits(words[0] + mixBits(words[1]));
}

NodeId NodeSet::add(const Node &node, std::vector<Node> &nodes) {
  const auto [entry, isNew] = known.try_emplace(node, nodes.size());
  if (isNew)
    nodes.push_back(node);
  return entry->second;
}

TapeWriter::TapeWriter(Tape begun) {
  for (Tape::Kind &kind : begun.kinds)
    kinds.try_emplace({kind.alone, 0}, &kind - begun.kinds.data());
  tape.kinds = std::move(begun.kinds);
  tape.results = std::move(begun.results);
  std::vector<NodeId> places;
  for (Node node : begun.nodes) {
    const Step &step = tape.stepOf(node);
    node.kind = kindOf(tape.kinds[node.kind].alone);
    for (NodeId &operand : std::span(node.operands).first(step.operands.size()))
      operand = places[operand];
    places.push_back(nodes.add(node, tape.nodes));
  }
  for (NodeId &result : tape.results)
    result = places[result];
}

uint32_t TapeWriter::kindOf(const Program &alone, size_t variant, size_t source) {
  const auto [entry, isNew] = kinds.try_emplace({alone, variant}, tape.kinds.size());
  if (isNew)
    tape.kinds.push_back({alone, source});
  return entry->second;
}

NodeId TapeWriter::add(uint32_t kind, std::span<const NodeId> operands) {
  return nodes.add(nodeOf(kind, operands), tape.nodes);
}

NodeId TapeWriter::append(uint32_t kind, std::span<const NodeId> operands) {
  tape.nodes.push_back(nodeOf(kind, operands));
  return tape.nodes.size() - 1;
}

NodeId TapeWriter::argument(const Format &type, size_t number, size_t element) {
  if (!argumentKinds.contains(&type))
    argumentKinds[&type] = kindOf({{.kind = Step::Kind::Argument, .type = &type}});
  return append(argumentKinds[&type], std::array{static_cast<NodeId>(number), static_cast<NodeId>(element)});
}

NodeId TapeWriter::constant(const Format &type, Bits bits) {
  const auto [entry, isNew] = constants.try_emplace({&type, bits});
  if (isNew)
    entry->second = add(kindOf({{.kind = Step::Kind::Constant, .type = &type, .constant = bits}}), {});
  return entry->second;
}

NodeId TapeWriter::number(double value) { return constant(findFormat("f64"), std::bit_cast<Bits>(value)); }

NodeId TapeWriter::undefined() {
  const Format *type = &findFormat("f64");
  const Program alone{{.kind = Step::Kind::Argument, .type = type},
                      {.op = stepOpNamed("no_answer"), .operands = {0}, .type = type}};
  return add(kindOf(alone), std::array{number(0)});
}

NodeId TapeWriter::add(const Program &program, std::span<const NodeId> arguments) {
  std::vector<NodeId> places;
  for (const Step &step : program) {
    std::vector<NodeId> operands(step.operands.size());
    std::ranges::transform(step.operands, operands.begin(), [&](size_t operand) { return places[operand]; });
    if (step.kind == Step::Kind::Argument)
      places.push_back(arguments[step.argument]);
    else
      places.push_back(step.kind == Step::Kind::Copy ? operands[0]
                                                     : add(kindOf(stepAlone(program, places.size())), operands));
  }
  return places.back();
}

TapeCutter::TapeCutter(const Tape &tape, bool overReals) : tape(tape), overReals(overReals), taken(tape.nodes.size()) {}

std::optional<Graph> TapeCutter::cut(std::span<const NodeId> results, const Renumber &renumber) {
  ++cuts;
  Graph graph;
  NodeSet known;
  const auto isLeft = [&](NodeId id) { return taken[id].first != cuts; };
  // A chain of sums is as deep as its row is long, so this does not recurse.
  std::vector<NodeId> open(results.rbegin(), results.rend());
  while (!open.empty()) {
    const NodeId id = open.back();
    Node node = tape.nodes[id];
    const std::span<const NodeId> operands = tape.operandsOf(tape.nodes[id]);
    if (const auto next = std::ranges::find_if(operands, isLeft); isLeft(id) && next != operands.end()) {
      open.push_back(*next);
      continue;
    }
    open.pop_back();
    if (!isLeft(id))
      continue;
    std::ranges::transform(operands, node.operands.begin(), [&](NodeId operand) { return taken[operand].second; });
    const Step &step = tape.stepOf(node);
    if (step.kind == Step::Kind::Argument && !renumber(node))
      return std::nullopt;
    taken[id] = {cuts, overReals && onlyCasts(step) ? node.operands[0] : known.add(node, graph.nodes)};
  }
  for (const NodeId result : results)
    graph.results.push_back(taken[result].second);
  return graph;
}

} // namespace ulpscope
