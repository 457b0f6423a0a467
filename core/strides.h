// Where the elements of a memref lie in its buffer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace ulpscope {

/// It counts in elements.
struct Strides {
  int64_t offset = 0;
  std::vector<int64_t> sizes;
  std::vector<int64_t> strides;

  /// With no gaps, and the last dimension fastest.
  static Strides plain(const std::vector<int64_t> &sizes) {
    Strides layout{.sizes = sizes, .strides = std::vector<int64_t>(sizes.size(), 1)};
    for (size_t i = sizes.size(); i-- > 1;)
      layout.strides[i - 1] = layout.strides[i] * sizes[i];
    return layout;
  }

  /// A double, since sizes that a program computes may be anything.
  double elements() const {
    double count = 1;
    for (const int64_t size : sizes)
      count *= static_cast<double>(size);
    return count;
  }

  /// Of the element with this number, in the order in which they are printed.
  int64_t placeOf(int64_t element) const {
    int64_t place = offset;
    for (size_t i = sizes.size(); i-- > 0; element /= sizes[i])
      place += element % sizes[i] * strides[i];
    return place;
  }
};

} // namespace ulpscope
