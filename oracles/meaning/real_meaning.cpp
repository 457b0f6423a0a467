#include "oracles/meaning/real_meaning.h"

#include "oracles/meaning/bracketed_meaning.h"
#include "oracles/meaning/program_curve.h"
#include "oracles/meaning/real_values.h"
#include "oracles/meaning/scaled_program.h"

#include <algorithm>

namespace ulpscope {
namespace {

/// The precision doubles until it is above half of this, or for steps that reach far until the rule for a value that
/// is taken for a number can hold.
constexpr mpfr_prec_t mostBits = 8192;
/// That of the eighth power of the least f64.
constexpr mpfr_exp_t mostReach = 8 * 1075;

/// The value, or one that every format rounds alike and that exists in MPFR's usual range of exponents.
BigFloat withinReach(BigFloat value) {
  constexpr mpfr_exp_t beyondAnyFormat = 1 << 16;
  if (mpfr_regular_p(value.get()))
    mpfr_set_exp(value.get(), std::clamp(mpfr_get_exp(value.get()), -beyondAnyFormat, beyondAnyFormat));
  return value;
}

/// Whether `want` or the ulp depends on the side of this positive number on which the exact value lies.
bool isBoundary(mpfr_srcptr number, const Format &type, Rounding rounding) {
  BigFloat units(mpfr_get_prec(number));
  mpfr_mul_2si(units.get(), number, -type.unitExponent(static_cast<int>(mpfr_get_exp(number)) - 1), MPFR_RNDN);
  if (mpfr_integer_p(units.get()) != 0)
    return mpfr_min_prec(number) == 1 || !isToNearest(rounding);
  mpfr_mul_2si(units.get(), units.get(), 1, MPFR_RNDN);
  return mpfr_integer_p(units.get()) != 0;
}

/// What the program's value is rounded into.
struct Destination {
  const Format *type = nullptr;
  Rounding rounding = Rounding::NearestEven;
};

/// Rounds towards zero into `out`, and returns the ternary value. Throws `Undecided` if the enclosure is too wide.
int settle(Enclosure value, bool isOneNumber, const Destination &destination, mpfr_ptr out) {
  const Format &type = *destination.type;
  if (value.isPoint && !mpfr_regular_p(value.low.get()))
    return mpfr_set(out, value.low.get(), MPFR_RNDZ);
  if (value.spansZero() && isOneNumber)
    throw EitherZero();
  const int sign = mpfr_signbit(value.low.get()) ? -1 : 1;
  if (mpfr_signbit(value.low.get()) != mpfr_signbit(value.high.get()))
    throw Undecided();
  mpfr_ptr near = (sign < 0 ? value.high : value.low).get();
  mpfr_ptr far = (sign < 0 ? value.low : value.high).get();
  mpfr_abs(near, near, MPFR_RNDN);
  mpfr_abs(far, far, MPFR_RNDN);
  // So far outside the type, the sign is all that a figure depends on.
  const int vanishing = type.unitExponent(type.minExponent()) - static_cast<int>(mpfr_get_prec(out));
  if (const bool tiny = mpfr_cmp_ui_2exp(far, 1, vanishing) <= 0;
      tiny || mpfr_cmp_ui_2exp(near, 1, type.maxExponent() + 2) >= 0) {
    mpfr_set_si_2exp(out, sign, tiny ? vanishing : type.maxExponent() + 2, MPFR_RNDZ);
    return -sign;
  }
  int ternary = mpfr_set(out, near, MPFR_RNDZ);
  if (!value.isPoint) {
    BigFloat other(mpfr_get_prec(out));
    mpfr_nextbelow(far);
    mpfr_set(other.get(), far, MPFR_RNDZ);
    ternary = -1;
    // x / 3 * 3 is a number that no precision can tell it from. That matters only at a boundary.
    if (mpfr_equal_p(out, other.get()) == 0) {
      mpfr_nextabove(out);
      if (mpfr_equal_p(out, other.get()) == 0 || (!isOneNumber && isBoundary(out, type, destination.rounding)))
        throw Undecided();
      ternary = isOneNumber ? 0 : -1;
    }
  }
  mpfr_setsign(out, out, sign < 0, MPFR_RNDZ);
  return ternary * sign;
}

/// Gives `conclude` the program's value at ever more bits, with whether it is taken for one number, until it does not
/// throw `Undecided`.
template <typename Conclude>
auto refine(const RealFunction &function, const BigFloat *arguments, mpfr_prec_t precision, Conclude conclude) {
  const WideExponents wide;
  for (;; precision *= 2) {
    const auto [value, reach] = function(arguments, precision);
    try {
      return value ? conclude(*value, isTakenForOneNumber(*value, precision, reach)) : throw Undecided();
    } catch (Undecided &doubt) {
      if (2 * precision <= mostBits || (reach <= mostReach && !outreaches(precision, reach)))
        continue;
      if (value)
        doubt.ends = {withinReach(value->low), withinReach(value->high)};
      throw;
    }
  }
}

/// Nothing unless it is a number other than zero, on which the forms of a program agree.
std::optional<int> regularValueOf(const decltype(Op::exact) &exact, mpfr_ptr out, const BigFloat *x) {
  if (!exact)
    return std::nullopt;
  try {
    const int ternary = exact(out, x);
    return mpfr_regular_p(out) ? std::optional(ternary) : std::nullopt;
  } catch (const Undecided &) {
    return std::nullopt;
  } catch (const EitherZero &) {
    return std::nullopt;
  } catch (const NoAnswer &) {
    return std::nullopt;
  }
}

RealFunction functionOf(const Program &program) {
  return [steps = std::make_shared<const RealProgram>(program)](const BigFloat *x, mpfr_prec_t precision) {
    return realValueOf(*steps, x, precision);
  };
}

/// Where the program is undecided, its scaled form may not be, as for (e^x - e^-x) / (e^x + e^-x) at 10^10.
decltype(Op::exact) exactInEitherForm(const Program &program, const Format &type, Rounding rounding) {
  const auto plain = exactOverReals(functionOf(program), type, rounding);
  const auto scaled = std::make_shared<std::optional<decltype(Op::exact)>>();
  return [=, &type](mpfr_ptr out, const BigFloat *x) {
    try {
      return plain(out, x);
    } catch (const Undecided &) {
      if (!*scaled) {
        const Program form = scaledProgram(program);
        *scaled = form.empty() ? nullptr : exactOverReals(functionOf(form), type, rounding);
      }
      if (const std::optional<int> ternary = regularValueOf(**scaled, out, x))
        return *ternary;
      throw;
    }
  };
}

} // namespace

decltype(Op::exact) exactOverReals(const RealFunction &function, const Format &type, Rounding rounding) {
  return [function, destination = Destination{&type, rounding}](mpfr_ptr out, const BigFloat *x) {
    const auto conclude = [&](const Enclosure &value, bool isOneNumber) {
      return settle(value, isOneNumber, destination, out);
    };
    return refine(function, x, mpfr_get_prec(out) + 64, conclude);
  };
}

Op meaningOverReals(const Program &program, const Signature &signature, Rounding rounding) {
  Op meaning;
  if (signature.result->isFloat()) {
    meaning.exact = exactInEitherForm(program, *signature.result, rounding);
    meaning.estimate = bracketedMeaning(program, signature);
    meaning.curve = curveOf(program, signature);
    return meaning;
  }
  meaning.discrete = [real = functionOf(program)](const Signature &formats, const Input &input) {
    std::vector<BigFloat> arguments(formats.arity());
    for (size_t i = 0; i < formats.arity(); ++i)
      arguments[i].assign(*formats.operands[i], input[i]);
    const auto conclude = [&](const Enclosure &value, bool) { return value.low.integerBits(*formats.result); };
    return refine(real, arguments.data(), 128, conclude);
  };
  return meaning;
}

} // namespace ulpscope
