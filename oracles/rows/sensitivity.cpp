#include "oracles/rows/sensitivity.h"

#include "core/error.h"
#include "core/limits.h"
#include "oracles/meaning/derivative.h"
#include "oracles/meaning/expansion.h"
#include "oracles/meaning/formula.h"
#include "oracles/meaning/stated_meaning.h"

#include <utility>

namespace ulpscope {
namespace {

using Edge = Sensitivity::Edge;
using enum Edge::Slope;

/// A value with more uses than this is a hub.
constexpr uint32_t mostUses = 8;
constexpr uint32_t none = UINT32_MAX;

class WayFinder {
public:
  WayFinder(Tape given, Sensitivity &found)
      : writer(std::move(given)), found(found), count(writer.tape.nodes.size()), firstEdges(count + 1),
        numbers(count, none), visits(count, none) {}

  void find() {
    addEdges();
    std::vector<uint32_t> uses(count);
    for (const Edge &edge : edges)
      ++uses[edge.to];
    std::vector<NodeId> hubs;
    for (NodeId id = 0; id < count; ++id) {
      if (isInput(id)) {
        numbers[id] = found.inputCount++;
      } else if (uses[id] > mostUses) {
        numbers[id] = found.hubCount++;
        hubs.push_back(id);
      }
    }
    for (const NodeId hub : hubs)
      addSweep(hub, /*stopsAtHubs=*/false);
    for (const NodeId result : writer.tape.results)
      addSweep(result, /*stopsAtHubs=*/true);
    found.tape = std::move(writer.tape);
  }

private:
  bool isInput(NodeId id) const { return writer.tape.stepOf(writer.tape.nodes[id]).kind == Step::Kind::Argument; }
  bool moves(NodeId id) const { return isInput(id) || firstEdges[id] != firstEdges[id + 1]; }

  void addEdges() {
    for (NodeId id = 0; id < count; ++id) {
      const Node node = writer.tape.nodes[id];
      const Step step = writer.tape.stepOf(node);
      for (size_t i = 0; i < step.operands.size() && step.type->isFloat(); ++i)
        if (moves(node.operands[i]))
          edges.push_back(edgeOf(id, node, step, i));
      firstEdges[id + 1] = edges.size();
    }
  }

  Edge edgeOf(NodeId id, const Node &node, const Step &step, size_t operand) {
    static const Op &quotient = findOp("divf");
    const auto [a, b, c] = node.operands;
    const NodeId to = node.operands[operand];
    if (step.kind == Step::Kind::Selection)
      return {id, to, operand == 1 ? IfUnequal : IfEqual, a, writer.number(0)};
    // Of equal values, it follows the first.
    if (step.op->isExtremum())
      return {id, to, operand == 0 ? IfEqual : IfUnequal, a, id};
    if (step.op == &quotient)
      return operand == 0 ? Edge{id, to, Reciprocal, b} : Edge{id, to, NegatedQuotient, id, b};
    return {id, to, First, writer.add(derivativeBy(*step.op, operand), node.operands)};
  }

  const Program &derivativeBy(const Op &op, size_t operand) {
    Program &program = derivatives[{&op, operand}];
    const bool isSmooth = !op.derivatives.empty() && op.pieces.empty();
    if (program.empty())
      program = isSmooth ? expanded(parseFormula(op.derivatives[operand]))
                         : derivativeOf(programOf(op), operand, Approach::FromAbove);
    return program;
  }

  void addSweep(NodeId start, bool stopsAtHubs) {
    const auto sweep = static_cast<uint32_t>(found.sweeps.size());
    std::vector<NodeId> inner;
    visits[start] = sweep;
    for (std::vector<NodeId> open{start}; !open.empty();) {
      const NodeId id = open.back();
      open.pop_back();
      if (numbers[id] != none && (stopsAtHubs || isInput(id))) {
        (isInput(id) ? found.inputs : found.hubs).emplace_back(id, numbers[id]);
        continue;
      }
      inner.push_back(id);
      for (size_t edge = firstEdges[id]; edge < firstEdges[id + 1]; ++edge)
        if (std::exchange(visits[edges[edge].to], sweep) != sweep)
          open.push_back(edges[edge].to);
    }
    std::ranges::sort(inner, std::greater());
    for (const NodeId id : inner)
      found.edges.insert(found.edges.end(), &edges[firstEdges[id]], &edges[firstEdges[id + 1]]);
    found.sweeps.push_back({start, found.edges.size(), found.inputs.size(), found.hubs.size()});
    if (found.edges.size() + (found.hubCount * found.inputCount) > 2 * limits::programSteps)
      throw UserError("the scales of these rows take over {} steps, which is the limit: give a smaller --length",
                      2 * limits::programSteps);
  }

  TapeWriter writer;
  Sensitivity &found;
  /// Of the tape's own nodes.
  size_t count;
  std::vector<Edge> edges;
  std::vector<size_t> firstEdges;
  /// Among the inputs or the hubs.
  std::vector<uint32_t> numbers;
  /// The last sweep that has come to each node.
  std::vector<uint32_t> visits;
  std::map<std::pair<const Op *, size_t>, Program> derivatives;
};

/// What does not move a result stays nothing, even beside an infinity.
template <typename Real> Real times(Real a, Real b) {
  const Real product = a * b;
  return a == 0 || b == 0 ? 0 : product;
}

template <typename Values>
void follow(const Edge &edge, std::span<const Values> values, std::vector<Values> &adjoints) {
  using Real = Values::value_type;
  const Values &first = values[edge.first];
  const Values &second = values[edge.second];
  const auto add = [&](auto slopeAt) {
    const Values from = adjoints[edge.from];
    Values sum = adjoints[edge.to];
    for (size_t row = 0; row < sum.size(); ++row)
      sum[row] += times<Real>(from[row], slopeAt(row));
    adjoints[edge.to] = sum;
  };
  if (edge.slope == First)
    add([&](size_t row) { return first[row]; });
  else if (edge.slope == Reciprocal)
    add([&](size_t row) { return 1 / first[row]; });
  else if (edge.slope == NegatedQuotient)
    add([&](size_t row) { return -first[row] / second[row]; });
  else
    add([&, ifEqual = Real(edge.slope == IfEqual)](size_t row) {
      return first[row] == second[row] ? ifEqual : 1 - ifEqual;
    });
}

} // namespace

Sensitivity::Sensitivity(Tape given) { WayFinder(std::move(given), *this).find(); }

template <typename Real, size_t Count>
void Slopes<Real, Count>::evaluate(const Sensitivity &ways, std::span<const Values> values) {
  adjoints.resize(values.size());
  ofInputs.resize(ways.inputs.size());
  ofHubs.resize(ways.hubs.size());
  Sensitivity::Sweep done;
  for (const Sensitivity::Sweep &sweep : ways.sweeps) {
    adjoints[sweep.start].fill(1);
    for (size_t i = done.edges; i < sweep.edges; ++i) {
      const Edge &edge = ways.edges[i];
      follow(edge, values, adjoints);
      if (i + 1 == sweep.edges || ways.edges[i + 1].from != edge.from)
        adjoints[edge.from] = {};
    }
    for (size_t i = done.inputs; i < sweep.inputs; ++i) {
      const NodeId input = ways.inputs[i].first;
      const Values slope = std::exchange(adjoints[input], {});
      // An infinity or a NaN has no neighbours that it could be moved to.
      for (size_t row = 0; row < Count; ++row)
        ofInputs[i][row] = std::abs(values[input][row]) < INFINITY ? times(slope[row], values[input][row]) : 0;
    }
    for (size_t i = done.hubs; i < sweep.hubs; ++i)
      ofHubs[i] = std::exchange(adjoints[ways.hubs[i].first], {});
    adjoints[sweep.start] = {};
    done = sweep;
  }
}

template <typename Real, size_t Count>
void Slopes<Real, Count>::giveScale(const Sensitivity &ways, size_t row, RowScale &scale) const {
  const size_t results = ways.sweeps.size() - ways.hubCount;
  scale.hubs = ways.hubCount;
  scale.inputs = ways.inputCount;
  scale.ofHubs.assign(scale.hubs * scale.inputs, 0);
  scale.byHubs.assign(scale.hubs * results, 0);
  scale.own.clear();
  scale.firstOwn.assign(1, 0);
  // A power of two near a hub's largest term. It moves to the other factor, so that a double holds each.
  std::vector<Real> sizes(scale.hubs);
  Sensitivity::Sweep done;
  for (size_t hub = 0; hub < scale.hubs; done = ways.sweeps[hub++]) {
    const size_t end = ways.sweeps[hub].inputs;
    Real largest = 0;
    for (size_t i = done.inputs; i < end; ++i)
      largest = std::abs(ofInputs[i][row]) <= largest ? largest : std::abs(ofInputs[i][row]);
    sizes[hub] = std::isnormal(largest) ? std::ldexp(Real{1}, std::ilogb(largest)) : largest;
    const Real factor = std::isnormal(largest) ? 1 / sizes[hub] : 1;
    for (size_t i = done.inputs; i < end; ++i)
      scale.ofHubs[(hub * scale.inputs) + ways.inputs[i].second] = ofInputs[i][row] * factor;
  }
  for (size_t result = 0; result < results; done = ways.sweeps[scale.hubs + result++]) {
    const Sensitivity::Sweep &sweep = ways.sweeps[scale.hubs + result];
    for (size_t i = done.inputs; i < sweep.inputs; ++i)
      scale.own.push_back({ways.inputs[i].second, static_cast<double>(ofInputs[i][row])});
    scale.firstOwn.push_back(scale.own.size());
    for (size_t i = done.hubs; i < sweep.hubs; ++i)
      scale.byHubs[(result * scale.hubs) + ways.hubs[i].second] = times(ofHubs[i][row], sizes[ways.hubs[i].second]);
  }
}

template class Slopes<double, rowsAtOnce>;
template class Slopes<long double, 1>;

} // namespace ulpscope
