// The arithmetic of a tape on all of its rows, in the widest instruction set that this CPU has.
#pragma once

#include "oracles/rows/near_values.h"

namespace ulpscope {

/// `ways` has one for each of the tape's kinds.
void applyArithmetic(const Tape &tape, std::span<const NearValues::Way> ways, std::span<const NodeId> ids,
                     NearLanes &lanes);

} // namespace ulpscope
