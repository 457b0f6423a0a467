// A gate's verdict and evidence as JSON, for reports and for the store.
#pragma once

#include "reports/files/json.h"
#include "reports/model/run.h"

namespace ulpscope {

/// "known failure".
std::string stateName(GateCase::State state);

Json verdictJson(const GateVerdict &verdict);
GateVerdict verdictFromJson(const Json &saved);

Json judgementJson(const Judgement &judgement);
Judgement judgementFromJson(const Json &json);
Json evidenceJson(const GateEvidence &evidence);
GateEvidence evidenceFromJson(const Json &json);

} // namespace ulpscope
