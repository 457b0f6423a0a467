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

/// What a step gave once, in a run of compiled code.
struct ObservedStep {
  /// From `digestOf`.
  uint64_t operands = 0;
  Bits result = 0;

  static uint64_t digestOf(const Input &operands);
};

/// For each step of a loop program, in order.
using StepResults = std::vector<std::vector<ObservedStep>>;

/// A step gives its next result in `observed`, if that was for the same operands. Otherwise it is correctly rounded.
/// Throws `CannotRun`.
std::vector<PrintedValue> printedStepwise(const LoopProgram &program, const StepResults &observed, Activity activity);

/// No step rounds, and each value is then rounded once. Nothing if the program cannot be followed in that way.
std::optional<std::vector<PrintedValue>> printedOverReals(const LoopProgram &program);

} // namespace ulpscope
