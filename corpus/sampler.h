// Seeded samples by bit pattern. Sample N depends on the seed and N alone, and is the same on every machine.
#pragma once

#include "corpus/domain.h"
#include "oracles/ops/ops.h"

namespace ulpscope {

/// From sample number `first` on.
void drawSamples(const Op &op, const std::vector<Domain> &domains, uint64_t seed, uint64_t first,
                 std::span<Input> inputs);

/// Most often moves the other operands to where they matter to the first, as in a sample of that kind.
void aimOthers(const Op &op, const std::vector<Domain> &domains, Random &random, Input &input);

/// a · b, where a NaN has a fixed sign. Otherwise the CPU and the compiler's order of operands would choose it, and
/// with it the inputs.
double productOf(double a, double b);

} // namespace ulpscope
