// The causes of an error that the shadow cannot show, because the steps did as they say.
#pragma once

#include "oracles/diagnosis/cause.h"
#include "oracles/diagnosis/recording.h"
#include "reports/model/answers.h"

namespace ulpscope {

/// If the result is what it would be with no rounding mode asked for.
std::optional<Cause> ignoredMode(const Evaluation &evaluation, const Recording &recording);

/// If the steps give a result that is far better than the compiled code's. `why` says what may change them.
std::optional<Cause> changedByCompiler(const Evaluation &evaluation, const Recording &recording, Reference &reference,
                                       const std::string &why);

} // namespace ulpscope
