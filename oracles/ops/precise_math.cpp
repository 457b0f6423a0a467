#include "oracles/ops/precise_math.h"

#include <algorithm>
#include <cmath>
#include <numbers>

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "oracles/ops/precise_math.cpp"
#include <hwy/foreach_target.h>
#include <utility>

#include "oracles/ops/pair_lanes.h"

HWY_BEFORE_NAMESPACE();
namespace ulpscope::precise::HWY_NAMESPACE {
namespace {

using Constants = const PreciseConstants &;

// Between these, no tail of any step loses bits.
constexpr double tiny = 0x1p-100;
constexpr double leastRoot = 0x1p-900;
constexpr double mostRoot = 0x1p900;
constexpr double mostExponent = 600;
/// Where exp has nearly overflowed, and where its tail is about to lose bits.
constexpr double topOfExp = 709.78;
constexpr double bottomOfExp = -675;

/// An operand, in the lanes where it is in a function's range. The others hold a harmless value, and give no result.
struct Operand {
  Mask isInRange;
  Real value;

  /// A true zero gives none either, since a zero stands for an underflow.
  Pair result(Pair computed) const {
    return choose(hn::AndNot(hn::Eq(computed.head, real(0)), isInRange), computed, {real(NAN), real(NAN)});
  }
  /// Of an odd function, whose operand was the magnitude of `x`.
  Pair result(Pair computed, Real x) const { return result(scaledBy(computed, hn::CopySign(real(1), x))); }
};

HWY_INLINE Mask isBetween(Real x, double low, double high) {
  return hn::And(hn::Gt(x, real(low)), hn::Lt(x, real(high)));
}

HWY_INLINE Operand operand(Real x, Mask isInRange, double harmless = 0.5) {
  return {isInRange, hn::IfThenElse(isInRange, x, real(harmless))};
}
HWY_INLINE Operand magnitudeBelow(Real x, double high) {
  return operand(hn::Abs(x), isBetween(hn::Abs(x), tiny, high));
}
HWY_INLINE Operand signedBelow(Real x, double high) { return operand(x, isBetween(hn::Abs(x), tiny, high)); }
HWY_INLINE Operand positive(Real x) { return operand(x, isBetween(x, leastRoot, mostRoot)); }

HWY_INLINE Pair invalidWhere(Mask mask, Pair otherwise) { return choose(mask, pair(NAN), otherwise); }

/// `logarithm` is that of the value's magnitude, roughly.
HWY_INLINE Pair overflowing(Real logarithm, Real sign, Pair otherwise) {
  return choose(hn::Gt(logarithm, real(720)), pair(hn::CopySign(real(INFINITY), sign)), otherwise);
}
HWY_INLINE Pair saturating(Real logarithm, Real sign, Pair otherwise) {
  return choose(hn::Lt(logarithm, real(-800)), pair(hn::CopySign(real(0), sign)),
                overflowing(logarithm, sign, otherwise));
}

/// e^x = scale · (1 + excess).
struct Exponential {
  Real scale;
  Pair excess;

  Pair value() const { return scaledBy(pair(1) + excess, scale); }
  Pair minusOne() const { return exactSum(scale, real(-1)) + scaledBy(excess, scale); }
};

inline Exponential exponential(Constants constants, Pair x) {
  const Real doublings = nearestInteger(x.head * real(std::numbers::log2e));
  const Pair rest = x - (pair(constants.ln2) * pair(doublings));
  return {twoToThe(doublings), rest * polynomial(rest, constants.exponential, 9)};
}

/// e^x / 2^halvings, even where e^x is beyond the doubles.
HWY_INLINE Pair largeExponential(Constants constants, Real x, double halvings) {
  constexpr double room = 8;
  const Pair lowered = exponential(constants, pair(x) - (pair(constants.ln2) * pair(room))).value();
  return scaledBy(lowered, twoToThe(real(room - halvings)));
}

/// Half of e^size, where e^-size is too small to matter, and else `otherwise`.
HWY_INLINE Pair hyperbolicNearTop(Constants constants, Real size, Real sign, Pair otherwise) {
  const Operand near = operand(size, isBetween(size, mostExponent - 1, topOfExp + std::numbers::ln2));
  if (hn::AllFalse(Tag(), near.isInRange))
    return otherwise;
  return choose(near.isInRange, near.result(largeExponential(constants, near.value, 1), sign), otherwise);
}

/// Of x · 2^doublings. Near 1, only `minusOne` has all of its bits.
HWY_INLINE Pair logarithm(Constants constants, Pair x, Pair minusOne, Real doublings = real(0)) {
  const Real exponent = exponentOf(x.head * real(std::numbers::sqrt2));
  const Pair fraction = scaledBy(x, twoToThe(hn::Neg(exponent)));
  constexpr double steps = PreciseConstants::logStepsInOne;
  // A lane that holds no number takes the place of 1.
  const Real place =
      hn::IfThenElse(isBetween(fraction.head, 0.7, 1.42), nearestInteger(fraction.head * real(steps)), real(steps));
  const Pair node = pair(place * real(1 / steps));
  const Mask isNearOne = hn::And(hn::Eq(exponent, real(0)), hn::Eq(place, real(steps)));
  const Pair ratio = choose(isNearOne, minusOne, fraction - node) / (fraction + node);
  const Pair ofRest = ratio * polynomial(ratio * ratio, constants.hyperbolicArctangent, 3);
  const Pair ofNode = (pair(constants.ln2) * pair(exponent + doublings)) + lookUp(constants.logarithms, place);
  return ofNode + scaledBy(ofRest, real(2));
}
HWY_INLINE Pair logarithm(Constants constants, Real x) { return logarithm(constants, pair(x), exactSum(x, real(-1))); }
HWY_INLINE Pair logOfOnePlus(Constants constants, Pair x) { return logarithm(constants, pair(1) + x, x); }

/// Of a point whose `rise` is positive.
inline Pair angleOf(Constants constants, Pair rise, Pair run) {
  const Mask isLeft = hn::Lt(run.head, real(0));
  const Pair width = choose(isLeft, -run, run);
  const Mask isSteep = hn::Gt(rise.head, width.head);
  const Pair lesser = choose(isSteep, width, rise);
  const Pair greater = choose(isSteep, rise, width);
  const Real quarters = nearestInteger(real(4) * lesser.head / greater.head);
  Pair angle = pair(0);
  for (int quarter = 1; quarter <= 4; ++quarter)
    angle = choose(hn::Eq(quarters, real(quarter)), pair(constants.arctangents[quarter]), angle);
  const Pair slope = pair(quarters * real(0.25));
  const Pair rest = (lesser - (slope * greater)) / (greater + (slope * lesser));
  angle = angle + (rest * polynomial(rest * rest, constants.arctangent, 6));
  angle = choose(isSteep, pair(constants.halfPi) - angle, angle);
  return choose(isLeft, scaledBy(pair(constants.halfPi), real(2)) - angle, angle);
}

HWY_INLINE Pair otherLeg(Real x) { return squareRoot(exactSum(real(1), hn::Neg(x)) * exactSum(real(1), x)); }

HWY_INLINE Mask isEven(Real integer) { return hn::Eq(nearestInteger(integer * real(0.5)) * real(2), integer); }

struct Circular {
  Pair sine;
  Pair cosine;
};

/// An angle is quadrants · π/2 + rest, modulo a turn. The rest is within 2^-135 + 2^-102 of itself.
struct Reduced {
  Real quadrants;
  Pair rest;
};

constexpr double leastLargeAngle = 0x1p20;

HWY_INLINE Reduced reduceSmall(Constants constants, Real angle) {
  const Real quadrants = nearestInteger(angle * real(2 / std::numbers::pi));
  const Pair first = exactProduct(quadrants, real(constants.halfPi.head));
  return {quadrants, exactSum(angle - first.head, hn::Neg(first.tail)) -
                         (pair(Split{constants.halfPi.tail, constants.halfPiRest}) * pair(quadrants))};
}

/// The angle is a whole number of ulps, so whole turns can be left out of each ulp.
inline Reduced reduceLarge(Constants constants, Real angle) {
  const Real exponent = exponentOf(hn::Abs(angle));
  const Real ulps = angle * twoToThe(real(52) - exponent);
  const Pair upper = lookUp(quarterTurns().upper, exponent + real(1023));
  const Pair lower = lookUp(quarterTurns().lower, exponent + real(1023));
  const Pair first = exactProduct(ulps, upper.head);
  const Pair second = exactProduct(ulps, upper.tail);
  const Pair withinTurn = exactSum(first.head - (hn::Trunc(first.head * real(0.25)) * real(4)), first.tail);
  const Pair sum = exactSum(withinTurn.head, second.head);
  // Each of these is under 2^-49.
  const Pair small = exactSum(withinTurn.tail, sum.tail) + pair(second.tail) + (pair(ulps) * lower);
  const Real quadrants = nearestInteger(sum.head);
  return {quadrants, (pair(sum.head - quadrants) + small) * pair(constants.halfPi)};
}

HWY_INLINE Reduced reduce(Constants constants, Real angle) {
  const Mask isLarge = hn::Ge(hn::Abs(angle), real(leastLargeAngle));
  const Reduced ofSmall = reduceSmall(constants, hn::IfThenElse(isLarge, real(1), angle));
  if (hn::AllFalse(Tag(), isLarge))
    return ofSmall;
  const Reduced ofLarge = reduceLarge(constants, hn::IfThenElse(isLarge, angle, real(leastLargeAngle)));
  return {hn::IfThenElse(isLarge, ofLarge.quadrants, ofSmall.quadrants), choose(isLarge, ofLarge.rest, ofSmall.rest)};
}

inline Circular circular(Constants constants, Real x) {
  Operand angle = signedBelow(x, INFINITY);
  const auto [quadrants, rest] = reduce(constants, angle.value);
  // Then it has all of its bits.
  angle.isInRange = hn::And(angle.isInRange, hn::Gt(hn::Abs(rest.head), real(0x1p-40)));
  const Pair square = rest * rest;
  const Pair sine = rest * polynomial(square, constants.sine, 6);
  const Pair cosine = polynomial(square, constants.cosine, 7);
  const Mask isWhole = isEven(quadrants);
  const Real halfTurns = hn::IfThenElse(isWhole, quadrants, quadrants - real(1)) * real(0.5);
  const Real sign = hn::IfThenElse(isEven(halfTurns), real(1), real(-1));
  return {angle.result(scaledBy(choose(isWhole, sine, cosine), sign)),
          angle.result(scaledBy(choose(isWhole, cosine, -sine), sign))};
}

inline Pair sinLanes(Constants constants, Real x, Real /*y*/) { return circular(constants, x).sine; }
inline Pair cosLanes(Constants constants, Real x, Real /*y*/) { return circular(constants, x).cosine; }
inline Pair tanLanes(Constants constants, Real x, Real /*y*/) {
  const Circular point = circular(constants, x);
  return point.sine / point.cosine;
}

inline Pair expLanes(Constants constants, Real x, Real /*y*/) {
  const Operand power = operand(x, isBetween(x, bottomOfExp, topOfExp));
  return saturating(x, real(1), power.result(largeExponential(constants, power.value, 0)));
}

inline Pair exp2Lanes(Constants constants, Real x, Real /*y*/) {
  const Operand power = signedBelow(x, mostExponent * std::numbers::log2e);
  const Pair value = exponential(constants, pair(constants.ln2) * pair(power.value)).value();
  return saturating(x * real(std::numbers::ln2), real(1), power.result(value));
}

inline Pair expm1Lanes(Constants constants, Real x, Real /*y*/) {
  const Operand power = signedBelow(x, mostExponent);
  return overflowing(x, real(1), power.result(exponential(constants, pair(power.value)).minusOne()));
}

inline Pair sinhLanes(Constants constants, Real x, Real /*y*/) {
  const Operand size = magnitudeBelow(x, mostExponent);
  const Pair excess = exponential(constants, pair(size.value)).minusOne();
  const Pair value = size.result(scaledBy(excess + (excess / (excess + pair(1))), real(0.5)), x);
  return overflowing(hn::Abs(x), x, hyperbolicNearTop(constants, hn::Abs(x), x, value));
}

inline Pair coshLanes(Constants constants, Real x, Real /*y*/) {
  const Operand size = magnitudeBelow(x, mostExponent);
  const Pair power = exponential(constants, pair(size.value)).value();
  const Pair value = size.result(scaledBy(power + (pair(1) / power), real(0.5)));
  return overflowing(hn::Abs(x), real(1), hyperbolicNearTop(constants, hn::Abs(x), real(1), value));
}

inline Pair tanhLanes(Constants constants, Real x, Real /*y*/) {
  const Operand size = magnitudeBelow(x, mostExponent / 2);
  const Pair excess = exponential(constants, pair(size.value + size.value)).minusOne();
  return size.result(excess / (excess + pair(2)), x);
}

/// A positive operand that is beyond the range of the roots, brought within it by a power of two.
struct Rescaled {
  Operand number;
  /// What has been taken off its exponent. It is a multiple of 3.
  Real exponent;
};

HWY_INLINE Rescaled rescaled(Real x) {
  constexpr double shift = 300;
  const Real ofSmall = hn::IfThenElseZero(hn::Lt(x, real(2 * leastRoot)), real(-shift));
  const Real exponent = hn::IfThenElse(hn::Gt(x, real(mostRoot / 2)), real(shift), ofSmall);
  return {positive(x * twoToThe(hn::Neg(exponent))), exponent};
}

inline Pair logLanes(Constants constants, Real x, Real /*y*/) {
  const auto [number, exponent] = rescaled(x);
  const Pair value = logarithm(constants, pair(number.value), exactSum(number.value, real(-1)), exponent);
  return invalidWhere(hn::Lt(x, real(0)), number.result(value));
}

HWY_INLINE Pair logInBase(Constants constants, Real x, Split factor) {
  return invalidWhere(hn::Lt(x, real(0)), logLanes(constants, x, x) * pair(factor));
}
inline Pair log2Lanes(Constants constants, Real x, Real /*y*/) { return logInBase(constants, x, constants.log2e); }
inline Pair log10Lanes(Constants constants, Real x, Real /*y*/) { return logInBase(constants, x, constants.log10e); }

inline Pair log1pLanes(Constants constants, Real x, Real /*y*/) {
  const Operand excess = operand(x, hn::Or(isBetween(x, tiny, mostRoot), isBetween(x, -1, -tiny)));
  return invalidWhere(hn::Lt(x, real(-1)), excess.result(logOfOnePlus(constants, pair(excess.value))));
}

/// Beyond this, the inverse sinh and cosh are log(2x) to 2^-120.
constexpr double farOut = 0x1p60;

HWY_INLINE Pair logOfSumOrTwice(Constants constants, Real x, Pair sumMinusOne) {
  return logOfOnePlus(constants, choose(hn::Gt(x, real(farOut)), exactSum(x + x, real(-1)), sumMinusOne));
}

inline Pair asinhLanes(Constants constants, Real x, Real /*y*/) {
  const Operand size = magnitudeBelow(x, mostRoot);
  const Pair near = pair(hn::Min(size.value, real(farOut)));
  const Pair square = near * near;
  return size.result(logOfSumOrTwice(constants, size.value, near + (square / (pair(1) + squareRoot(pair(1) + square)))),
                     x);
}

inline Pair acoshLanes(Constants constants, Real x, Real /*y*/) {
  const Operand number = operand(x, isBetween(x, 1, mostRoot), 2);
  const Pair excess = exactSum(hn::Min(number.value, real(farOut)), real(-1));
  const Pair value = logOfSumOrTwice(constants, number.value, excess + squareRoot(excess * (excess + pair(2))));
  return invalidWhere(hn::Lt(x, real(1)), number.result(value));
}

inline Pair atanhLanes(Constants constants, Real x, Real /*y*/) {
  const Operand size = magnitudeBelow(x, 1);
  const Pair twice = logOfOnePlus(constants, pair(size.value + size.value) / exactSum(real(1), hn::Neg(size.value)));
  return invalidWhere(hn::Gt(hn::Abs(x), real(1)), size.result(scaledBy(twice, real(0.5)), x));
}

inline Pair asinLanes(Constants constants, Real x, Real /*y*/) {
  const Operand size = magnitudeBelow(x, 1);
  return invalidWhere(hn::Gt(hn::Abs(x), real(1)),
                      size.result(angleOf(constants, pair(size.value), otherLeg(size.value)), x));
}

inline Pair acosLanes(Constants constants, Real x, Real /*y*/) {
  const Operand run = signedBelow(x, 1);
  return invalidWhere(hn::Gt(hn::Abs(x), real(1)),
                      run.result(angleOf(constants, otherLeg(run.value), pair(run.value))));
}

inline Pair atan2Lanes(Constants constants, Real rise, Real run) {
  const Operand height = magnitudeBelow(rise, 1 / tiny);
  const Operand width = signedBelow(run, 1 / tiny);
  return width.result(height.result(angleOf(constants, pair(height.value), pair(width.value)), rise));
}
inline Pair atanLanes(Constants constants, Real x, Real /*y*/) { return atan2Lanes(constants, x, real(1)); }

inline Pair sqrtLanes(Constants /*constants*/, Real x, Real /*y*/) {
  const Operand number = positive(x);
  return invalidWhere(hn::Lt(x, real(0)), number.result(squareRoot(pair(number.value))));
}

inline Pair rsqrtLanes(Constants constants, Real x, Real /*y*/) {
  return invalidWhere(hn::Lt(x, real(0)), pair(1) / sqrtLanes(constants, x, x));
}

inline Pair cbrtLanes(Constants constants, Real x, Real /*y*/) {
  const auto [size, exponent] = rescaled(hn::Abs(x));
  const Pair root = exponential(constants, logarithm(constants, size.value) * pair(constants.third)).value();
  return size.result(scaledBy(root, twoToThe(exponent / real(3))), x);
}

/// The nearest node to a magnitude, and how much erf rises from there.
struct FromNode {
  Real place;
  Pair rise;
};

/// From the node a, with h the rest: slope · h · Σ tₙ / (n + 1), where tₙ = Hₙ(a) (-h)ⁿ / n! for Hermite's Hₙ. With
/// |2ah| at most 1/4, the terms from the 10th on are under 2^-41, and those from the 19th under 2^-89.
inline FromNode fromNode(const ErrorFunctionNodes &nodes, Real size) {
  constexpr size_t preciseTerms = 10;
  const Real place = nearestInteger(size * real(ErrorFunctionNodes::nodesInOne));
  const Real node = place * real(1.0 / ErrorFunctionNodes::nodesInOne);
  const Real rest = size - node;
  const Pair ofLast = exactProduct(real(-2) * node, rest);
  const Pair ofEarlier = exactProduct(real(-2) * rest, rest);
  Pair earlier = pair(0);
  Pair last = pair(1);
  Pair sum = pair(1);
  for (size_t n = 1; n < preciseTerms; ++n) {
    const Pair next = ((ofLast * last) + (ofEarlier * earlier)) * pair(nodes.reciprocals[n - 1]);
    earlier = std::exchange(last, next);
    sum = sum + (last * pair(nodes.reciprocals[n]));
  }
  Real small = real(0);
  for (size_t n = preciseTerms; n < nodes.reciprocals.size(); ++n) {
    const Real next =
        hn::MulAdd(ofLast.head, last.head, ofEarlier.head * earlier.head) * real(nodes.reciprocals[n - 1].head);
    earlier.head = std::exchange(last.head, next);
    small = hn::MulAdd(next, real(nodes.reciprocals[n].head), small);
  }
  return {place, lookUp(nodes.slope, place) * pair(rest) * (sum + pair(small))};
}

HWY_INLINE Operand withinNodes(Real x) {
  return operand(hn::Abs(x), isBetween(hn::Abs(x), leastRoot, ErrorFunctionNodes::last));
}

inline Pair erfLanes(Constants /*constants*/, Real x, Real /*y*/) {
  const ErrorFunctionNodes &nodes = errorFunctionNodes();
  const Operand size = withinNodes(x);
  const auto [place, rise] = fromNode(nodes, size.value);
  return size.result(lookUp(nodes.erf, place) + rise, x);
}

/// erfc beyond the nodes, and else `otherwise`.
HWY_INLINE Pair tailOfErfc(Constants constants, Real x, Pair otherwise) {
  constexpr double last = ErrorFunctionNodes::last;
  // There it is about e^bottomOfExp.
  constexpr double farthest = 25.9;
  const Operand far = operand(x, isBetween(x, last, farthest), last);
  if (hn::AllFalse(Tag(), far.isInRange))
    return otherwise;
  const Pair square = exactProduct(far.value, far.value);
  const Pair scaled = polynomial(pair(1) / square, errorFunctionNodes().tail, 9) / pair(far.value);
  return choose(far.isInRange, scaled * exponential(constants, -square).value(), otherwise);
}

inline Pair erfcLanes(Constants constants, Real x, Real /*y*/) {
  const ErrorFunctionNodes &nodes = errorFunctionNodes();
  const Operand size = withinNodes(x);
  const auto [place, rise] = fromNode(nodes, size.value);
  const Pair ofSize = lookUp(nodes.erfc, place) - rise;
  const Pair value = size.result(choose(hn::Lt(x, real(0)), pair(2) - ofSize, ofSize));
  const Real logarithm = hn::Neg(x) * hn::Max(x, real(0));
  return saturating(logarithm, real(1), tailOfErfc(constants, x, value));
}

inline Pair powLanes(Constants constants, Real x, Real y) {
  const Operand size = positive(hn::Abs(x));
  // Every double beyond 2^53 is even, and those just below it are left out.
  const Mask isSmall = isBetween(hn::Abs(y), tiny, 0x1p51);
  const Operand power = operand(y, hn::Or(isSmall, isBetween(hn::Abs(y), 0x1p53, mostRoot)));
  const Mask isNegative = hn::And(isSmall, hn::Lt(x, real(0)));
  const Real sign = hn::IfThenElse(hn::AndNot(isEven(power.value), isNegative), real(-1), real(1));
  const Pair exponent = logarithm(constants, size.value) * pair(power.value);
  const Operand kept = signedBelow(exponent.head, mostExponent);
  const Pair value = kept.result(exponential(constants, choose(kept.isInRange, exponent, pair(1))).value(), sign);
  const Mask isFraction = hn::Not(hn::Eq(nearestInteger(power.value), power.value));
  return invalidWhere(hn::And(isNegative, isFraction),
                      power.result(size.result(saturating(exponent.head, sign, value))));
}

/// A function is one long chain of steps, so the compiler is given several to interleave. Returns how many operands it
/// has taken.
template <auto Function>
HWY_FLATTEN size_t mapInterleaved(Constants constants, const double *x, double *heads, double *tails, size_t count) {
  constexpr size_t lanes = hn::MaxLanes(Tag());
  const auto valueAt = [&](size_t i) HWY_ATTR { return Function(constants, hn::LoadU(Tag(), x + i), real(0)); };
  size_t done = 0;
  while (done + (4 * lanes) <= count) {
    const std::array results{valueAt(done), valueAt(done + lanes), valueAt(done + (2 * lanes)),
                             valueAt(done + (3 * lanes))};
    for (const Pair &result : results) {
      hn::StoreU(result.head, Tag(), heads + done);
      hn::StoreU(result.tail, Tag(), tails + done);
      done += lanes;
    }
  }
  return done;
}

template <Pair (*Function)(Constants, Real, Real)>
void map(const double *x, const double *y, double *heads, double *tails, size_t count) {
  constexpr size_t lanes = hn::MaxLanes(Tag());
  Constants constants = preciseConstants();
  size_t done = 0;
  // The others are too long to be compiled four times.
  if constexpr (Function == logLanes || Function == expLanes)
    done = mapInterleaved<Function>(constants, x, heads, tails, count);
  for (; done + lanes <= count; done += lanes) {
    const Pair result = Function(constants, hn::LoadU(Tag(), x + done), hn::LoadU(Tag(), y + done));
    hn::StoreU(result.head, Tag(), heads + done);
    hn::StoreU(result.tail, Tag(), tails + done);
  }
  for (size_t i = count / lanes * lanes; i < count; ++i) {
    const Pair result = Function(constants, real(x[i]), real(y[i]));
    heads[i] = hn::GetLane(result.head);
    tails[i] = hn::GetLane(result.tail);
  }
}

#define ULPSCOPE_MAP(name)                                                                                             \
  inline void name##All(const double *x, const double *y, double *heads, double *tails, size_t count) {                \
    map<name##Lanes>(x, y, heads, tails, count);                                                                       \
  }
ULPSCOPE_PRECISE_FUNCTIONS(ULPSCOPE_MAP)

} // namespace
} // namespace ulpscope::precise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ulpscope::precise {

#define ULPSCOPE_DISPATCH(name)                                                                                        \
  HWY_EXPORT(name##All);                                                                                               \
  void name(const double *x, const double *y, double *heads, double *tails, size_t count) {                            \
    HWY_DYNAMIC_DISPATCH(name##All)(x, y, heads, tails, count);                                                        \
  }
ULPSCOPE_PRECISE_FUNCTIONS(ULPSCOPE_DISPATCH)

} // namespace ulpscope::precise
#endif
