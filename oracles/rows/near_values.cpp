#include "oracles/rows/near_values.h"

#include "oracles/meaning/bracketed_meaning.h"
#include "oracles/meaning/real_values.h"
#include "oracles/ops/bracket_functions.h"
#include "oracles/rows/near_loops.h"

namespace ulpscope {
namespace {

using Way = NearValues::Way;

Way wayOf(const Program &alone) {
  static const std::map<std::string, Way> ways{{"addf", Way::Sum},     {"subf", Way::Difference},
                                               {"mulf", Way::Product}, {"divf", Way::Quotient},
                                               {"fma", Way::Fused},    {"negf", Way::Negation}};
  const Step &step = alone.back();
  if (step.operands.empty())
    return Way::Given;
  if (step.kind == Step::Kind::Selection)
    return Way::Selection;
  if (step.kind == Step::Kind::Comparison)
    return alone[0].type->isFloat() ? Way::Comparison : Way::Function;
  if (step.op->isExtremum())
    return step.op->role == Op::Role::Maximum ? Way::Larger : Way::Smaller;
  return ways.contains(step.op->name) ? ways.at(step.op->name) : Way::Function;
}

Near nearOf(const Step &constant) {
  const double value = constant.type->toDouble(constant.constant);
  const bool isExact = constant.literal.empty() && (constant.type->isFloat() || std::abs(value) < 0x1p53);
  if (!isExact && !std::isnormal(value))
    return unknownNear;
  return {value, 0, isExact ? 0 : std::abs(value) * 0x1p-52};
}

/// A bracket's ends are open.
Bracket bracketOf(const Near &value) {
  const double reach = (value.radius * Near::radiusSlack) + (std::abs(value.tail) * 0x1p-50);
  return choose(value.isKnown() && value.isFinite(),
                bracketing::inRange({value.head, value.tail - reach, value.tail + reach}), {});
}

Near nearOf(const Bracket &value) {
  const double middle = (value.low + value.high) / 2;
  const double radius = ((value.high - value.low) / 2) + (std::abs(middle) * 0x1p-52);
  return choose(value.isKnown() && radius < INFINITY, nearness::sumOf(value.head, middle, radius), unknownNear);
}

} // namespace

NearValues::NearValues(const Tape &tape) : tape(tape) {
  for (const Tape::Kind &kind : tape.kinds)
    ways.push_back(wayOf(kind.alone));
  for (std::vector<RowLanes> *part : {&lanes.heads, &lanes.tails, &lanes.radii})
    part->resize(tape.nodes.size());
  // How many functions lie on the way to each node, with its own.
  std::vector<uint32_t> depths(tape.nodes.size());
  for (NodeId id = 0; id < tape.nodes.size(); ++id) {
    const Node &node = tape.nodes[id];
    const Step &step = tape.stepOf(node);
    for (const NodeId operand : tape.operandsOf(node))
      depths[id] = std::max(depths[id], depths[operand]);
    stages.resize(std::max<size_t>(stages.size(), depths[id] + 1));
    if (step.kind == Step::Kind::Argument)
      arguments.push_back(id);
    for (size_t row = 0; step.kind == Step::Kind::Constant && row < rowsAtOnce; ++row)
      lanes.set(id, row, nearOf(step));
    if (ways[node.kind] == Way::Function)
      stages[depths[id]++].functions.push_back(id);
    else if (ways[node.kind] != Way::Given)
      stages[depths[id]].arithmetic.push_back(id);
  }
  for (Stage &stage : stages)
    std::ranges::stable_sort(stage.functions, {}, [&](NodeId id) { return tape.nodes[id].kind; });
}

void NearValues::evaluate(std::span<const RowValues> rows) {
  for (const NodeId id : arguments) {
    const Node &node = tape.nodes[id];
    const Format &type = *tape.stepOf(node).type;
    for (size_t row = 0; row < rows.size(); ++row)
      lanes.heads[id][row] = type.toDouble(rows[row][node.operands[0]][node.operands[1]]);
  }
  for (const Stage &stage : stages) {
    applyArithmetic(tape, ways, stage.arithmetic, lanes);
    for (std::span<const NodeId> left = stage.functions; !left.empty();) {
      size_t count = 1;
      while (count < std::min(left.size(), sliceSize / rowsAtOnce) &&
             tape.nodes[left[count]].kind == tape.nodes[left[0]].kind)
        ++count;
      applyFunction(left.first(count));
      left = left.subspan(count);
    }
  }
}

void NearValues::applyFunction(std::span<const NodeId> ids) {
  const uint32_t kind = tape.nodes[ids[0]].kind;
  const Program &alone = tape.kinds[kind].alone;
  const size_t arity = alone.size() - 1;
  std::vector<Brackets> operands;
  for (size_t i = 0; i < arity; ++i) {
    Brackets &brackets = operands.emplace_back(ids.size() * rowsAtOnce);
    for (size_t place = 0; place < ids.size(); ++place)
      for (size_t row = 0, operand = tape.nodes[ids[place]].operands[i]; row < rowsAtOnce; ++row)
        brackets.set((place * rowsAtOnce) + row, bracketOf(lanes.at(operand, row)));
  }
  const Brackets results = bracketsOfStep(alone, operands);
  for (size_t place = 0; place < ids.size(); ++place) {
    for (size_t row = 0; row < rowsAtOnce; ++row) {
      const Near first = lanes.at(tape.nodes[ids[place]].operands[0], row);
      const bool isIrregular = (first.head == 0 || !first.isFinite()) && first.isExact() && arity == 1;
      lanes.set(ids[place], row,
                isIrregular ? atIrregular(kind, first.head) : nearOf(results.at((place * rowsAtOnce) + row)));
    }
  }
}

Near NearValues::atIrregular(uint32_t kind, double operand) {
  const auto [entry, isNew] = irregular.try_emplace({kind, std::bit_cast<Bits>(operand)}, unknownNear);
  if (!isNew)
    return entry->second;
  constexpr mpfr_prec_t precision = 53;
  const RealStepper::Value argument = RealStepper::exactly(findFormat("f64"), entry->first.second);
  const RealStepper::Value value = RealStepper(precision).take(tape.kinds[kind].alone, {&argument, 1});
  if (const Enclosure *enclosure = std::get_if<Enclosure>(value.get())) {
    const double low = mpfr_get_d(enclosure->low.get(), MPFR_RNDD);
    const double high = mpfr_get_d(enclosure->high.get(), MPFR_RNDU);
    entry->second = {low, 0, enclosure->isPoint && !(low < high) ? 0 : high - low};
  }
  return entry->second;
}

} // namespace ulpscope
