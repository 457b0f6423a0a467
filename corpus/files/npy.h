// Reads and writes NumPy's .npy files.
#pragma once

#include "corpus/files/data_types.h"

namespace ulpscope {

/// It points into the bytes of its file.
struct Array {
  DataType type;
  bool isBigEndian = false;
  std::vector<uint64_t> shape;
  /// In bytes, for each dimension.
  std::vector<uint64_t> strides;
  const char *data = nullptr;
  /// Then `type` is that of each part.
  bool isComplex = false;
  /// Of a record's field.
  std::string name;

  size_t elementBytes() const { return (isComplex ? 2 : 1) * type.bytes; }
  /// Of a complex array: the real parts for 0, and the imaginary ones for 1.
  Array part(size_t which) const;

  uint64_t size() const;
  /// In the order of C, whatever that of the file.
  Bits at(uint64_t index) const;
  /// What is left with one dimension held at `index`.
  Array slice(size_t dimension, uint64_t index) const;
  /// "(3, 2)".
  std::string shapeText() const;
};

bool isNpy(std::string_view bytes);

/// Those that were saved one after another, or the fields of a structured one. Throws `UserError`.
std::vector<Array> parseNpy(std::string_view bytes);

/// What comes before `count` packed rows of these operands: one column each, or one field each if they differ.
/// A complex type that NumPy lacks has a field for each part.
std::string npyHeader(const std::vector<WholeOperand> &operands, uint64_t count);

} // namespace ulpscope
