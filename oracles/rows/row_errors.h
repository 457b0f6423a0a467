// The errors of one row's results, and the worst of them.
#pragma once

#include "oracles/reference/measure.h"
#include "oracles/rows/row_scale.h"

#include <functional>

namespace ulpscope {

struct ElementError {
  Bits want = 0;
  /// Negative unless `got` and `want` are both finite.
  FigureBounds ulp{-1, -1};
  /// The exponent of one ulp.
  int unit = 0;
  bool skipped = false;
  bool undecided = false;
};

struct WorstElement {
  /// Negative if no element has a figure.
  FigureBounds figure{-1, -1};
  size_t element = 0;

  /// Of equal ones, the first stands.
  void raise(FigureBounds other, size_t at) {
    if (other.high > figure.high || (other.high == figure.high && at < element))
      element = at;
    figure = {std::max(figure.low, other.low), std::max(figure.high, other.high)};
  }
};

struct RowErrors {
  const Format *format = nullptr;
  std::span<const Bits> got;
  std::vector<ElementError> elements;
  /// It is slow, and seldom needed more than once.
  std::function<RowScale &()> scale;

  /// |got - exact| in units of 2^`unit`, for this figure of an element in ULP.
  double inUnits(size_t element, double ulp, int unit) const;

  /// The largest scaled error, of the elements whose absolute error is above `atol`. It may stop at any figure that is
  /// under `floor`. Nothing if a scale that matters is not known.
  std::optional<WorstElement> worstScaled(double floor, double atol = -1) const;
};

} // namespace ulpscope
