#include "drivers/kernels/ports.h"

#include "core/error.h"
#include "core/limits.h"
#include "drivers/toolchain/context.h"
#include "drivers/toolchain/ir_facts.h"

#include <fmt/format.h>

namespace ulpscope {
namespace {

Port portOf(mlir::Type type) {
  Port port{.format = partFormatOf(type), .isComplex = holdsComplex(type)};
  llvm::raw_string_ostream(port.type) << type;
  if (mlir::isa<mlir::VectorType>(type))
    port.kind = Port::Kind::Vector;
  if (mlir::isa<mlir::TensorType>(type))
    port.kind = Port::Kind::Tensor;
  if (mlir::isa<mlir::BaseMemRefType>(type))
    port.kind = Port::Kind::Memref;
  if (const auto shaped = mlir::dyn_cast<mlir::ShapedType>(type); shaped && shaped.hasRank())
    port.shape = shaped.getShape();
  for (size_t i = 0; i < std::min<size_t>(port.shape.size(), 64); ++i)
    port.dynamicDimensions |= static_cast<uint64_t>(mlir::ShapedType::isDynamic(port.shape[i])) << i;
  return port;
}

bool isPlainlyLaidOut(mlir::Type type) {
  const auto vector = mlir::dyn_cast<mlir::VectorType>(type);
  const auto memref = mlir::dyn_cast<mlir::MemRefType>(type);
  const auto shaped = mlir::dyn_cast<mlir::ShapedType>(type);
  if (vector)
    return !vector.isScalable() && std::cmp_less_equal(vector.getNumElements(), limits::vectorLanes);
  return partFormatOf(type) != nullptr && (!shaped || shaped.hasRank()) && (!memref || memref.getLayout().isIdentity());
}

/// The size that another port of this rank has there, or else an odd one, so that a vectorised loop has a remainder.
void chooseSizes(std::vector<Port> &ports) {
  long mostDynamic = 0;
  for (const Port &port : ports)
    mostDynamic = std::max(mostDynamic, std::ranges::count(port.shape, mlir::ShapedType::kDynamic));
  const int64_t usual = std::array{1, 1027, 37, 11, 5, 3}[std::min(mostDynamic, 5L)];
  const std::vector<Port> given = ports;
  for (Port &port : ports) {
    for (size_t dimension = 0; dimension < port.shape.size(); ++dimension) {
      if (!mlir::ShapedType::isDynamic(port.shape[dimension]))
        continue;
      const auto hasSize = [&](const Port &other) {
        return other.shape.size() == port.shape.size() && other.shape[dimension] > 1;
      };
      const auto other = std::ranges::find_if(given, hasSize);
      port.shape[dimension] = other != given.end() ? other->shape[dimension] : usual;
    }
  }
}

} // namespace

WrittenKernel describePorts(mlir::func::FuncOp function, std::optional<unsigned> output, uint64_t mostElements) {
  WrittenKernel written{.returnsResult = !output};
  llvm::SmallVector<mlir::Type> types(function.getArgumentTypes());
  llvm::append_range(types, function.getResultTypes());
  std::ranges::transform(types, std::back_inserter(written.ports), portOf);
  written.ports.at(output.value_or(types.size() - 1)).holdsResult = true;
  chooseSizes(written.ports);
  for (size_t i = 0; i < types.size(); ++i) {
    const Port &port = written.ports[i];
    const double elements = std::accumulate(port.shape.begin(), port.shape.end(), 1.0, std::multiplies());
    if (!isPlainlyLaidOut(types[i]) || elements == 0 || elements > static_cast<double>(mostElements))
      written.obstacle =
          fmt::format("needs a rank, a plain layout, and from 1 to {} elements or {} lanes, which {} has not",
                      mostElements, limits::vectorLanes, port.type);
  }
  return written;
}

Signature signatureOf(mlir::func::FuncOp function) {
  const std::string place = placeOf(function.getLoc());
  const size_t operands = function.getNumArguments() + llvm::count_if(function.getArgumentTypes(), holdsComplex);
  if (operands == 0 || operands > maxOperands)
    throw UserError("{}: a kernel has one to {} operands{}, and this has {}; make the others constants", place,
                    maxOperands, operands == function.getNumArguments() ? "" : ", where a complex one counts twice",
                    operands);
  const auto checked = [&](mlir::Type type, bool isResult) {
    const Format *format = partFormatOf(type);
    if (format != nullptr && (isResult || !format->isBoolean()))
      return format;
    std::string text;
    llvm::raw_string_ostream(text) << type;
    throw UserError("{}: a kernel's {} cannot be {}; see `ulpscope list types`", place, isResult ? "result" : "operand",
                    text);
  };
  const mlir::Type result = function.getResultTypes()[0];
  Signature signature{.result = checked(result, true), .givesComplex = holdsComplex(result)};
  for (const mlir::Type type : function.getArgumentTypes())
    signature.addOperand(*checked(type, false), holdsComplex(type));
  return signature;
}

} // namespace ulpscope
