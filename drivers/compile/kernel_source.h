// The MLIR that a cell starts from: a function `@kernel` that applies the op to its arguments.
#pragma once

#include "core/cell.h"
#include "core/format.h"

namespace ulpscope {

struct KernelSource {
  /// Functions, with no module around them unless it is a user's own for `--pipeline`.
  std::string text;
  bool isModule = false;
  Signature signature;
  /// The width of the arguments; 0 if they are scalars. A 2-D vector is flat at the boundary.
  size_t width = 0;
  /// The parts of a complex result are two, as those of a complex operand are two arguments.
  size_t resultCount = 1;
  /// The result that the cell measures.
  size_t resultIndex = 0;

  /// The place of the measured result among those that a sweep stores for an input.
  size_t storedPart() const { return signature.givesComplex ? resultIndex : 0; }
  size_t lanes() const { return std::max<size_t>(width, 1); }
  /// `text`, and then more functions.
  std::string with(const std::string &functions) const;
  /// "f32" or "vector<4xf32>".
  std::string typeOf(const Format &format) const;
  /// `%y:N = func.call @kernel(%x0, ...)`; the measured result is `resultName()`.
  std::string call() const;
  std::string resultName() const;
};

KernelSource kernelSource(const Cell &cell);

/// "vector<2x3xf32>", or the scalar type for an empty shape.
std::string shapedType(const std::vector<int> &shape, const Format &format);
/// An `arith.constant` with these bits, in every lane if it is a vector.
std::string constantOp(const std::vector<int> &shape, const Format &format, Bits bits);
/// The same for a whole operand, whose parts are at its places of `input`.
std::string constantOp(const std::vector<int> &shape, const WholeOperand &operand, const Input &input);
/// Defines `NAME_re` and `NAME_im` as the parts of the complex value `name`, and adds them to `results`.
std::string takeParts(const std::string &name, const Format &format, std::vector<std::string> &results);
/// Defines `name` as the complex operand whose parts are arguments of `@kernel`.
std::string joinParts(const std::string &name, const WholeOperand &operand);
/// The cell's op applied to its whole operands, as in `"math.exp"(%x) : (f32) -> f32`.
std::string opText(const Cell &cell, const std::vector<std::string> &operands);

/// A printed module, with more functions at its end.
std::string withFunctions(const std::string &module, const std::string &functions);

} // namespace ulpscope
