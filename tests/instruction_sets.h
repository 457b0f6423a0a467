// For tests of the vector loops.
#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace ulpscope {

/// Calls `check` under each one that this CPU has, with a seed of its own.
template <typename Check> void forEachInstructionSet(Check check) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check(static_cast<uint64_t>(target));
  }
  hwy::SetSupportedTargetsForTest(0);
}

} // namespace ulpscope
