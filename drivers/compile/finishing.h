// The passes that take what a lowering has left the rest of the way to the LLVM dialect.
#pragma once

#include "drivers/compile/build.h"

namespace ulpscope {

constexpr const char *tosaToLinalg = "func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor)";

/// Only the first of them, which take tensors, TOSA and Linalg to loops over memrefs.
void lowerToLoops(Build &build, Ir &ir);

/// Runs those that the IR needs, and notes them in the build. Complex ops that are left go through `standard`,
/// and math ops through `llvm`, then `libm`.
/// Throws `unsupported` where only another route would lower the op under test.
void finishLowering(Build &build, Ir &ir);

/// Those that a reproducer ends with, so that it still runs when a mended lowering makes other ops.
std::string lastPasses(Toolchain &toolchain);

} // namespace ulpscope
