// Runs a function's loops on unknown data, which leaves the straight-line code of each element of its result.
#pragma once

#include "core/user_kernel.h"
#include "oracles/meaning/tape.h"

namespace ulpscope {

struct Unrolled {
  /// Its results are the elements of the port that holds the result. An argument's number is that of its port.
  Tape tape;
  /// The ports whose memory it writes to.
  std::vector<unsigned> written;
};

/// Throws `CannotRun`.
Unrolled unroll(const LoopProgram &loops, const std::vector<Port> &ports);

/// A function's tape, taken apart by its rows.
class RowCutter {
public:
  /// `tape` is that of the function at this length.
  RowCutter(const Tape &tape, const RowFunction &function, size_t length);

  /// Over the reals, and with the operands of the function's signature. Nothing if it depends on anything else.
  std::optional<Graph> row(size_t number);
  size_t rows() const { return layout.rows; }

private:
  const Tape &tape;
  const RowFunction &function;
  RowLayout layout;
  TapeCutter cutter;
};

} // namespace ulpscope
