// Names the step that is at fault for a kernel's error.
#pragma once

#include "oracles/diagnosis/shadow.h"
#include "oracles/reference/reference.h"

namespace ulpscope {

struct Cause {
  enum class Kind : uint8_t {
    None,
    Poison,
    Overflow,
    Flush,
    Invalid,
    Cancellation,
    Rounding,
    Approximation,
    Sign,
    Magnification,
    Mode,
    Contraction,
    Optimiser
  };

  Kind kind = Kind::None;
  std::optional<size_t> step;
  std::string text;
};

const char *causeName(Cause::Kind kind);

/// `got` is the compiled kernel's result.
Cause findCause(const Trace &trace, const std::vector<ShadowStep> &shadow, Reference &reference, const Input &input,
                Bits got);

} // namespace ulpscope
