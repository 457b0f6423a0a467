// Ranks the inputs that show a fault, so that a report can lead with an ordinary one.
#pragma once

#include "oracles/score/tally.h"

namespace ulpscope {

/// How far the input is from everyday values.
double oddnessOf(const Signature &signature, const Witness &witness);

} // namespace ulpscope
