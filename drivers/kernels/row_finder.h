// Finds the axis along which a function on tensors works, and what each of its arguments is to a row.
#pragma once

#include "core/user_kernel.h"

namespace ulpscope {

struct FoundRows {
  RowFunction function;
  Signature signature;
  /// Why it has no meaning of its own; empty if it has.
  std::string obstacle;
  /// Its code shows that a result depends on several values of a row.
  bool reduces = false;
};

/// `loops` has no code if the function cannot be followed. Then, or where its code mixes rows, this takes the last axis
/// that the shapes allow. Nothing if they allow none. Throws `UserError` for a function that leaves its buffers.
std::optional<FoundRows> findRows(const WrittenKernel &written, const LoopProgram &loops);

} // namespace ulpscope
