// What `qualify` adds to a gate of one GPU.
#pragma once

#include "reports/model/run.h"

namespace ulpscope {

/// A cell for which MLIR gives no valid code never reaches a device, so its failure becomes a known one.
void excuseInvalidCode(const Run &run, GateVerdict &verdict);

/// Fails each cell of `card` whose bits are not those of its twin on `standIn`, unless that has a model or the card is
/// right at every input. Returns how many cells it has held to the twin's bits.
size_t requireSameBits(const Run &run, const std::string &card, const std::string &standIn, GateVerdict &verdict);

} // namespace ulpscope
