#include "oracles/ops/bracket_functions.h"

#include "oracles/ops/batch_math.h"
#include <numbers>
#include <ranges>

namespace ulpscope::brackets {
namespace {

/// e^400 is beyond the range of a bracket, and e^-400 and erfc(20) are below it.
constexpr double saturatedExponent = 400;
constexpr double saturatedErfc = 20;

using X = const BracketOperands &;

/// The least and the most that each of some brackets may be.
struct Hull {
  explicit Hull(const Brackets &values) : count(values.count) { slices::endsOf(values, least, most); }

  /// For a function that is monotonic over each. Beyond ±`reach` it has left the range of a bracket.
  Brackets mapped(BatchFunction function, double reach = INFINITY) const {
    Slice<double> atLeast;
    apply(function, least, reach, atLeast);
    if (std::equal(least.begin(), least.begin() + count, most.begin(), [](double a, double b) { return !(a < b); }))
      return slices::between(atLeast, atLeast, batchError, count);
    Slice<double> atMost;
    apply(function, most, reach, atMost);
    return slices::between(atLeast, atMost, batchError, count);
  }

  /// For a function that keeps a zero as it is.
  Brackets mappedThroughZero(BatchFunction function) const {
    Brackets values = mapped(function);
    for (size_t i = 0; i < count; ++i)
      values.set(i, choose(least[i] == 0 && most[i] == 0, {least[i]}, values.at(i)));
    return values;
  }

  /// `inside` where all of a bracket is between these, and `outside` elsewhere. One that no place needs is not called.
  template <typename Inside, typename Outside>
  Brackets split(double low, double high, Inside inside, Outside outside) const {
    Slice<double> isInside;
    for (size_t i = 0; i < count; ++i)
      isInside[i] = (least[i] > low ? 1.0 : 0.0) * (most[i] <= high ? 1.0 : 0.0);
    if (std::all_of(isInside.begin(), isInside.begin() + count, [&](double mark) { return mark == isInside[0]; }))
      return isInside[0] != 0 ? inside() : outside();
    return slices::choose(isInside, inside(), outside());
  }

  Slice<double> least;
  Slice<double> most;
  size_t count;

private:
  void apply(BatchFunction function, const Slice<double> &ends, double reach, Slice<double> &out) const {
    for (size_t i = 0; i < count; ++i)
      out[i] = std::clamp(ends[i], -reach, reach);
    function(out.data(), out.data(), out.data(), count);
  }
};

Brackets oneLike(const Brackets &x) { return repeated({1}, x.count); }
Brackets negated(const Brackets &x) {
  return bracketsBy(x.count, [&](size_t i) { return -x.at(i); });
}

/// Each negated where the bracket at that place of `signs` is not surely positive.
Brackets withSigns(const Brackets &x, const Brackets &signs) {
  return bracketsBy(x.count, [&](size_t i) { return choose(signs.head[i] + signs.low[i] < 0, -x.at(i), x.at(i)); });
}

/// An odd function that tends to 1, from `near` below 1/2 and from what it falls short of 1 above.
template <typename Shortfall> Brackets levellingOff(const Brackets &x, BatchFunction near, Shortfall shortfall) {
  const Hull size(withSigns(x, x));
  return withSigns(
      size.split(0.5, INFINITY, [&] { return oneLike(x) - shortfall(size); }, [&] { return size.mapped(near); }), x);
}

// Where a function hugs a simple number, these give it as that number and a small part that has all of its bits.

Brackets expOf(const Brackets &x) {
  const Hull hull(x);
  return hull.split(
      -0.5, 0.5, [&] { return oneLike(x) + hull.mappedThroughZero(batch::expm1); },
      [&] { return hull.mapped(batch::exp, saturatedExponent); });
}

Brackets expm1Of(const Brackets &x) {
  const Hull hull(x);
  return hull.split(
      -0.5, 0.5, [&] { return hull.mapped(batch::expm1); },
      [&] { return hull.mapped(batch::exp, saturatedExponent) - oneLike(x); });
}

Brackets plainErfc(const Hull &x) {
  const auto vanished = [&] { return repeated({0, 0, 1 / Bracket::range}, x.count); };
  return x.split(saturatedErfc, INFINITY, vanished, [&] { return x.mapped(batch::erfc, saturatedErfc); });
}

Brackets erfOf(const Brackets &x) { return levellingOff(x, batch::erf, plainErfc); }

Brackets erfcOf(const Brackets &x) {
  const Hull hull(x);
  return hull.split(0.5, INFINITY, [&] { return plainErfc(hull); }, [&] { return oneLike(x) - erfOf(x); });
}

Brackets tanhOf(const Brackets &x) {
  return levellingOff(x, batch::tanh, [&](const Hull &size) {
    const Brackets growth = size.mapped(batch::exp, saturatedExponent);
    return repeated({2}, x.count) / ((growth * growth) + oneLike(x));
  });
}

Brackets halved(const Brackets &x) { return x * repeated({0.5}, x.count); }

/// 1 - 2·sin²(x/2).
Brackets cosineNearZero(const Brackets &x) {
  const Brackets sine = Hull(halved(x)).mapped(batch::sin);
  return oneLike(x) - (sine * (sine + sine));
}

/// A logarithm with all the bits of log 2, where the operand is near `two`, which gives that. Elsewhere, `otherwise`.
template <typename Otherwise>
Brackets logarithmNearTwo(const Brackets &x, const Hull &hull, double two, Otherwise otherwise) {
  constexpr double reach = 0x1p-20;
  constexpr Bracket ln2{std::numbers::ln2, 0x1.abc9e3b39803ep-56, 0x1.abc9e3b398040p-56};
  const auto nearTwo = [&] {
    return repeated(ln2, x.count) + Hull(halved(x - repeated({two}, x.count))).mappedThroughZero(batch::log1p);
  };
  return hull.split(two - reach, two + reach, nearTwo, otherwise);
}

/// A bound on the relative error of either end. NaN unless that is small.
double spreadOf(double least, double most) {
  const double spread = (most - least) / std::min(std::abs(least), std::abs(most));
  return spread < 0x1p-20 ? spread : NAN;
}

/// Equal operands may be zeros of either sign, which are left to MPFR.
Brackets extreme(int wanted, X x) {
  const Brackets gap = *x[0] - *x[1];
  return bracketsBy(gap.count, [&](size_t i) {
    const double side = gap.at(i).side();
    return choose(side == 0, {}, choose(side == wanted, x[0]->at(i), x[1]->at(i)));
  });
}

/// From the row's batch function at both ends of a bracket, whose op is as monotonic as it declares.
Bracket fromEnds(const Op &op, const Bracket &operand, double atLeast, double atMost) {
  const Bracket size = operand.side() < 0 ? -operand : operand;
  const bool isInRange = size.least() >= 0x1p-149 && size.most() <= 0x1p128;
  if (!isInRange)
    return {};
  if (op.isExact)
    return atLeast == atMost ? Bracket::exactly(atLeast) : Bracket();
  const Bracket atBoth = Bracket::between(atLeast, atMost, batchError);
  if (operand.isExact() || op.monotony != Op::Monotony::Periodic || size.most() < 1)
    return atBoth;
  // A sine may turn between the ends, and its slope is at most 1.
  const double width = size.most() - size.least();
  return op.trait == Op::Trait::Tangent ? Bracket() : atBoth + Bracket::between(-width, width, 0);
}

} // namespace

Brackets exp(const Op & /*op*/, X x) { return expOf(*x[0]); }

/// SLEEF's overflows near the largest double, which is beyond the range of a bracket.
Brackets log1p(const Op & /*op*/, X x) {
  const Hull hull(*x[0]);
  return logarithmNearTwo(*x[0], hull, 1, [&] { return hull.mapped(batch::log1p); });
}

Brackets log(const Op & /*op*/, X x) {
  const Brackets &value = *x[0];
  const Hull hull(value);
  const auto nearOne = [&] { return Hull(value - oneLike(value)).mappedThroughZero(batch::log1p); };
  const auto plainly = [&] { return hull.mapped(batch::log); };
  return hull.split(0.5, 1.5, nearOne, [&] { return logarithmNearTwo(value, hull, 2, plainly); });
}

Brackets sum(const Op & /*op*/, X x) { return *x[0] + *x[1]; }

Brackets magnitude(const Op & /*op*/, X x) { return slices::magnitude(*x[0]); }

Brackets fromBatch(const Op &op, X x) {
  const Brackets &first = *x[0];
  const Brackets &last = *x[op.arity - 1];
  Hull ends(first);
  for (Slice<double> *end : {&ends.least, &ends.most})
    op.batch(end->data(), last.head.data(), end->data(), first.count);
  return bracketsBy(first.count, [&](size_t i) {
    const bool takesOther = op.arity == 1 || (last.at(i).isExact() && std::abs(last.head[i]) > 0);
    return takesOther ? fromEnds(op, first.at(i), ends.least[i], ends.most[i]) : Bracket();
  });
}

/// A small whole power keeps all that a product does.
Brackets power(const Op &op, X x) {
  const Brackets &base = *x[0];
  const Hull exponent(*x[1]);
  const auto isAlways = [&](double whole) {
    const auto isIt = [&](size_t i) { return exponent.least[i] == whole && exponent.most[i] == whole; };
    return std::ranges::all_of(std::views::iota(size_t{0}, base.count), isIt);
  };
  if (isAlways(0))
    return bracketsBy(base.count, [&](size_t i) { return choose(base.at(i).isKnown(), {1}, {}); });
  if (isAlways(1))
    return base;
  if (isAlways(2))
    return base * base;
  return isAlways(3) ? base * base * base : fromBatch(op, x);
}

/// A value that has a bracket is finite.
Brackets classification(const Op &op, X x) {
  const Format &wide = findFormat("f64");
  const Bracket ofFinite{booleanFormat().toDouble(op.discrete(op.signature(wide), {wide.nearest(1.0)}))};
  return bracketsBy(x[0]->count, [&](size_t i) { return choose(x[0]->at(i).isKnown(), ofFinite, {}); });
}

Brackets sqrt(const Op & /*op*/, X x) {
  const Brackets &value = *x[0];
  const Brackets root = Hull(value).mapped(batch::sqrt);
  const Brackets one = oneLike(value);
  return Hull(value).split(
      1 - 0x1p-10, 1 + 0x1p-10, [&] { return one + ((value - one) / (root + one)); }, [&] { return root; });
}

Brackets sin(const Op &op, X x) {
  const Hull hull(*x[0]);
  const auto isExact = [&](size_t i) { return !(hull.least[i] < hull.most[i]); };
  if (std::ranges::all_of(std::views::iota(size_t{0}, hull.count), isExact))
    return hull.mapped(batch::sin);
  return hull.split(-0.5, 0.5, [&] { return hull.mapped(batch::sin); }, [&] { return fromBatch(op, x); });
}

Brackets cos(const Op &op, X x) {
  const Brackets &value = *x[0];
  return Hull(value).split(-0x1p-10, 0x1p-10, [&] { return cosineNearZero(value); }, [&] { return fromBatch(op, x); });
}

Brackets sinh(const Op & /*op*/, X x) { return Hull(*x[0]).mapped(batch::sinh, saturatedExponent); }

/// 1 + 2·sinh²(x/2).
Brackets cosh(const Op & /*op*/, X x) {
  const Brackets half = Hull(halved(*x[0])).mapped(batch::sinh, saturatedExponent);
  return oneLike(half) + (half * (half + half));
}

Brackets asinh(const Op & /*op*/, X x) { return Hull(*x[0]).mapped(batch::asinh); }

/// A relative change of δ in either operand turns the angle θ by at most δ·|sin θ·cos θ|, which is under δ·|θ|.
Brackets atan2(const Op & /*op*/, X x) {
  const Hull rise(*x[0]);
  const Hull run(*x[1]);
  Slice<double> angles;
  batch::atan2(rise.least.data(), run.least.data(), angles.data(), rise.count);
  return bracketsBy(rise.count, [&](size_t i) {
    const double spread = spreadOf(rise.least[i], rise.most[i]) + spreadOf(run.least[i], run.most[i]);
    const Bracket angle = Bracket::between(angles[i], angles[i], batchError + (spread * (1 + 0x1p-10)));
    return choose(std::isnan(spread), {}, angle);
  });
}

Brackets difference(const Op & /*op*/, X x) { return *x[0] - *x[1]; }
Brackets product(const Op & /*op*/, X x) { return *x[0] * *x[1]; }
Brackets quotient(const Op & /*op*/, X x) { return *x[0] / *x[1]; }
Brackets fma(const Op & /*op*/, X x) { return (*x[0] * *x[1]) + *x[2]; }
Brackets negation(const Op & /*op*/, X x) { return negated(*x[0]); }
Brackets same(const Op & /*op*/, X x) { return *x[0]; }
Brackets larger(const Op & /*op*/, X x) { return extreme(1, x); }
Brackets smaller(const Op & /*op*/, X x) { return extreme(-1, x); }
Brackets expm1(const Op & /*op*/, X x) { return expm1Of(*x[0]); }
Brackets erf(const Op & /*op*/, X x) { return erfOf(*x[0]); }
Brackets erfc(const Op & /*op*/, X x) { return erfcOf(*x[0]); }
Brackets tanh(const Op & /*op*/, X x) { return tanhOf(*x[0]); }

} // namespace ulpscope::brackets
