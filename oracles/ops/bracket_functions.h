// The ops of the table, on slices of brackets.
#pragma once

#include "oracles/ops/bracket_loops.h"
#include "oracles/ops/ops.h"

namespace ulpscope {

namespace brackets {

using Function = Brackets(const Op &op, const BracketOperands &x);

Function sum, difference, product, quotient, fma, negation, magnitude, same, larger, smaller;
Function exp, expm1, log, log1p, erf, erfc, tanh, power, classification;
Function sqrt, sin, cos, sinh, cosh, asinh, atan2;

/// For an op with a batch function and a known monotony.
Function fromBatch;

} // namespace brackets

/// `valueAt` gives the bracket for a place.
template <typename ValueAt> Brackets bracketsBy(size_t count, ValueAt valueAt) {
  Brackets out(count);
  for (size_t i = 0; i < count; ++i)
    out.set(i, valueAt(i));
  return out;
}

inline Brackets repeated(const Bracket &value, size_t count) {
  return bracketsBy(count, [value](size_t) { return value; });
}

} // namespace ulpscope
