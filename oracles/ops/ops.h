// The table of ops: what each one means, and what makes it quick to judge and worth probing.
#pragma once

#include "core/big_float.h"
#include "core/format.h"
#include "core/interval.h"
#include "oracles/ops/estimate.h"
#include "oracles/ops/precise_math.h"

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

namespace ulpscope {

using OperandSlices = std::array<Slice<double>, maxOperands>;

/// Operands, and the estimates that a closed form replaces where it holds.
struct FormSlice {
  const OperandSlices &x;
  /// Not zero where every operand is finite and not zero. The other places are left alone.
  const Slice<double> &areRegular;
  size_t count;
  Estimates &estimates;
};

/// `count` results from the first two operands, in double precision.
using BatchFunction = void (*)(const double *x, const double *y, double *out, size_t count);

class Curve;
struct BallStep;
struct ComplexFunction;
struct TailStep;
struct Brackets;
using BracketOperands = std::array<const Brackets *, maxOperands>;

/// Thrown by `Op::exact` when no precision that it tried made the value certain.
struct Undecided : std::exception {
  /// If they are known: two numbers between which the value lies.
  std::vector<BigFloat> ends;
};

/// Thrown by `Op::exact` when the value is taken for zero, and so has no sign that could be told.
struct EitherZero : std::exception {};

/// Thrown by a meaning for an input that has no defined answer.
struct NoAnswer : std::exception {};
/// The same where that is the fault of a kernel's own step, such as a cast to an integer that cannot hold the value.
struct Poison : NoAnswer {};
/// Thrown by a derivative where it may have one value from above and another from below.
struct Kink : NoAnswer {};

struct Op {
  /// Those from `Narrowing` on are conversions, whose result type is chosen apart. The scaled ones take a scale too.
  enum class Shape : uint8_t {
    Float,
    FloatAndInteger,
    Classification,
    Integer,
    Complex,
    ComplexAndInteger,
    ComplexToReal,
    RowToNumber,
    RowToRow,
    Narrowing,
    Widening,
    ToInteger,
    FromInteger,
    ScaledNarrowing,
    ScaledWidening
  };
  /// Where the op's own hard inputs lie, beyond those of any op.
  enum class Trait : uint8_t { None, Sine, Cosine, Tangent, Rounding, Power, Product, Bounds, Plane };

  /// What a step of a program is, where its value at points does not tell all that is needed.
  enum class Role : uint8_t {
    None,
    Sum,
    Logarithm,
    ErrorFunction,
    Maximum,
    Minimum,
    Remainder,
    Product,
    /// Of integers. The code may trap where it is undefined.
    Division,
    /// It takes the sign of its second operand.
    SignCopy,
    Shift,
    /// It hands its operand's bits on, in another type.
    Carrier,
  };

  /// In each operand, while the others are held. The block path and the enclosures rely on it.
  enum class Monotony : uint8_t {
    Unknown,
    EachSideOfZero,
    Everywhere,
    /// That of a sine, cosine or tangent: on each side of zero up to 1, and then between the multiples of π/2.
    Periodic,
  };

  std::string name;
  /// Empty for a named function.
  std::string dialect = "math";
  /// As MLIR's generic form has them, by name.
  std::map<std::string, std::string> attributes;
  /// A complex operand counts twice.
  size_t arity = 1;
  Shape shape = Shape::Float;
  Trait trait = Trait::None;
  Role role = Role::None;
  /// For an op with several results, the ops that give each.
  std::vector<std::string> results;

  /// Of a named function, for a person.
  std::string definition;

  // The meaning. An op has one of `formula`, `exact`, `discrete` and `exactIn`.
  std::string formula;
  /// Stands for them all in a function of a row that only combines its values by this op.
  std::string reducesBy;
  /// Rounds the real value towards zero, and returns MPFR's ternary value.
  std::function<int(mpfr_ptr out, const BigFloat *operands)> exact;
  std::function<Bits(const Signature &signature, const Input &input)> discrete;
  /// Stands for them all in the row of a complex op or function.
  const ComplexFunction *complex = nullptr;
  /// Stands for `exact` in a row whose value depends on the formats.
  int (*exactIn)(const Signature &signature, mpfr_ptr out, const BigFloat *operands) = nullptr;
  /// The same on balls, for an op that can take a value out of MPFR's range or bring one back.
  void (*ball)(const BallStep &step) = nullptr;
  /// The same on a head and a tail, for an op whose value can hug an exact number.
  bool (*tail)(const TailStep &step) = nullptr;
  /// Whether an input has no defined answer.
  bool (*undefined)(const Signature &signature, const Input &input) = nullptr;
  /// That needs no asking where every operand is finite and not zero.
  bool isDefinedWhereRegular = false;
  /// A kernel that gives it such operands is at fault.
  bool isPoisonWhereUndefined = false;
  /// The result is always representable, so any error at all is a fault.
  bool isExact = false;
  /// Its definition asks for `want` itself, as that of a cast or a sum does.
  bool isCorrectlyRounded = false;
  /// Asked where a result has the wrong sign and no other fault: whether either sign is right.
  std::function<bool(const Signature &signature, const Input &input)> hasEitherSign;
  /// Of a part of a complex result: whether any infinity is right, which is a value with one infinite part at least.
  std::function<bool(const Input &input)> takesAnyInfinity;
  /// Asked where an operand or the result is not finite: whether the flags of a kernel's steps rule that out.
  std::function<bool(const Input &input)> isRuledOut;
  /// Where `want` is a zero, the other one is as right.
  bool hasEitherZero = false;
  /// Of a derivative: they stand for `exact` where that throws `Kink`.
  decltype(exact) exactFromAbove;
  decltype(exact) exactFromBelow;
  /// Of a program: whether code may trap on an input, which then has no answer.
  std::function<bool(const Input &input)> mayTrap;
  /// It can make a number of a NaN beside an infinity or a zero, as `hypot` does.
  bool absorbsNaN = false;
  /// Its integers have no sign.
  bool isUnsigned = false;
  bool takesRoundingMode = false;
  /// Of a maximum or a minimum. Otherwise a NaN loses to a number.
  bool passesNaN = false;
  /// Its value depends on how a float is encoded, so it has none over the reals.
  bool readsEncoding = false;
  /// It can be a step of a program, and no cell's op.
  bool isOnlyAStep = false;
  /// It marks a place that has no plain answer.
  bool alwaysThrows = false;
  /// Of an integer op that can wrap: its result if it did not.
  __int128 (*unwrapped)(__int128 a, __int128 b) = nullptr;

  // Shortcuts, all optional: without one, the work takes a slower path.
  Monotony monotony = Monotony::Unknown;

  // Fast references. They see only finite operands that are not zero.
  /// Within `batchError` for operands of up to 32 bits; exact for all doubles if `isExact`.
  BatchFunction batch = nullptr;
  /// Within `preciseError`, for f64.
  PreciseFunction precise = nullptr;
  /// Within `extendedError`, for the f64 operands that are left.
  long double (*extended)(long double x, long double y) = nullptr;
  /// A closed form that is far more precise than either, where one holds.
  void (*closedForm)(const FormSlice &slice) = nullptr;
  /// As a step of a program, where `batch` at the ends of a bracket is too wide or does not serve.
  Brackets (*brackets)(const Op &op, const BracketOperands &x) = nullptr;
  /// The fast reference of a kernel's own meaning.
  std::function<void(const OperandSlices &x, size_t count, Estimates &out)> estimate;
  /// Of a meaning over the reals that has one operand.
  std::shared_ptr<Curve> curve;
  /// A bound on |f''''| that is monotonic within each binade, for interpolation.
  double (*fourthDerivative)(double x) = nullptr;
  /// The value is never zero, so a fast reference that gives zero has underflowed.
  bool neverZero = false;
  /// For a conversion from f32 to a type that holds its results exactly: those of consecutive inputs, where it is
  /// defined.
  void (*convertConsecutive)(uint32_t first, const Format &result, void *out, size_t count) = nullptr;

  // An op of floats has one of these two or both, unless its `formula` serves.
  /// A formula for the partial derivative by each operand. It is NaN where there is none.
  std::vector<std::string> derivatives;
  /// Of an op with a kink or a jump: a formula for the op itself, whose comparisons turn there. Where that calls the
  /// op, `derivatives` serves.
  std::string pieces;
  /// Its pieces do not meet.
  bool jumps = false;

  // Of a named function.
  /// That of its last operand. Outside it, the value is NaN.
  std::optional<Interval> domain;
  /// Its zeros, turns and kinks, and where libraries change their method.
  std::vector<double> hardPlaces;
  /// IEEE 754 or C says which zero it gives.
  bool fixesSignOfZero = false;
  /// Of a norm: it may be multiplied by the first, and have the second added.
  size_t mostWeights = 0;

  bool isPeriodic() const { return trait == Trait::Sine || trait == Trait::Cosine || trait == Trait::Tangent; }
  bool isExtremum() const { return role == Role::Maximum || role == Role::Minimum; }
  /// Whole operands give a whole value.
  bool keepsWhole() const { return isExact || role == Role::Sum || role == Role::Product; }
  /// "math.exp".
  std::string fullName() const { return isNamedFunction() || isComplex() ? name : dialect + "." + name; }
  bool isMath() const { return dialect == "math"; }
  bool isArith() const { return dialect == "arith"; }
  bool isComplex() const { return complex != nullptr; }
  bool isOfRow() const { return shape == Shape::RowToNumber || shape == Shape::RowToRow; }
  /// As users count its operands.
  size_t wholeArity() const { return isComplex() ? (arity + 1) / 2 : arity; }
  bool isNamedFunction() const { return dialect.empty(); }
  bool isConversion() const { return shape >= Shape::Narrowing; }
  bool takesIntegers() const { return shape == Shape::Integer || shape == Shape::FromInteger; }
  /// As its first operand.
  bool takes(const Format &type) const;
  bool converts(const Format &from, const Format &to) const;
  /// `to` is for a conversion.
  Signature signature(const Format &type, const Format *to = nullptr) const;
};

// `Op::exact` from a function of MPFR.
template <auto Function> int unary(mpfr_ptr out, const BigFloat *x) { return Function(out, x[0].get(), MPFR_RNDZ); }

template <auto Function> int binary(mpfr_ptr out, const BigFloat *x) {
  return Function(out, x[0].get(), x[1].get(), MPFR_RNDZ);
}

/// SLEEF documents 1 ulp (1.5 for erfc), and one ulp is at most 2^-52 of the value.
constexpr double batchError = 0x1p-51;
/// glibc's manual lists at most 5 ulp for these long double functions; this allows 8, each at most 2^-63 of the value.
constexpr double extendedError = 0x1p-60;

/// Those of the math dialect, and then those of arith.
const std::vector<Op> &allOps();
/// Those of the real ops, the real named functions, the complex ones of both kinds, and then those of a row.
std::vector<std::string> opNames();
/// An op or a named function; null if there is none. The name may carry its dialect.
const Op *opNamed(std::string_view name);
const Op &findOp(std::string_view name);
/// What to try, for a name that is near no other.
constexpr const char *adviceOnOps =
    "`ulpscope list ops` has them all, and --spec takes a formula or a kernel of your own";
/// "sin" for "math.sin", and "sincos.cos" for "math.sincos.cos". A complex op keeps its dialect, and any other
/// name stays as it is.
std::string withoutDialect(const std::string &name);

} // namespace ulpscope
