// Running code for one cell: operand buffers in, result buffer out.
#pragma once

#include "core/cell.h"
#include "core/error.h"
#include "core/format.h"

#include <chrono>
#include <memory>

namespace ulpscope {

using OperandBuffers = std::array<const void *, maxOperands>;

class Kernel {
public:
  virtual ~Kernel() = default;

  /// `count` is a multiple of `granule`. Values are packed in the width of their format, and a truth value is a byte.
  /// Each part of a complex operand has a buffer of its own, and the parts of a complex result stand together.
  virtual void run(const OperandBuffers & /*operands*/, void * /*results*/, size_t /*count*/) {
    throw InternalError("this kernel takes only rows");
  }
  /// In place of `run`, for a device that makes consecutive f32 inputs itself. The caller will go on in order up to
  /// `end`, so it may work ahead. Returns the results, which last until the next call; or null, to be given a buffer.
  virtual const void *runConsecutive(uint32_t /*first*/, size_t /*count*/, uint64_t /*end*/) { return nullptr; }
  /// In place of `run`, for a function of rows. A row's buffer has each in turn, and that of weights or a scalar has
  /// its values once. `rows` is a multiple of `rowsInCall`.
  virtual void runRows(const OperandBuffers & /*operands*/, void * /*results*/, size_t /*rows*/, size_t /*length*/) {
    throw InternalError("this kernel takes no rows");
  }
  virtual size_t rowsInCall(size_t /*length*/) const { return 1; }

  /// The next run begins with this input of its set. Only results that were computed elsewhere depend on it.
  virtual void seek(uint64_t /*input*/) {}

  /// So that no input is left to a loop's scalar remainder, which may be other code, or to half a vector.
  size_t granule = 1;
  /// How many inputs a call needs to be worth its overhead.
  size_t preferredBatch = 2048;
  bool mayDecline = false;
  /// If so: of the last call, the inputs that got no result.
  std::vector<bool> declined;
  /// On a device with a queue: the time spent waiting for dispatches.
  std::chrono::duration<double> deviceTime{};
  /// What the kernel models, calls and lacks.
  Outcome outcome;
};

} // namespace ulpscope
