#include "drivers/kernels/program_reader.h"

#include "core/rounding.h"
#include "drivers/kernels/stablehlo.h"
#include "drivers/toolchain/context.h"
#include "drivers/toolchain/ir_facts.h"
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

/// With no operands yet. Nothing if the op has no meaning here.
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

class Reader {
public:
  /// Returns the first op that has no meaning, or null.
  mlir::Operation *read(mlir::Block &block) {
    for (mlir::Operation &op : block.without_terminator())
      if (mlir::Operation *obstacle = op.getName().getStringRef() == "scf.if" ? readIf(op) : readStep(op))
        return obstacle;
    return nullptr;
  }

  void add(mlir::Value value, Step step, const llvm::SmallVector<mlir::Value> &operands = {}) {
    for (const mlir::Value operand : operands)
      step.operands.push_back(places.at(operand));
    places[value] = program.size();
    program.push_back(std::move(step));
  }

  Program program;

private:
  mlir::Operation *readStep(mlir::Operation &op) {
    for (const mlir::OpResult result : op.getResults()) {
      const std::optional<Step> step = stepFor(result);
      if (!step)
        return &op;
      add(result, *step, op.getOperands());
    }
    return nullptr;
  }

  /// As a selection between both sides.
  mlir::Operation *readIf(mlir::Operation &op) {
    for (mlir::Region &region : op.getRegions())
      if (mlir::Operation *obstacle = read(region.front()))
        return obstacle;
    for (const mlir::OpResult result : op.getResults()) {
      const auto side = [&](unsigned region) {
        return op.getRegion(region).front().getTerminator()->getOperand(result.getResultNumber());
      };
      add(result, {.kind = Kind::Selection, .type = formatOf(result.getType())}, {op.getOperand(0), side(0), side(1)});
    }
    return nullptr;
  }

  llvm::DenseMap<mlir::Value, size_t> places;
};

} // namespace

void readProgram(mlir::func::FuncOp function, UserKernel &kernel) {
  Reader reader;
  for (const mlir::BlockArgument argument : function.getArguments())
    reader.add(argument,
               {.kind = Kind::Argument, .type = formatOf(argument.getType()), .argument = argument.getArgNumber()});
  mlir::Block &body = function.getBody().front();
  if (mlir::Operation *op = reader.read(body)) {
    const auto meant = op->getAttrOfType<mlir::StringAttr>(standsFor);
    kernel.obstacle = fmt::format("{}: {} has no meaning over the reals, nor step by step", placeOf(op->getLoc()),
                                  meant ? meant.str() : op->getName().getStringRef().str());
    return;
  }
  const mlir::Value result = body.getTerminator()->getOperand(0);
  reader.add(result, {.kind = Kind::Copy, .type = formatOf(result.getType())}, {result});
  kernel.program = reader.program;
}

} // namespace ulpscope
