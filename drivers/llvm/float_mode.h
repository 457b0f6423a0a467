// Gives a kernel its floating-point mode for the length of a scope, and then undoes whatever it did to that.
#pragma once

#include "core/rounding.h"

#include <cfenv>
#include <optional>

namespace ulpscope {

class FloatMode {
public:
  /// From `start`, or if that is null, the thread's own. To flush is for operands and results alike.
  FloatMode(const std::fenv_t *start, bool flushes, std::optional<Rounding> rounding = {}) {
    std::fegetenv(&saved);
    std::fenv_t mode = start != nullptr ? *start : saved;
#ifdef __x86_64__
    mode.__mxcsr |= flushes ? 0x8040 : 0; // FTZ and DAZ
#elif defined(__aarch64__)
    mode.__fpcr |= flushes ? 1U << 24 : 0; // FZ
#endif
    std::fesetenv(&mode);
    // By `Rounding`. C has no mode that takes ties away from zero.
    constexpr std::array modesOfC{FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};
    if (rounding && rounding != Rounding::NearestAway)
      std::fesetround(modesOfC.at(static_cast<size_t>(*rounding)));
  }
  FloatMode(const FloatMode &) = delete;
  FloatMode &operator=(const FloatMode &) = delete;
  ~FloatMode() { std::fesetenv(&saved); }

#if defined(__x86_64__) || defined(__aarch64__)
  static constexpr bool canFlush = true;
#else
  static constexpr bool canFlush = false;
#endif

private:
  std::fenv_t saved{};
};

} // namespace ulpscope
