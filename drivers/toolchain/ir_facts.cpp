#include "drivers/toolchain/ir_facts.h"

#include "core/complex_number.h"
#include "core/text.h"

#include <mlir/IR/BuiltinAttributes.h>
#include <mlir/IR/BuiltinTypes.h>
#include <mlir/IR/SymbolTable.h>
#include <mlir/IR/TypeUtilities.h>

namespace ulpscope {
namespace {

std::string textOf(mlir::Type type) {
  std::string text;
  llvm::raw_string_ostream(text) << type;
  return text;
}

/// Printing a type is slow, and a module has few.
class Census {
public:
  OpUse useOf(mlir::Operation &op) {
    OpUse use{.name = op.getName().getStringRef().str(), .symbol = symbolOf(op)};
    std::vector<std::string> operandTypes;
    for (const mlir::Type type : op.getOperandTypes()) {
      note(type, use);
      if (!contains(operandTypes, known[type].text))
        operandTypes.push_back(known[type].text);
    }
    use.operandTypes = joined(operandTypes, ", ");
    for (const mlir::Type type : op.getResultTypes())
      note(type, use);
    use.type = op.getNumOperands() != 0 ? known[op.getOperandTypes()[0]].format : nullptr;
    if ((use.type == nullptr || !use.type->isFloat()) && op.getNumResults() != 0)
      use.type = known[op.getResultTypes()[0]].format;
    for (mlir::Region &region : op.getRegions())
      for (mlir::Block &block : region)
        for (const mlir::Type type : block.getArgumentTypes())
          note(type, use);
    return use;
  }

private:
  struct Facts {
    std::string text;
    const Format *format = nullptr;
  };

  void note(mlir::Type type, OpUse &use) {
    if (!known.contains(type))
      known[type] = {textOf(type), partFormatOf(type)};
    if (const Format *format = known[type].format)
      use.formats.insert(format);
    if (const auto vector = mlir::dyn_cast<mlir::VectorType>(type))
      use.lanes.insert(vector.getNumElements());
    use.touchesMemory |= mlir::isa<mlir::BaseMemRefType>(type);
    use.touchesTensors |= mlir::isa<mlir::TensorType>(type);
  }

  llvm::DenseMap<mlir::Type, Facts> known;
};

} // namespace

const Format *formatOf(mlir::Type type) { return formatNamed(textOf(mlir::getElementTypeOrSelf(type))); }

bool holdsComplex(mlir::Type type) { return mlir::isa<mlir::ComplexType>(mlir::getElementTypeOrSelf(type)); }

const Format *partFormatOf(mlir::Type type) {
  const auto complex = mlir::dyn_cast<mlir::ComplexType>(mlir::getElementTypeOrSelf(type));
  const Format *format = formatOf(complex ? complex.getElementType() : type);
  return complex && format != nullptr && !suitsComplex(*format) ? nullptr : format;
}

std::optional<Bits> splatBits(mlir::Attribute attribute) {
  if (const auto splat = mlir::dyn_cast_or_null<mlir::SplatElementsAttr>(attribute))
    attribute = splat.getSplatValue<mlir::Attribute>();
  if (const auto real = mlir::dyn_cast_or_null<mlir::FloatAttr>(attribute))
    return real.getValue().bitcastToAPInt().tryZExtValue();
  if (const auto integer = mlir::dyn_cast_or_null<mlir::IntegerAttr>(attribute))
    return integer.getValue().tryZExtValue();
  return std::nullopt;
}

std::string symbolOf(mlir::Operation &op) {
  const auto name = op.getAttrOfType<mlir::StringAttr>(mlir::SymbolTable::getSymbolAttrName());
  return name ? name.str() : "";
}

OpUse useOf(mlir::Operation &op) { return Census().useOf(op); }

std::vector<OpUse> usesIn(mlir::Operation *root) {
  Census census;
  std::vector<OpUse> uses;
  root->walk([&](mlir::Operation *op) { uses.push_back(census.useOf(*op)); });
  return uses;
}

} // namespace ulpscope
