#include "core/user_kernel.h"

namespace ulpscope {
namespace {

/// For the dynamic dimensions that are not a row's. Primes leave a rest after any tile, and short rows allow more.
std::vector<int64_t> batchSizes(const Port &lead, size_t axis, size_t length) {
  constexpr int64_t usualElements = 4096;
  constexpr std::array<int64_t, 4> primes{131, 37, 7, 3};
  std::vector<int64_t> sizes = lead.shape;
  sizes[axis] = static_cast<int64_t>(length);
  std::vector<size_t> open;
  for (size_t i = 0; i < sizes.size(); ++i) {
    if (i != axis && lead.isDynamic(i)) {
      sizes[i] = primes.back();
      open.push_back(i);
    }
  }
  if (open.empty())
    return sizes;
  // Each has its turn to be the large one.
  int64_t &large = sizes[open[length % open.size()]];
  const int64_t others = std::accumulate(sizes.begin(), sizes.end(), int64_t{1}, std::multiplies()) / large;
  for (const int64_t prime : primes)
    if (prime * others <= usualElements)
      large = std::max(large, prime);
  return sizes;
}

void setDynamicSizes(Port &port, const std::vector<int64_t> &sizes) {
  for (size_t i = 0; i < port.shape.size() && sizes.size() == port.shape.size(); ++i)
    if (port.isDynamic(i))
      port.shape[i] = sizes[i];
}

} // namespace

std::optional<size_t> RowFunction::fixedLength() const {
  if (ports.empty())
    return std::nullopt;
  const Port &own = ports[lead];
  if (!axis)
    return own.elements();
  if (!own.isDynamic(*axis))
    return own.shape[*axis];
  const auto hasLength = [](const Port &port) { return port.role == RowRole::Weights && port.dynamicDimensions == 0; };
  const auto weights = std::ranges::find_if(ports, hasLength);
  return weights != ports.end() ? std::optional(weights->elements()) : std::nullopt;
}

std::vector<Port> RowFunction::portsAt(size_t length) const {
  std::vector<Port> sized = ports;
  if (!axis)
    return sized;
  std::vector<int64_t> sizes = batchSizes(ports[lead], *axis, length);
  setDynamicSizes(sized[lead], sizes);
  for (Port &port : sized) {
    sizes = sized[lead].shape;
    if (port.role == RowRole::Weights)
      sizes.assign(port.shape.size(), sizes[*axis]);
    else if (port.role == RowRole::Scalar && port.shape.size() == sizes.size())
      sizes[*axis] = 1;
    else if (port.role == RowRole::Scalar)
      sizes.erase(sizes.begin() + static_cast<long>(*axis));
    setDynamicSizes(port, sizes);
  }
  return sized;
}

RowLayout RowFunction::layoutAt(size_t length) const {
  const Port own = portsAt(length)[lead];
  RowLayout layout{.rows = own.elements() / length, .length = length};
  for (size_t i = axis.value_or(own.shape.size()) + 1; i < own.shape.size(); ++i)
    layout.step *= own.shape[i];
  return layout;
}

} // namespace ulpscope
