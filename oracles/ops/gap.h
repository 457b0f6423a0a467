// How far a curve lies from a line, over a range.
#pragma once

#include <cmath>

namespace ulpscope {

struct Gap {
  /// On its magnitude. It is 0 if that is, to the nearest double.
  double bound = INFINITY;
  bool isMonotonic = false;

  /// No gap in the range could be the largest, once one of this size is known. A negative size stands for none.
  bool isBelow(double floor) const { return bound == 0 || bound < floor; }
};

} // namespace ulpscope
