#include "oracles/rows/row_scale.h"

#include <array>
#include <cmath>

namespace ulpscope {
namespace {

/// In several sums, none of which waits for another.
template <typename TermAt> double sumOver(size_t count, TermAt termAt) {
  std::array<double, 8> sums{};
  size_t i = 0;
  for (; i + sums.size() <= count; i += sums.size())
    for (size_t lane = 0; lane < sums.size(); ++lane)
      sums[lane] += termAt(i + lane);
  double total = 0;
  for (; i < count; ++i)
    total += termAt(i);
  for (const double sum : sums)
    total += sum;
  return total;
}

} // namespace

double RowScale::of(size_t result) {
  terms.assign(inputs, 0);
  for (size_t hub = 0; hub < hubs; ++hub)
    if (const double factor = byHubs[(result * hubs) + hub]; factor != 0)
      for (size_t i = 0; i < inputs; ++i)
        terms[i] += factor * ofHubs[(hub * inputs) + i];
  plane.resize(hubs);
  for (size_t hub = 0; hub < hubs; ++hub)
    plane[hub] = sumOver(inputs, [&](size_t i) { return std::copysign(1.0, terms[i]) * ofHubs[(hub * inputs) + i]; });
  for (const OwnTerm &term : ownOf(result))
    terms[term.input] += term.value;
  return sumOver(inputs, [&](size_t i) { return std::abs(terms[i]); });
}

double RowScale::leastOf(size_t result) const {
  // Terms with any signs sum to no more than their magnitudes do.
  double shared = 0;
  double size = 0;
  for (size_t hub = 0; hub < hubs; ++hub) {
    const double part = byHubs[(result * hubs) + hub] * plane[hub];
    shared += part;
    size += std::abs(part);
  }
  double least = std::abs(shared);
  for (const OwnTerm &term : ownOf(result)) {
    double throughHubs = 0;
    for (size_t hub = 0; hub < hubs; ++hub)
      throughHubs += byHubs[(result * hubs) + hub] * ofHubs[(hub * inputs) + term.input];
    least += std::abs(throughHubs + term.value) - std::abs(throughHubs);
    size += std::abs(throughHubs) + std::abs(term.value);
  }
  // Room for the roundings of these sums.
  least -= size * 0x1p-44;
  return least > 0 ? least : 0;
}

} // namespace ulpscope
