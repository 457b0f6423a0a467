#include "oracles/ops/precise_constants.h"

#include "core/big_float.h"

namespace ulpscope {
namespace {

constexpr mpfr_prec_t precision = 256;

/// Leaves in `value` what the two doubles do not hold.
Split takeSplit(BigFloat &value) {
  Split split;
  for (double *part : {&split.head, &split.tail}) {
    *part = mpfr_get_d(value.get(), MPFR_RNDN);
    mpfr_sub_d(value.get(), value.get(), *part, MPFR_RNDN);
  }
  return split;
}

Split quotient(long dividend, BigFloat divisor) {
  mpfr_si_div(divisor.get(), dividend, divisor.get(), MPFR_RNDN);
  return takeSplit(divisor);
}

BigFloat number(double value) {
  BigFloat result(precision);
  mpfr_set_d(result.get(), value, MPFR_RNDN);
  return result;
}

BigFloat applied(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t), double operand) {
  BigFloat result = number(operand);
  function(result.get(), result.get(), MPFR_RNDN);
  return result;
}

BigFloat factorial(size_t n) { return applied(mpfr_gamma, static_cast<double>(n + 1)); }
BigFloat odd(size_t k) { return number(static_cast<double>((2 * k) + 1)); }
long alternating(size_t k) { return k % 2 == 0 ? 1 : -1; }

template <size_t Size, typename Term> void fill(std::array<Split, Size> &series, Term term) {
  for (size_t k = 0; k < Size; ++k)
    series[k] = term(k);
}

PreciseConstants makeConstants() {
  PreciseConstants constants;
  BigFloat ln2 = applied(mpfr_log, 2);
  constants.log2e = quotient(1, ln2);
  constants.ln2 = takeSplit(ln2);
  constants.log10e = quotient(1, applied(mpfr_log, 10));
  constants.third = quotient(1, number(3));
  BigFloat halfPi = applied(mpfr_asin, 1);
  constants.halfPi = takeSplit(halfPi);
  constants.halfPiRest = takeSplit(halfPi).head;
  fill(constants.arctangents, [](size_t k) {
    BigFloat angle = applied(mpfr_atan, static_cast<double>(k) / 4);
    return takeSplit(angle);
  });
  fill(constants.logarithms, [](size_t k) {
    BigFloat value = applied(mpfr_log, static_cast<double>(std::max<size_t>(k, 1)) / PreciseConstants::logStepsInOne);
    return takeSplit(value);
  });
  fill(constants.exponential, [](size_t k) { return quotient(1, factorial(k + 1)); });
  fill(constants.hyperbolicArctangent, [](size_t k) { return quotient(1, odd(k)); });
  fill(constants.arctangent, [](size_t k) { return quotient(alternating(k), odd(k)); });
  fill(constants.sine, [](size_t k) { return quotient(alternating(k), factorial((2 * k) + 1)); });
  fill(constants.cosine, [](size_t k) { return quotient(alternating(k), factorial(2 * k)); });
  return constants;
}

ErrorFunctionNodes makeErrorFunctionNodes() {
  ErrorFunctionNodes nodes;
  const auto valueAt = [](auto function, size_t k) {
    return applied(function, static_cast<double>(k) / ErrorFunctionNodes::nodesInOne);
  };
  const BigFloat halfRootPi = applied(mpfr_gamma, 1.5);
  for (size_t k = 0; k < nodes.erf.size(); ++k) {
    // This precision leaves erfc(8) over 150 bits.
    BigFloat erf = valueAt(mpfr_erf, k);
    BigFloat erfc = erf;
    mpfr_ui_sub(erfc.get(), 1, erf.get(), MPFR_RNDN);
    BigFloat slope = valueAt(mpfr_sqr, k);
    mpfr_neg(slope.get(), slope.get(), MPFR_RNDN);
    mpfr_exp(slope.get(), slope.get(), MPFR_RNDN);
    mpfr_div(slope.get(), slope.get(), halfRootPi.get(), MPFR_RNDN);
    nodes.erf[k] = takeSplit(erf);
    nodes.erfc[k] = takeSplit(erfc);
    nodes.slope[k] = takeSplit(slope);
  }
  fill(nodes.reciprocals, [](size_t k) { return quotient(1, number(static_cast<double>(k + 1))); });
  BigFloat divisor = applied(mpfr_gamma, 0.5);
  for (size_t k = 0; k < nodes.tail.size(); ++k) {
    nodes.tail[k] = quotient(1, divisor);
    mpfr_div_d(divisor.get(), divisor.get(), -0.5 - static_cast<double>(k), MPFR_RNDN);
  }
  return nodes;
}

QuarterTurns makeQuarterTurns() {
  constexpr long ulpOfFirstField = -1075;
  QuarterTurns table;
  BigFloat turnsInOne(1024 + precision);
  mpfr_const_pi(turnsInOne.get(), MPFR_RNDN);
  mpfr_d_div(turnsInOne.get(), 0.5, turnsInOne.get(), MPFR_RNDN);
  for (long field = 0; field < std::ssize(table.upper); ++field) {
    BigFloat part = turnsInOne;
    mpfr_mul_2si(part.get(), part.get(), ulpOfFirstField + field, MPFR_RNDN);
    mpfr_frac(part.get(), part.get(), MPFR_RNDN);
    mpfr_mul_2si(part.get(), part.get(), 2, MPFR_RNDN);
    table.upper[field] = takeSplit(part);
    table.lower[field] = takeSplit(part);
  }
  return table;
}

} // namespace

const PreciseConstants &preciseConstants() {
  static const PreciseConstants constants = makeConstants();
  return constants;
}

const ErrorFunctionNodes &errorFunctionNodes() {
  static const ErrorFunctionNodes nodes = makeErrorFunctionNodes();
  return nodes;
}

const QuarterTurns &quarterTurns() {
  static const QuarterTurns table = makeQuarterTurns();
  return table;
}

} // namespace ulpscope
