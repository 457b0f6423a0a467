#include "oracles/ops/special_brackets.h"

#include <boost/math/special_functions/bessel.hpp>
#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/trigamma.hpp>
#include <numbers>

namespace ulpscope::brackets {
namespace {

using Long = long double;
using X = const BracketOperands &;
namespace policies = boost::math::policies;
/// A NaN or an infinity gives no bracket, so nothing needs to throw.
using Quietly =
    policies::policy<policies::domain_error<policies::ignore_error>, policies::pole_error<policies::ignore_error>,
                     policies::overflow_error<policies::ignore_error>>;

constexpr Long pi = std::numbers::pi_v<Long>;
/// Below these, a function is 1 and its first term, in x or in x², to `termError` of that term.
constexpr double linearReach = 0x1p-30;
constexpr double quadraticReach = 0x1p-16;
constexpr double termError = 0x1p-26;

/// The long double functions lose a few of their 64 bits, and the rounding to a double costs 2^-53.
Bracket near(Long value) {
  constexpr Long beyondBrackets = 0x1p600L;
  if (std::numeric_limits<Long>::digits < 64 || !std::isfinite(value) || value == 0)
    return {};
  const auto size = static_cast<double>(std::clamp(std::abs(value), 1 / beyondBrackets, beyondBrackets));
  const double rounded = value < 0 ? -size : size;
  return Bracket::between(rounded, rounded, batchError);
}

Bracket besideOne(Long term) {
  const auto rounded = static_cast<double>(term);
  return Bracket{1} + Bracket::between(rounded, rounded, termError);
}

Bracket hullOf(const Bracket &a, const Bracket &b) {
  if (!a.isKnown() || !b.isKnown())
    return {};
  if (a.head == b.head)
    return {a.head, std::min(a.low, b.low), std::max(a.high, b.high)};
  return Bracket::between(std::min(a.least(), b.least()), std::max(a.most(), b.most()), 0);
}

/// `at` is for an exact operand that is not zero. A monotonic op also takes a bracket, by its ends.
Brackets eachOf(const Op &op, X x, Bracket (*at)(double)) {
  return bracketsBy(x[0]->count, [&](size_t i) {
    const Bracket operand = x[0]->at(i);
    const double size = std::min(std::abs(operand.least()), std::abs(operand.most()));
    if (operand.side() == 0 || size == 0 || !std::isfinite(operand.least() - operand.most()))
      return Bracket();
    if (operand.isExact())
      return at(operand.head);
    return op.monotony == Op::Monotony::Unknown ? Bracket() : hullOf(at(operand.least()), at(operand.most()));
  });
}

/// Exact, and below 2 in size.
double withinPeriod(double x) { return x - (2 * std::trunc(x / 2)); }
bool isWhole(double x) { return x == std::trunc(x); }
Long sinPi(double x) { return boost::math::sin_pi(Long{withinPeriod(x)}, Quietly()); }
Long cosPi(double x) { return boost::math::cos_pi(Long{withinPeriod(x)}, Quietly()); }

/// The sum of an asymptotic series that begins with 1. `ratio` gives each term over the one before.
template <typename Ratio> Long seriesOf(int terms, Ratio ratio) {
  Long sum = 1;
  for (int k = terms; k > 0; --k)
    sum = 1 + (ratio(k) * sum);
  return sum;
}

/// From 700 on, the first term that is left out is under 2^-75.
Long scaledBessel(int order, Long size) {
  if (size < 700)
    return boost::math::cyl_bessel_i(order, size, Quietly()) * std::exp(-size);
  const auto ratio = [&](int k) { return ((((2 * k) - 1) * ((2 * k) - 1)) - (4 * order * order)) / (8 * k * size); };
  return seriesOf(8, ratio) / std::sqrt(2 * pi * size);
}

Bracket exp10At(double x) {
  if (std::abs(x) < linearReach)
    return besideOne(x * std::numbers::ln10);
  return near(std::exp(std::clamp(x, -200.0, 200.0) * std::numbers::ln10_v<Long>));
}

Bracket sinpiAt(double x) {
  if (isWhole(x))
    return {std::copysign(0.0, x)};
  return isWhole(2 * x) ? Bracket{static_cast<double>(sinPi(x))} : near(sinPi(x));
}

Bracket cospiAt(double x) {
  if (isWhole(2 * x))
    return {isWhole(x) ? static_cast<double>(cosPi(x)) : 0};
  return std::abs(x) < quadraticReach ? besideOne(-pi * pi * x * x / 2) : near(cosPi(x));
}

Bracket sincAt(double x) {
  if (isWhole(x))
    return {0};
  return std::abs(x) < quadraticReach ? besideOne(-pi * pi * x * x / 6) : near(sinPi(x) / (pi * x));
}

/// From 16 on, the first term that is left out is under 2^-70. Below -20 it is beyond the range of a bracket.
Bracket erfcxAt(double x) {
  if (std::abs(x) < linearReach)
    return besideOne(-2 * x * std::numbers::inv_sqrtpi);
  const Long held = std::max(x, -20.0);
  if (x < 16)
    return near(std::exp(held * held) * std::erfc(held));
  return near(seriesOf(14, [&](int k) { return (1 - (2 * k)) / (2 * held * held); }) / (held * std::sqrt(pi)));
}

/// Beyond ±200 it is outside the range of a bracket, and only its sign counts.
Bracket tgammaAt(double x) { return near(std::tgamma(x < -200 ? Long{withinPeriod(x)} - 200 : std::min(x, 200.0))); }

/// The two terms of the reflection cancel at its negative zeros, which brackets allow for.
Bracket digammaAt(double x) {
  if (x > 0)
    return near(boost::math::digamma(Long{x}, Quietly()));
  const Bracket cotangent = cosPi(x) == 0 ? Bracket{0} : near(pi * cosPi(x) / sinPi(x));
  return isWhole(x) ? Bracket() : near(boost::math::digamma(1 - Long{x}, Quietly())) - cotangent;
}

Bracket trigammaAt(double x) {
  if (x > 0)
    return near(boost::math::trigamma(Long{x}, Quietly()));
  const Long factor = pi / sinPi(x);
  return near((factor * factor) - boost::math::trigamma(1 - Long{x}, Quietly()));
}

Bracket i0eAt(double x) {
  return std::abs(x) < linearReach ? besideOne(-std::abs(x)) : near(scaledBessel(0, std::abs(x)));
}

Bracket i1eAt(double x) {
  if (std::abs(x) < linearReach)
    return Bracket::exactly(x / 2) * besideOne(-std::abs(x));
  return near(std::copysign(scaledBessel(1, std::abs(x)), x));
}

Bracket erfinvAt(double x) { return near(boost::math::erf_inv(Long{x}, Quietly())); }
Bracket erfcinvAt(double x) { return near(boost::math::erfc_inv(Long{x}, Quietly())); }
Bracket lgammaAt(double x) { return near(std::lgamma(Long{x})); }

} // namespace

Brackets hypot(const Op & /*op*/, X x) {
  return bracketsBy(x[0]->count, [&](size_t i) {
    const Bracket a = x[0]->at(i);
    const Bracket b = x[1]->at(i);
    return a.isExact() && b.isExact() ? near(std::sqrt((Long{a.head} * a.head) + (Long{b.head} * b.head))) : Bracket();
  });
}

Brackets exp10(const Op &op, X x) { return eachOf(op, x, exp10At); }
Brackets sinpi(const Op &op, X x) { return eachOf(op, x, sinpiAt); }
Brackets cospi(const Op &op, X x) { return eachOf(op, x, cospiAt); }
Brackets sinc(const Op &op, X x) { return eachOf(op, x, sincAt); }
Brackets erfinv(const Op &op, X x) { return eachOf(op, x, erfinvAt); }
Brackets erfcinv(const Op &op, X x) { return eachOf(op, x, erfcinvAt); }
Brackets erfcx(const Op &op, X x) { return eachOf(op, x, erfcxAt); }
Brackets lgamma(const Op &op, X x) { return eachOf(op, x, lgammaAt); }
Brackets tgamma(const Op &op, X x) { return eachOf(op, x, tgammaAt); }
Brackets digamma(const Op &op, X x) { return eachOf(op, x, digammaAt); }
Brackets trigamma(const Op &op, X x) { return eachOf(op, x, trigammaAt); }
Brackets i0e(const Op &op, X x) { return eachOf(op, x, i0eAt); }
Brackets i1e(const Op &op, X x) { return eachOf(op, x, i1eAt); }

} // namespace ulpscope::brackets
