// The types of NumPy's and PyTorch's data, and how their values become those of a format.
#pragma once

#include "core/format.h"

#include <optional>
#include <string>

namespace ulpscope {

struct DataType {
  /// Null for raw bytes, as NumPy saves ml_dtypes' types. Those are taken for the bits of the cell's own.
  const Format *format = nullptr;
  size_t bytes = 0;

  std::string name() const;
  bool operator==(const DataType &) const = default;
};

/// By a name such as `float32` or `torch.bfloat16`. Null if it is no float that ulpscope has.
/// For a complex type, that of its parts.
const Format *formatOfDtype(std::string_view name);

/// Counts what became of a file's values.
struct Changes {
  uint64_t values = 0;
  uint64_t rounded = 0;
  /// Integers whose bits are another number in the format, which has a sign where they have none, or the reverse.
  uint64_t wrapped = 0;
  /// Inputs with a value that its format has nothing for.
  uint64_t leftOut = 0;
  /// The type that the values had, where that is not the format's own.
  std::string from;

  /// Empty if there is nothing to say.
  std::string note(const std::string &file, const Format &to) const;
};

/// Rounds once. Nothing if the format has no value for it. Throws `UserError` for an integer format that cannot hold
/// it.
std::optional<Bits> convertValue(const DataType &from, Bits bits, const Format &to, Changes &changes);

} // namespace ulpscope
