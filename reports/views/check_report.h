// What `check` has found, for a person and as JSON.
#pragma once

#include "reports/model/program_check.h"

namespace ulpscope {

std::string checkText(const ProgramCheck &check);
std::string checkJsonText(const ProgramCheck &check);

} // namespace ulpscope
