// The rows that a cell is measured on, as a sequence of their names. Those of one length stand together.
#pragma once

#include "corpus/input_set.h"
#include "corpus/rows/row_source.h"

namespace ulpscope {

class RowSet {
public:
  /// Throws `UserError`.
  RowSet(const Cell &cell, const InputRequest &request);

  uint64_t size() const { return lengths.size() * families.size() * ofEach; }
  RowName at(uint64_t index) const;
  /// Equal for equal rows.
  std::string identity() const;
  /// How many rows are worth a piece of work.
  uint64_t rowsInPiece() const;

  RowSource source;

private:
  std::vector<uint64_t> lengths;
  std::vector<RowFamily> families;
  /// Of each family and length.
  uint64_t ofEach = 0;
  uint64_t firstNumber = 0;
};

} // namespace ulpscope
