#include "oracles/meaning/program_curve.h"

#include "oracles/meaning/bracketed_meaning.h"
#include "oracles/meaning/derivative.h"
#include "oracles/meaning/real_values.h"
#include "oracles/meaning/scaled_program.h"

namespace ulpscope {
namespace {

/// Errors below 2 to the minus this round to zero.
constexpr int beyondDoubles = 1076;

/// It is open, so it reaches a little further.
Enclosure enclosureOf(Interval range) {
  Enclosure whole{BigFloat(64), BigFloat(64), false};
  mpfr_set_d(whole.low.get(), range.low, MPFR_RNDN);
  mpfr_set_d(whole.high.get(), range.high, MPFR_RNDN);
  mpfr_nextbelow(whole.low.get());
  mpfr_nextabove(whole.high.get());
  return whole;
}

/// Nothing unless it has finite ends.
std::optional<Enclosure> finiteValueOf(const RealProgram &program, const Enclosure &operand, mpfr_prec_t precision) {
  try {
    std::optional<Enclosure> value = realValueOver(program, operand, precision).enclosure;
    const bool isFinite = value && mpfr_number_p(value->low.get()) != 0 && mpfr_number_p(value->high.get()) != 0;
    return isFinite ? value : std::nullopt;
  } catch (const NoAnswer &) {
    return std::nullopt;
  }
}

/// Rounded up.
BigFloat furthestFrom(const Enclosure &value, double number) {
  BigFloat below;
  BigFloat above;
  mpfr_d_sub(below.get(), number, value.low.get(), MPFR_RNDU);
  mpfr_sub_d(above.get(), value.high.get(), number, MPFR_RNDU);
  mpfr_max(above.get(), above.get(), below.get(), MPFR_RNDU);
  return above;
}

double asBound(const BigFloat &distance) {
  return mpfr_cmp_ui_2exp(distance.get(), 1, -beyondDoubles) < 0 ? 0 : mpfr_get_d(distance.get(), MPFR_RNDU);
}

/// One way to write the meaning. Its derivatives are worked out when they are first needed.
class Form {
public:
  explicit Form(const Program &program) : value(program) {}

  void outline(std::span<const Interval> ranges, std::span<Outline> outlines) {
    if (!brackets)
      brackets = {overBrackets(value.steps), overBrackets(derivative(1)), overBrackets(derivative(4))};
    const Brackets operands =
        bracketsBy(ranges.size(), [&](size_t i) { return Bracket::between(ranges[i].low, ranges[i].high, 0); });
    const Brackets values = (*brackets)[0](operands);
    const Brackets slopes = (*brackets)[1](operands);
    const Brackets fourths = (*brackets)[2](operands);
    for (size_t i = 0; i < ranges.size(); ++i) {
      const Bracket fourth = fourths.at(i);
      const double bound = fourth.isKnown() ? std::max(-fourth.least(), fourth.most()) : INFINITY;
      outlines[i] = {values.at(i), slopes.at(i), bound};
    }
  }

  Gap gapFromLine(Interval range, double slope, double constant) {
    // The enclosure of such a step may hold a jump.
    const auto rounds = [](const Step &step) {
      return step.op != nullptr && (step.op->trait == Op::Trait::Rounding || step.op->role == Op::Role::Remainder);
    };
    const double size = std::max({std::abs(range.low), std::abs(range.high), 1.0});
    const mpfr_prec_t precision =
        beyondDoubles + 64 + std::ilogb(std::max({size, size * std::abs(slope), std::abs(constant)}));
    const Enclosure operands = enclosureOf(range);
    const std::optional<Enclosure> values = finiteValueOf(value, operands, precision);
    if (!values)
      return {};
    const double ofValues = slope == 0 ? asBound(furthestFrom(*values, constant)) : INFINITY;
    if (ofValues == 0 || derivative(1).empty() || std::ranges::any_of(value.steps, rounds))
      return {ofValues};

    const Enclosure start = Enclosure::of(findFormat("f64"), std::bit_cast<Bits>(range.low));
    const std::optional<Enclosure> first = finiteValueOf(value, start, precision);
    const std::optional<Enclosure> slopes = finiteValueOf(RealProgram(derivative(1)), operands, precision);
    if (!first || !slopes)
      return {ofValues};
    // The ends lie in one binade, so their difference is exact.
    BigFloat distance = furthestFrom(*slopes, slope);
    mpfr_mul_d(distance.get(), distance.get(), range.high - range.low, MPFR_RNDU);
    mpfr_add(distance.get(), distance.get(), furthestFrom(*first, (slope * range.low) + constant).get(), MPFR_RNDU);
    const bool isMonotonic = mpfr_cmp_d(slopes->low.get(), slope) >= 0 || mpfr_cmp_d(slopes->high.get(), slope) <= 0;
    return {std::min(ofValues, asBound(distance)), isMonotonic};
  }

  const RealProgram value;

private:
  /// Empty if there is none, or it is too long to be worth its cost.
  const Program &derivative(size_t order) {
    while (derivatives.size() < order) {
      const Program &last = derivatives.empty() ? value.steps : derivatives.back();
      derivatives.push_back(last.empty() || last.size() > mostBracketedSteps ? Program() : slopeWhereSmooth(last));
    }
    return derivatives[order - 1];
  }

  std::vector<Program> derivatives;
  std::optional<std::array<BracketFunction, 3>> brackets;
};

class ProgramCurve : public Curve {
public:
  ProgramCurve(Program program, const Format &result) : program(std::move(program)), result(result) {}

  size_t forms() override { return all().size(); }

  void outline(size_t form, std::span<const Interval> ranges, std::span<Outline> outlines) override {
    all().at(form).outline(ranges, outlines);
  }

  Estimate flatOver(Interval range) override {
    const WideExponents wide;
    constexpr mpfr_prec_t precision = 128;
    std::optional<Enclosure> values;
    try {
      values = realValueOver(all()[0].value, enclosureOf(range), precision).enclosure;
    } catch (const Poison &) {
      return noEstimate;
    } catch (const Kink &) {
      return noEstimate;
    }
    if (!values || values->spansZero())
      return noEstimate;
    if (mpfr_nan_p(values->low.get()))
      return Estimate::exactly(NAN);
    const bool isNegative = mpfr_signbit(values->low.get());
    const double sign = isNegative ? -1 : 1;
    const auto exceeds = [&](const BigFloat &end, int exponent) {
      return sign * mpfr_cmp_si_2exp(end.get(), isNegative ? -1 : 1, exponent) > 0;
    };
    if (exceeds(isNegative ? values->high : values->low, result.maxExponent() + 1))
      return Estimate::exactly(sign * INFINITY);
    const int vanishing = result.unitExponent(result.minExponent()) - 64;
    const bool vanishes = !values->isPoint && !exceeds(isNegative ? values->low : values->high, vanishing);
    return vanishes ? Estimate{sign * 0.0, 0, 1} : noEstimate;
  }

  Gap gapFromLine(Interval range, double slope, double constant) override {
    const WideExponents wide;
    Gap best;
    for (Form &form : all()) {
      const Gap own = form.gapFromLine(range, slope, constant);
      best = {std::min(best.bound, own.bound), best.isMonotonic || own.isMonotonic};
      if (best.bound == 0)
        break;
    }
    return best;
  }

private:
  std::vector<Form> &all() {
    if (!known.empty())
      return known;
    known.emplace_back(program);
    if (const Program scaled = scaledProgram(program); !scaled.empty())
      known.emplace_back(scaled);
    return known;
  }

  Program program;
  const Format &result;
  std::vector<Form> known;
};

} // namespace

std::shared_ptr<Curve> curveOf(const Program &program, const Signature &signature) {
  if (signature.arity() != 1 || signature.hasComplex() || !signature.operands[0]->isFloat() ||
      !signature.result->isFloat())
    return nullptr;
  return std::make_shared<ProgramCurve>(program, *signature.result);
}

} // namespace ulpscope
