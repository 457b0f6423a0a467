#include "drivers/kernels/user_kernel.h"

#include "core/error.h"
#include "core/limits.h"
#include "core/text.h"
#include "drivers/compile/kernel_callers.h"
#include "drivers/compile/kernel_source.h"
#include "drivers/kernels/complex_parts.h"
#include "drivers/kernels/element_check.h"
#include "drivers/kernels/fastmath.h"
#include "drivers/kernels/lifting.h"
#include "drivers/kernels/op_kinds.h"
#include "drivers/kernels/ports.h"
#include "drivers/kernels/program_reader.h"
#include "drivers/kernels/row_finder.h"
#include "drivers/kernels/runner_test.h"
#include "drivers/kernels/stablehlo.h"
#include "drivers/kernels/unrolled_kernel.h"
#include "drivers/toolchain/ir_facts.h"

#include <numeric>

namespace ulpscope {
namespace {

using mlir::func::FuncOp;

void keepResult(FuncOp function, unsigned index) {
  function.walk([&](mlir::func::ReturnOp exit) { exit->setOperands(exit.getOperand(index)); });
  function.removeResAttrsAttr();
  function.setFunctionType(
      mlir::FunctionType::get(function.getContext(), function.getArgumentTypes(), function.getResultTypes()[index]));
}

/// Of its vectors, or empty for scalars, if it can be called as it stands.
std::optional<std::vector<int>> plainShapeOf(FuncOp function) {
  if (function.getNumResults() != 1)
    return std::nullopt;
  const auto shapeOf = [](mlir::Type type) -> std::optional<std::vector<int>> {
    const auto vector = mlir::dyn_cast<mlir::VectorType>(type);
    if (!mlir::isa<mlir::ShapedType>(type))
      return std::vector<int>();
    if (!vector || vector.isScalable() || vector.getRank() == 0 ||
        std::cmp_greater(vector.getRank(), limits::vectorRank) ||
        std::cmp_greater(vector.getNumElements(), limits::vectorLanes))
      return std::nullopt;
    return std::vector<int>(vector.getShape().begin(), vector.getShape().end());
  };
  const auto shape = shapeOf(function.getResultTypes()[0]);
  const bool isShared =
      llvm::all_of(function.getArgumentTypes(), [&](mlir::Type type) { return shapeOf(type) == shape; });
  return isShared ? shape : std::nullopt;
}

bool usesComplex(mlir::ModuleOp module) { return std::ranges::any_of(usesIn(module), &OpUse::computesComplex); }

/// `asLoops` says why its loops cannot be followed either, if that is known.
UserError refusalOf(const std::string &obstacle, const std::string &asLoops = {}) {
  return UserError("{}. {}A kernel works element by element, or along one axis of floats as a function of rows does: "
                   "give such a part as a function",
                   obstacle, asLoops.empty() ? "" : fmt::format("Nor can it be read as loops: {}. ", asLoops));
}

/// Reads one result of a function.
class KernelReader {
public:
  KernelReader(Compiler &compiler, Context &context, OwnedFunction given, std::optional<unsigned> output,
               const std::vector<std::string> &fastmath)
      : compiler(compiler), context(context), original(std::move(given)), output(output), fastmath(fastmath) {
    kernel.name = original.function.getName().str();
    kernel.place = placeOf(original.function.getLoc());
    original.module->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
      // StableHLO's passes put these first, at the place of the op that they serve.
      if (nameOf(op) != "tensor.empty" && nameOf(op) != "arith.constant")
        namesByPlace.try_emplace(op->getLoc(), nameOf(op));
    });
  }

  UserKernel read(const OwnValues &ownValues, Stated stated) {
    const OwnedFunction given = original.clone();
    if (stated == Stated::Rows) {
      if (!readRows(given, stated))
        throw UserError("{}: a function of rows takes floats, and gives a row or one value for each row of its largest "
                        "argument. Its other arguments are such rows, weights or scalars",
                        kernel.place);
      return kernel;
    }
    try {
      if (const std::optional<std::vector<int>> shape = plainShapeOf(original.function))
        readPlain(*shape);
      else
        readShaped();
    } catch (const NotElementwise &obstacle) {
      if (stated == Stated::Nothing && readRows(given, stated))
        return kernel;
      throw refusalOf(describe(obstacle), obstacleToRows);
    }
    if (stated == Stated::Nothing && !kernel.obstacle.empty() && !kernel.vector.empty() && readRows(given, stated))
      return kernel;
    for (const std::vector<std::vector<Bits>> &arguments : ownValues)
      addOwnInputs(arguments);
    return kernel;
  }

private:
  /// False, with nothing changed, if it is no function of rows.
  bool readRows(const OwnedFunction &given, Stated stated) {
    WrittenKernel written = describePorts(given.function, output, limits::tensorElements);
    if (!written.obstacle.empty())
      return false;
    LoopProgram loops;
    std::string obstacle;
    try {
      loops = loopsOfKernel(compiler, context, given);
    } catch (const UserError &error) {
      obstacle = error.what();
    }
    const std::optional<FoundRows> found = findRows(written, loops);
    obstacleToRows = obstacle.empty() && found ? found->obstacle : obstacle;
    // Where the code cannot be followed, only its shapes can show that it reduces.
    if (!found || (stated != Stated::Rows && !found->reduces && (found->signature.givesRow || found->obstacle.empty())))
      return false;
    OwnedFunction whole = given.clone();
    whole.rename(WrittenKernel::name);
    written.text = printed(*whole.module);
    kernel = {.name = kernel.name,
              .place = kernel.place,
              .written = written,
              .signature = found->signature,
              .obstacle = obstacleToRows,
              .sharedFastmath = sharedFastmathOf(*whole.module),
              .usesComplex = usesComplex(*whole.module),
              .runsWhole = true,
              .rows = found->function};
    return true;
  }

  void readPlain(const std::vector<int> &shape) {
    kernel.signature = signatureOf(original.function);
    kernel.vector = shape;
    try {
      readPlainMeaning();
    } catch (const NotElementwise &obstacle) {
      kernel.obstacle = describe(obstacle);
    }
    kernel.sharedFastmath = sharedFastmathOf(*original.module);
    kernel.usesComplex = usesComplex(*original.module);
    passPartsApart(original.function);
    original.rename(shape.size() > 1 ? WrittenKernel::name : "kernel");
    kernel.source = functionsOf(*original.module);
    if (shape.size() <= 1)
      kernel.placedSource = functionsOf(*original.module, printedWithPlaces);
    kernel.written.text = printed(*original.module);
    if (shape.size() <= 1)
      return;
    const std::string flat = flatCaller(kernel.signature, shape);
    kernel.source += flat;
    kernel.written.text = withFunctions(kernel.written.text, flat);
  }

  /// The function is compiled as it stands, so the code for one element only gives its meaning.
  void readPlainMeaning() {
    OwnedFunction copy = original.clone();
    const ElementFunction element = elementOf(copy.function, {});
    copy.function = element.function;
    if (!isScalarCode(*original.module)) {
      Lifting asWritten{.operands = std::vector<unsigned>(original.function.getNumArguments())};
      std::iota(asWritten.operands.begin(), asWritten.operands.end(), 0);
      checkElement(compiler, original.clone(), copy.clone(), asWritten, element.isAligned);
    }
    passPartsApart(copy.function);
    readProgram(copy.function, kernel);
  }

  void readShaped() {
    kernel.written = describePorts(original.function, output, limits::tensorElements);
    std::vector<Port> &ports = kernel.written.ports;
    kernel.lifting = planLifting(original.clone(), ports, output);
    Lifted lifted = liftOrRefuse();
    kernel.lifting.operands = lifted.operands;
    for (size_t operand = 0; operand < lifted.operands.size(); ++operand)
      ports[lifted.operands[operand]].operand = lifted.signature.wholeOperands()[operand].place;
    const mlir::ModuleOp module = *lifted.element.module;
    addFastmath(module, fastmath);
    kernel.signature = lifted.signature;
    kernel.source = functionsOf(module);
    kernel.placedSource = functionsOf(module, printedWithPlaces);
    kernel.sharedFastmath = sharedFastmathOf(module);
    kernel.usesComplex = usesComplex(module);
    kernel.addedPasses = kernel.lifting.passes;
    kernel.addedPasses.emplace_back(own::element);
    readProgram(lifted.element.function, kernel);
    const Port &result = *std::ranges::find_if(ports, &Port::holdsResult);
    const auto hasOtherSize = [&](const Port &port) { return port.operand && port.elements() != result.elements(); };
    kernel.written.isAligned =
        lifted.isAligned && kernel.written.obstacle.empty() && std::ranges::none_of(ports, hasOtherSize);
    original.rename(WrittenKernel::name);
    kernel.written.text = printed(*original.module);
  }

  Lifted liftOrRefuse() {
    try {
      return lift(compiler, context, compiler.toolchain(""), kernel.lifting);
    } catch (const CellStop &stop) {
      throw UserError("{}; MLIR's {} cannot lower this kernel", stop.what(), joined(kernel.lifting.passes, ","));
    }
  }

  /// By the name of the user's own op, which a pass may have lowered.
  std::string describe(const NotElementwise &obstacle) const {
    const auto written = namesByPlace.find(obstacle.place);
    return fmt::format("{}: {} {}", placeOf(obstacle.place),
                       written != namesByPlace.end() ? written->second : obstacle.name, obstacle.what());
  }

  void addOwnInputs(const std::vector<std::vector<Bits>> &arguments) {
    constexpr size_t mostInputs = 4096;
    if (arguments.size() != kernel.signature.arity() || std::ranges::any_of(arguments, &std::vector<Bits>::empty))
      return;
    const size_t count = std::ranges::max(arguments, {}, &std::vector<Bits>::size).size();
    for (size_t index = 0; index < count && kernel.ownInputs.size() < mostInputs; ++index) {
      Input &input = kernel.ownInputs.emplace_back();
      for (size_t operand = 0; operand < arguments.size(); ++operand)
        input[operand] = arguments[operand][index % arguments[operand].size()];
    }
  }

  Compiler &compiler;
  Context &context;
  OwnedFunction original;
  std::optional<unsigned> output;
  const std::vector<std::string> &fastmath;
  llvm::DenseMap<mlir::Location, std::string> namesByPlace;
  std::string obstacleToRows;
  UserKernel kernel;
};

std::vector<unsigned> requireOutputs(Compiler &compiler, Context &context, const OwnedFunction &owned) {
  const Lifting lifting = planLifting(owned.clone(), describePorts(owned.function, 0, 0).ports, std::nullopt);
  try {
    const std::vector<unsigned> outputs = outputsOf(lowered(context, compiler.toolchain(""), lifting).function);
    if (outputs.empty())
      throw UserError("{}: the function returns nothing, and writes to none of its arguments",
                      placeOf(FuncOp(owned.function).getLoc()));
    return outputs;
  } catch (const NotElementwise &obstacle) {
    if (const std::vector<unsigned> outputs = outputsByUnrolling(compiler, context, owned); !outputs.empty())
      return outputs;
    throw refusalOf(fmt::format("{}: {} {}", placeOf(obstacle.place), obstacle.name, obstacle.what()),
                    obstacleToUnrolling(compiler, context, owned));
  }
}

std::vector<UserKernel> kernelsIn(const std::string &text, Compiler &compiler, const KernelFile &file,
                                  const KernelTerms &terms) {
  const std::vector<std::string> &fastmath = terms.fastmath;
  // It registers MLIR's passes.
  compiler.toolchain("");
  Context context;
  OwnedFunction owned = findFunction(context, text, file.path, file.function);
  context.get()->getOrLoadDialect("math");
  context.get()->getOrLoadDialect("arith");
  context.get()->getOrLoadDialect("complex");
  OwnValues ownValues = valuesInCalls(owned);
  const bool isRunner = isRunnerTest(owned.function);
  if (isRunner)
    liftRunnerTest(owned.function, ownValues);
  owned.prune();
  requireLinkedOps(*owned.module);
  addFastmath(*owned.module, fastmath);
  std::vector<UserKernel> kernels;
  for (unsigned result = 0; result < owned.function.getNumResults(); ++result) {
    OwnedFunction copy = owned.clone();
    if (copy.function.getNumResults() > 1)
      keepResult(copy.function, result);
    kernels.push_back(KernelReader(compiler, context, std::move(copy), {}, fastmath).read(ownValues, terms.stated));
  }
  if (kernels.empty())
    for (const unsigned output : requireOutputs(compiler, context, owned))
      kernels.push_back(KernelReader(compiler, context, owned.clone(), output, fastmath).read(ownValues, terms.stated));
  for (UserKernel &kernel : kernels)
    if (isRunner)
      kernel.addedPasses.insert(kernel.addedPasses.begin(), own::liftRunnerTest);
  return kernels;
}

/// The code has StableHLO's approximations of the CHLO ops, and the meaning has the ops themselves.
std::vector<UserKernel> kernelsInStableHlo(const std::string &text, Compiler &compiler, const KernelFile &file,
                                           const KernelTerms &terms) {
  const LoweredStableHlo lowered = lowerStableHlo(text, file.path);
  std::vector<UserKernel> kernels = kernelsIn(lowered.code, compiler, file, terms);
  const std::vector<UserKernel> meant =
      lowered.meaning.empty() ? kernels : kernelsIn(lowered.meaning, compiler, file, terms);
  for (size_t result = 0; result < kernels.size(); ++result) {
    UserKernel &kernel = kernels[result];
    const bool hasSameOperands = meant.at(result).lifting.operands == kernel.lifting.operands;
    kernel.program = hasSameOperands ? meant[result].program : Program();
    kernel.obstacle =
        hasSameOperands ? meant[result].obstacle : kernel.place + ": a CHLO op of several operands has no meaning here";
    kernel.rows.loops = meant[result].rows.loops;
    kernel.addedPasses.insert(kernel.addedPasses.begin(), stableHloPasses.begin(), stableHloPasses.end());
    kernel.converter = lowered.converter;
  }
  return kernels;
}

} // namespace

std::vector<UserKernel> readUserKernels(Compiler &compiler, const KernelFile &file, const KernelTerms &terms) {
  const std::string text = readText(file.path, limits::kernelFileBytes);
  try {
    return kernelsIn(text, compiler, file, terms);
  } catch (const UserError &) {
    // Only now, since another function of the file may need no such tool.
    if (!hasStableHloOps(text))
      throw;
  }
  return kernelsInStableHlo(text, compiler, file, terms);
}

std::string elementSourceIn(Compiler &compiler, Toolchain &toolchain, const Cell &cell) {
  Context context;
  context.get()->allowUnregisteredDialects();
  context.get()->getOrLoadDialect("math");
  context.get()->getOrLoadDialect("arith");
  context.get()->getOrLoadDialect("complex");
  const Lifting &lifting = cell.code.kernel().lifting;
  const std::string maker = fmt::format("after {} of {}", joined(lifting.passes, ","), toolchain.program());
  try {
    Lifted lifted = lift(compiler, context, toolchain, lifting);
    if (lifted.operands != lifting.operands || lifted.signature.allSigned() != cell.signature.allSigned())
      throw CellStop(Status::Failed, maker + ", the kernel's result depends on other arguments");
    addFastmath(*lifted.element.module, cell.code.fastmath);
    return functionsOf(*lifted.element.module);
  } catch (const NotElementwise &obstacle) {
    throw CellStop(Status::Failed, fmt::format("{}, {} {}", maker, obstacle.name, obstacle.what()));
  } catch (const UserError &error) {
    throw CellStop(Status::Failed, fmt::format("{}, {}", maker, error.what()));
  }
}

} // namespace ulpscope
