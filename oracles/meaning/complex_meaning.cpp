#include "oracles/meaning/complex_meaning.h"

#include "oracles/meaning/bracketed_meaning.h"
#include "oracles/meaning/expansion.h"
#include "oracles/meaning/formula.h"
#include "oracles/ops/complex_ops.h"

namespace ulpscope {
namespace {

constexpr size_t mostPlaces = 4;

/// MPC gives both parts at once, and each is asked for in turn, a slice at a time.
class RecentValues {
public:
  explicit RecentValues(const ComplexFunction &function) : function(function) {}

  const ComplexValue &at(const BigFloat *x, mpfr_prec_t precision) {
    Key key{{}, precision};
    for (size_t i = 0; i < function.arity; ++i)
      key.first[i] = std::bit_cast<Bits>(mpfr_get_d(x[i].get(), MPFR_RNDN));
    if (const auto found = values.find(key); found != values.end())
      return found->second;
    if (values.size() >= 16 * sliceSize)
      values.clear();
    return values.emplace(key, function.value(x, precision)).first->second;
  }

private:
  using Key = std::pair<std::array<Bits, mostPlaces>, mpfr_prec_t>;

  const ComplexFunction &function;
  std::map<Key, ComplexValue> values;
};

/// A bracket's zero has a sign, which may be open.
void leaveZerosToMpc(const FormSlice &slice) {
  Estimates &estimates = slice.estimates;
  for (size_t i = 0; i < slice.count; ++i)
    if (estimates.head[i] == 0 && estimates.high[i] == 0)
      estimates.set(i, noEstimate);
}

/// A NaN beside parts that are neither zero nor infinite makes both parts NaN. In a 16-bit type, that is 6% of inputs.
void passNaNs(const FormSlice &slice) {
  leaveZerosToMpc(slice);
  for (size_t i = 0; i < slice.count; ++i) {
    const auto isSpecial = [&](const Slice<double> &part) { return part[i] == 0 || std::isinf(part[i]); };
    if (slice.areRegular[i] == 0 && std::none_of(slice.x.begin(), slice.x.begin() + mostPlaces, isSpecial))
      slice.estimates.set(i, Estimate::exactly(NAN));
  }
}

/// A part whose sign is open has two right values, as a derivative has at a kink.
void addExactValues(const std::shared_ptr<RecentValues> &values, size_t part, Op &meaning) {
  const auto withSign = [values, part](int sign) {
    return [values, part, sign](mpfr_ptr out, const BigFloat *x) {
      const ComplexValue::Part &own = values->at(x, mpfr_get_prec(out)).parts[part];
      mpfr_mul_si(out, own.value.get(), sign, MPFR_RNDZ);
      return own.ternary * sign;
    };
  };
  meaning.exactFromAbove = withSign(1);
  meaning.exactFromBelow = withSign(-1);
  meaning.exact = [values, part](mpfr_ptr out, const BigFloat *x) {
    const ComplexValue::Part &own = values->at(x, mpfr_get_prec(out)).parts[part];
    if (own.hasEitherSign && mpfr_zero_p(own.value.get()))
      throw EitherZero();
    if (own.hasEitherSign)
      throw Kink();
    mpfr_set(out, own.value.get(), MPFR_RNDZ);
    return own.ternary;
  };
}

/// Only a zero or an infinity among the operands leads there.
bool takesAnyInfinity(const ComplexFunction &function, const Signature &signature, const Input &input) {
  const std::vector<BigFloat> operands = exactOperands(signature, input);
  const auto isSpecial = [](const BigFloat &part) { return !mpfr_regular_p(part.get()); };
  return std::ranges::any_of(operands, isSpecial) && function.value(operands.data(), MPFR_PREC_MIN + 1).isAnyInfinity;
}

/// Annex G may give a number for a quiet NaN beside an infinity or a zero. It says nothing of a signalling one.
bool signalsBesideSpecial(const Signature &signature, const Input &input) {
  bool signals = false;
  bool hasSpecial = false;
  for (size_t place = 0; place < signature.arity(); ++place) {
    const Format &format = *signature.operands[place];
    signals |= format.isFloat() && format.isSignalling(input[place]);
    hasSpecial |= format.isFloat() && (format.isInfinite(input[place]) || format.isZero(input[place]));
  }
  return signals && hasSpecial;
}

Program lengthOf(const Program &real, const Program &imaginary) {
  ProgramBuilder steps;
  const std::vector parts{addExpanded(steps, real), addExpanded(steps, imaginary)};
  return steps.finish(addExpanded(steps, parseFormula("sqrt(x * x + y * y)"), parts));
}

} // namespace

std::vector<Op> partMeaningsOf(const Op &row, const Signature &signature, Rounding rounding) {
  const ComplexFunction &function = *row.complex;
  const auto values = std::make_shared<RecentValues>(function);
  std::vector<Program> formulas;
  formulas.reserve(function.parts.size());
  for (const std::string &formula : function.parts)
    formulas.push_back(parseFormula(formula));
  const std::vector estimates = bracketedMeanings(formulas, signature);
  std::vector<Op> meanings(function.parts.size(), row);
  for (size_t part = 0; part < meanings.size(); ++part) {
    Op &meaning = meanings[part];
    addExactValues(values, part, meaning);
    meaning.takesAnyInfinity = std::bind_front(takesAnyInfinity, std::cref(function), signature);
    meaning.estimate = estimates[part];
    meaning.undefined = function.isPartwise ? nullptr : signalsBesideSpecial;
    meaning.isDefinedWhereRegular = true;
    meaning.closedForm = function.isPartwise ? leaveZerosToMpc : passNaNs;
    // Terms that cancel give -0 in this mode, and MPC is asked to round towards zero.
    meaning.hasEitherZero = rounding == Rounding::Downward && function.arity == mostPlaces;
  }
  return meanings;
}

Program modulusProgramOf(const Op &row) {
  const ComplexFunction &function = *row.complex;
  if (!function.modulus.empty())
    return expanded(parseFormula(function.modulus));
  return lengthOf(parseFormula(function.parts[0]), parseFormula(function.parts[1]));
}

Program modulusProgramOf(const Program &program) {
  return lengthOf(partProgramOf(program, 0), partProgramOf(program, 1));
}

Program partProgramOf(Program program, size_t part) {
  program.erase(program.end() - (part == 0 ? 1 : 2));
  return program;
}

} // namespace ulpscope
