// The fast complex reference, the norm and the formulas of a kernel's steps, each held against a plain way.
#include "harness/measure/sweep.h"
#include "oracles/meaning/kernel_meaning.h"
#include "oracles/ops/complex_ops.h"
#include "oracles/score/tally_codec.h"
#include "tests/fake_kernel.h"
#include "tests/kernel_text.h"

#include <gtest/gtest.h>

namespace ulpscope {
namespace {

std::vector<Input> allOf(const InputSet &set) {
  std::vector<Input> inputs(set.size());
  set.fill(0, inputs);
  return inputs;
}

/// Mostly a few steps off in each part, and now and then anything at all.
Number spoilt(const Format &format, const Input &input, Number want) {
  Random random(digestKey(input, maxOperands));
  const auto spoil = [&](Bits bits) {
    return (random.oneIn(16) ? random.next() : bits + random.between(-2, 2)) & format.mask();
  };
  return {spoil(want.real), spoil(want.imaginary)};
}

Number wantAt(Reference &reference, const Input &input) {
  if (!reference.complex())
    return {reference.expect(input).want};
  const ComplexExpected expected = reference.complex()->expect(input);
  return {expected.parts[0].want, expected.parts[1].want};
}

class SpoiltKernel : public Kernel {
public:
  explicit SpoiltKernel(const Cell &cell) : reference(referenceFor(cell, OracleMode::Mpfr)) {}

  void run(const OperandBuffers &operands, void *results, size_t count) override {
    const Signature &signature = reference.signature();
    const size_t bytes = signature.result->bytes();
    for (size_t i = 0; i < count; ++i) {
      Input input{};
      for (size_t place = 0; place < signature.arity(); ++place) {
        const size_t width = signature.operands[place]->bytes();
        std::memcpy(&input[place], static_cast<const char *>(operands[place]) + (i * width), width);
      }
      if (!known.contains(input))
        known[input] = spoilt(*signature.result, input, wantAt(reference, input));
      for (size_t part = 0; part < signature.resultParts(); ++part) {
        const Bits bits = known[input].part(part);
        std::memcpy(static_cast<char *>(results) + (i * signature.resultBytes()) + (part * bytes), &bits, bytes);
      }
    }
  }

private:
  Reference reference;
  std::map<Input, Number> known;
};

std::vector<Tally> talliesOf(const Cell &cell, Kernel &kernel, const InputSet &inputs, OracleMode mode) {
  std::vector<CompiledCell> cells;
  for (const Part part :
       cell.signature.givesComplex ? std::vector{Part::Real, Part::Imaginary, Part::Norm} : std::vector{Part::Whole})
    cells.push_back({.kernel = &kernel, .part = part});
  Reference reference = referenceFor(cell, mode);
  Sweep sweep(reference, cells);
  sweep.run(inputs, 0, inputs.size());
  std::vector<Tally> tallies(cells.size());
  for (size_t i = 0; i < tallies.size(); ++i)
    tallies[i] = sweep.tally(i);
  return tallies;
}

void expectSameTallies(const std::string &op, InputKind kind, uint64_t samples) {
  for (const char *type : {"f16", "bf16", "f32"}) {
    const Cell cell = cellOf(op, type);
    SpoiltKernel kernel(cell);
    const InputSet inputs(cell, {.kind = type == std::string("f32") ? InputKind::Auto : kind, .samples = samples});
    const std::vector<Tally> fast = talliesOf(cell, kernel, inputs, OracleMode::Auto);
    const std::vector<Tally> plain = talliesOf(cell, kernel, inputs, OracleMode::Mpfr);
    for (size_t entry = 0; entry < fast.size(); ++entry) {
      EXPECT_TRUE(fast[entry] == plain[entry]) << type << ", entry " << entry;
      EXPECT_EQ(fast[entry].undecided, 0U) << type;
      EXPECT_TRUE(decodeTally(encodeTally(fast[entry])) == fast[entry]) << type << ", entry " << entry;
    }
  }
}

class EachComplexOp : public testing::TestWithParam<std::string> {
protected:
  static std::string op() { return std::string(complexPrefix) + GetParam(); }
};

TEST_P(EachComplexOp, TheFastReferenceGivesTheTallyOfMpc) { expectSameTallies(op(), InputKind::Sampled, 2000); }
TEST_P(EachComplexOp, TheFastReferenceGivesTheTallyOfMpcAtLength) { expectSameTallies(op(), InputKind::Auto, 200000); }

TEST_P(EachComplexOp, AKernelOfThatOpMeansWhatTheOpDoes) {
  const Op &row = findOp(op());
  if (row.isNamedFunction())
    return;
  for (const char *type : {"f32", "f64"}) {
    const Cell bare = cellOf(op(), type);
    std::vector<std::string> types = bare.signature.labels();
    const std::string result = types.back();
    types.pop_back();
    const bool isBinary = types.size() > 1;
    Compiler compiler;
    const KernelText text(
        fmt::format("func.func @f(%a: {}{}) -> {} {{\n%r = \"{}\"(%a{}) : ({}) -> {}\nreturn %r : {}\n}}", types[0],
                    isBinary ? ", %b: " + types[1] : "", result, op(), isBinary ? ", %b" : "", joined(types, ", "),
                    result, result));
    const std::vector<Input> inputs = allOf(InputSet(bare, {.samples = 300}));
    for (const Reading reading : {Reading::Reals, Reading::Stepwise}) {
      Reference ofOp = referenceFor(bare, OracleMode::Mpfr);
      const Cell kernel = text.cell(compiler, reading);
      for (const Part part : {Part::Real, Part::Imaginary}) {
        Reference own = referenceFor(bare.signature.givesComplex ? kernel.entry(part) : kernel);
        size_t judged = 0;
        size_t tried = 0;
        for (size_t i = 0; i < inputs.size(); i += inputs.size() / 150, ++tried) {
          const Number want = wantAt(ofOp, inputs[i]);
          auto [got, expected] = own.attempt(inputs[i], want);
          const Verdict verdict = own.judge(inputs[i], expected, got);
          judged += verdict.skipped ? 0 : 1;
          EXPECT_FALSE(verdict.special || verdict.wrong) << joined(operandTexts(bare.signature, inputs[i]), " ") << " "
                                                         << partName(part) << " " << readingName(reading);
        }
        EXPECT_GT(judged, tried / 3);
      }
    }
  }
}

std::vector<std::string> complexNames() {
  std::vector<std::string> names;
  for (const Op &op : complexOps())
    names.push_back(op.complex->name);
  return names;
}

INSTANTIATE_TEST_SUITE_P(Complex, EachComplexOp, testing::ValuesIn(complexNames()), parameterName);

/// |got - exact| in ulps of |exact|, in MPFR.
double plainNorm(const Format &format, const ComplexValue &exact, Number got) {
  constexpr mpfr_prec_t precision = 2400;
  std::array errors{BigFloat(precision), BigFloat(precision)};
  bool hasInfinity = false;
  for (size_t part = 0; part < 2; ++part) {
    mpfr_sub_d(errors[part].get(), exact.parts[part].value.get(), format.toDouble(got.part(part)), MPFR_RNDN);
    // It has a figure, so this part is right.
    if (format.isInfinite(got.part(part)) || mpfr_number_p(exact.parts[part].value.get()) == 0) {
      mpfr_set_zero(errors[part].get(), 1);
      hasInfinity = true;
    }
  }
  BigFloat size(precision);
  mpfr_hypot(size.get(), exact.parts[0].value.get(), exact.parts[1].value.get(), MPFR_RNDZ);
  const int exponent = mpfr_zero_p(size.get()) ? format.minExponent() : static_cast<int>(mpfr_get_exp(size.get())) - 1;
  mpfr_hypot(size.get(), errors[0].get(), errors[1].get(), MPFR_RNDN);
  BigFloat ulps(53);
  ulps.roundToOdd(mpfr_mul_2si(ulps.get(), size.get(),
                               -format.unitExponent(hasInfinity ? format.maxExponent() : exponent), MPFR_RNDZ));
  return mpfr_get_d(ulps.get(), MPFR_RNDZ);
}

TEST(Norm, IsTheDistanceInUlpsOfTheExactModulus) {
  size_t judged = 0;
  for (const char *op : {"complex.mul", "complex.sqrt", "complex.div", "complex.log"}) {
    for (const char *type : {"f16", "f32", "f64"}) {
      const Cell cell = cellOf(op, type).entry(Part::Norm);
      const Format &format = *cell.signature.result;
      Reference reference = referenceFor(cell);
      for (const Input &input : allOf(InputSet(cell, {.kind = InputKind::Sampled, .samples = 1500}))) {
        const Number given = spoilt(format, input, wantAt(reference, input));
        auto [got, expected] = reference.attempt(input, given);
        const Verdict verdict = reference.judge(input, expected, got);
        if (!verdict.ulp)
          continue;
        const ComplexValue exact = findOp(op).complex->value(exactOperands(cell.signature, input).data(), 1200);
        EXPECT_EQ(*verdict.ulp, keptFigure(plainNorm(format, exact, given)))
            << op << " " << joined(operandTexts(cell.signature, input), " ");
        ++judged;
      }
    }
  }
  EXPECT_GT(judged, 10000U);
}

} // namespace
} // namespace ulpscope
