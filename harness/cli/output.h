// Where a command's results go.
#pragma once

#include "harness/cli/command.h"

namespace ulpscope {

/// Flags such as `--json FILE` for these forms.
Flags outputFlags(const std::vector<std::string> &forms);
/// Before any long work: throws `UserError` if an output cannot be written, or would replace an input.
void checkOutputs(const Arguments &arguments);
/// Writes each form that was asked for. The form "" is the text, which goes to standard output unless another does.
void writeOutputs(const Arguments &arguments, const std::map<std::string, std::function<std::string()>> &forms);

} // namespace ulpscope
