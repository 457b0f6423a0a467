#include "oracles/reference/reference.h"

#include "oracles/reference/complex_reference.h"

namespace ulpscope {
namespace {

/// Each is tried in turn, until an error shows all its bits. The last holds the difference of any two doubles.
constexpr std::array<mpfr_prec_t, 4> precisions{192, 448, 1216, 2304};

/// |exact - value|, rounded to odd.
BigFloat distance(const BigFloat &exact, double value) {
  BigFloat error(mpfr_get_prec(exact.get()));
  error.roundToOdd(mpfr_sub_d(error.get(), exact.get(), value, MPFR_RNDZ));
  mpfr_abs(error.get(), error.get(), MPFR_RNDN);
  return error;
}

} // namespace

double Reference::absoluteError(const Input &input, const Expected &expected, Bits got, double floor) {
  if (entry == Part::Norm)
    return complexParts->absoluteError(input, expected, got);
  const Format &format = *formats.result;
  const double value = format.toDouble(got);
  if (expected.isExact())
    return std::min(std::abs(value - format.toDouble(expected.want)), DBL_MAX);
  if (const double bound = value == format.toDouble(expected.want) ? errorBoundInBinade(input) : INFINITY;
      bound == 0 || bound < floor)
    return bound;
  const Interval known = absoluteBounds(format, expected, got);
  double error = (known.low / 2) + (known.high / 2);
  try {
    for (const mpfr_prec_t precision : precisions) {
      BigFloat exact(precision);
      const bool isExact = evaluate(input, exact, expected.isFromBelow);
      error = mpfr_get_d(distance(exact, value).get(), MPFR_RNDN);
      const double doubt = std::ldexp(1.0, expected.unitExponent + format.precision - static_cast<int>(precision));
      if (isExact || error > doubt * 0x1p64 || doubt == 0 || error + doubt < floor)
        break;
    }
  } catch (const Undecided &doubt) {
    // It is too close to a number for more bits to be certain, so either end will do.
    if (!doubt.ends.empty())
      error = std::min(mpfr_get_d(distance(doubt.ends[0], value).get(), MPFR_RNDN), known.high);
  }
  return std::min(error, DBL_MAX);
}

bool Reference::isClose(const Input &input, const Expected &expected, Bits got, double absolute, double relative) {
  if (entry == Part::Norm)
    return complexParts->isClose(input, expected, got, absolute, relative);
  const Format &format = *formats.result;
  const double want = std::abs(format.toDouble(expected.want));
  // The exact value is within this of `want`.
  const double spread = absoluteBounds(format, expected, expected.want).high;
  const Interval error = absoluteBounds(format, expected, got);
  if (error.high <= absolute + (relative * std::max(want - spread, 0.0) * (1 - 0x1p-50)) && error.high != 0)
    return true;
  if (error.low > (absolute + (relative * (want + spread))) * (1 + 0x1p-50))
    return false;
  try {
    // Only an error far below an ulp needs every bit.
    const bool isPlain = roughError(format, expected, got) > 0x1p-20 || format.isZero(got);
    const BigFloat exact = exactValue(input, expected, isPlain ? precisions.front() : precisions.back());
    BigFloat limit(2 * precisions.back());
    mpfr_mul_d(limit.get(), exact.get(), relative, MPFR_RNDZ);
    mpfr_abs(limit.get(), limit.get(), MPFR_RNDZ);
    mpfr_add_d(limit.get(), limit.get(), absolute, MPFR_RNDZ);
    return mpfr_lessequal_p(distance(exact, format.toDouble(got)).get(), limit.get()) != 0;
  } catch (const Undecided &) {
    return absoluteError(input, expected, got) <= absolute + (relative * want);
  }
}

} // namespace ulpscope
