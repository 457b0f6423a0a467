#include "corpus/edge_cases.h"

#include "corpus/complex_cases.h"
#include "corpus/conversion_cases.h"
#include "corpus/sampler.h"
#include "oracles/reference/reference.h"

#include <numbers>
#include <set>
#include <utility>

namespace ulpscope {
namespace {

/// Gathers values with both signs, and with their neighbours.
class Values {
public:
  explicit Values(const Format &format) : format(format) {}

  void add(Bits bits, int neighbours = 0) {
    for (int step = -neighbours; step <= neighbours; ++step) {
      const Bits value = (bits + step) & format.mask();
      found.insert({value, format.isFloat() ? value ^ format.signBit() : -value & format.mask()});
    }
  }
  void addNumber(double value, int neighbours = 0) { add(format.nearest(value), neighbours); }
  std::vector<Bits> list() const { return {found.begin(), found.end()}; }

  const Format &format;

private:
  std::set<Bits> found;
};

void addIntegers(Values &values, size_t arity) {
  for (Bits small = 0; small <= 10; ++small)
    values.add(small);
  for (int bit = 0; bit < values.format.width; ++bit)
    if (arity == 1 || bit < 11 || bit % 8 == 0 || bit % 8 == 7)
      values.add(Bits{1} << bit, 1);
  values.add(0x5555555555555555);
}

void addTies(Values &values) {
  for (int half = 1; half <= 20; ++half)
    values.addNumber(half / 2.0, 1);
  // Where fractions end, and where integer conversions do.
  for (int exponent = 1; exponent <= values.format.precision; ++exponent)
    for (const double offset : {-1.5, -0.5, 0.5, 1.0, 1.5})
      values.addNumber(powerOfTwo(exponent) + offset, 1);
}

void addRightAngles(Values &values) {
  const auto addMultiple = [&](long double multiple) {
    values.addNumber(static_cast<double>(multiple * std::numbers::pi_v<long double> / 2), 2);
  };
  for (int eighth = 1; eighth <= 512; ++eighth)
    addMultiple(eighth / 2.0L);
  for (int exponent = 9; exponent < values.format.precision; ++exponent)
    for (const int offset : {-1, 0, 1})
      addMultiple(powerOfTwo(exponent) + offset);
}

/// A function with a domain is steep at its ends, so they are neared by halves.
void addHardPlaces(Values &values, const Op &op) {
  for (const double place : op.hardPlaces)
    values.addNumber(place, op.arity == 1 ? 4 : 1);
  for (int bit = 1; op.domain && op.arity == 1 && bit <= values.format.precision; ++bit) {
    values.addNumber(op.domain->low + powerOfTwo(-bit));
    values.addNumber(op.domain->high - powerOfTwo(-bit));
  }
}

/// Finds by bisection where a unary op's result overflows, underflows, saturates or leaves its domain.
void addThresholds(Values &values, const Op &op, const Signature &signature) {
  const Format &format = values.format;
  const Format &result = *signature.result;
  Reference reference(op, signature);
  for (const Bits sign : {Bits{0}, format.signBit()}) {
    const auto wantAt = [&](Bits magnitude) {
      return canonical(result, reference.expect(Input{sign | magnitude}).want);
    };
    const auto bisect = [&](Bits low, Bits high, const auto &holds) {
      const bool atLow = holds(low);
      if (atLow == holds(high))
        return;
      while (low + 1 < high) {
        const Bits middle = low + ((high - low) / 2);
        if (holds(middle) == atLow)
          low = middle;
        else
          high = middle;
      }
      values.add(high, 2);
    };
    const Bits one = format.nearest(1);
    for (const auto &[low, high] : {std::pair(Bits{1}, one), std::pair(one, format.largest())}) {
      for (const auto kind : {&Format::isFinite, &Format::isNormal, &Format::isZero})
        bisect(low, high, [&](Bits x) { return (result.*kind)(wantAt(x)); });
      for (const Bits plateau : {wantAt(low), wantAt(high)})
        bisect(low, high, [&](Bits x) { return wantAt(x) == plateau; });
      bisect(low, high, [&](Bits x) { return wantAt(x) == (sign | x); });
    }
  }
}

/// The fewer operands there are to cross, the more values each can have.
std::vector<Bits> operandValues(const Op &op, const Signature &signature, const Domain &domain) {
  const Format &format = domain.format();
  Values values(format);
  if (!format.isFloat()) {
    addIntegers(values, op.arity);
  } else {
    for (const Bits bits : boundaryValues(format))
      values.add(bits);
    values.addNumber(1, 1);
    for (const double number : {0.5, 2.0, 3.0})
      values.addNumber(number, op.arity < 3 ? 1 : 0);
    // Three operands would have too many combinations.
    if (op.arity < 3)
      addHardPlaces(values, op);
  }
  if (format.isFloat() && op.arity == 2) {
    const double top = format.maxExponent();
    const double bottom = format.minExponent();
    for (const double number : {0.25, 0.75, 1.0 / 3, 1.5, 2.5, 4.0, 5.0, 10.0, top, top + 1, -bottom,
                                format.fractionBits() - bottom, format.precision - bottom, 0x1p31, 0x1p63})
      values.addNumber(number);
    for (const int exponent : {format.fractionBits(), format.precision, -format.precision, format.maxExponent() / 2,
                               (format.maxExponent() + 1) / 2, format.minExponent() / 2})
      values.addNumber(powerOfTwo(exponent), 1);
  }
  if (format.isFloat() && op.arity == 1) {
    for (int exponent = format.unitExponent(INT16_MIN); exponent <= format.maxExponent(); ++exponent)
      values.addNumber(std::ldexp(1.0, exponent), 1);
    addTies(values);
    if (op.isPeriodic())
      addRightAngles(values);
    if (op.exact)
      addThresholds(values, op, signature);
  }
  values.add(domain.ends().low, 1);
  values.add(domain.ends().high, 1);
  std::vector<Bits> list = values.list();
  std::erase_if(list, [&](Bits bits) { return !domain.contains(bits); });
  return list;
}

/// Addends that cancel the rounded product, so that all which is left is what a separate multiply loses.
void addCancellations(const Format &format, std::vector<Input> &inputs) {
  Values factors(format);
  for (const double number : {1.0, 1.5, 2.0, 1.0 / 3, std::numbers::sqrt2, std::ldexp(1.1, format.minExponent() / 2),
                              std::ldexp(1.4, (format.maxExponent() + 1) / 2)})
    factors.addNumber(number, 1);
  for (const Bits a : factors.list()) {
    for (const Bits b : factors.list()) {
      const Bits product = format.nearest(productOf(-format.toDouble(a), format.toDouble(b)));
      for (const int step : {-1, 0, 1})
        inputs.push_back({a, b, (product + step) & format.mask()});
    }
  }
}

Bits oneOf(const Format &format) { return format.isFloat() ? format.nearest(1) : 1; }

/// Four operands would have half a million combinations, so from there on only each pair is crossed.
size_t crossedAtOnce(size_t arity) { return arity <= 3 ? arity : 2; }

/// The values that one whole operand is to take.
struct Axis {
  WholeOperand operand;
  std::vector<Number> values;
};

/// A part that lies outside its range takes an end of that instead.
std::vector<Number> complexValues(const Domain &real, const Domain &imaginary, bool isCrossed) {
  const Format &format = real.format();
  const auto within = [&](const Domain &domain, Bits bits) {
    if (domain.contains(bits))
      return bits;
    return format.rank(bits) < format.rank(domain.ends().low) ? domain.ends().low : domain.ends().high;
  };
  std::set<Number> values;
  for (const Number &value : isCrossed ? fewComplexCases(format) : complexCases(format))
    values.insert({within(real, value.real), within(imaginary, value.imaginary)});
  return {values.begin(), values.end()};
}

std::vector<Axis> axesOf(const Op &op, const Signature &signature, const std::vector<Domain> &domains) {
  const std::vector<WholeOperand> operands = signature.wholeOperands();
  const auto isFree = [&](const WholeOperand &operand) {
    return domains[operand.place].size() > 1 || (operand.isComplex && domains[operand.place + 1].size() > 1);
  };
  const bool isCrossed = std::ranges::count_if(operands, isFree) > 1;
  std::vector<Axis> axes;
  for (const WholeOperand &operand : operands) {
    const Domain &domain = domains[operand.place];
    Axis &axis = axes.emplace_back(operand);
    if (operand.isComplex)
      axis.values = complexValues(domain, domains[operand.place + 1], isCrossed);
    else
      for (const Bits value : operandValues(op, signature, domain))
        axis.values.push_back({value});
  }
  return axes;
}

/// Every combination of the values of the operands whose bits are set in `chosen`. The others stay as in `plain`.
std::vector<Input> crossed(const std::vector<Axis> &axes, unsigned chosen, const Input &plain) {
  std::vector<Input> inputs{plain};
  for (size_t index = 0; index < axes.size(); ++index) {
    if ((chosen >> index & 1) == 0)
      continue;
    const auto &[operand, values] = axes[index];
    for (Input input : std::exchange(inputs, {})) {
      for (const Number &value : values) {
        input[operand.place] = value.real;
        if (operand.isComplex)
          input[operand.place + 1] = value.imaginary;
        inputs.push_back(input);
      }
    }
  }
  return inputs;
}

} // namespace

std::vector<Bits> boundaryValues(const Format &format) {
  const Bits sign = signedFormat(format).signBit();
  std::vector<Bits> values{0, oneOf(format), sign - 1};
  if (format.isFloat())
    values.insert(values.end(), {1, format.smallestNormal() - 1, format.smallestNormal(), format.largest(),
                                 format.overflow(), format.quietNaN()});
  if (format.isFloat() && format.hasInfinity())
    values.push_back(format.overflow() + 1);
  for (size_t i = values.size(); i-- > 0;)
    values.push_back(values[i] | sign);
  for (Bits &value : values)
    value &= format.mask();
  return values;
}

std::vector<Input> edgeCases(const Op &op, const Signature &signature, const std::vector<Domain> &domains) {
  const std::vector<Axis> axes = axesOf(op, signature, domains);
  Input plain{};
  std::ranges::transform(domains, plain.begin(), [](const Domain &domain) {
    const Bits one = oneOf(domain.format());
    return domain.contains(one) ? one : domain.ends().low;
  });
  // Three complex operands would have a million combinations.
  const size_t together = signature.complexPlaces != 0 ? std::min<size_t>(axes.size(), 2) : crossedAtOnce(axes.size());
  std::vector<Input> inputs;
  for (unsigned chosen = 1; chosen < 1U << axes.size(); ++chosen)
    if (std::cmp_equal(std::popcount(chosen), together))
      std::ranges::copy(crossed(axes, chosen, plain), std::back_inserter(inputs));
  if (op.trait == Op::Trait::Product)
    addCancellations(domains[0].format(), inputs);
  if (op.isConversion())
    std::ranges::copy(conversionCases(signature), std::back_inserter(inputs));
  for (size_t operand = 0; operand < domains.size(); ++operand)
    std::erase_if(inputs, [&](const Input &input) { return !domains[operand].contains(input[operand]); });
  std::ranges::sort(inputs);
  inputs.erase(std::ranges::unique(inputs).begin(), inputs.end());
  return inputs;
}

} // namespace ulpscope
