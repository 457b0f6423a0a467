#include "drivers/kernels/scramble.h"

#include "drivers/kernels/op_kinds.h"
#include "drivers/toolchain/ir_facts.h"

#include <llvm/Support/xxhash.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Complex/IR/Complex.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/Transforms/RegionUtils.h>

namespace ulpscope {
namespace {

namespace arith = mlir::arith;
using mlir::Operation;
using mlir::Type;
using mlir::Value;

bool holdsFloats(Type type) { return mlir::isa<mlir::FloatType>(mlir::getElementTypeOrSelf(type)); }
bool holdsIndices(Type type) { return mlir::getElementTypeOrSelf(type).isIndex(); }
bool holdsNoNumbers(Type type) {
  return !mlir::getElementTypeOrSelf(type).isSignlessIntOrIndexOrFloat() && !holdsComplex(type);
}

/// With the values that its regions take from outside.
llvm::SmallVector<Value> inputsOf(Operation *op) {
  llvm::SmallVector<Value> inputs(op->getOperands());
  mlir::visitUsedValuesDefinedAbove(op->getRegions(), [&](mlir::OpOperand *use) { inputs.push_back(use->get()); });
  return inputs;
}

bool callsOutside(Operation *op) {
  auto call = mlir::dyn_cast<mlir::func::CallOp>(op);
  return call && mlir::SymbolTable::lookupNearestSymbolFrom<mlir::func::FuncOp>(op, call.getCalleeAttr()).isExternal();
}

bool computes(Operation *op) {
  const bool onlyPassesOn = op->hasTrait<mlir::OpTrait::ConstantLike>() ||
                            op->hasTrait<mlir::OpTrait::IsTerminator>() || mlir::isa<arith::SelectOp>(op) ||
                            nameOf(op) == "scf.if";
  const auto isNoNumber = [](Value value) { return holdsNoNumbers(value.getType()); };
  if (onlyPassesOn || hasType(op, holdsNoNumbers) || llvm::any_of(inputsOf(op), isNoNumber))
    return false;
  return isMapped(op) || (op->getNumResults() != 0 && isPureScalarCode(op)) || callsOutside(op);
}

/// Tells the ops that compute on elements from those that compute sizes and indices, which must stay as they are.
class Finder {
public:
  explicit Finder(mlir::ModuleOp module) {
    module.walk<mlir::WalkOrder::PreOrder>([&](Operation *op) { return visit(op); });
  }

  std::vector<Operation *> computing;
  /// They print or assert, which on scrambled values means nothing.
  std::vector<Operation *> observing;

private:
  mlir::WalkResult visit(Operation *op) {
    const std::string name = nameOf(op);
    if (name == "cf.assert" || name == "vector.print")
      observing.push_back(op);
    const auto isSize = [&](Value value) { return sizes.contains(value); };
    const bool isOfElements = hasType(op, holdsFloats) || hasType(op, holdsComplex) || name.starts_with("math.");
    if (name.ends_with(".dim") || (!isOfElements && llvm::any_of(op->getOperands(), isSize))) {
      sizes.insert_range(op->getResults());
    } else if ((isOfElements || !hasType(op, holdsIndices)) && computes(op)) {
      computing.push_back(op);
      return mlir::WalkResult::skip();
    }
    return mlir::WalkResult::advance();
  }

  llvm::DenseSet<Value> sizes;
};

/// It is the same for an op on tensors or vectors, and for its scalar op.
uint64_t keyOf(Operation *op, unsigned result) {
  std::string text = scalarNameOf(op) + std::to_string(result);
  for (const mlir::NamedAttribute attribute : op->getAttrDictionary())
    if (attribute.getName() != "fastmath")
      text += textOf(attribute.getValue());
  return llvm::xxh3_64bits(text);
}

/// Writes integer code on scalars, or on vectors of one shape.
class Hasher {
public:
  Hasher(mlir::OpBuilder &builder, mlir::Location place, Type result)
      : builder(builder), place(place), result(result), word(integers(64)) {}

  Value hash(uint64_t key, mlir::ValueRange inputs) {
    if (const auto complex = mlir::dyn_cast<mlir::ComplexType>(result)) {
      Hasher part(builder, place, complex.getElementType());
      const Value real = part.hash(key, inputs);
      const Value imaginary = part.hash(~key, inputs);
      return mlir::complex::CreateOp::create(builder, place, result, real, imaginary);
    }
    // Odd, so that the product loses nothing.
    constexpr uint64_t spread = 0x9e3779b97f4a7c15;
    Value state = constant(key);
    for (const Value input : partsOf(inputs)) {
      state = arith::XOrIOp::create(builder, place, state, wordOf(input));
      state = arith::MulIOp::create(builder, place, state, constant(spread));
      const Value upperHalf = arith::ShRUIOp::create(builder, place, state, constant(32));
      state = arith::XOrIOp::create(builder, place, state, upperHalf);
    }
    if (holdsIndices(result))
      return arith::IndexCastOp::create(builder, place, result, state);
    const Value bits = resized(state, widthOf(result));
    return holdsFloats(result) ? arith::BitcastOp::create(builder, place, result, bits) : bits;
  }

private:
  static unsigned widthOf(Type type) { return mlir::getElementTypeOrSelf(type).getIntOrFloatBitWidth(); }

  llvm::SmallVector<Value> partsOf(mlir::ValueRange values) {
    llvm::SmallVector<Value> parts;
    for (const Value value : values) {
      if (holdsComplex(value.getType())) {
        parts.push_back(mlir::complex::ReOp::create(builder, place, value));
        parts.push_back(mlir::complex::ImOp::create(builder, place, value));
      } else {
        parts.push_back(value);
      }
    }
    return parts;
  }

  Type integers(unsigned width) {
    const Type integer = builder.getIntegerType(width);
    auto vector = mlir::dyn_cast<mlir::VectorType>(result);
    return vector ? Type(vector.clone(integer)) : integer;
  }

  Value constant(uint64_t bits) {
    mlir::TypedAttr value = builder.getI64IntegerAttr(static_cast<int64_t>(bits));
    if (const auto vector = mlir::dyn_cast<mlir::VectorType>(word))
      value = mlir::DenseElementsAttr::get(vector, mlir::Attribute(value));
    return arith::ConstantOp::create(builder, place, value);
  }

  Value resized(Value integer, unsigned width) {
    const unsigned own = widthOf(integer.getType());
    if (own > width)
      return arith::TruncIOp::create(builder, place, integers(width), integer);
    return own < width ? arith::ExtUIOp::create(builder, place, integers(width), integer) : integer;
  }

  Value wordOf(Value value) {
    if (holdsIndices(value.getType()))
      return arith::IndexCastOp::create(builder, place, word, value);
    if (holdsFloats(value.getType()))
      value = arith::BitcastOp::create(builder, place, integers(widthOf(value.getType())), value);
    return resized(value, 64);
  }

  mlir::OpBuilder &builder;
  mlir::Location place;
  Type result;
  Type word;
};

Value scrambled(mlir::OpBuilder &builder, mlir::OpResult result) {
  Operation *op = result.getOwner();
  const mlir::Location place = op->getLoc();
  const uint64_t key = keyOf(op, result.getResultNumber());
  const llvm::SmallVector<Value> inputs = inputsOf(op);
  const auto tensor = mlir::dyn_cast<mlir::RankedTensorType>(result.getType());
  if (!tensor)
    return Hasher(builder, place, result.getType()).hash(key, inputs);
  const Type element = tensor.getElementType();
  const auto body = [&](mlir::OpBuilder &inside, mlir::Location /*place*/, mlir::ValueRange elements) {
    const Value hash = Hasher(inside, place, element).hash(key, elements.take_front(inputs.size()));
    mlir::linalg::YieldOp::create(inside, place, hash);
  };
  const Value room =
      mlir::tensor::EmptyOp::create(builder, place, mlir::tensor::getMixedSizes(builder, place, inputs[0]), element);
  return mlir::linalg::MapOp::create(builder, place, inputs, room, body)->getResult(0);
}

} // namespace

void scramble(mlir::ModuleOp module) {
  module.getContext()
      ->loadDialect<arith::ArithDialect, mlir::complex::ComplexDialect, mlir::linalg::LinalgDialect,
                    mlir::tensor::TensorDialect>();
  const Finder found(module);
  for (Operation *op : found.observing)
    op->erase();
  for (Operation *op : found.computing) {
    mlir::OpBuilder builder(op);
    for (mlir::OpResult result : op->getResults())
      result.replaceAllUsesWith(scrambled(builder, result));
    op->erase();
  }
}

} // namespace ulpscope
