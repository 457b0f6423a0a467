#include "drivers/folder/folder.h"

#include "core/columns.h"
#include "core/text.h"
#include "core/value.h"
#include "drivers/toolchain/inspection.h"
#include "oracles/ops/complex_ops.h"

#include <fmt/format.h>

#include <cstring>

namespace ulpscope {
namespace {

Bits smallNumber(const Format &format, size_t number) {
  return format.isFloat() ? format.nearest(static_cast<double>(number)) : number;
}

class FolderKernel : public Kernel {
public:
  explicit FolderKernel(const Build &build)
      : cell(build.cell), source(build.source), toolchain(build.toolchain),
        passes(cell.code.isKernel() ? "inline,canonicalize,symbol-dce" : "canonicalize") {
    mayDecline = true;
    if (cell.code.expandsComplex)
      passes = build.withComplexRange() + "," + passes;
  }

  /// With both parts of each complex result.
  std::vector<std::optional<Bits>> fold(std::span<const Input> inputs) const {
    const Ir folded = toolchain.apply(passes, {.text = foldingSource(cell, source, inputs)});
    std::vector<std::optional<Bits>> results = returnedConstants(folded, "folded");
    if (results.size() != inputs.size() * source.signature.resultParts())
      throw CellStop(Status::Failed, "the folded function does not return a value for each input");
    return results;
  }

  void run(const OperandBuffers &operands, void *results, size_t count) override {
    std::vector<Input> inputs(count);
    for (size_t operand = 0; operand < source.signature.arity(); ++operand) {
      const size_t bytes = source.signature.operands[operand]->bytes();
      for (size_t i = 0; i < count; ++i)
        std::memcpy(&inputs[i][operand], static_cast<const char *>(operands[operand]) + (i * bytes), bytes);
    }
    const size_t bytes = source.signature.result->bytes();
    const size_t parts = source.signature.resultParts();
    declined.assign(count, false);
    for (size_t place = 0; place < count * parts;) {
      const size_t done = place / parts;
      for (const std::optional<Bits> &result :
           fold(std::span(inputs).subspan(done, std::min(preferredBatch, count - done)))) {
        const Bits bits = result.value_or(0);
        std::memcpy(static_cast<char *>(results) + (place * bytes), &bits, bytes);
        if (!result)
          declined[place / parts] = true;
        ++place;
      }
    }
  }

private:
  Cell cell;
  KernelSource source;
  Toolchain &toolchain;
  std::string passes;
};

} // namespace

std::vector<int> foldedShape(const Cell &cell) {
  const bool isFlattened = cell.code.isKernel() && cell.code.vector.size() > 1;
  return isFlattened ? std::vector{static_cast<int>(cell.code.lanes())} : cell.code.vector;
}

std::string foldingSource(const Cell &cell, const KernelSource &source, std::span<const Input> inputs) {
  const std::vector<int> shape = foldedShape(cell);
  const Signature &signature = source.signature;
  const bool isKernel = cell.code.isKernel();
  // A kernel takes the parts of a complex operand apart.
  const std::vector<WholeOperand> taken = (isKernel ? Signature{signature.operands} : signature).wholeOperands();
  const std::string resultTypes = joined(std::vector(source.resultCount, source.typeOf(*signature.result)), ", ");
  std::string body;
  std::vector<std::string> results;
  for (const Input &input : inputs) {
    const std::string name = fmt::format("%v{}", results.size());
    std::vector<std::string> operands;
    std::vector<std::string> types;
    for (const WholeOperand &operand : taken) {
      operands.push_back(fmt::format("{}_{}", name, operands.size()));
      types.push_back(source.typeOf(*operand.format));
      body += fmt::format("  {} = {}\n", operands.back(), constantOp(shape, operand, input));
    }
    if (signature.givesComplex && !isKernel) {
      body += fmt::format("  {} = {}\n", name, opText(cell, operands));
      body += takeParts(name, *signature.result, results);
      continue;
    }
    const std::string call =
        fmt::format("func.call @kernel({}) : ({}) -> ({})", joined(operands, ", "), joined(types, ", "), resultTypes);
    body += fmt::format("  {}:{} = {}\n", name, source.resultCount, isKernel ? call : opText(cell, operands));
    for (size_t i = 0; i < source.resultCount; ++i)
      if (signature.givesComplex || i == source.resultIndex)
        results.push_back(fmt::format("{}#{}", name, i));
  }
  const std::string types = joined(std::vector(results.size(), shapedType(shape, *source.signature.result)), ", ");
  return fmt::format("{0}func.func @folded() -> ({1}) {{\n{2}  return {3} : {1}\n}}\n",
                     cell.code.isKernel() ? source.text : "", types, body, joined(results, ", "));
}

std::unique_ptr<Kernel> compileForFolder(Build &build) {
  const KernelSource &source = build.source;
  build.parse(source.text);
  auto kernel = std::make_unique<FolderKernel>(build);
  // Each op has a plain answer for one of these, if it folds in this type at all.
  std::vector<Input> probes(3);
  for (size_t i = 0; i < probes.size(); ++i)
    for (size_t operand = 0; operand < source.signature.arity(); ++operand)
      probes[i][operand] = smallNumber(*source.signature.operands[operand], i);
  if (build.isOfArith() && source.signature.arity() > 1)
    probes.push_back({probes[1][0], probes[2][1]});
  // Complex ops fold only beside a 0 or a 1.
  if (source.signature.hasComplex())
    probes.push_back({probes[2][0], probes[2][1], probes[1][2]});
  if (std::ranges::none_of(kernel->fold(probes), &std::optional<Bits>::has_value))
    throw CellStop(Status::Unsupported, "the folder has nothing for this op and type");
  return kernel;
}

DeviceFacts describeFolder(Compiler & /*compiler*/, const Cell & /*cell*/) {
  return {.detail = "MLIR's constant folder"};
}

Recording traceFolder(Build &build, const Input &input) {
  const Cell &cell = build.cell;
  const Signature &signature = cell.signature;
  Recording trace;
  OperandBuffers operands{};
  const Op *row = opNamed(cell.meaning.op);
  std::string operation = cell.meaning.result.empty() ? cell.meaning.op : cell.meaning.result;
  if (row != nullptr && row->isComplex())
    operation = stepNameOf(*row->complex, build.source.resultIndex);
  RecordedStep folded{.operation = operation, .type = signature.result, .text = "the folder's " + cell.opLabel()};
  for (size_t i = 0; i < signature.arity(); ++i) {
    trace.push_back(
        {.kind = RecordedStep::Kind::Argument, .type = signature.operands[i], .bits = input[i], .text = "a constant"});
    operands[i] = &input[i];
    folded.operands.push_back(i);
  }
  Column result(*signature.result, signature.resultParts());
  compileForFolder(build)->run(operands, result.data(), 1);
  folded.bits = result.get(build.source.storedPart());
  trace.push_back(folded);
  return trace;
}

} // namespace ulpscope
