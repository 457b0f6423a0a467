#include "core/user_kernel.h"

namespace ulpscope {
namespace {

/// The size of a dynamic dimension that is not a row's.
constexpr int64_t fewRows = 3;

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
  std::vector<int64_t> sizes(ports[lead].shape.size(), fewRows);
  sizes[*axis] = static_cast<int64_t>(length);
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
