#include "drivers/kernels/unrolled_kernel.h"

#include "drivers/kernels/loop_reader.h"
#include "drivers/kernels/op_kinds.h"
#include "drivers/kernels/plain_loops.h"
#include "drivers/kernels/ports.h"
#include "drivers/toolchain/ir_facts.h"
#include "oracles/meaning/loop_runner.h"
#include "oracles/meaning/unrolling.h"

#include <mlir/AsmParser/AsmParser.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/IR/TypeUtilities.h>

#include <set>
#include <utility>

namespace ulpscope {
namespace {

using mlir::Value;
using mlir::func::FuncOp;

/// A kernel's result may then depend on the calls before it.
void requireConstantGlobals(mlir::ModuleOp module) {
  module.walk([](mlir::Operation *op) {
    if (op->getName().getStringRef() != "memref.get_global")
      return;
    const auto name = op->getAttrOfType<mlir::SymbolRefAttr>("name");
    if (!mlir::SymbolTable::lookupNearestSymbolFrom(op, name)->hasAttr("constant"))
      throw UserError("{}: memref.get_global reads a global that is not constant; make it an argument",
                      placeOf(op->getLoc()));
  });
}

OwnedFunction loweredForUnrolling(Compiler &compiler, Context &context, const OwnedFunction &whole) {
  requireConstantGlobals(*whole.module);
  OwnedFunction copy = whole.clone();
  selectInsteadOfBranching(*copy.module);
  return plainLoopsOf(compiler, context, std::move(copy));
}

struct Unrolling {
  OwnedFunction loops;
  ReadLoops read;
  std::vector<Port> ports;
  Unrolled unrolled;
};

/// Nothing if it cannot be followed.
std::optional<Unrolling> unrolledAsWritten(Compiler &compiler, Context &context, const OwnedFunction &whole,
                                           std::optional<unsigned> output) {
  const WrittenKernel written = describePorts(whole.function, output, limits::programScalars);
  if (!written.obstacle.empty())
    return std::nullopt;
  try {
    Unrolling unrolling{.loops = loweredForUnrolling(compiler, context, whole), .ports = written.ports};
    unrolling.read = readLoops(unrolling.loops.function);
    unrolling.unrolled = unroll(unrolling.read.program, unrolling.ports);
    return unrolling;
  } catch (const CannotRun &stop) {
    if (stop.isFault)
      throw;
    return std::nullopt;
  } catch (const UserError &) {
    // The reader of elementwise code has said what is in the way.
    return std::nullopt;
  }
}

/// The code of each element, if that is the same for all.
class ElementFinder {
public:
  explicit ElementFinder(const Unrolling &unrolling)
      : tape(unrolling.unrolled.tape), ports(unrolling.ports), uses(ports.size()) {}

  std::optional<Graph> find() {
    TapeCutter cutter(tape, /*overReals=*/false);
    std::optional<Graph> first;
    for (place = 0; place < tape.results.size(); ++place) {
      taken.clear();
      const std::optional<Graph> own =
          cutter.cut({&tape.results[place], 1}, std::bind_front(&ElementFinder::take, this));
      if (!own || (first && own != first))
        return std::nullopt;
      first = own;
    }
    const auto isEven = [](const std::vector<size_t> &counts) {
      return std::ranges::adjacent_find(counts, std::not_equal_to()) == counts.end();
    };
    return std::ranges::all_of(uses, isEven) ? first : std::nullopt;
  }

  bool isAligned() const {
    return std::ranges::all_of(uses, [](const std::vector<size_t> &counts) { return counts.size() <= 1; });
  }

private:
  bool take(Node &argument) {
    const NodeId port = argument.operands[0];
    const NodeId element = std::exchange(argument.operands[1], 0);
    if (std::cmp_equal(ports[port].elements(), tape.results.size()))
      return element == place;
    uses[port].resize(ports[port].elements());
    ++uses[port][element];
    return taken.insert(port).second;
  }

  const Tape &tape;
  const std::vector<Port> &ports;
  size_t place = 0;
  /// The ports that this place has taken an element of.
  std::set<NodeId> taken;
  /// Of a port that is broadcast: how often each of its elements is taken.
  std::vector<std::vector<size_t>> uses;
};

Value constantOf(mlir::OpBuilder &builder, mlir::Location place, const Step &step) {
  const mlir::Type type = mlir::parseType(step.type->name, builder.getContext());
  const llvm::APInt bits(step.type->width, step.constant);
  const auto real = mlir::dyn_cast<mlir::FloatType>(type);
  const mlir::TypedAttr value =
      real ? mlir::TypedAttr(builder.getFloatAttr(type, llvm::APFloat(real.getFloatSemantics(), bits)))
           : builder.getIntegerAttr(type, bits);
  return mlir::arith::ConstantOp::create(builder, place, value);
}

/// Of the user's own ops, on scalars. Null if a step is not one such op.
FuncOp functionOf(const Graph &graph, const Unrolling &unrolling) {
  std::map<size_t, mlir::Operation *> sources;
  for (const ReadOp &each : unrolling.read.computing)
    for (const size_t result : each.results)
      if (each.op->getNumResults() == 1 && !hasType(each.op, holdsComplex))
        sources[result] = each.op;

  FuncOp whole = unrolling.loops.function;
  mlir::OpBuilder builder(whole);
  const llvm::SmallVector<mlir::Type> types =
      llvm::map_to_vector(whole.getArgumentTypes(), [](mlir::Type type) { return mlir::getElementTypeOrSelf(type); });
  auto function = FuncOp::create(builder, whole.getLoc(), "element_of_kernel", builder.getFunctionType(types, {}));
  builder.setInsertionPointToStart(function.addEntryBlock());
  const Tape &tape = unrolling.unrolled.tape;
  std::vector<Value> values;
  for (const Node &node : graph.nodes) {
    const Step &step = tape.stepOf(node);
    if (step.operands.empty()) {
      values.push_back(step.kind == Step::Kind::Argument ? function.getArgument(node.operands[0])
                                                         : constantOf(builder, whole.getLoc(), step));
      continue;
    }
    const auto source = sources.find(tape.kinds[node.kind].source);
    if (source == sources.end() || step.op == stepOpNamed("no_answer"))
      return nullptr;
    mlir::OperationState state(source->second->getLoc(), scalarNameOf(source->second));
    for (const NodeId operand : tape.operandsOf(node))
      state.addOperands(values[operand]);
    state.addTypes(mlir::getElementTypeOrSelf(source->second->getResultTypes()[0]));
    state.addAttributes(source->second->getAttrs());
    values.push_back(builder.create(state)->getResult(0));
  }
  const Value result = values[graph.results[0]];
  mlir::func::ReturnOp::create(builder, whole.getLoc(), result);
  function.setFunctionType(builder.getFunctionType(types, result.getType()));
  return function;
}

} // namespace

std::optional<UnrolledElement> elementByUnrolling(Compiler &compiler, Context &context, const OwnedFunction &whole,
                                                  std::optional<unsigned> output) {
  std::optional<Unrolling> unrolling = unrolledAsWritten(compiler, context, whole, output);
  if (!unrolling)
    return std::nullopt;
  ElementFinder finder(*unrolling);
  const std::optional<Graph> graph = finder.find();
  const FuncOp function = graph ? functionOf(*graph, *unrolling) : nullptr;
  if (!function)
    return std::nullopt;
  unrolling->loops.function = function;
  return UnrolledElement{std::move(unrolling->loops), finder.isAligned()};
}

std::vector<unsigned> outputsByUnrolling(Compiler &compiler, Context &context, const OwnedFunction &whole) {
  const std::optional<Unrolling> unrolling = unrolledAsWritten(compiler, context, whole, 0);
  return unrolling ? unrolling->unrolled.written : std::vector<unsigned>();
}

std::string obstacleToUnrolling(Compiler &compiler, Context &context, const OwnedFunction &whole) {
  const WrittenKernel written = describePorts(whole.function, 0, limits::programScalars);
  try {
    if (written.obstacle.empty())
      unroll(loopsOfKernel(compiler, context, whole), written.ports);
  } catch (const UserError &error) {
    return error.what();
  }
  return written.obstacle;
}

LoopProgram loopsOfKernel(Compiler &compiler, Context &context, const OwnedFunction &whole) {
  return readLoops(loweredForUnrolling(compiler, context, whole).function).program;
}

} // namespace ulpscope
