// Runs PTX on a card.
#pragma once

#include "drivers/compile/compiler.h"
#include "drivers/libdevice/cuda_driver.h"

namespace ulpscope {

/// `ptx` has the entry `sweep`, each thread of which takes `lanes` inputs.
std::unique_ptr<Kernel> loadPtx(Compiler &compiler, const cuda::Card &card, const std::string &ptx,
                                const Signature &signature, size_t lanes);

} // namespace ulpscope
