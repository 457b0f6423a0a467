// A program's value over the reals, at one precision.
#pragma once

#include "oracles/meaning/branches.h"
#include "oracles/meaning/enclosure.h"

#include <variant>

namespace ulpscope {

/// Lets intermediate values such as exp(1e15) exist, for the length of a scope.
class WideExponents {
public:
  WideExponents() {
    mpfr_set_emin(mpfr_get_emin_min());
    mpfr_set_emax(mpfr_get_emax_max());
  }
  WideExponents(const WideExponents &) = delete;
  WideExponents &operator=(const WideExponents &) = delete;
  ~WideExponents() {
    mpfr_set_emin(least);
    mpfr_set_emax(most);
  }

private:
  mpfr_exp_t least = mpfr_get_emin();
  mpfr_exp_t most = mpfr_get_emax();
};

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

/// The same for all values of its one operand.
RealValue realValueOver(const RealProgram &program, const Enclosure &operand, mpfr_prec_t precision);

/// Steps that reach far can bring a value that near to a number and no nearer, as e^-2000 does log(1 + e^2000).
inline bool outreaches(mpfr_prec_t precision, mpfr_exp_t reach) {
  return (precision - Enclosure::tightBits) / 2 > reach;
}

/// Whether the value is taken for a number that it cannot be told from.
inline bool isTakenForOneNumber(const Enclosure &value, mpfr_prec_t precision, mpfr_exp_t reach) {
  return outreaches(precision, reach) && value.isTight();
}

/// Takes steps over the reals one at a time, for code that is too long to be held as a `Program`.
class RealStepper {
public:
  /// An enclosure, or why there is none.
  using Held = std::variant<Enclosure, std::exception_ptr>;
  using Value = std::shared_ptr<const Held>;

  explicit RealStepper(mpfr_prec_t precision) : precision(precision) {}

  static Value exactly(const Format &type, Bits bits) { return std::make_shared<Held>(Enclosure::of(type, bits)); }
  static bool isUndecided(const Value &value);

  /// `alone` is from `stepAlone`.
  Value take(const Program &alone, std::span<const Value> operands);
  /// Throws `NoAnswer`.
  RealValue realValueOf(const Value &value) const;

private:
  mpfr_prec_t precision;
  mpfr_exp_t reach = 0;
  std::vector<Held> values;
};

} // namespace ulpscope
