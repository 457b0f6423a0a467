// Values that a fuzzer tries, made by changing the structure of a bit pattern; and simpler ones to shrink them to.
#pragma once

#include "core/format.h"
#include "core/random.h"

namespace ulpscope {

/// Class boundaries, of this type and of narrower ones, with their neighbours; and each single bit of a payload.
std::vector<Bits> structuralValues(const Format &format);
Bits mutated(const Format &format, Bits bits, Random &random);

/// Lower for a value that is easier to read.
uint64_t complexity(const Format &format, Bits bits);
/// Values that are simpler than this one, simplest first.
std::vector<Bits> simplerValues(const Format &format, Bits bits);

} // namespace ulpscope
