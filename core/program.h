// Straight-line code, typed: every meaning that is more than one op.
#pragma once

#include "core/format.h"
#include "core/predicate.h"
#include "core/rounding.h"

#include <vector>

namespace ulpscope {

struct Op;

/// What the flags of a step promise of its operands and its result.
struct Promises {
  bool noNaN = false;
  bool noInfinity = false;
  /// The sign of a zero does not matter.
  bool noSignedZeros = false;
  bool noSignedWrap = false;
  bool noUnsignedWrap = false;
  /// A shift to the right drops no bit that is set.
  bool isExact = false;

  auto operator<=>(const Promises &) const = default;
};

struct Step {
  /// A `Copy` only passes a value on.
  enum class Kind : uint8_t { Argument, Constant, Copy, Comparison, Selection, Operation };

  Kind kind = Kind::Operation;
  /// The row of an operation. Only in a trace may there be none.
  const Op *op = nullptr;
  /// Earlier steps, by index.
  std::vector<size_t> operands;
  const Format *type = nullptr;
  /// Of an argument: which one it is.
  size_t argument = 0;
  Bits constant = 0;
  /// The digits of a formula's constant, if no f64 holds it. Then `constant` is the nearest.
  std::string literal;
  /// Of a comparison.
  Predicate predicate = Predicate::Never;
  Signedness signedness = Signedness::Neither;
  Rounding rounding = Rounding::NearestEven;
  Promises promises;

  auto operator<=>(const Step &) const = default;
};

/// The last step gives the result. The last two give the parts of a complex one.
using Program = std::vector<Step>;

inline Signature signatureOf(const Program &program, const Step &step) {
  Signature signature{.result = step.type};
  for (const size_t operand : step.operands)
    signature.operands.push_back(program[operand].type);
  return signature;
}

/// The program of one step, on arguments of its operands' types.
inline Program stepAlone(const Program &program, size_t place) {
  Program alone;
  Step step = program[place];
  for (size_t &operand : step.operands) {
    alone.push_back({.kind = Step::Kind::Argument, .type = program[operand].type, .argument = alone.size()});
    operand = alone.size() - 1;
  }
  alone.push_back(step);
  return alone;
}

} // namespace ulpscope
