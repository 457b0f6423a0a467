// Says what is right for an op's inputs: by a fast reference where its error bound settles that, else by MPFR.
#pragma once

#include "core/program.h"
#include "oracles/ops/gap.h"
#include "oracles/ops/ops.h"
#include "oracles/reference/expected_slice.h"
#include <memory>
#include <numbers>

namespace ulpscope {

enum class OracleMode : uint8_t { Auto, Mpfr };

class ComplexReference;

class Reference {
public:
  /// An input is skipped where it, or its right result, breaks a promise.
  Reference(Op op, Signature signature, OracleMode mode = OracleMode::Auto, Rounding rounding = Rounding::NearestEven,
            Promises promises = {});
  /// For the op's own signature in this type.
  Reference(const Op &op, const Format &type, OracleMode mode = OracleMode::Auto)
      : Reference(op, op.signature(type), mode) {}

  /// For one entry of a complex result. What it expects of an input alone is, for a norm, that of the real part.
  Reference(const std::shared_ptr<ComplexReference> &whole, Part part);

  /// Null unless the result is complex.
  const std::shared_ptr<ComplexReference> &complex() const { return complexParts; }
  Part part() const { return entry; }
  /// Whether fast-math flags leave some inputs unjudged.
  bool rulesInputsOut() const { return excludesNaN || excludesInfinity || meaning.isRuledOut; }
  const Op &op() const { return meaning; }
  const Signature &signature() const { return formats; }
  OracleMode mode() const { return oracle; }
  bool roundsToNearestEven() const { return rounding == Rounding::NearestEven; }
  /// No correctly rounded result is further off, in ULP.
  double roundingError() const {
    constexpr double aboveRootOfTwo = std::numbers::sqrt2 + 1e-4;
    return (isToNearest(rounding) ? 0.5 : 1) * (entry == Part::Norm ? aboveRootOfTwo : 1);
  }
  /// How many evaluations have gone to MPFR.
  uint64_t mpfrCalls() const { return calls; }

  /// A caller that takes `Tentative` answers must ask `decideFor` about each result that is not `want`.
  enum class Answers : uint8_t { Final, Tentative };

  void expect(const InputSlice &inputs, ExpectedSlice &expected, Answers answers = Answers::Final);
  void expect(std::span<const Input> inputs, std::span<Expected> expected);
  Expected expect(const Input &input);

  // For the inputs of one operand from `first` to `last`, which are finite, not zero, and lie in one binade.
  /// Only if `want` is NaN, overflows or vanishes for them all, or none has an answer.
  std::optional<Expected> flatOver(Bits first, Bits last);
  /// Of `want` from the exact value. It is known only where `want` is constant, or follows the input.
  Gap errorOver(Bits first, Bits last);

  /// What is judged of any result, real or complex, and what is expected of that.
  Attempt attempt(const Input &input, Number got);
  std::vector<Attempt> attempts(std::span<const Input> inputs, std::span<const Number> results);
  /// Whether `decideFor` could change what is expected.
  bool dependsOn(const Expected &expected, Bits got) const;
  /// What is expected of this result: it may have a sign that is as right, or be one for which a doubt does not matter.
  Expected decideFor(const Input &input, const Expected &expected, Bits got);
  /// The kept figure, for finite `got` and `want`. May sharpen `expected`, for the next lowering's sake.
  double figure(const Input &input, Expected &expected, Bits got);
  Verdict judge(const Input &input, Expected &expected, Bits got);
  Verdict judge(const Input &input, Bits got);
  /// |got - exact| to the nearest double, for finite `got` and `want`. It may stop at any bound that is under `floor`.
  double absoluteError(const Input &input, const Expected &expected, Bits got, double floor = 0);
  /// Whether |got - exact| <= absolute + relative · |exact|, for finite `got` and `want`.
  bool isClose(const Input &input, const Expected &expected, Bits got, double absolute, double relative = 0);

  /// The real value, rounded to odd.
  BigFloat exactValue(const Input &input, mpfr_prec_t precision);
  /// The same, of the answer that has been decided on.
  BigFloat exactValue(const Input &input, const Expected &expected, mpfr_prec_t precision);

private:
  // The fast references, in fast_reference.cpp.
  struct Slices;
  Slices &scratchSlices();
  void expectQuickly(const InputSlice &inputs, ExpectedSlice &expected, Answers answers);
  void estimateSlice();
  /// For an input of the slice, whatever its estimate.
  std::optional<Expected> fromSlice(size_t place) const;
  std::optional<Expected> fromExtended(long double value) const;
  /// Whether it says on which side of the nearest number of the type the value lies.
  bool tellsSide(const Estimate &estimate, double offset, double doubt) const;
  /// The estimate is of the value times 2^lift.
  std::optional<Expected> fromEstimate(const Estimate &estimate, int lift = 0) const;
  /// For a value that is not zero, and so small that it changes no figure.
  std::optional<Expected> vanishing(double sign) const;

  /// Where it hugs a power of two, on an unknown side.
  std::optional<Expected> tentatively(const Estimate &estimate) const;

  // What has been learnt of whole binades, in range_reference.cpp.
  struct Binades;
  /// Null unless the meaning has a curve that may be used.
  Binades *binades();
  std::optional<Expected> fromBinade(const Input &input);
  /// The bound of `errorOver`. It is worked out only once it has been asked for often.
  double errorBoundInBinade(const Input &input);
  void markNearlyExact(const InputSlice &inputs, ExpectedSlice &expected);

  /// For a zero, an infinity or a NaN.
  Expected exactly(double value) const;
  /// `known` is what a fast reference says.
  Expected settle(const Input &input, const std::optional<Expected> &known);
  Expected fromMpfr(const Input &input, bool isFromBelow = false);
  /// The same, but zeros, infinities and NaNs, which samples repeat, are worked out once for an op of one operand.
  Expected fromMpfrOnce(const Input &input);
  Expected fromDiscrete(const Input &input) const;
  /// Of the value in `working`, which it spoils.
  Expected fromWorkingValue(bool isExact);
  /// From `expected`, which is of the value whose nearest is `units` ulps from zero.
  Expected rounded(bool negative, uint64_t units, Expected expected) const;
  /// Returns whether `out` is exact. `isFromBelow` says which derivative is meant at a kink.
  bool evaluate(const Input &input, BigFloat &out, bool isFromBelow = false);
  /// The same, but it lets `EitherZero` pass.
  bool evaluateWithSign(const Input &input, BigFloat &out, bool isFromBelow);
  /// IEEE 754 makes x - x negative when it rounds downward, and MPFR is asked to round towards zero.
  void signCancelledSum(BigFloat &zero);
  Expected decideKink(const Input &input, Bits got);
  Expected decideDoubt(const Input &input, const Expected &undecided, Bits got);
  void addOperandFacts(const Input &input, Expected &expected) const;
  double exactFigure(const Input &input, const Expected &expected, Bits got);

  Op meaning;
  Signature formats;
  OracleMode oracle;
  Rounding rounding;
  bool excludesNaN;
  bool excludesInfinity;
  /// Whether `Op::batch` is precise enough for these formats.
  bool usesBatch;

  uint64_t calls = 0;
  /// Of the latest evaluation.
  bool hasMetKink = false;
  std::array<BigFloat, maxOperands> operands;
  BigFloat working;
  /// Scratch space, which copies may share.
  std::shared_ptr<Slices> scratch;
  std::shared_ptr<Binades> ofBinades;
  std::map<Bits, Expected> ofIrregular;
  std::shared_ptr<ComplexReference> complexParts;
  Part entry = Part::Whole;
};

} // namespace ulpscope
