#include "oracles/score/grid.h"

#include "core/text.h"

namespace ulpscope {
namespace {

// Where coarse bands begin: finest near 1. Stored profiles depend on these.
constexpr std::array exponentEdges{-64, -16, -8, -4, -2, -1, 0, 1, 2, 4, 8, 16, 64};
constexpr std::array lengthEdges{1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 20, 24, 32, 48};

uint16_t coarseBand(const Format &format, int binade) {
  if (!format.isFloat())
    return std::ranges::upper_bound(lengthEdges, binade) - lengthEdges.begin();
  if (binade == 0 || binade == format.exponentFields() - 1)
    return binade == 0 ? 0 : (Grid::side / 2) - 1;
  return 1 + (std::ranges::upper_bound(exponentEdges, binade - 1 + format.minExponent()) - exponentEdges.begin());
}

} // namespace

Grid::Axis::Axis(const Format &own, bool coarse)
    : format(&signedFormat(own)), shown(&own), bands(own.isFloat() ? own.exponentFields() : own.width) {
  size = coarse ? side : 2 * bands.size();
  for (int binade = 0; binade < std::ssize(bands); ++binade)
    bands[binade] = coarse ? coarseBand(own, binade) : binade;
  for (Bits top = 0; own.isFloat() && top <= own.mask() >> own.fractionBits(); ++top)
    bandsOfFloats.push_back(bandOf(top << own.fractionBits()));
}

void Grid::binsOf(std::span<const Input> inputs, std::span<uint32_t> bins) const {
  if (!std::ranges::all_of(axes, [](const Axis &axis) { return axis.format->isFloat(); })) {
    std::ranges::transform(inputs, bins.begin(), [&](const Input &input) { return binOf(input); });
    return;
  }
  std::fill_n(bins.begin(), inputs.size(), 0);
  for (size_t operand = 0; operand < axes.size(); ++operand) {
    const int shift = axes[operand].format->fractionBits();
    const uint16_t *bands = axes[operand].bandsOfFloats.data();
    for (size_t i = 0; i < inputs.size(); ++i)
      bins[i] = (bins[i] * side) + bands[inputs[i][operand] >> shift];
  }
}

Range Grid::Axis::range(uint32_t band) const {
  const auto [first, last] = std::ranges::equal_range(bands, band % (size / 2));
  const auto start = [&](auto place) {
    const auto binade = static_cast<Bits>(place - bands.begin());
    if (format->isFloat())
      return binade << format->fractionBits();
    return binade == 0 ? 0 : Bits{1} << (binade - 1);
  };
  const Bits least = start(first);
  Bits most = start(last) - 1;
  if (format->isFloat() && format->isNaN(most))
    most = format->hasInfinity() ? format->overflow() : std::max(format->largest(), least);
  if (band < size / 2)
    return {least, most};
  return {format->fromRank(~static_cast<int64_t>(most)), format->fromRank(~static_cast<int64_t>(least))};
}

std::vector<uint32_t> Grid::Axis::bandsAround(uint32_t band) const {
  // A small type leaves some coarse bands empty.
  const uint32_t sign = band < size / 2 ? 0 : size / 2;
  const auto [first, last] = std::ranges::equal_range(bands, band - sign);
  std::vector<uint32_t> around{band};
  if (first != bands.begin())
    around.push_back(*(first - 1) + sign);
  if (last != bands.end())
    around.push_back(*last + sign);
  return around;
}

std::vector<uint32_t> Grid::binsAround(uint32_t bin) const {
  if (axes.size() == 1)
    return axes[0].bandsAround(bin);
  std::vector<uint32_t> bins;
  for (const uint32_t row : axes[0].bandsAround(bin / side))
    for (const uint32_t column : axes[1].bandsAround(bin % side))
      bins.push_back((row * side) + column);
  return bins;
}

Grid::Grid(const Signature &signature) {
  for (size_t i = 0; i < std::min<size_t>(signature.arity(), 2) && !signature.isOfRows(); ++i)
    axes.emplace_back(*signature.operands[i], signature.arity() > 1);
}

std::vector<Range> Grid::ranges(uint32_t bin) const {
  if (isOfRows())
    return {};
  if (axes.size() == 1)
    return {axes[0].range(bin)};
  return {axes[0].range(bin / side), axes[1].range(bin % side)};
}

std::string Grid::bandLabel(size_t operand, uint32_t band) const {
  const Axis &axis = axes[operand];
  if (!std::ranges::binary_search(axis.bands, band % (axis.size / 2)) ||
      (band >= axis.size / 2 && !axis.format->hasSign))
    return "";
  const Format &format = *axis.shown;
  const Range range = axis.range(band);
  if (format.isFloat() && range.low == range.high && format.isInfinite(range.low))
    return format.isNegative(range.low) ? "-inf, -nan" : "inf, nan";
  return rangeText(format, range);
}

std::string Grid::label(uint32_t bin) const {
  if (isOfRows())
    return rowBinLabel(bin);

  return axes.size() == 1 ? bandLabel(0, bin) : bandLabel(0, bin / side) + " × " + bandLabel(1, bin % side);
}

} // namespace ulpscope
