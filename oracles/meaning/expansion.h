// Copies a program into another, with the formula of each named function in its place.
#pragma once

#include "oracles/meaning/program_builder.h"

namespace ulpscope {

/// One step, on these operands. Returns the place of its value.
size_t addExpanded(ProgramBuilder &steps, const Step &step, const std::vector<size_t> &operands);
/// With no `arguments`, the program's own are kept.
size_t addExpanded(ProgramBuilder &steps, const Program &program, const std::vector<size_t> &arguments = {});

Program expanded(const Program &program);

} // namespace ulpscope
