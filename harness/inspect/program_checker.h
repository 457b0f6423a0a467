// Runs a whole program under lowerings, beside its meaning.
#pragma once

#include "harness/workers/process_pool.h"
#include "reports/model/program_check.h"

namespace ulpscope {

/// Each of `cells` has a lowering. Throws `UserError` for a program that it cannot follow.
ProgramCheck checkProgram(const KernelFile &file, const std::vector<Cell> &cells, std::optional<double> maxUlp,
                          const PoolOptions &options);

} // namespace ulpscope
