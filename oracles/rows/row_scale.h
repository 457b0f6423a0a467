// The scale of each result of a row: the sum of |x · ∂f/∂x| over all of its operands' values x.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace ulpscope {

/// The terms x · ∂f/∂x, which would be as many as the square of the length. But a row's results share a few values,
/// such as its sum, which are called hubs here. A term is then what reaches the result through the hubs, and for a few
/// of a result's terms something more.
class RowScale {
public:
  struct OwnTerm {
    uint32_t input = 0;
    double value = 0;
  };

  /// NaN if it is not known. It takes as long as the row is, and raises each result's `leastOf`.
  double of(size_t result);
  /// A lower bound, which is close for a result that depends on the hubs nearly as the last one did that was asked for.
  double leastOf(size_t result) const;

  size_t hubs = 0;
  size_t inputs = 0;
  /// x · ∂hub/∂x, by hub and then by input.
  std::vector<double> ofHubs;
  /// ∂f/∂hub, by result and then by hub.
  std::vector<double> byHubs;
  /// Those of each result begin at its place in `firstOwn`, which has one more for the end.
  std::vector<OwnTerm> own;
  std::vector<uint32_t> firstOwn;

private:
  std::span<const OwnTerm> ownOf(size_t result) const {
    return std::span(own).subspan(firstOwn[result], firstOwn[result + 1] - firstOwn[result]);
  }

  std::vector<double> terms;
  /// For each hub, the sum of its terms, each with the sign that it had in the last result that was asked for.
  std::vector<double> plane;
};

} // namespace ulpscope
