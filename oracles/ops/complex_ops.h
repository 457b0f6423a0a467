// The table of the complex dialect's ops, and of the complex named functions.
#pragma once

#include "oracles/ops/complex_values.h"
#include "oracles/ops/ops.h"

namespace ulpscope {

/// Each row's name begins with it.
constexpr std::string_view complexPrefix = "complex.";

/// Its formulas are in the parts of its operands: x + iy, and z + iw or the integer z.
struct ComplexFunction {
  /// A branch cut along an axis. One whose ends are equal is a pole.
  struct Cut {
    bool isImaginary = false;
    Interval ends;
  };

  std::string name;
  /// What C calls it for `double complex`, or would.
  std::string inC;
  Op::Shape shape = Op::Shape::Complex;
  size_t arity = 2;
  complex::Function *value = nullptr;
  /// A formula for each part of the result, without cancellation where that can be had. They give the fast reference,
  /// and the value of a kernel's step whose operands are not exact.
  std::vector<std::string> parts;
  /// A formula for |f|, where the parts cannot show on which side of 1 that lies.
  std::string modulus;
  /// The formulas hold for finite operands, where this does.
  std::string condition;
  /// Of its first operand.
  std::vector<Cut> cuts;
  /// Each part of the result comes of that part of the operands alone, by one operation of IEEE 754.
  bool isPartwise = false;
  /// Only for one that is no op of MLIR.
  std::string definition;
};

const std::vector<Op> &complexOps();
/// By its own name, or by C's. Null if there is none.
const Op *complexOpNamed(std::string_view name);

/// As `ComplexFunction::value` takes them.
std::vector<BigFloat> exactOperands(const Signature &signature, const Input &input);

/// The rows for steps of a program that give one part of a complex op, and those that their formulas call.
std::vector<Op> complexSteps();
/// The name of such a row, as "csqrt.re". `part` is 0 or 1.
std::string stepNameOf(const ComplexFunction &function, size_t part);

} // namespace ulpscope
