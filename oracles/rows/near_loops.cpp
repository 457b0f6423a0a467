#include "oracles/rows/near_loops.h"

#include "oracles/ops/ops.h"

// Highway compiles this file once for each instruction set, and the compiler vectorises its plain loops.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "oracles/rows/near_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ulpscope::HWY_NAMESPACE {
namespace {

template <typename Operator>
HWY_INLINE void applyToRows(const Node &node, NodeId id, NearLanes &lanes, Operator apply) {
  // Apart, so that the compiler sees that no result overwrites an operand.
  RowLanes heads;
  RowLanes tails;
  RowLanes radii;
  const auto [a, b, c] = node.operands;
#pragma GCC unroll 1
  for (size_t row = 0; row < rowsAtOnce; ++row) {
    const Near value = apply(lanes.at(a, row), lanes.at(b, row), lanes.at(c, row));
    heads[row] = value.head;
    tails[row] = value.tail;
    radii[row] = value.radius;
  }
  lanes.heads[id] = heads;
  lanes.tails[id] = tails;
  lanes.radii[id] = radii;
}

/// As `Format::toDouble` has a truth value.
HWY_INLINE Near truthOf(Predicate predicate, const Near &order) {
  const std::optional<int> sign =
      std::isnan(order.head) ? std::nullopt
                             : std::optional(static_cast<int>(order.head > 0) - static_cast<int>(order.head < 0));
  return choose(order.isKnown(), {holds(predicate, sign) ? -1.0 : 0.0}, unknownNear);
}

HWY_FLATTEN inline void applyArithmetic(const Tape &tape, std::span<const NearValues::Way> ways,
                                        std::span<const NodeId> ids, NearLanes &lanes) {
  using enum NearValues::Way;
  using X = const Near &;
  for (const NodeId id : ids) {
    const Node &node = tape.nodes[id];
    const auto apply = [&](auto function) { applyToRows(node, id, lanes, function); };
    switch (ways[node.kind]) {
    case Sum:
      apply([](X a, X b, X) { return a + b; });
      break;
    case Difference:
      apply([](X a, X b, X) { return a - b; });
      break;
    case Product:
      apply([](X a, X b, X) { return a * b; });
      break;
    case Quotient:
      apply([](X a, X b, X) { return a / b; });
      break;
    case Fused:
      apply([](X a, X b, X c) { return (a * b) + c; });
      break;
    case Negation:
      apply([](X a, X, X) { return -a; });
      break;
    case Larger:
      apply([passesNaN = tape.stepOf(node).op->passesNaN](X a, X b, X) { return largerOf(a, b, passesNaN); });
      break;
    case Smaller:
      apply([passesNaN = tape.stepOf(node).op->passesNaN](X a, X b, X) { return -largerOf(-a, -b, passesNaN); });
      break;
    case Comparison:
      apply([predicate = tape.stepOf(node).predicate](X a, X b, X) { return truthOf(predicate, orderOf(a, b)); });
      break;
    case Selection:
      apply([](X condition, X a, X b) {
        return choose(condition.isExact(), choose(condition.head != 0, a, b), unknownNear);
      });
      break;
    case Given:
    case Function:
      break;
    }
  }
}

} // namespace
} // namespace ulpscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ulpscope {

HWY_EXPORT(applyArithmetic);
void applyArithmetic(const Tape &tape, std::span<const NearValues::Way> ways, std::span<const NodeId> ids,
                     NearLanes &lanes) {
  HWY_DYNAMIC_DISPATCH(applyArithmetic)(tape, ways, ids, lanes);
}

} // namespace ulpscope
#endif
