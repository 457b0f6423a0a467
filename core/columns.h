// Values packed as a kernel reads and writes them: one array for each operand, in the width of its format.
#pragma once

#include "core/complex_number.h"

#include <cstring>

namespace ulpscope {

class Column {
public:
  Column(const Format &format, size_t count)
      : width(format.bytes()), mask(format.mask()), lines(((count * width) / sizeof(Line)) + 2) {}

  void *data() {
    borrowed = nullptr;
    return lines.data();
  }
  /// Reads these values in place of its own, until it is written to. They need as much room after them as its own.
  void borrow(const void *values) { borrowed = values; }
  const void *at(size_t index) const {
    return static_cast<const char *>(borrowed != nullptr ? borrowed : lines.data()) + (index * width);
  }

  Bits get(size_t index) const {
    Bits bits = 0;
    std::memcpy(&bits, at(index), sizeof bits);
    return bits & mask;
  }
  /// Fill a column in ascending order: a store may clear the places that follow it.
  void set(size_t index, Bits bits) { std::memcpy(static_cast<char *>(data()) + (index * width), &bits, sizeof bits); }
  /// Sets the first `count` places to what `valueAt` gives for each.
  template <typename ValueAt> void fill(size_t count, ValueAt valueAt) {
    char *place = static_cast<char *>(data());
    for (size_t i = 0, step = width; i < count; ++i, place += step) {
      const Bits bits = valueAt(i);
      std::memcpy(place, &bits, sizeof bits);
    }
  }

  /// Of a column that holds the results of code with this signature.
  Number numberAt(const Signature &signature, size_t index) const {
    return signature.givesComplex ? Number{get(2 * index), get((2 * index) + 1)} : Number{get(index)};
  }

private:
  /// So that no vector load straddles two cache lines.
  struct alignas(64) Line {
    std::array<char, 64> bytes;
  };

  size_t width;
  Bits mask;
  std::vector<Line> lines;
  const void *borrowed = nullptr;
};

/// The parts of `count` complex values, each pair together as C and NumPy have them.
inline std::string interleaved(const Format &format, const void *real, const void *imaginary, size_t count) {
  const size_t bytes = format.bytes();
  std::string pairs(2 * bytes * count, '\0');
  for (size_t i = 0; i < count; ++i) {
    std::memcpy(&pairs[2 * i * bytes], static_cast<const char *>(real) + (i * bytes), bytes);
    std::memcpy(&pairs[((2 * i) + 1) * bytes], static_cast<const char *>(imaginary) + (i * bytes), bytes);
  }
  return pairs;
}

} // namespace ulpscope
