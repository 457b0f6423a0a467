// Values packed as a kernel reads and writes them: one array for each operand, in the width of its format.
#pragma once

#include "core/format.h"

#include <cstring>

namespace ulpscope {

class Column {
public:
  Column(const Format &format, size_t count) : width(format.bytes()), words(((count * width) / sizeof(Bits)) + 2) {}

  void *data() { return words.data(); }
  const void *at(size_t index) const { return reinterpret_cast<const char *>(words.data()) + (index * width); }

  Bits get(size_t index) const {
    Bits bits = 0;
    std::memcpy(&bits, at(index), sizeof bits);
    return bits & (~Bits{0} >> (64 - (8 * width)));
  }
  /// Fill a column in ascending order: a store may clear the places that follow it.
  void set(size_t index, Bits bits) { std::memcpy(static_cast<char *>(data()) + (index * width), &bits, sizeof bits); }

private:
  size_t width;
  std::vector<Bits> words;
};

} // namespace ulpscope
