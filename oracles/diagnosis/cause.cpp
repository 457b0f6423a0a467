#include "oracles/diagnosis/cause.h"

#include "core/text.h"
#include "core/value.h"

#include <fmt/format.h>
#include <utility>

namespace ulpscope {
namespace {

using enum Cause::Kind;

/// In ULP. Up to this, an error is of the size that roundings alone leave.
constexpr double smallError = 4;
/// Beyond this, an operand was lost before the step that took it.
constexpr double hopelessError = 1024;

bool hasRole(const Step &step, Op::Role role) { return step.op != nullptr && step.op->role == role; }

bool isSum(const Step &step) { return hasRole(step, Op::Role::Sum); }

/// Of the steps that are poison in MLIR, only these still are in LLVM.
bool isPoison(const Trace &trace, size_t place) {
  const Step &step = trace.program[place];
  if (step.op == nullptr || (step.op->role != Op::Role::Shift && step.op->shape != Op::Shape::ToInteger))
    return false;
  Input x{};
  std::ranges::transform(step.operands, x.begin(), [&](size_t at) { return trace.values[at]; });
  return step.op->undefined(signatureOf(trace.program, step), x);
}

bool explainsHalf(const Verdict &unrounded, const Verdict &observed) {
  return unrounded.special || (unrounded.wrong && 2 * unrounded.ulp.value_or(0) >= observed.ulp);
}

std::string faultText(const Verdict &verdict) {
  if (verdict.special)
    return fmt::format("give a {}", specialName(*verdict.special));
  return fmt::format("be {:.3g} ULP off", verdict.ulp.value_or(0));
}

class Inquiry {
public:
  Inquiry(const Trace &trace, const std::vector<ShadowStep> &shadow, Reference &reference, const Input &input, Bits got)
      : trace(trace), steps(trace.program), values(trace.values), shadow(shadow), reference(reference), input(input),
        format(*reference.signature().result), verdict(reference.judge(input, got)) {}

  Cause cause() {
    for (size_t i = 0; i < trace.size(); ++i)
      if (shadow[i].matters && isPoison(trace, i))
        return {Poison, i,
                fmt::format("the operand of {} is out of range, which is poison in LLVM: any result may follow",
                            trace.names[i])};
    if (verdict.skipped)
      return {None, {}, "this input has no certain answer, and is not judged"};
    if (!verdict.special && !verdict.wrong)
      return causeOfRightResult();
    if (!format.isFloat() || steps.back().type != &format)
      return {Approximation, originOfBits(), "the lowering's own logic: " + whatItDoes(originOfBits())};
    const Verdict unrounded = judge(shadow.back().value);
    if (isAsBad(unrounded))
      return causeInFormula(unrounded);
    if (!isGross())
      return largestRounding();
    if (const std::optional<Cause> escape = findEscape())
      return *escape;
    const bool isAllExact =
        std::ranges::all_of(shadow, [](const ShadowStep &step) { return !step.matters || step.error == 0; });
    const std::optional<Cause> lostSign = isAllExact ? findLostSign() : std::nullopt;
    return lostSign ? *lostSign : findGrowth();
  }

private:
  Verdict judge(const BigFloat &value) { return reference.judge(input, value.nearest(format)); }
  bool isAsBad(const Verdict &other) const {
    return verdict.special ? other.special == verdict.special : explainsHalf(other, verdict);
  }
  bool isGross() const { return verdict.special || verdict.ulp > smallError; }
  std::string valueText(size_t step) const { return decimalText(*steps[step].type, values[step]); }

  /// "divf(inf, inf) gives nan".
  std::string whatItDoes(size_t step) const {
    std::vector<std::string> operands(steps[step].operands.size());
    std::ranges::transform(steps[step].operands, operands.begin(), [&](size_t at) { return valueText(at); });
    return fmt::format("{}({}) gives {}", trace.names[step], joined(operands, ", "), valueText(step));
  }

  Cause faultWithin(size_t step) const {
    return {Approximation, step, whatItDoes(step) + ", from exact operands: the fault lies within this step"};
  }

  /// Those that the step's value comes of.
  std::vector<size_t> sourcesOf(size_t step) const {
    const std::optional<size_t> source = trace.passedOn(step);
    return source ? std::vector{*source} : steps[step].operands;
  }

  /// Goes back from the result through float values that pass this test, to the step that made the first or chose it.
  template <typename Test> size_t originOf(Test test) const {
    for (size_t step = trace.size() - 1;;) {
      const std::vector<size_t> sources = sourcesOf(step);
      const auto earlier = std::ranges::find_if(sources, [&](size_t at) {
        const Step &source = steps[at];
        return !source.operands.empty() && source.type->isFloat() && test(step, at);
      });
      if (earlier == sources.end())
        return step;
      step = *earlier;
    }
  }

  /// The step that made or chose the result's bits, which the later ones only hand on.
  size_t originOfBits() const {
    for (size_t step = trace.size() - 1;;) {
      std::optional<size_t> source = trace.passedOn(step);
      const bool isCopy = steps[step].kind == Step::Kind::Copy && steps[step].operands.size() == 1;
      if (isCopy || hasRole(steps[step], Op::Role::Carrier))
        source = steps[step].operands[0];
      if (!source || steps[*source].operands.empty())
        return step;
      step = *source;
    }
  }

  bool hasOverflowed(size_t step) const {
    const Format &type = *steps[step].type;
    const BigFloat &exact = shadow[step].value;
    return type.isFloat() && !type.isFinite(values[step]) && mpfr_regular_p(exact.get()) &&
           !type.isFinite(exact.nearest(type));
  }

  std::string overflowText(size_t step) const {
    const Format &type = *steps[step].type;
    return fmt::format("{} overflows {}{}", trace.names[step], type.name,
                       type.hasInfinity() ? "" : ", which has no infinity and so gives NaN");
  }

  size_t originOfNonFinite() const {
    const bool isNaN = format.isNaN(values.back());
    return originOf([&](size_t, size_t at) {
      return isNaN ? steps[at].type->isNaN(values[at]) : steps[at].type->isInfinite(values[at]);
    });
  }

  Cause causeOfRightResult() const {
    if (steps.back().type == &format && format.isFloat() && format.isNaN(values.back()))
      if (const size_t origin = originOfNonFinite(); hasOverflowed(origin))
        return {None, origin, "the result is correctly rounded: " + overflowText(origin)};
    return {None, {}, "the result is correctly rounded"};
  }

  /// Where the smooth steps are not at fault.
  Cause causeInFormula(const Verdict &unrounded) {
    for (const auto find : {&Inquiry::findFlip, &Inquiry::findNonFinite, &Inquiry::findLostSign,
                            &Inquiry::findWrongChoice, &Inquiry::findTie, &Inquiry::findAssembly,
                            &Inquiry::findOppositeSign, &Inquiry::findMisroundedInteger, &Inquiry::findBlindSpot})
      if (const std::optional<Cause> found = (this->*find)())
        return *found;
    return {
        Approximation, {}, "the formula itself: with no rounding in any step it would still " + faultText(unrounded)};
  }

  /// A rounding that changes what a truncation or a comparison gives.
  std::optional<Cause> findFlip() {
    if (isAsBad(judge(resultWithoutFlips(trace))))
      return std::nullopt;
    for (size_t i = 0; i < trace.size(); ++i) {
      if (!shadow[i].matters || !flips(trace, shadow, i))
        continue;
      if (errorHandedTo(i) == 0)
        return faultWithin(i);
      size_t rounded = i;
      do
        rounded = std::ranges::max(sourcesOf(rounded), {}, [&](size_t at) { return shadow[at].error; });
      while (!sourcesOf(rounded).empty() && 2 * errorHandedTo(rounded) > shadow[rounded].error);
      return Cause{Rounding, rounded,
                   fmt::format("{} rounds to {}, which changes what the later {} gives", trace.names[rounded],
                               valueText(rounded), trace.names[i])};
    }
    return std::nullopt;
  }

  /// The step that made a NaN or an infinity, or that lost one.
  std::optional<Cause> findNonFinite() {
    if (!verdict.special || verdict.special == Special::ZeroSign)
      return std::nullopt;
    if (format.isFinite(values.back()))
      return findSwallowed();
    const size_t origin = originOfNonFinite();
    if (hasOverflowed(origin))
      return Cause{Overflow, origin, overflowText(origin)};
    if (steps[origin].kind == Step::Kind::Selection)
      return Cause{Invalid, origin, fmt::format("the lowering selects {} for these operands", valueText(origin))};
    return Cause{Invalid, origin, whatItDoes(origin)};
  }

  std::optional<Cause> findSwallowed() const {
    const auto isLost = [&](size_t at) { return steps[at].type->isFloat() && !steps[at].type->isFinite(values[at]); };
    for (size_t i = trace.size(); i-- > 0;)
      if (shadow[i].matters && steps[i].type->isFloat() && !isLost(i) && std::ranges::any_of(steps[i].operands, isLost))
        return Cause{Invalid, i, whatItDoes(i)};
    return std::nullopt;
  }

  std::optional<Cause> findLostSign() {
    if (verdict.special != Special::ZeroSign)
      return std::nullopt;
    const bool wantsNegative = format.isNegative(verdict.want);
    const auto isZero = [&](size_t at, bool negative) {
      const Format &type = *steps[at].type;
      return type.isFloat() && type.isZero(values[at]) && type.isNegative(values[at]) == negative;
    };
    const size_t origin = originOf([&](size_t step, size_t at) {
      return isZero(at, !wantsNegative) &&
             std::ranges::none_of(sourcesOf(step), [&](size_t other) { return isZero(other, wantsNegative); });
    });
    return Cause{Sign, origin, "the sign of the zero is lost: " + whatItDoes(origin)};
  }

  /// A selection, a minimum or a maximum that passes over a value that is nearly right.
  std::optional<Cause> findWrongChoice() {
    if (!isGross())
      return std::nullopt;
    for (size_t i = trace.size(); i-- > 0;) {
      const std::optional<size_t> taken = trace.passedOn(i);
      if (!shadow[i].matters || !taken || values[i] != values.back())
        continue;
      for (const size_t other : steps[i].operands) {
        const bool isRight =
            steps[other].type == &format && reference.judge(input, values[other]).ulp.value_or(INFINITY) <= smallError;
        if (!isRight)
          continue;
        const bool hasOtherSign = format.isNegative(values[other]) != format.isNegative(values[i]);
        return Cause{hasOtherSign ? Sign : Approximation, i,
                     fmt::format("the formula itself: {} takes {}, where its operand {} is right", trace.names[i],
                                 valueText(i), valueText(other))};
      }
    }
    return std::nullopt;
  }

  /// A comparison of equal integers that sends a tie the wrong way.
  std::optional<Cause> findTie() {
    if (verdict.ulp != 0.5)
      return std::nullopt;
    for (size_t i = trace.size(); i-- > 0;) {
      const Step &step = steps[i];
      const bool ordersIntegers = step.signedness != Signedness::Neither;
      if (shadow[i].matters && ordersIntegers && values[step.operands[0]] == values[step.operands[1]])
        return Cause{Rounding, i, "the value is a tie, and goes to the odd side: " + whatItDoes(i)};
    }
    return std::nullopt;
  }

  /// A conversion that works in integers.
  std::optional<Cause> findAssembly() {
    const size_t origin = originOfBits();
    if (!reference.op().isConversion() || steps[origin].type->isFloat())
      return std::nullopt;
    const bool hasOtherSign = format.isNegative(values.back()) != format.isNegative(verdict.want);
    return Cause{hasOtherSign ? Sign : Approximation, origin,
                 fmt::format("the result is put together from bits{}: {}", hasOtherSign ? ", without its sign" : "",
                             whatItDoes(origin))};
  }

  /// A result of about the right size, on the wrong side of zero.
  std::optional<Cause> findOppositeSign() {
    const Bits got = values.back();
    if (verdict.special || format.isZero(verdict.want) || format.isNegative(got) == format.isNegative(verdict.want))
      return std::nullopt;
    if (std::abs(format.toDouble(got) + format.toDouble(verdict.want)) > std::abs(format.toDouble(verdict.want)) / 2)
      return std::nullopt;
    return Cause{Sign, {}, "the formula itself: the magnitude is about right, and no step gives it its sign"};
  }

  /// The shadow takes what a conversion from an integer gave, so it cannot see that one rounded wrongly.
  std::optional<Cause> findMisroundedInteger() {
    const size_t last = originOf([&](size_t step, size_t) { return trace.passedOn(step).has_value(); });
    const bool converts = steps[last].op != nullptr && steps[last].op->shape == Op::Shape::FromInteger;
    if (!converts || !reference.op().isConversion() || isGross())
      return std::nullopt;
    return Cause{Rounding, last, whatItDoes(last) + ", which is not the nearest value"};
  }

  /// The shadow forgets an error where a step takes a value's bits, so it cannot clear the roundings before that.
  std::optional<Cause> findBlindSpot() {
    if (isGross())
      return std::nullopt;
    for (size_t i = trace.size(); i-- > 0;)
      if (shadow[i].matters && shadow[i].error == 0 && errorHandedTo(i) > 0 && !steps[i].type->isBoolean() &&
          takesBits(steps[i]))
        return Cause{Rounding, i,
                     "rounding errors or the formula; the shadow cannot tell which, as this step works on a rounded "
                     "value's bits"};
    return std::nullopt;
  }

  static bool takesBits(const Step &step) {
    return step.kind == Step::Kind::Operation && (step.op == nullptr || step.op->isOnlyAStep);
  }

  double errorHandedTo(size_t step) const {
    double most = 0;
    for (const size_t operand : sourcesOf(step))
      most = std::max(most, shadow[operand].error);
    return most;
  }

  /// A step at which the computed value leaves the range in which its shadow stays.
  std::optional<Cause> findEscape() const {
    for (size_t i = 0; i < trace.size(); ++i) {
      const Step &step = steps[i];
      const Format &type = *step.type;
      if (!shadow[i].matters || !type.isFloat())
        continue;
      if (std::isinf(shadow[i].error) && errorHandedTo(i) == 0 && !hasOverflowed(i))
        return Cause{Invalid, i, whatItDoes(i)};
      if (!mpfr_regular_p(shadow[i].value.get()))
        continue;
      if (!type.isFinite(values[i]) && errorHandedTo(i) > hopelessError)
        return std::nullopt;
      if (type.isInfinite(values[i]) || hasOverflowed(i))
        return Cause{Overflow, i, overflowText(i)};
      if (type.isNaN(values[i]))
        return Cause{Invalid, i, fmt::format("rounding has pushed an operand of {} out of its domain", trace.names[i])};
      const bool cancels = isSum(step) && steps[step.operands.back()].type->isNormal(values[step.operands.back()]);
      const bool tiny = mpfr_get_exp(shadow[i].value.get()) <= type.minExponent();
      const bool subnormalIn = std::ranges::any_of(
          step.operands, [&](size_t at) { return steps[at].type == &type && type.isSubnormal(values[at]); });
      if (type.isZero(values[i]) && (tiny || subnormalIn) && !cancels)
        return Cause{
            Flush, i,
            fmt::format("{} meets a value below the normal range of {}, and gives zero", trace.names[i], type.name)};
    }
    return std::nullopt;
  }

  /// The step that adds most to the error that it was handed, while there is still something to lose.
  Cause findGrowth() const {
    size_t worst = trace.size() - 1;
    double most = 0;
    for (size_t i = 0; i < trace.size(); ++i) {
      const double growth = shadow[i].error - errorHandedTo(i);
      if (shadow[i].matters && growth > most && errorHandedTo(i) <= hopelessError) {
        worst = i;
        most = growth;
      }
    }
    const Step &step = steps[worst];
    const double handed = errorHandedTo(worst);
    if (handed == 0 && most >= smallError)
      return faultWithin(worst);
    if (most < smallError || most < 2 * handed)
      return {Rounding, worst,
              fmt::format("rounding errors add up; {} adds most, {:.3g} ULP", trace.names[worst], most)};
    const std::string growth =
        fmt::format("an error of {:.3g} ULP in an operand becomes one of {:.3g} ULP", handed, shadow[worst].error);
    if (isSum(step))
      return {Cancellation, worst, fmt::format("the leading bits cancel in {}, and {}", trace.names[worst], growth)};
    // A logarithm subtracts 1 in all but name.
    if (hasRole(step, Op::Role::Logarithm))
      return {Cancellation, worst,
              fmt::format("{} needs low bits that were rounded away, and {}", trace.names[worst], growth)};
    return {Magnification, worst, fmt::format("{} magnifies an earlier rounding: {}", trace.names[worst], growth)};
  }

  /// The step whose own rounding moves the result most. That is not always the one with the largest, which a later step
  /// may undo.
  Cause largestRounding() const {
    // The work grows with their square.
    constexpr size_t mostSteps = 400;
    if (trace.size() > mostSteps)
      return findGrowth();
    size_t worst = trace.size() - 1;
    double most = 0;
    for (size_t i = 0; i < trace.size(); ++i) {
      if (!shadow[i].matters || shadow[i].error == 0 || trace.passedOn(i))
        continue;
      if (const double share = ulpsApart(format, resultRoundingOnly(trace, i), shadow.back().value); share > most) {
        worst = i;
        most = share;
      }
    }
    return {Rounding, worst, fmt::format("rounding errors add up; {} adds most, {:.3g} ULP", trace.names[worst], most)};
  }

  const Trace &trace;
  const Program &steps;
  const std::vector<Bits> &values;
  const std::vector<ShadowStep> &shadow;
  Reference &reference;
  const Input &input;
  const Format &format;
  Verdict verdict;
};

} // namespace

Cause findCause(const Trace &trace, const std::vector<ShadowStep> &shadow, Reference &reference, const Input &input,
                Bits got) {
  return Inquiry(trace, shadow, reference, input, got).cause();
}

const char *causeName(Cause::Kind kind) {
  constexpr std::array names{"none",         "poison",      "overflow",      "flush", "invalid",
                             "cancellation", "rounding",    "approximation", "sign",  "magnification",
                             "mode",         "contraction", "optimiser"};
  return names.at(static_cast<size_t>(kind));
}

} // namespace ulpscope
