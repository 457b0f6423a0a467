// Differentiates the results of a row's tape by all of its inputs, in the reverse mode and in linear time.
#pragma once

#include "oracles/rows/near_values.h"
#include "oracles/rows/row_scale.h"

namespace ulpscope {

/// What depends only on the tape.
struct Sensitivity {
  /// A step's derivative by one operand, from the values of two nodes.
  struct Edge {
    enum class Slope : uint8_t { First, Reciprocal, NegatedQuotient, IfEqual, IfUnequal };
    NodeId from = 0;
    NodeId to = 0;
    Slope slope = Slope::First;
    NodeId first = 0;
    NodeId second = 0;
  };

  /// The way back from a hub to the inputs, or from a result to the inputs and the hubs.
  struct Sweep {
    NodeId start = 0;
    /// Each is the end of its part of that list.
    size_t edges = 0;
    size_t inputs = 0;
    size_t hubs = 0;
  };

  /// A node, and its number among the inputs or the hubs.
  using End = std::pair<NodeId, uint32_t>;

  /// Throws `UserError` if a step has no derivative, or the ways are too long.
  explicit Sensitivity(Tape given);

  /// With more nodes, for the derivatives of functions.
  Tape tape;
  size_t inputCount = 0;
  size_t hubCount = 0;
  /// Those of the hubs, and then those of the results.
  std::vector<Sweep> sweeps;
  std::vector<Edge> edges;
  std::vector<End> inputs;
  std::vector<End> hubs;
};

/// The derivatives at some rows.
template <typename Real, size_t Count> class Slopes {
public:
  using Values = Lanes<Real, Count>;

  /// `values` has those of the tape's nodes.
  void evaluate(const Sensitivity &ways, std::span<const Values> values);
  void giveScale(const Sensitivity &ways, size_t row, RowScale &scale) const;

private:
  /// Zero between sweeps.
  std::vector<Values> adjoints;
  /// For each of `inputs`: x · ∂/∂x. For each of `hubs`: the derivative by it.
  std::vector<Values> ofInputs;
  std::vector<Values> ofHubs;
};

extern template class Slopes<double, rowsAtOnce>;
/// For f64, whose derivatives may leave the range of a double.
extern template class Slopes<long double, 1>;

} // namespace ulpscope
