// What a whole program prints: step by step, and over the reals.
#pragma once

#include "core/activity.h"
#include "core/loop_program.h"

#include <optional>

namespace ulpscope {

struct PrintedValue {
  /// One of the program's `places`.
  size_t place = 0;
  const Format *type = nullptr;
  /// Nothing if it has no defined value, or no certain one.
  std::optional<Bits> bits;
};

/// For each step of a loop program, the results that it gave in a run of compiled code, in order.
using StepResults = std::vector<std::vector<Bits>>;

/// A step gives its next result in `observed`, and is correctly rounded if it has none. Throws `CannotRun`.
std::vector<PrintedValue> printedStepwise(const LoopProgram &program, const StepResults &observed, Activity activity);

/// No step rounds, and each value is then rounded once. Nothing if the program reads the bits of a float, or cannot be
/// followed in that way.
std::optional<std::vector<PrintedValue>> printedOverReals(const LoopProgram &program);

} // namespace ulpscope
