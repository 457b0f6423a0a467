// The values of a cell's rows, from their names: drawn, or from the user's files.
#pragma once

#include "core/cell.h"
#include "core/rows.h"

namespace ulpscope {

class RowSource {
public:
  /// Reads the cell's files. Throws `UserError`.
  explicit RowSource(const Cell &cell);

  /// The one that the code, the meaning or a file has, if any does.
  std::optional<size_t> fixedLength() const { return length; }
  /// Throws `UserError` if the cell cannot have rows of this length.
  void requireLength(size_t wanted) const;
  /// 0 if there is no file of rows.
  uint64_t rowsInFile() const;
  /// For a person: an axis that is not the last, and what was done to the files' values.
  const std::string &note() const { return changes; }
  /// Equal for equal files and scalars.
  std::string identity() const;

  RowValues valuesOf(const RowName &name) const;
  /// A row's name, or its values as a user types them. Throws `UserError`.
  RowValues valuesIn(const std::vector<std::string> &words) const;

private:
  void read(size_t operand, const std::string &path);
  void fixLength(size_t found, const std::string &source);

  Signature signature;
  std::optional<size_t> length;
  /// What has fixed it.
  std::string lengthSource;
  /// For each operand: its file's values, one row after another, or its scalar. Empty if it is drawn.
  RowValues given;
  std::string changes;
};

} // namespace ulpscope
