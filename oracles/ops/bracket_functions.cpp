#include "oracles/ops/bracket_functions.h"

#include "oracles/ops/batch_math.h"
#include <ranges>

namespace ulpscope::brackets {
namespace {

/// e^400 is beyond the range of a bracket, and e^-400 and erfc(20) are below it.
constexpr double saturatedExponent = 400;
constexpr double saturatedErfc = 20;
/// Beside e^300, a positive value under 2^200 changes the logarithm by less than 2^-200.
constexpr double hugeExponent = 300;
constexpr Bracket negligible{0, 0, 0x1p-200};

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
      -0.5, 0.5, [&] { return oneLike(x) + hull.mapped(batch::expm1); },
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

/// A bound on the relative error of either end. NaN unless that is small.
double spreadOf(double least, double most) {
  const double spread = (most - least) / std::min(std::abs(least), std::abs(most));
  return spread < 0x1p-20 ? spread : NAN;
}

/// `computed`, but the known logarithm where there is one.
Brackets preferringLogarithm(const BracketedValue &operand, const Bracket &addend, const Brackets &computed) {
  if (!operand.logarithm)
    return computed;
  const Brackets known = *operand.logarithm + repeated(addend, computed.count);
  return bracketsBy(computed.count,
                    [&](size_t i) { return choose(known.at(i).isKnown(), known.at(i), computed.at(i)); });
}

/// Equal operands may be zeros of either sign, which are left to MPFR.
BracketedValue extreme(int wanted, X x) {
  const Brackets gap = x[0]->value - x[1]->value;
  return {bracketsBy(gap.count, [&](size_t i) {
    const double side = gap.at(i).side();
    return choose(side == 0, {}, choose(side == wanted, x[0]->value.at(i), x[1]->value.at(i)));
  })};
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

BracketedValue exp(const Op & /*op*/, X x) {
  const Brackets &exponent = x[0]->value;
  const auto isHuge = [&](size_t i) { return exponent.head[i] + exponent.low[i] > hugeExponent; };
  BracketedValue result{expOf(exponent)};
  if (std::ranges::any_of(std::views::iota(size_t{0}, exponent.count), isHuge))
    result.logarithm = std::make_shared<Brackets>(
        bracketsBy(exponent.count, [&](size_t i) { return choose(isHuge(i), exponent.at(i), {}); }));
  return result;
}

/// SLEEF's overflows near the largest double, which is beyond the range of a bracket.
BracketedValue log1p(const Op & /*op*/, X x) {
  return {preferringLogarithm(*x[0], negligible, Hull(x[0]->value).mapped(batch::log1p))};
}

BracketedValue log(const Op & /*op*/, X x) {
  const Brackets &value = x[0]->value;
  const Hull hull(value);
  const auto nearOne = [&] { return Hull(value - oneLike(value)).mapped(batch::log1p); };
  return {preferringLogarithm(*x[0], {0}, hull.split(0.5, 1.5, nearOne, [&] { return hull.mapped(batch::log); }))};
}

BracketedValue sum(const Op & /*op*/, X x) {
  BracketedValue result{x[0]->value + x[1]->value};
  const size_t huge = x[0]->logarithm ? 0 : 1;
  if (x[huge]->logarithm) {
    const size_t count = result.value.count;
    const Brackets growth =
        Hull(x[1 - huge]->value)
            .split(0, 0x1p200, [&] { return repeated(negligible, count); }, [&] { return repeated({}, count); });
    result.logarithm = std::make_shared<Brackets>(*x[huge]->logarithm + growth);
  }
  return result;
}

BracketedValue magnitude(const Op & /*op*/, X x) { return {slices::magnitude(x[0]->value)}; }

BracketedValue fromBatch(const Op &op, X x) {
  const Brackets &first = x[0]->value;
  const Brackets &last = x[op.arity - 1]->value;
  Hull ends(first);
  for (Slice<double> *end : {&ends.least, &ends.most})
    op.batch(end->data(), last.head.data(), end->data(), first.count);
  return {bracketsBy(first.count, [&](size_t i) {
    const bool takesOther = op.arity == 1 || (last.at(i).isExact() && std::abs(last.head[i]) > 0);
    return takesOther ? fromEnds(op, first.at(i), ends.least[i], ends.most[i]) : Bracket();
  })};
}

/// A small whole power keeps all that a product does.
BracketedValue power(const Op &op, X x) {
  const Brackets &base = x[0]->value;
  const Hull exponent(x[1]->value);
  const auto isAlways = [&](double whole) {
    const auto isIt = [&](size_t i) { return exponent.least[i] == whole && exponent.most[i] == whole; };
    return std::ranges::all_of(std::views::iota(size_t{0}, base.count), isIt);
  };
  if (isAlways(2))
    return {base * base};
  return isAlways(3) ? BracketedValue{base * base * base} : fromBatch(op, x);
}

/// A value that has a bracket is finite.
BracketedValue classification(const Op &op, X x) {
  const Format &wide = findFormat("f64");
  const Bracket ofFinite{booleanFormat().toDouble(op.discrete(op.signature(wide), {wide.nearest(1.0)}))};
  return {bracketsBy(x[0]->value.count, [&](size_t i) { return choose(x[0]->value.at(i).isKnown(), ofFinite, {}); })};
}

BracketedValue sqrt(const Op & /*op*/, X x) {
  const Brackets &value = x[0]->value;
  const Brackets root = Hull(value).mapped(batch::sqrt);
  const Brackets one = oneLike(value);
  return {Hull(value).split(
      1 - 0x1p-10, 1 + 0x1p-10, [&] { return one + ((value - one) / (root + one)); }, [&] { return root; })};
}

BracketedValue sin(const Op &op, X x) {
  const Hull hull(x[0]->value);
  const auto isExact = [&](size_t i) { return !(hull.least[i] < hull.most[i]); };
  if (std::ranges::all_of(std::views::iota(size_t{0}, hull.count), isExact))
    return {hull.mapped(batch::sin)};
  return {hull.split(-0.5, 0.5, [&] { return hull.mapped(batch::sin); }, [&] { return fromBatch(op, x).value; })};
}

BracketedValue cos(const Op &op, X x) {
  const Brackets &value = x[0]->value;
  return {Hull(value).split(
      -0x1p-10, 0x1p-10, [&] { return cosineNearZero(value); }, [&] { return fromBatch(op, x).value; })};
}

BracketedValue sinh(const Op & /*op*/, X x) { return {Hull(x[0]->value).mapped(batch::sinh, saturatedExponent)}; }

/// 1 + 2·sinh²(x/2).
BracketedValue cosh(const Op & /*op*/, X x) {
  const Brackets half = Hull(halved(x[0]->value)).mapped(batch::sinh, saturatedExponent);
  return {oneLike(half) + (half * (half + half))};
}

BracketedValue asinh(const Op & /*op*/, X x) { return {Hull(x[0]->value).mapped(batch::asinh)}; }

/// A relative change of δ in either operand turns the angle θ by at most δ·|sin θ·cos θ|, which is under δ·|θ|.
BracketedValue atan2(const Op & /*op*/, X x) {
  const Hull rise(x[0]->value);
  const Hull run(x[1]->value);
  Slice<double> angles;
  batch::atan2(rise.least.data(), run.least.data(), angles.data(), rise.count);
  return {bracketsBy(rise.count, [&](size_t i) {
    const double spread = spreadOf(rise.least[i], rise.most[i]) + spreadOf(run.least[i], run.most[i]);
    const Bracket angle = Bracket::between(angles[i], angles[i], batchError + (spread * (1 + 0x1p-10)));
    return choose(std::isnan(spread), {}, angle);
  })};
}

BracketedValue difference(const Op & /*op*/, X x) { return {x[0]->value - x[1]->value}; }
BracketedValue product(const Op & /*op*/, X x) { return {x[0]->value * x[1]->value}; }
BracketedValue quotient(const Op & /*op*/, X x) { return {x[0]->value / x[1]->value}; }
BracketedValue fma(const Op & /*op*/, X x) { return {(x[0]->value * x[1]->value) + x[2]->value}; }
BracketedValue negation(const Op & /*op*/, X x) { return {negated(x[0]->value)}; }
BracketedValue same(const Op & /*op*/, X x) { return *x[0]; }
BracketedValue larger(const Op & /*op*/, X x) { return extreme(1, x); }
BracketedValue smaller(const Op & /*op*/, X x) { return extreme(-1, x); }
BracketedValue expm1(const Op & /*op*/, X x) { return {expm1Of(x[0]->value)}; }
BracketedValue erf(const Op & /*op*/, X x) { return {erfOf(x[0]->value)}; }
BracketedValue erfc(const Op & /*op*/, X x) { return {erfcOf(x[0]->value)}; }
BracketedValue tanh(const Op & /*op*/, X x) { return {tanhOf(x[0]->value)}; }

} // namespace ulpscope::brackets
