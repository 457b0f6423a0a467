// Gives a gate's failures on rows an example that a person can take in.
#pragma once

#include "harness/gate/gate.h"
#include "harness/workers/process_pool.h"

namespace ulpscope {

/// `judgements` are those from which the run has its verdict.
void shrinkRowExamples(const Gate &gate, const std::vector<Judgement> &judgements, const PoolOptions &options,
                       Run &run);

} // namespace ulpscope
