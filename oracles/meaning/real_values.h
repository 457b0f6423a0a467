// A program's value over the reals, at one precision.
#pragma once

#include "oracles/meaning/branches.h"
#include "oracles/meaning/enclosure.h"

namespace ulpscope {

struct RealValue {
  /// Nothing if a step that matters is undecided.
  std::optional<Enclosure> enclosure;
  /// The largest exponent, of either sign, that a step's value had.
  mpfr_exp_t reach = 0;
};

struct RealProgram {
  explicit RealProgram(Program program) : steps(std::move(program)), branches(branchesOf(steps)) {}

  Program steps;
  Branches branches;
};

/// Throws `NoAnswer`.
RealValue realValueOf(const RealProgram &program, const BigFloat *arguments, mpfr_prec_t precision);

/// Steps that reach far can bring a value that near to a number and no nearer, as e^-2000 does log(1 + e^2000).
inline bool outreaches(mpfr_prec_t precision, mpfr_exp_t reach) {
  return (precision - Enclosure::tightBits) / 2 > reach;
}

/// Whether the value is taken for a number that it cannot be told from.
inline bool isTakenForOneNumber(const Enclosure &value, mpfr_prec_t precision, mpfr_exp_t reach) {
  return outreaches(precision, reach) && value.isTight();
}

} // namespace ulpscope
