#include "drivers/kernels/loop_reader.h"

#include "core/limits.h"
#include "core/text.h"
#include "drivers/cpu/runner_prints.h"
#include "drivers/kernels/op_kinds.h"
#include "drivers/kernels/vector_lanes.h"
#include "drivers/toolchain/context.h"
#include "drivers/toolchain/ir_facts.h"
#include "oracles/ops/c_names.h"

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Analysis/TopologicalSortUtils.h>
#include <mlir/Dialect/ControlFlow/IR/ControlFlowOps.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/IR/Matchers.h>
#include <mlir/IR/TypeUtilities.h>

namespace ulpscope {
namespace {

namespace cf = mlir::cf;
namespace memref = mlir::memref;
using mlir::Operation;
using mlir::Value;
using mlir::func::FuncOp;
using enum Instruction::Kind;

/// They give their operand, under another type.
constexpr std::array casts{"memref.cast", "memref.assume_alignment", "memref.memory_space_cast"};

[[noreturn]] void refuse(Operation *op, const std::string &why) {
  throw UserError("{}: {} {}", placeOf(op->getLoc()), nameOf(op), why);
}

bool isVector(mlir::Type type) { return mlir::isa<mlir::VectorType>(type); }

/// That of an element, for a memref. Null if it has none.
const Format *scalarFormatOf(mlir::Type type) {
  return partFormatOf(isMemory(type) ? mlir::getElementTypeOrSelf(type) : type);
}

/// In a scalar, a complex number or a vector.
size_t scalarsIn(mlir::Type type) {
  if (const auto vector = mlir::dyn_cast<mlir::VectorType>(type))
    return vector.getNumElements();
  return holdsComplex(type) ? 2 : 1;
}

void requireKnownType(Operation *op, mlir::Type type) {
  const auto vector = mlir::dyn_cast<mlir::VectorType>(isMemory(type) ? mlir::getElementTypeOrSelf(type) : type);
  const bool isOddVector =
      vector && (vector.isScalable() || std::cmp_greater(vector.getNumElements(), limits::programLanes));
  if (scalarFormatOf(type) == nullptr || mlir::isa<mlir::TensorType>(type) || isOddVector)
    refuse(op, fmt::format("has a value of the type {}, which ulpscope cannot follow", textOf(type)));
}

/// Those of one element, if all are alike. Nothing for an attribute that holds no plain numbers.
std::optional<std::vector<Bits>> scalarsOf(mlir::Attribute attribute) {
  llvm::SmallVector<mlir::Attribute> parts;
  if (const auto pair = mlir::dyn_cast<mlir::ArrayAttr>(attribute))
    llvm::append_range(parts, pair);
  else if (const auto dense = mlir::dyn_cast<mlir::DenseElementsAttr>(attribute))
    llvm::append_range(parts, llvm::make_range(dense.value_begin<mlir::Attribute>(),
                                               dense.isSplat() ? dense.value_begin<mlir::Attribute>() + 1
                                                               : dense.value_end<mlir::Attribute>()));
  else if (const std::optional<Bits> bits = splatBits(attribute))
    return std::vector{*bits};
  else
    return std::nullopt;
  std::vector<Bits> scalars;
  for (const mlir::Attribute part : parts)
    llvm::append_range(scalars, scalarsOf(part).value_or(std::vector<Bits>()));
  return scalars;
}

class LoopReader {
public:
  ReadLoops read(FuncOp entry) {
    numberOf(entry);
    // NOLINTNEXTLINE(modernize-loop-convert): each adds those that it calls.
    for (size_t number = 0; number < functions.size(); ++number)
      readFunction(functions[number]);
    for (const auto &[jump, block] : jumps)
      writer.code[jump].number = starts.at(block);
    loops.program.steps = std::move(writer.program);
    loops.program.code = std::move(writer.code);
    return std::move(loops);
  }

private:
  size_t numberOf(FuncOp function) {
    if (!contains(functions, function))
      functions.push_back(function);
    return std::ranges::find(functions, function) - functions.begin();
  }

  /// Gives the values registers that instructions fill.
  Places define(Operation *op, mlir::ValueRange values) {
    for (const Value value : values) {
      const mlir::Type type = value.getType();
      requireKnownType(op, type);
      for (size_t i = 0; i < (isMemory(type) ? 1 : scalarsIn(type)); ++i)
        writer.places[value].push_back(writer.fresh(isMemory(type) ? LoopWriter::indexType() : *partFormatOf(type)));
    }
    return writer.placesOf(values);
  }

  void moveTo(Operation *op) {
    writer.here();
    writer.place = loops.program.places.size();
    loops.program.places.push_back(placeOf(op->getLoc()));
    const std::string variant =
        scalarNameOf(op) + (op->hasTrait<mlir::OpTrait::ConstantLike>() ? "" : textOf(op->getAttrDictionary()));
    writer.variant = variants.try_emplace(variant, variants.size()).first->second;
  }

  void readFunction(FuncOp function) {
    moveTo(function);
    LoopProgram::Function own{.start = writer.here(), .firstRegister = writer.program.size()};
    for (mlir::Block &block : function.getBody())
      define(function, block.getArguments());
    own.parameters = writer.placesOf(function.getArguments());
    for (mlir::Block *block : mlir::getBlocksSortedByDominance(function.getBody())) {
      starts[block] = writer.here();
      for (Operation &op : *block)
        readOp(&op);
    }
    own.endRegister = writer.program.size();
    loops.program.functions.push_back(own);
  }

  void readOp(Operation *op) {
    moveTo(op);
    for (const mlir::Type type : op->getResultTypes())
      requireKnownType(op, type);
    if (!readConstant(op) && !readControl(op) && !readMemory(op) && !readComputation(op))
      refuse(op, "has no meaning that ulpscope knows");
    if (writer.program.size() > limits::programRegisters)
      refuse(op, fmt::format("comes after {} ops and lanes, which is the limit", limits::programRegisters));
  }

  bool readConstant(Operation *op) {
    mlir::Attribute constant;
    if (op->getNumResults() != 1 || !mlir::matchPattern(op->getResult(0), mlir::m_Constant(&constant)))
      return false;
    const Value result = op->getResult(0);
    if (nameOf(op) == "ub.poison") {
      define(op, result);
      return true;
    }
    const std::optional<std::vector<Bits>> scalars = scalarsOf(constant);
    for (size_t i = 0; scalars && i < scalarsIn(result.getType()); ++i)
      writer.places[result].push_back(
          writer.constant(*partFormatOf(result.getType()), (*scalars)[i % scalars->size()]));
    return scalars.has_value();
  }

  bool readComputation(Operation *op) {
    const bool isOnLanes = hasType(op, isVector);
    if (op->getNumResults() == 0 && !isOnLanes)
      return false;
    const size_t first = writer.program.size();
    if (!(isOnLanes ? readOnLanes(op, writer) : writer.readStep(*op)))
      return false;
    if (op->getName().getDialectNamespace() != "vector" || nameOf(op) == "vector.fma")
      noteComputing(op, first);
    return true;
  }

  /// Unless it only joins or takes parts, and so has no step from `first` on.
  void noteComputing(Operation *op, size_t first) {
    if (writer.program.size() != first)
      loops.computing.push_back({op, writer.placesOf(op->getOperands()), writer.placesOf(op->getResults())});
  }

  void jumpTo(mlir::Block *block, mlir::ValueRange operands) {
    if (!operands.empty())
      writer.emit(Move, writer.placesOf(operands), writer.placesOf(block->getArguments()));
    jumps.emplace_back(writer.emit(Jump, {}), block);
  }

  bool readControl(Operation *op) {
    if (auto branch = mlir::dyn_cast<cf::BranchOp>(op)) {
      jumpTo(branch.getDest(), branch.getDestOperands());
    } else if (auto choice = mlir::dyn_cast<cf::CondBranchOp>(op)) {
      writer.onlyIf(writer.placesOf(choice.getCondition())[0],
                    [&] { jumpTo(choice.getTrueDest(), choice.getTrueDestOperands()); });
      jumpTo(choice.getFalseDest(), choice.getFalseDestOperands());
    } else if (auto table = mlir::dyn_cast<cf::SwitchOp>(op)) {
      readSwitch(table);
    } else if (auto call = mlir::dyn_cast<mlir::func::CallOp>(op)) {
      readCall(call);
    } else {
      static const std::map<std::string, Instruction::Kind> kinds{
          {"func.return", Return}, {"cf.assert", Assert}, {"vector.print", Print}};
      if (!kinds.contains(nameOf(op)))
        return false;
      writer.emit(kinds.at(nameOf(op)), writer.placesOf(op->getOperands()));
    }
    return true;
  }

  void readSwitch(cf::SwitchOp table) {
    const size_t flag = writer.placesOf(table.getFlag())[0];
    const mlir::DenseIntElementsAttr values = table.getCaseValuesAttr();
    for (unsigned i = 0; i < table.getCaseDestinations().size(); ++i) {
      const size_t value =
          writer.constant(*writer.program[flag].type, values.getValues<llvm::APInt>()[i].getZExtValue());
      writer.onlyIf(writer.compare(Predicate::Equal, flag, value),
                    [&] { jumpTo(table.getCaseDestinations()[i], table.getCaseOperands(i)); });
    }
    jumpTo(table.getDefaultDestination(), table.getDefaultOperands());
  }

  void readCall(mlir::func::CallOp call) {
    auto callee = mlir::SymbolTable::lookupNearestSymbolFrom<FuncOp>(call, call.getCalleeAttr());
    const Places operands = writer.placesOf(call.getOperands());
    if (!callee.isExternal())
      writer.emit(Call, operands, define(call, call.getResults()), numberOf(callee));
    else if (!readPrint(call, callee) && !readLibm(call))
      refuse(
          call,
          fmt::format("calls @{}, and a program may call only the runner's print functions, libm and its own functions",
                      call.getCallee().str()));
  }

  bool readPrint(mlir::func::CallOp call, FuncOp callee) {
    const std::string prefix = callee->hasAttr("llvm.emit_c_interface") ? "_mlir_ciface_" : "";
    const RunnerPrint *print = runnerPrintNamed(prefix + call.getCallee().str());
    if (print == nullptr || call.getNumResults() != 0 || call.getNumOperands() != (print->operand.empty() ? 0 : 1))
      return false;
    if (print->operand.empty())
      return true;
    const mlir::Type type = call.getOperand(0).getType();
    const auto ranked = mlir::dyn_cast<mlir::MemRefType>(type);
    const std::string element = textOf(mlir::getElementTypeOrSelf(type));
    const std::string shape = ranked ? std::to_string(ranked.getRank()) : "*";
    if ((isMemory(type) ? fmt::format("memref<{}x{}>", shape, element) : textOf(type)) != print->operand)
      refuse(call, fmt::format("gives @{} a {}, which is not what it prints", call.getCallee().str(), textOf(type)));
    const Places operand = writer.placesOf(call.getOperands());
    if (isMemory(type))
      writer.emit(PrintMemory, operand, {writer.fresh(*scalarFormatOf(type))});
    else
      writer.emit(Print, operand);
    return true;
  }

  bool readLibm(mlir::func::CallOp call) {
    const bool isOnScalars = call.getNumResults() == 1 && call.getNumOperands() != 0 && isScalarCode(call);
    const Format *type = isOnScalars ? formatOf(call.getResultTypes()[0]) : nullptr;
    const Op *op = type != nullptr && type->isFloat() ? opOfLibm(call.getCallee().str(), *type) : nullptr;
    if (op == nullptr)
      return false;
    const size_t first = writer.program.size();
    writer.add(call.getResult(0), {.op = op, .type = type}, writer.placesOf(call.getOperands()));
    noteComputing(call, first);
    return signatureOf(writer.program, writer.program.back()) == op->signature(*type);
  }

  void append(llvm::ArrayRef<mlir::OpFoldResult> numbers, Places &registers) {
    for (const mlir::OpFoldResult number : numbers) {
      const std::optional<int64_t> fixed = mlir::getConstantIntValue(number);
      registers.push_back(fixed ? writer.index(*fixed) : writer.placesOf(mlir::cast<Value>(number))[0]);
    }
  }

  template <typename Allocation> bool allocate(Allocation op) {
    Places sizes;
    append(op.getMixedSizes(), sizes);
    writer.emit(Allocate, sizes, define(op, op.getResult()), scalarsIn(op.getType().getElementType()));
    return op.getType().getLayout().isIdentity();
  }

  bool readGlobal(memref::GetGlobalOp op) {
    auto global = mlir::SymbolTable::lookupNearestSymbolFrom<memref::GlobalOp>(op, op.getNameAttr());
    const auto [entry, isNew] = globals.try_emplace(global, globals.size());
    writer.emit(Global, {}, define(op, op.getResult()), entry->second);
    if (!isNew)
      return true;
    const bool hasValues = !global.isExternal() && !global.isUninitialized();
    const std::optional<std::vector<Bits>> values =
        hasValues ? scalarsOf(global.getInitialValueAttr()) : std::vector<Bits>();
    if (!values || global.isExternal())
      refuse(global, "has no values that ulpscope can read: write them as dense<...>");
    loops.program.globals.push_back({op.getType().getShape(), scalarsIn(op.getType().getElementType()), *values});
    return true;
  }

  bool reinterpret(memref::ReinterpretCastOp op) {
    Places from = writer.placesOf(op.getSource());
    append(op.getMixedOffsets(), from);
    append(op.getMixedSizes(), from);
    append(op.getMixedStrides(), from);
    return emit(Reinterpret, from, define(op, op.getResult()));
  }

  bool emit(Instruction::Kind kind, const Places &from, const Places &to = {}) {
    writer.emit(kind, from, to);
    return true;
  }

  bool readMemory(Operation *op) {
    const Places operands = writer.placesOf(op->getOperands());
    if (contains(casts, nameOf(op))) {
      writer.places[op->getResult(0)] = operands;
      return true;
    }
    const auto results = [&] { return define(op, op->getResults()); };
    return llvm::TypeSwitch<Operation *, bool>(op)
        .Case<memref::AllocOp, memref::AllocaOp>([&](auto own) { return allocate(own); })
        .Case([&](memref::GetGlobalOp own) { return readGlobal(own); })
        .Case([&](memref::ReinterpretCastOp own) { return reinterpret(own); })
        .Case([&](memref::ExtractStridedMetadataOp) { return emit(Describe, operands, results()); })
        .Case([&](memref::DimOp) { return emit(Size, operands, results()); })
        .Case([&](memref::LoadOp) { return emit(Load, operands, results()); })
        .Case([&](memref::StoreOp own) {
          return emit(Store, writer.placesOf(own->getOperands().drop_front()), writer.placesOf(own.getValue()));
        })
        .Case([&](memref::CopyOp) { return emit(Copy, operands); })
        .Case([&](memref::DeallocOp) { return true; })
        .Default(false);
  }

  LoopWriter writer;
  ReadLoops loops;
  std::vector<FuncOp> functions;
  std::map<Operation *, size_t> globals;
  std::map<std::string, size_t> variants;
  std::map<mlir::Block *, size_t> starts;
  std::vector<std::pair<size_t, mlir::Block *>> jumps;
};

} // namespace

ReadLoops readLoops(FuncOp function) { return LoopReader().read(function); }

} // namespace ulpscope
