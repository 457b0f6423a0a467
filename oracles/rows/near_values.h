// The fast way to the values of a row's tape: several rows at once, in pairs of doubles.
#pragma once

#include "core/rows.h"
#include "oracles/meaning/tape.h"
#include "oracles/rows/near.h"

namespace ulpscope {

constexpr size_t rowsAtOnce = 8;

template <typename Real, size_t Count> struct alignas(sizeof(Real) * Count) Lanes : std::array<Real, Count> {};
using RowLanes = Lanes<double, rowsAtOnce>;

/// For each node of a tape, in each row.
struct NearLanes {
  std::vector<RowLanes> heads;
  std::vector<RowLanes> tails;
  std::vector<RowLanes> radii;

  Near at(NodeId node, size_t row) const { return {heads[node][row], tails[node][row], radii[node][row]}; }
  void set(NodeId node, size_t row, const Near &value) {
    heads[node][row] = value.head;
    tails[node][row] = value.tail;
    radii[node][row] = value.radius;
  }
};

class NearValues {
public:
  /// The tape must outlive it.
  explicit NearValues(const Tape &tape);

  /// For at most `rowsAtOnce` rows.
  void evaluate(std::span<const RowValues> rows);
  const NearLanes &values() const { return lanes; }

  /// How the nodes of one kind are worked out.
  enum class Way : uint8_t {
    Given,
    Sum,
    Difference,
    Product,
    Quotient,
    Fused,
    Negation,
    Larger,
    Smaller,
    Comparison,
    Selection,
    Function
  };

private:
  void applyFunction(std::span<const NodeId> ids);
  /// Of a unary op, at a zero, an infinity or a NaN, which no bracket serves.
  Near atIrregular(uint32_t kind, double operand);

  /// Nodes that can be worked out in this order, and then nodes of one function that do not depend on each other.
  struct Stage {
    std::vector<NodeId> arithmetic;
    std::vector<NodeId> functions;
  };

  const Tape &tape;
  std::vector<Way> ways;
  std::vector<NodeId> arguments;
  std::vector<Stage> stages;
  NearLanes lanes;
  std::map<std::pair<uint32_t, Bits>, Near> irregular;
};

} // namespace ulpscope
