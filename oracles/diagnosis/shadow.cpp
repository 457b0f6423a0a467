#include "oracles/diagnosis/shadow.h"

#include "oracles/meaning/walker.h"
#include "oracles/ops/ops.h"
#include "oracles/reference/measure.h"

namespace ulpscope {
namespace {

/// Holds the sum of any two doubles.
constexpr mpfr_prec_t shadowBits = 2304;

using Operands = std::vector<BigFloat>;

BigFloat computedBy(const Trace &trace, size_t step) {
  const Format &type = *trace.program[step].type;
  BigFloat value(shadowBits);
  if (type.isBoolean())
    mpfr_set_ui(value.get(), trace.values[step], MPFR_RNDN);
  else
    value.assign(type, trace.values[step]);
  return value;
}

template <typename ValueOf> Operands operandsOf(const Step &step, ValueOf valueOf) {
  Operands x(step.operands.size());
  std::ranges::transform(step.operands, x.begin(), valueOf);
  return x;
}

/// An op of floats that does not jump.
bool isSmooth(const Step &step) {
  const Op *op = step.op;
  return op != nullptr && op->exact && !op->takesIntegers() && op->trait != Op::Trait::Rounding;
}

/// Where a complex function has no one answer, `out` stays as it is.
void workOutSmooth(const Step &step, const Operands &x, BigFloat &out) {
  const BigFloat before = out;
  try {
    step.op->exact(out.get(), x.data());
  } catch (const NoAnswer &) {
    out = before;
  }
}

/// The steps that jump, but for comparisons of integers. False for any other.
bool workOutDiscrete(const Step &step, const Operands &x, BigFloat &out) {
  const Op *op = step.op;
  if (step.kind == Step::Kind::Comparison) {
    const bool isOrdered = mpfr_unordered_p(x[0].get(), x[1].get()) == 0;
    const std::optional<int> order = isOrdered ? std::optional(mpfr_cmp(x[0].get(), x[1].get())) : std::nullopt;
    mpfr_set_ui(out.get(), holds(step.predicate, order) ? 1 : 0, MPFR_RNDN);
  } else if (op != nullptr && op->shape == Op::Shape::ToInteger && !op->isUnsigned && mpfr_number_p(x[0].get()) != 0) {
    mpfr_set_si(out.get(), mpfr_get_si(x[0].get(), MPFR_RNDZ), MPFR_RNDN);
  } else if (op != nullptr && op->exact && !isSmooth(step)) {
    op->exact(out.get(), x.data());
  } else {
    return false;
  }
  return true;
}

/// The kind of value: no step rounds, and a step that jumps or works on bits gives what it gave in the trace.
struct ShadowValues {
  using Value = BigFloat;
  using X = const StepOn<Value> &;

  Value argument(X x) const { return computedBy(trace, x.place); }
  Value constant(X x) const { return computedBy(trace, x.place); }
  Value copy(X x) const { return operate(x); }
  Value compare(X x) const { return x.typeOf(0).isFloat() ? operate(x) : computedBy(trace, x.place); }

  Value select(X x) const {
    if (!followsFlips)
      return operate(x);
    return mpfr_zero_p(x[0].get()) ? x[2] : x[1];
  }

  Value operate(X x) const {
    if (const std::optional<size_t> source = trace.passedOn(x.place))
      return x.values[*source];
    const Operands operands = operandsOf(x.step(), [&](size_t at) { return x.values[at]; });
    BigFloat value = computedBy(trace, x.place);
    if (isSmooth(x.step()))
      workOutSmooth(x.step(), operands, value);
    else if (followsFlips)
      workOutDiscrete(x.step(), operands, value);
    if (x.place == rounded && isSmooth(x.step()))
      mpfr_add(value.get(), value.get(), roundingErrorOf(x.place).get(), MPFR_RNDN);
    return value;
  }

  BigFloat roundingErrorOf(size_t step) const {
    const Step &own = trace.program[step];
    BigFloat error = computedBy(trace, step);
    workOutSmooth(own, operandsOf(own, [&](size_t at) { return computedBy(trace, at); }), error);
    mpfr_sub(error.get(), computedBy(trace, step).get(), error.get(), MPFR_RNDN);
    return error;
  }

  const Trace &trace;
  /// The steps that jump are worked out too.
  bool followsFlips = false;
  /// A step that keeps its own rounding error.
  std::optional<size_t> rounded;
};

std::vector<BigFloat> valuesOf(ShadowValues kind) {
  std::vector<BigFloat> values;
  walk(kind.trace.program, kind, values);
  return values;
}

} // namespace

double ulpsApart(const Format &format, const BigFloat &value, const BigFloat &exact) {
  if (!mpfr_number_p(value.get()) || !mpfr_number_p(exact.get()))
    return canonical(format, value.nearest(format)) == canonical(format, exact.nearest(format)) ? 0 : INFINITY;
  BigFloat gap;
  mpfr_sub(gap.get(), value.get(), exact.get(), MPFR_RNDN);
  const mpfr_exp_t exponent = mpfr_zero_p(exact.get()) ? format.minExponent() : mpfr_get_exp(exact.get()) - 1;
  mpfr_mul_2si(gap.get(), gap.get(), -format.unitExponent(static_cast<int>(exponent)), MPFR_RNDN);
  return std::abs(mpfr_get_d(gap.get(), MPFR_RNDZ));
}

std::vector<ShadowStep> shadowOf(const Trace &trace) {
  std::vector<ShadowStep> shadow;
  for (const BigFloat &value : valuesOf({trace})) {
    const size_t step = shadow.size();
    const Format &type = *trace.program[step].type;
    shadow.push_back({.value = value, .error = type.isFloat() ? ulpsApart(type, computedBy(trace, step), value) : 0});
  }
  shadow.back().matters = true;
  for (size_t i = trace.size(); i-- > 0;) {
    const std::optional<size_t> source = trace.passedOn(i);
    for (const size_t operand : trace.program[i].operands) {
      const bool isPassedOver = source && *source != operand && trace.program[operand].type == trace.program[i].type;
      if (shadow[i].matters && !isPassedOver)
        shadow[operand].matters = true;
    }
  }
  return shadow;
}

BigFloat resultWithoutFlips(const Trace &trace) { return valuesOf({.trace = trace, .followsFlips = true}).back(); }

BigFloat resultRoundingOnly(const Trace &trace, size_t step) {
  return valuesOf({.trace = trace, .rounded = step}).back();
}

bool flips(const Trace &trace, const std::vector<ShadowStep> &shadow, size_t step) {
  const Step &own = trace.program[step];
  if (own.operands.empty() || !trace.program[own.operands[0]].type->isFloat())
    return false;
  BigFloat value(shadowBits);
  const Operands x = operandsOf(own, [&](size_t at) { return shadow[at].value; });
  return workOutDiscrete(own, x, value) && mpfr_equal_p(value.get(), computedBy(trace, step).get()) == 0;
}

} // namespace ulpscope
