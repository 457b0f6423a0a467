// A kernel's value over the reals from brackets, which is far quicker than from MPFR's enclosures.
#pragma once

#include "core/program.h"
#include "oracles/ops/bracket_functions.h"

namespace ulpscope {

/// Each step holds a slice, in every copy of the op.
constexpr size_t mostBracketedSteps = 1024;

/// As `Op::estimate`. It is empty unless the program is short, and its operands and float result have at most 32 bits.
/// It gives nothing for an input at which a step that matters is not finite, or has no bracket.
decltype(Op::estimate) bracketedMeaning(const Program &program, const Signature &signature);

/// The same for several formulas that are asked about each slice in turn. They share the steps that they have in
/// common.
std::vector<decltype(Op::estimate)> bracketedMeanings(const std::vector<Program> &programs, const Signature &signature);

using BracketFunction = std::function<Brackets(const Brackets &)>;
/// For a program of one operand. It gives nothing if that is empty, or far too long.
BracketFunction overBrackets(const Program &program);

/// `alone` is from `stepAlone`, and has operands.
Brackets bracketsOfStep(const Program &alone, const std::vector<Brackets> &operands);

} // namespace ulpscope
