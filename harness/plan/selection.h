// Which cells a selection means.
#pragma once

#include "harness/plan/request.h"

namespace ulpscope {

/// What a command selects where a flag is not given.
struct Defaults {
  std::vector<std::string> ops{Selection::all};
  std::vector<std::string> types{"f16", "bf16", "f32", "f64", "i8", "i16", "i32", "i64", "index"};
  /// For the ops of arith.
  std::vector<std::string> arithTypes{Selection::all};
  /// Empty for those of the table that are measured unasked, each on its first device.
  std::vector<std::string> lowerings;
  std::vector<std::string> devices;
  /// The ops of arith have thousands of cells, so those lowerings and devices are only for the others.
  bool keepsArithNative = false;
  /// If not, only the cells' inputs are wanted.
  bool runsCode = true;
};

/// Throws `UserError` for an op, a type or a lowering that there is not.
void requireKnownNames(const Selection &selection);

/// Whether MLIR has an op for it.
bool hasLowering(const Meaning &meaning);

/// f32, or i32 for an op of integers.
Defaults oneTypeDefaults(const std::vector<std::string> &lowerings = {});

/// By op, then type, entry, lowering and device; never none.
std::vector<Cell> selectCells(const Selection &selection, const Defaults &defaults = {});

/// Throws `UserError` if a lowering or a device that was asked for by name is unavailable in all of its cells, or if
/// nothing ran at all because something is unavailable.
void requireAvailable(const Selection &selection, const std::vector<std::pair<Cell, Outcome>> &outcomes);

/// Whether each list that is given has a name for this cell.
bool admits(const Selection &selection, const CellName &cell);

} // namespace ulpscope
