// The complex values at which lowerings tend to go wrong.
#pragma once

#include "core/complex_number.h"

#include <vector>

namespace ulpscope {

/// Some thousands: the axes with both zeros, the ends of the cuts, the poles, the circles on which a logarithm's real
/// part vanishes, parts of very different size, and the sizes at which a square or an exponential leaves the type.
std::vector<Number> complexCases(const Format &format);
/// About a hundred of those kinds, to be crossed with the values of another operand.
std::vector<Number> fewComplexCases(const Format &format);

} // namespace ulpscope
