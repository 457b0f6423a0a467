#include "drivers/folder.h"

#include "core/text.h"
#include "core/value.h"
#include "drivers/lowerings.h"

#include <fmt/format.h>

#include <cstring>

namespace ulpscope {
namespace {

/// MLIR prints a float as a decimal that reads back the same, or else as its bits in hex.
Bits literalValue(const Format &format, std::string literal) {
  if (literal.starts_with("dense<"))
    literal = literal.substr(6, literal.size() - 7);
  return parseValue(format, format.isFloat() && literal.starts_with("0x") ? "bits:" + literal : literal);
}

class FolderKernel : public Kernel {
public:
  FolderKernel(Cell cell, KernelSource source) : cell(std::move(cell)), source(std::move(source)) { mayDecline = true; }

  std::vector<std::optional<Bits>> fold(std::span<const Input> inputs) const {
    std::string ir = foldingSource(cell, source, inputs);
    toolchainFor(cell.options.mlirOpt).history = {ir};
    toolchainFor(cell.options.mlirOpt).apply(source.isUsers ? "inline,canonicalize,symbol-dce" : "canonicalize", ir);
    std::map<std::string, Bits> constants;
    std::vector<std::optional<Bits>> results;
    const std::string resultType = shapedType(cell.options.vector, *source.signature.result);
    for (const std::string &line : split(ir.substr(ir.find("@folded")), "\n")) {
      const std::vector<std::string> parts = words(line, " ,");
      if (parts.size() > 3 && parts[2] == "arith.constant" &&
          (parts.size() == 4 ? resultType == "i1" : parts[5] == resultType))
        constants[parts[0]] = literalValue(*source.signature.result, parts[3]);
      for (size_t i = 1; i <= inputs.size() && i < parts.size() && parts[0] == "return"; ++i)
        results.push_back(constants.contains(parts[i]) ? std::optional(constants[parts[i]]) : std::nullopt);
    }
    if (results.size() != inputs.size())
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
    declined.clear();
    while (declined.size() < count) {
      for (const auto &result :
           fold(std::span(inputs).subspan(declined.size(), std::min(preferredBatch, count - declined.size())))) {
        const Bits bits = result.value_or(0);
        std::memcpy(static_cast<char *>(results) + (declined.size() * bytes), &bits, bytes);
        declined.push_back(!result);
      }
    }
  }

private:
  Cell cell;
  KernelSource source;
};

} // namespace

std::string foldingSource(const Cell &cell, const KernelSource &source, std::span<const Input> inputs) {
  std::string body;
  std::vector<std::string> results;
  for (const Input &input : inputs) {
    const std::string name = fmt::format("%v{}", results.size());
    std::vector<std::string> operands;
    std::vector<std::string> types;
    for (const Format *format : source.signature.operands) {
      const std::string constant = constantOp(cell.options.vector, *format, input[operands.size()]);
      operands.push_back(fmt::format("{}_{}", name, operands.size()));
      types.push_back(source.typeOf(*format));
      body += fmt::format("  {} = {}\n", operands.back(), constant);
    }
    body += fmt::format("  {}:{} = {}\n", name, source.resultCount,
                        source.isUsers ? fmt::format("func.call @kernel({}) : ({}) -> {}", joined(operands, ", "),
                                                     joined(types, ", "), source.typeOf(*source.signature.result))
                                       : mathOp(cell, source.signature, source.resultCount, operands));
    results.push_back(fmt::format("{}#{}", name, source.resultIndex));
  }
  const std::string types =
      joined(std::vector(inputs.size(), shapedType(cell.options.vector, *source.signature.result)), ", ");
  return fmt::format("{0}func.func @folded() -> ({1}) {{\n{2}  return {3} : {1}\n}}\n",
                     source.isUsers ? source.text : "", types, body, joined(results, ", "));
}

std::unique_ptr<Kernel> compileForFolder(const Cell &cell, const KernelSource &source) {
  applyLowering(cell, source, source.text);
  auto kernel = std::make_unique<FolderKernel>(cell, source);
  // Each op has a plain answer for one of these, if it folds in this type at all.
  std::vector<Input> probes(3);
  for (size_t i = 0; i < probes.size(); ++i)
    for (size_t operand = 0; operand < source.signature.arity(); ++operand)
      probes[i][operand] = parseValue(*source.signature.operands[operand], std::to_string(i));
  if (std::ranges::none_of(kernel->fold(probes), &std::optional<Bits>::has_value))
    throw CellStop(Status::Unsupported, "the folder has nothing for this op and type");
  return kernel;
}

} // namespace ulpscope
