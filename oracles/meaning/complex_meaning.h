// What a complex op or function means, part by part.
#pragma once

#include "core/program.h"
#include "oracles/ops/ops.h"

namespace ulpscope {

/// One for each part of the result, which share their work.
std::vector<Op> partMeaningsOf(const Op &row, const Signature &signature, Rounding rounding);

/// Over the reals: that of |f|.
Program modulusProgramOf(const Op &row);
/// The same for a program with a complex result.
Program modulusProgramOf(const Program &program);
/// That of the real or the imaginary part of such a program.
Program partProgramOf(Program program, size_t part);

} // namespace ulpscope
