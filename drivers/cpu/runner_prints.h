// The print functions of MLIR's runner. Here they keep the bits that they are given, which six digits would lose.
#pragma once

#include "core/format.h"

#include <string>
#include <vector>

namespace ulpscope {

struct RunnerPrint {
  std::string name;
  /// "f32", "memref<*xf32>", or "memref<2xf32>" for one of rank 2. Empty if a program gives it none.
  std::string operand;
  void *address = nullptr;
};

const std::vector<RunnerPrint> &runnerPrints();
/// Null if there is none.
const RunnerPrint *runnerPrintNamed(const std::string &name);

/// What they have been given since the last call of this. Past the limit of printed values, they keep no more.
std::vector<Bits> takePrinted();

} // namespace ulpscope
