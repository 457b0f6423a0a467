#include "drivers/kernels/element.h"

#include "core/text.h"
#include "drivers/kernels/buffer_loops.h"
#include "drivers/kernels/linalg_paths.h"
#include "drivers/kernels/op_kinds.h"

#include <fmt/format.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/IR/IRMapping.h>
#include <mlir/IR/Iterators.h>
#include <mlir/IR/Matchers.h>
#include <mlir/Transforms/RegionUtils.h>

namespace ulpscope {
namespace {

using mlir::Operation;
using mlir::Value;
using mlir::func::FuncOp;
using mlir::linalg::LinalgOp;

constexpr size_t mostCallDepth = 64;
constexpr size_t mostOps = 200000;

/// They give their first operand's elements in their order, and a buffer's own memory.
constexpr std::array casts{"tensor.cast", "memref.cast", "memref.assume_alignment"};
constexpr std::array reshapes{"tensor.expand_shape", "tensor.collapse_shape", "tensor.reshape",
                              "vector.shape_cast",   "memref.expand_shape",   "memref.collapse_shape"};
/// Their result may or may not share its memory with their operand.
constexpr std::array maybeCopies{"bufferization.to_tensor", "bufferization.to_buffer", "bufferization.clone"};
constexpr std::array broadcasts{"vector.broadcast", "tensor.splat"};
/// They change no value.
constexpr std::array idle{"cf.assert", "memref.dealloc", "vector.print"};
constexpr std::array allocations{"tensor.empty", "memref.alloc", "memref.alloca", "bufferization.alloc_tensor"};

constexpr const char *dependsOnPlace = "makes the result depend on its place";

bool hasShapedElements(mlir::Type type) { return isShaped(mlir::getElementTypeOrSelf(type)); }

bool hasOneElement(mlir::Type type) {
  const auto shaped = mlir::dyn_cast<mlir::ShapedType>(type);
  return !shaped || (shaped.hasStaticShape() && shaped.getNumElements() == 1);
}

/// Then its type does not say how the elements are laid out.
bool hasSeveralDynamicSizes(mlir::Type type) {
  const auto shaped = mlir::cast<mlir::ShapedType>(type);
  return !shaped.hasRank() || shaped.getNumDynamicDims() > 1;
}

/// Writes the scalar code, op by op. An op that it does not know blocks the values that it gives. If such an op could
/// write to memory, or give another name to some, the whole function is refused.
class Scalariser {
public:
  explicit Scalariser(FuncOp original) : builder(original), loops(values) {
    llvm::SmallVector<mlir::Type> types;
    for (const mlir::Type type : original.getArgumentTypes())
      types.push_back(mlir::getElementTypeOrSelf(type));
    function = FuncOp::create(builder, original.getLoc(), "element_of_" + original.getName().str(),
                              builder.getFunctionType(types, {}));
    builder.setInsertionPointToStart(function.addEntryBlock());
    for (const mlir::BlockArgument argument : original.getArguments()) {
      Element element{.scalar = function.getArgument(argument.getArgNumber())};
      if (!hasOneElement(argument.getType()))
        element.paths[argument.getArgNumber()] = "";
      values.defineArgument(argument, element);
    }
    results = run(original.getBody());
  }

  FuncOp function;
  mlir::OpBuilder builder;
  KnownValues values;
  mlir::ValueRange results;

private:
  const Element &at(Value value) const { return values.elementOf(value); }

  /// Returns what its terminator gives.
  mlir::ValueRange run(mlir::Region &region) {
    mlir::Block &block = region.front();
    if (!region.hasOneBlock())
      throw NotElementwise(block.getTerminator(), "branches between blocks");
    for (Operation &op : block.without_terminator()) {
      if (++visited > mostOps)
        throw NotElementwise(&op, fmt::format("comes after {} ops, which is the limit", mostOps));
      visit(&op);
    }
    return block.getTerminator()->getOperands();
  }

  void visit(Operation *op) {
    const std::string name = nameOf(op);
    if (contains(idle, name))
      return;
    if (hasType(op, hasShapedElements))
      block(op, "has elements that are not scalars");

    else if (name == "linalg.index")
      block(op, dependsOnPlace);
    else if (auto call = mlir::dyn_cast<mlir::func::CallOp>(op))
      visitCall(call);
    else if (!visitNaming(op) && !visitAccess(op))
      visitComputation(op);
  }

  void visitComputation(Operation *op) {
    const std::string name = nameOf(op);
    auto structured = mlir::dyn_cast<LinalgOp>(op);
    const bool takesWholeValues = structured || name == "memref.copy" || llvm::any_of(op->getResultTypes(), isShaped);
    if (takesWholeValues && !loops.empty())
      block(op, "works on whole tensors or buffers inside a loop");
    else if (structured)
      visitLinalg(structured);
    else if (name == "scf.if" && !hasType(op, isMemory))
      visitIf(op);
    else if (isMapped(op))
      visitMapped(op);
    else if (isPureScalarCode(op))
      copyScalar(op);
    else if (loops.enter(op))
      visitLoop(op);
    else if (!visitCopy(op))
      block(op, "is not elementwise");
  }

  /// That matters only if the result depends on it.
  void block(Operation *op, const std::string &why) {
    if (!mlir::isMemoryEffectFree(op))
      throw NotElementwise(op, why);
    if (llvm::any_of(op->getResultTypes(), isMemory))
      throw NotElementwise(op, "gives a view of memory that ulpscope cannot follow");
    for (const Value result : op->getResults())
      values.define(result, Element::blockedBy(op, why));
  }

  /// False unless it gives a shaped constant, new memory, or another shape for a value.
  bool visitNaming(Operation *op) {
    if (op->getNumResults() != 1 || !isShaped(op->getResultTypes()[0]))
      return false;
    const std::string name = nameOf(op);
    const Value result = op->getResult(0);
    if (mlir::Attribute constant; mlir::matchPattern(result, mlir::m_Constant(&constant)))
      values.define(result, splatOf(op, constant));
    else if (name == "memref.get_global")
      visitGlobal(op);
    else if (contains(allocations, name))
      values.define(result, Element::blockedBy(op, "gives elements that are read before they are written"));
    else if (contains(casts, name) || (contains(reshapes, name) && !hasSeveralDynamicSizes(result.getType())))
      values.defineView(result, op->getOperand(0));
    else if (contains(reshapes, name) && !isMemory(result.getType()))
      values.define(result, at(op->getOperand(0)).moved(fmt::format("reshape {};", visited)));
    else
      return false;
    return true;
  }

  Element splatOf(Operation *op, mlir::Attribute constant) {
    const auto splat = mlir::dyn_cast_or_null<mlir::SplatElementsAttr>(constant);
    if (splat && mlir::isa<mlir::ComplexType>(splat.getElementType())) {
      mlir::OperationState state(op->getLoc(), "complex.constant");
      state.addAttribute("value", splat.getSplatValue<mlir::Attribute>());
      state.addTypes(splat.getElementType());
      return {.scalar = builder.create(state)->getResult(0)};
    }
    if (!splat || !splat.getElementType().isSignlessIntOrIndexOrFloat())
      return Element::blockedBy(op,
                                "has elements that differ, so the result depends on its place; make it an argument");
    const auto value = mlir::cast<mlir::TypedAttr>(splat.getSplatValue<mlir::Attribute>());
    return {.scalar = mlir::arith::ConstantOp::create(builder, op->getLoc(), value)};
  }

  void visitGlobal(Operation *op) {
    Operation *global = mlir::SymbolTable::lookupNearestSymbolFrom(op, op->getAttrOfType<mlir::SymbolRefAttr>("name"));
    const Value result = op->getResult(0);
    if (global->hasAttr("constant"))
      values.define(result, splatOf(op, global->getAttr("initial_value")));
    else
      values.define(result, Element::blockedBy(op, "reads a global that is not constant; make it an argument"));
    values.contentsOf(result).isReadOnly = true;
  }

  void requireUnconditional(Operation *write) const {
    if (branches != 0)
      throw NotElementwise(write, "writes to memory under a condition");
  }

  /// False unless it loads or stores one element.
  bool visitAccess(Operation *op) {
    const std::string name = nameOf(op);
    const mlir::ValueRange operands = op->getOperands();
    if (name == "memref.store") {
      requireUnconditional(op);
      loops.store(op, at(operands[0]), operands[1], operands.drop_front(2));
    } else if (name == "memref.load" || name == "tensor.extract") {
      values.define(op->getResult(0), loops.load(op, operands[0], operands.drop_front()));
    } else {
      return false;
    }
    return true;
  }

  /// False unless it copies or broadcasts a whole value.
  bool visitCopy(Operation *op) {
    const std::string name = nameOf(op);
    const mlir::ValueRange operands = op->getOperands();
    if (name == "memref.copy") {
      requireUnconditional(op);
      loops.write(op, at(operands[0]), operands[1]);
    } else if (contains(maybeCopies, name)) {
      values.define(op->getResult(0), at(operands[0]));
      values.contentsOf(operands[0]).isReadOnly = true;
      values.contentsOf(op->getResult(0)).isReadOnly = true;
    } else if (contains(broadcasts, name) || (name == "tensor.from_elements" && operands.size() == 1)) {
      const std::string path = textOf(operands[0].getType()) + " to " + textOf(op->getResultTypes()[0]) + ";";
      values.define(op->getResult(0), at(operands[0]).moved(path));
    } else {
      return false;
    }
    return true;
  }

  /// What an op's results depend on, with no scalar yet.
  Element dependenceOf(Operation *op, mlir::ValueRange operands) const {
    Element joined;
    for (const Value operand : operands)
      joined.dependOn(at(operand), op);
    return joined;
  }

  void setResults(Operation *op, Element element, Operation *scalar) {
    for (const mlir::OpResult result : op->getResults()) {
      element.scalar = scalar != nullptr ? scalar->getResult(result.getResultNumber()) : nullptr;
      values.define(result, element);
    }
  }

  void copyScalar(Operation *op) {
    llvm::SetVector<Value> used;
    used.insert_range(op->getOperands());
    mlir::getUsedValuesDefinedAbove(op->getRegions(), used);
    mlir::IRMapping scalars;
    for (const Value value : used)
      scalars.map(value, at(value).scalar);
    const Element joined = dependenceOf(op, used.getArrayRef());
    setResults(op, joined, joined.obstacle ? nullptr : builder.clone(*op, scalars));
  }

  void visitMapped(Operation *op) {
    const Element joined = dependenceOf(op, op->getOperands());
    mlir::OperationState state(op->getLoc(), scalarNameOf(op));
    for (const Value operand : op->getOperands())
      state.addOperands(at(operand).scalar);
    for (const mlir::Type type : op->getResultTypes())
      state.addTypes(mlir::getElementTypeOrSelf(type));
    state.addAttributes(op->getAttrs());
    setResults(op, joined, joined.obstacle ? nullptr : builder.create(state));
  }

  void visitCall(mlir::func::CallOp call) {
    auto callee = mlir::SymbolTable::lookupNearestSymbolFrom<FuncOp>(call, call.getCalleeAttr());
    if (callee.isExternal() && isScalarCode(call)) {
      copyScalar(call);
      return;
    }
    if (callee.isExternal() || ++depth > mostCallDepth)
      throw NotElementwise(call, callee.isExternal() ? "calls a function that is not in the file" : "is recursive");
    for (const mlir::BlockArgument argument : callee.getArguments())
      values.alias(argument, values.at(call.getOperand(argument.getArgNumber())));
    const mlir::ValueRange given = run(callee.getBody());
    --depth;
    for (const mlir::OpResult result : call.getResults())
      values.alias(result, values.at(given[result.getResultNumber()]));
  }

  /// Whether a step of its loops could meet an element that another step writes.
  bool overlapsOutput(LinalgOp op, mlir::OpOperand &output) const {
    return llvm::any_of(op->getOpOperands(), [&](mlir::OpOperand &other) {
      if (&other == &output || &values.contentsOf(other.get()) != &values.contentsOf(output.get()))
        return false;
      return op.isDpsInit(&other) || pathOf(op, other) != pathOf(op, output);
    });
  }

  void visitLinalg(LinalgOp op) {
    if (const std::string obstacle = obstacleIn(op); !obstacle.empty()) {
      block(op, obstacle);
      return;
    }
    for (mlir::OpOperand *operand : op.getOpOperandsMatchingBBargs())
      values.define(op.getMatchingBlockArgument(operand), at(operand->get()).moved(pathOf(op, *operand)));
    loops.enterImplicit(op);
    const mlir::ValueRange given = run(op->getRegion(0));
    for (int64_t i = 0; i < op.getNumDpsInits(); ++i) {
      mlir::OpOperand &output = *op.getDpsInitOperand(i);
      const std::string path = pathOf(op, output);
      const Element element = at(given[i]).moved(path.empty() ? "" : "into " + path);
      if (op.hasPureTensorSemantics()) {
        values.define(op->getResult(i), element);
        continue;
      }
      requireUnconditional(op);
      if (overlapsOutput(op, output))
        throw NotElementwise(op, "overwrites elements that it has yet to read");
      loops.write(op, element, output.get());
    }
    loops.leave(op);
  }

  void visitLoop(Operation *loop) {
    mlir::Region &body = loop->getRegion(0);
    for (const Value counter : body.getArguments())
      values.define(counter, Element::blockedBy(loop, dependsOnPlace));
    run(body);
    loops.leave(loop);
  }

  /// It stays a branch, since one side may trap or be poison where the other is taken.
  void visitIf(Operation *op) {
    Element joined = dependenceOf(op, op->getOperands());
    mlir::OperationState state(op->getLoc(), op->getName());
    const mlir::OpBuilder::InsertPoint after = builder.saveInsertionPoint();
    ++branches;
    for (mlir::Region &region : op->getRegions()) {
      builder.createBlock(state.addRegion());
      mlir::OperationState yield(op->getLoc(), "scf.yield");
      for (const Value given : region.empty() ? mlir::ValueRange() : run(region)) {
        joined.dependOn(at(given), op);
        if (at(given).scalar)
          yield.addOperands(at(given).scalar);
      }
      builder.create(yield);
    }
    --branches;
    builder.restoreInsertionPoint(after);
    state.addOperands(at(op->getOperand(0)).scalar);
    for (const mlir::Type type : op->getResultTypes())
      state.addTypes(mlir::getElementTypeOrSelf(type));
    setResults(op, joined, joined.obstacle ? nullptr : builder.create(state));
  }

  BufferLoops loops;
  size_t depth = 0;
  size_t branches = 0;
  size_t visited = 0;
};

void eraseUnused(FuncOp function) {
  function.walk<mlir::WalkOrder::PostOrder, mlir::ReverseIterator>([](Operation *op) {
    if (!mlir::isa<FuncOp>(op) && mlir::isOpTriviallyDead(op))
      op->erase();
  });
}

} // namespace

ElementFunction elementOf(FuncOp function, std::optional<unsigned> output) {
  Scalariser scalariser(function);
  const Element result = scalariser.values.elementOf(output ? function.getArgument(*output) : scalariser.results[0]);
  if (result.obstacle)
    throw NotElementwise(*result.obstacle);
  FuncOp element = scalariser.function;
  mlir::func::ReturnOp::create(scalariser.builder, function.getLoc(), result.scalar);
  element.setFunctionType(scalariser.builder.getFunctionType(element.getArgumentTypes(), result.scalar.getType()));
  eraseUnused(element);
  return {element, std::ranges::all_of(result.paths, [](const auto &entry) { return entry.second.empty(); })};
}

std::vector<unsigned> outputsOf(FuncOp function) {
  Scalariser scalariser(function);
  std::vector<unsigned> outputs;
  for (const mlir::BlockArgument argument : function.getArguments())
    if (scalariser.values.contentsOf(argument).wasWritten)
      outputs.push_back(argument.getArgNumber());
  scalariser.function.erase();
  return outputs;
}

} // namespace ulpscope
