#include "drivers/kernels/whole_program.h"

#include "core/cell_options.h"
#include "core/limits.h"
#include "core/text.h"
#include "drivers/cpu/program_run.h"
#include "drivers/kernels/loop_reader.h"
#include "drivers/kernels/op_kinds.h"
#include "drivers/kernels/plain_loops.h"
#include "drivers/kernels/vector_lanes.h"
#include "drivers/toolchain/ir_facts.h"
#include "oracles/ops/ops.h"

#include <mlir/Dialect/Complex/IR/Complex.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>

namespace ulpscope {
namespace {

namespace arith = mlir::arith;
using mlir::Value;
using mlir::func::FuncOp;

/// As the runner does.
void printWhatIsReturned(FuncOp function) {
  function.walk([&](mlir::func::ReturnOp exit) {
    mlir::OpBuilder builder(exit);
    for (const Value value : exit.getOperands()) {
      if (formatOf(value.getType()) == nullptr || mlir::isa<mlir::TensorType, mlir::BaseMemRefType>(value.getType()))
        throw UserError("{}: the program returns a {}, which no runner shows: print it instead", placeOf(exit.getLoc()),
                        textOf(value.getType()));
      mlir::vector::PrintOp::create(builder, exit.getLoc(), value);
    }
    exit->setOperands({});
  });
  function.removeResAttrsAttr();
  function.setFunctionType(mlir::FunctionType::get(function.getContext(), {}, {}));
}

/// Nothing for an op that only moves or compares, or works on integers as an index does.
std::optional<Probe> probeFor(const ReadOp &read, const Program &steps) {
  const Step &step = steps[read.results.at(0)];
  Probe probe{withoutDialect(scalarNameOf(read.op)), placeOf(read.op->getLoc()), read.operands, read.results};
  probe.callsLibm = mlir::isa<mlir::func::CallOp>(read.op);
  if (probe.callsLibm)
    probe.op = step.op->name;
  if (step.kind != Step::Kind::Operation || opNamed(probe.op) == nullptr)
    return std::nullopt;
  if (auto flags = mlir::dyn_cast<arith::ArithFastMathInterface>(read.op); flags && flags.getFastMathFlagsAttr())
    probe.fastmath = parseFastmath(stringifyFastMathFlags(flags.getFastMathFlagsAttr().getValue()));
  if (const auto vector = mlir::dyn_cast<mlir::VectorType>(read.op->getResultTypes()[0]))
    probe.vector.assign(vector.getShape().begin(), vector.getShape().end());
  return probe;
}

/// Writes the calls that report an op.
class Reporter {
public:
  Reporter(FuncOp report, mlir::Operation *op) : report(report), builder(op->getContext()), place(op->getLoc()) {
    builder.setInsertionPointAfter(op);
  }

  void addNumber(size_t number) { add(arith::ConstantIntOp::create(builder, place, static_cast<int64_t>(number), 64)); }

  /// Gives the value as the calls give it back, where no pass can see what op it comes of.
  Value add(Value value) {
    const mlir::Type type = value.getType();
    if (const auto vector = mlir::dyn_cast<mlir::VectorType>(type)) {
      llvm::SmallVector<Value> lanes;
      for (int64_t lane = 0; lane < vector.getNumElements(); ++lane)
        lanes.push_back(
            add(mlir::vector::ExtractOp::create(builder, place, value, positionOf(lane, vector.getShape()))));
      return mlir::vector::FromElementsOp::create(builder, place, vector, lanes);
    }
    if (holdsComplex(type)) {
      const Value real = add(mlir::complex::ReOp::create(builder, place, value));
      const Value imaginary = add(mlir::complex::ImOp::create(builder, place, value));
      return mlir::complex::CreateOp::create(builder, place, type, real, imaginary);
    }
    Value word = mlir::func::CallOp::create(builder, place, report, wordOf(value)).getResult(0);
    if (!mlir::isa<mlir::FloatType>(type))
      return value;
    if (type.getIntOrFloatBitWidth() < 64)
      word = arith::TruncIOp::create(builder, place, builder.getIntegerType(type.getIntOrFloatBitWidth()), word);
    return arith::BitcastOp::create(builder, place, type, word);
  }

private:
  Value wordOf(Value value) {
    const mlir::Type word = builder.getI64Type();
    if (value.getType().isIndex())
      return arith::IndexCastOp::create(builder, place, word, value);
    if (mlir::isa<mlir::FloatType>(value.getType()))
      value = arith::BitcastOp::create(builder, place, builder.getIntegerType(value.getType().getIntOrFloatBitWidth()),
                                       value);
    return value.getType() == word ? value : arith::ExtUIOp::create(builder, place, word, value);
  }

  FuncOp report;
  mlir::OpBuilder builder;
  mlir::Location place;
};

std::vector<Probe> addProbes(mlir::ModuleOp module, const ReadLoops &read) {
  auto builder = mlir::OpBuilder::atBlockEnd(module.getBody());
  auto report = FuncOp::create(builder, module.getLoc(), reportFunction,
                               builder.getFunctionType(builder.getI64Type(), builder.getI64Type()));
  report.setPrivate();
  std::vector<Probe> probes;
  for (const ReadOp &each : read.computing) {
    const std::optional<Probe> probe = probeFor(each, read.program.steps);
    if (!probe)
      continue;
    Reporter reporter(report, each.op);
    reporter.addNumber(probes.size());
    for (const Value operand : each.op->getOperands())
      reporter.add(operand);
    for (const Value result : each.op->getResults()) {
      // So that the op is fused with none that uses it.
      const auto uses = llvm::to_vector(llvm::make_pointer_range(result.getUses()));
      const Value reported = reporter.add(result);
      for (mlir::OpOperand *use : uses)
        use->set(reported);
    }
    probes.push_back(*probe);
  }
  return probes;
}

} // namespace

WholeProgram readWholeProgram(Compiler &compiler, const KernelFile &file) {
  const std::string text = readText(file.path, limits::programFileBytes);
  // It registers MLIR's passes.
  compiler.toolchain("");
  Context context;
  OwnedFunction owned = findEntry(context, text, file.path, file.function);
  context.get()->loadDialect<arith::ArithDialect, mlir::complex::ComplexDialect, mlir::vector::VectorDialect>();
  owned.prune();
  requireLinkedOps(*owned.module);
  printWhatIsReturned(owned.function);
  owned.rename(WrittenKernel::name);

  const OwnedFunction loops = plainLoopsOf(compiler, context, owned.clone());
  const ReadLoops read = readLoops(loops.function);
  const std::vector<Probe> probes = addProbes(*loops.module, read);
  return {printed(*owned.module), read.program, printed(*loops.module), probes};
}

} // namespace ulpscope
