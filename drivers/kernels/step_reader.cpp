#include "drivers/kernels/step_reader.h"

#include "core/rounding.h"
#include "drivers/kernels/stablehlo.h"
#include "drivers/toolchain/ir_facts.h"
#include "oracles/ops/complex_ops.h"
#include "oracles/ops/step_ops.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/IR/Matchers.h>

namespace ulpscope {
namespace {

using Kind = Step::Kind;

Promises promisesOf(mlir::Operation *op) {
  using mlir::arith::FastMathFlags;
  Promises promises{.isExact = op->hasAttr("isExact")};
  if (auto floats = mlir::dyn_cast<mlir::arith::ArithFastMathInterface>(op); floats && floats.getFastMathFlagsAttr()) {
    const FastMathFlags flags = floats.getFastMathFlagsAttr().getValue();
    promises.noNaN = bitEnumContainsAll(flags, FastMathFlags::nnan);
    promises.noInfinity = bitEnumContainsAll(flags, FastMathFlags::ninf);
    promises.noSignedZeros = bitEnumContainsAll(flags, FastMathFlags::nsz);
  }
  if (auto integers = mlir::dyn_cast<mlir::arith::ArithIntegerOverflowFlagsInterface>(op)) {
    promises.noSignedWrap = integers.hasNoSignedWrap();
    promises.noUnsignedWrap = integers.hasNoUnsignedWrap();
  }
  return promises;
}

/// Null if the op has none.
const Op *rowOf(mlir::OpResult result) {
  if (const auto function = result.getOwner()->getAttrOfType<mlir::StringAttr>(standsFor)) {
    const Op *row = opNamed(function.strref());
    return row != nullptr && row->exact && row->arity == result.getOwner()->getNumOperands() ? row : nullptr;
  }
  const mlir::OperationName name = result.getOwner()->getName();
  const Op *row = stepOpNamed(name.stripDialect());
  if (row == nullptr || row->dialect != name.getDialectNamespace())
    return nullptr;
  return row->results.empty() ? row : stepOpNamed(row->results.at(result.getResultNumber()));
}

} // namespace

std::optional<Step> stepFor(mlir::OpResult result) {
  namespace arith = mlir::arith;
  mlir::Operation *op = result.getOwner();
  Step step{.op = rowOf(result), .type = formatOf(result.getType()), .promises = promisesOf(op)};
  if (step.type == nullptr)
    return std::nullopt;
  if (mlir::Attribute constant; mlir::matchPattern(result, mlir::m_Constant(&constant))) {
    const std::optional<Bits> bits = splatBits(constant);
    return bits ? std::optional(Step{.kind = Kind::Constant, .type = step.type, .constant = *bits}) : std::nullopt;
  }
  if (auto rounds = mlir::dyn_cast<arith::ArithRoundingModeInterface>(op); rounds && rounds.getRoundingModeAttr())
    step.rounding = parseRounding(stringifyRoundingMode(rounds.getRoundingModeAttr().getValue()));
  if (auto floats = mlir::dyn_cast<arith::CmpFOp>(op)) {
    step.kind = Kind::Comparison;
    step.predicate = floatPredicateNamed(stringifyCmpFPredicate(floats.getPredicate()));
  } else if (auto integers = mlir::dyn_cast<arith::CmpIOp>(op)) {
    step.kind = Kind::Comparison;
    std::tie(step.predicate, step.signedness) = integerPredicateNamed(stringifyCmpIPredicate(integers.getPredicate()));
  } else if (mlir::isa<arith::SelectOp>(op)) {
    step.kind = Kind::Selection;
  } else if (step.op == nullptr) {
    return std::nullopt;
  }
  return step;
}

mlir::Operation *StepReader::read(mlir::Block &block) {
  for (mlir::Operation &op : block.without_terminator()) {
    const bool isIf = op.getName().getStringRef() == "scf.if";
    if (!isIf && !readStep(op))
      return &op;
    if (mlir::Operation *obstacle = isIf ? readIf(op) : nullptr)
      return obstacle;
  }
  return nullptr;
}

void StepReader::add(mlir::Value value, Step step, Places operands) {
  places[value].push_back(append(std::move(step), std::move(operands)));
}

size_t StepReader::append(Step step, Places operands) {
  step.operands = std::move(operands);
  program.push_back(std::move(step));
  return program.size() - 1;
}

Places StepReader::placesOf(mlir::ValueRange values) const {
  Places all;
  for (const mlir::Value value : values)
    llvm::append_range(all, places.at(value));
  return all;
}

bool StepReader::readStep(mlir::Operation &op) {
  if (op.getName().getDialectNamespace() == "complex")
    return readComplex(op);
  if (mlir::isa<mlir::arith::SelectOp>(op) && holdsComplex(op.getResultTypes()[0]))
    return addChoice(op.getResult(0), op.getOperand(0), op.getOperand(1), op.getOperand(2));
  for (const mlir::OpResult result : op.getResults()) {
    const std::optional<Step> step = stepFor(result);
    if (!step)
      return false;
    add(result, *step, placesOf(op.getOperands()));
  }
  return true;
}

bool StepReader::readComplex(mlir::Operation &op) {
  const std::string name = op.getName().stripDialect().str();
  const mlir::Value result = op.getResult(0);
  const Format *type = partFormatOf(result.getType());
  const Places x = placesOf(op.getOperands());
  const Op *row = complexOpNamed(op.getName().getStringRef());
  if (type == nullptr)
    return false;
  if (name == "create") {
    places[result] = x;
  } else if (name == "re" || name == "im") {
    places[result] = {x[name == "re" ? 0 : 1]};
  } else if (name == "constant") {
    for (const mlir::Attribute part : op.getAttrOfType<mlir::ArrayAttr>("value"))
      add(result, {.kind = Kind::Constant, .type = type, .constant = splatBits(part).value_or(0)});
  } else if (name == "eq" || name == "neq") {
    addEquality(result, x, name == "eq");
  } else if (row != nullptr) {
    for (size_t part = 0; part < row->complex->parts.size(); ++part)
      add(result, {.op = stepOpNamed(stepNameOf(*row->complex, part)), .type = type, .promises = promisesOf(&op)}, x);
  }
  return places.contains(result);
}

void StepReader::addEquality(mlir::Value result, const Places &x, bool asksForEqual) {
  const Step comparison{.kind = Kind::Comparison,
                        .type = &booleanFormat(),
                        .predicate = asksForEqual ? Predicate::Equal : Predicate::UnorderedOrUnequal};
  const size_t ofReals = append(comparison, {x[0], x[2]});
  const size_t ofImaginaries = append(comparison, {x[1], x[3]});
  add(result, {.kind = Kind::Selection, .type = &booleanFormat()},
      asksForEqual ? Places{ofReals, ofImaginaries, ofReals} : Places{ofReals, ofReals, ofImaginaries});
}

bool StepReader::addChoice(mlir::Value result, mlir::Value condition, mlir::Value ifTrue, mlir::Value ifFalse) {
  const Format *type = partFormatOf(result.getType());
  for (size_t part = 0; part < places.at(ifTrue).size(); ++part)
    add(result, {.kind = Kind::Selection, .type = type},
        {places.at(condition)[0], places.at(ifTrue)[part], places.at(ifFalse)[part]});
  return type != nullptr;
}

mlir::Operation *StepReader::readIf(mlir::Operation &op) {
  for (mlir::Region &region : op.getRegions())
    if (mlir::Operation *obstacle = read(region.front()))
      return obstacle;
  for (const mlir::OpResult result : op.getResults()) {
    const auto side = [&](unsigned region) {
      return op.getRegion(region).front().getTerminator()->getOperand(result.getResultNumber());
    };
    if (!addChoice(result, op.getOperand(0), side(0), side(1)))
      return &op;
  }
  return nullptr;
}

} // namespace ulpscope
