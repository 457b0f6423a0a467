// The meaning of a kernel's steps over the reals, where none of them rounds.
#pragma once

#include "core/program.h"
#include "core/rounding.h"
#include "oracles/ops/ops.h"

namespace ulpscope {

struct RealValue;
/// A value at some arguments, worked out to some precision.
using RealFunction = std::function<RealValue(const BigFloat *arguments, mpfr_prec_t precision)>;

/// It asks for ever more bits, until the value's rounding into this type is certain.
decltype(Op::exact) exactOverReals(const RealFunction &function, const Format &type,
                                   Rounding rounding = Rounding::NearestEven);

/// It has `exact`, or `discrete` if the program's result is no float. `rounding` is how `want` will come of the value.
Op meaningOverReals(const Program &program, const Signature &signature, Rounding rounding);

} // namespace ulpscope
