#include "oracles/rows/row_errors.h"

namespace ulpscope {
namespace {

/// The exponent of one ulp at a scale. One that only its own roundings keep below a power of two counts as that.
int unitOfScale(const Format &format, double scale) {
  const double raised = std::min(scale * (1 + (format.width == 64 ? 0x1p-52 : 0x1p-40)), DBL_MAX);
  return format.unitExponent(static_cast<int>(std::bit_cast<Bits>(raised) >> 52) - 1023);
}

struct Candidate {
  /// Its scaled error is no more than this.
  double most = 0;
  size_t element = 0;

  bool beats(double figure, size_t at) const { return most > figure || (most == figure && element < at); }
};

} // namespace

double RowErrors::inUnits(size_t element, double ulp, int unit) const {
  const ElementError &error = elements[element];
  if (ulp < DBL_MAX || unit == error.unit)
    return scaled(ulp, std::max(error.unit - unit, -2044));
  // Too many ulps for a double, so `want` is as good as the exact value.
  return std::min(scaled(std::abs(format->toDouble(got[element]) - format->toDouble(error.want)), -unit), DBL_MAX);
}

std::optional<WorstElement> RowErrors::worstScaled(double floor, double atol) const {
  const auto isAbove = [&](size_t i, double ulp) { return atol < 0 || inUnits(i, ulp, 0) > atol; };
  const auto figureAt = [&](size_t i, double ulp, double size) {
    return keptFigure(inUnits(i, ulp, std::max(elements[i].unit, unitOfScale(*format, size))));
  };
  WorstElement worst;
  // A scaled error is never above that in ULP.
  std::vector<Candidate> open;
  open.reserve(elements.size());
  for (size_t i = 0; i < elements.size(); ++i) {
    const double ulp = elements[i].ulp.high;
    if (ulp >= 0 && worst.figure.high < 0)
      worst = {{0, 0}, i};
    if (ulp > 0 && ulp >= floor && isAbove(i, ulp))
      open.push_back({ulp, i});
  }
  if (open.empty())
    return worst;

  RowScale &scales = scale();
  while (!open.empty()) {
    const size_t next = std::ranges::max_element(open, {}, &Candidate::most)->element;
    const double size = scales.of(next);
    if (!std::isfinite(size))
      return std::nullopt;
    const auto [low, high] = elements[next].ulp;
    worst.raise({isAbove(next, low) ? figureAt(next, low, size) : 0, figureAt(next, high, size)}, next);
    size_t kept = 0;
    for (Candidate each : open) {
      each.most =
          std::min(each.most, figureAt(each.element, elements[each.element].ulp.high, scales.leastOf(each.element)));
      if (each.element != next && each.most >= floor && each.beats(worst.figure.high, worst.element))
        open[kept++] = each;
    }
    open.resize(kept);
  }
  return worst;
}

} // namespace ulpscope
