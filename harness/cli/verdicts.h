// What `gate`, `merge` and `compare` share: the flags of a baseline, and the reports of a verdict.
#pragma once

#include "harness/cli/command.h"
#include "harness/gate/gate.h"
#include "reports/store/run_names.h"
#include "reports/store/stored_baseline.h"

namespace ulpscope {

CompareOptions compareOptionsOf(const Arguments &arguments);
/// Throws `UserError` unless `against` is empty, a lowering, or a name that outside code has in the run.
void requireKnownPartner(const std::string &against, const Run &old);
/// `--baseline`, with the flags of a comparison.
Flags baselineFlags();
/// Nothing without `--baseline`. The cells of `use` are the new ones.
std::optional<Baseline> baselineOf(const Arguments &arguments, BaselineUse use);

/// Gives a stored run its verdict, and returns that too.
GateVerdict concludeGate(const Arguments &arguments, const Gate &gate, std::vector<Judgement> judgements,
                         const std::optional<Baseline> &baseline, Run &run);
/// The forms that `writeVerdict` writes.
Flags verdictOutputFlags();
void writeVerdict(const Arguments &arguments, const Run &run, const GateVerdict &verdict, Store &store);

} // namespace ulpscope
