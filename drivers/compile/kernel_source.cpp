#include "drivers/compile/kernel_source.h"

#include "core/cell_options.h"
#include "core/rounding.h"
#include "core/text.h"
#include "core/value.h"
#include "drivers/lowerings.h"
#include "oracles/ops/ops.h"

#include <fmt/format.h>
#include <utility>

namespace ulpscope {
namespace {

std::string literalOf(const Format &format, Bits bits) {
  return format.isFloat() ? fmt::format("0x{:0{}X}", bits, format.bytes() * 2) : valueText(format, bits);
}

std::string functionText(const Cell &cell, const KernelSource &source) {
  const std::vector<int> &shape = cell.code.vector;
  const Signature &signature = source.signature;
  std::vector<std::string> arguments;
  arguments.reserve(signature.arity());
  for (const Format *format : signature.operands)
    arguments.push_back(fmt::format("%x{}: {}", arguments.size(), source.typeOf(*format)));
  Input constants{};
  for (const auto &[place, text] : constantsByPlace(signature, cell.code.constants))
    constants[place] = parseValue(*signature.operands[place], text);
  std::vector<std::string> operands;
  std::string body;
  for (const WholeOperand &operand : signature.wholeOperands()) {
    const Format &format = *operand.format;
    const bool isConstant = cell.code.constants.contains(operands.size());
    const std::string name = operands.emplace_back(fmt::format("%a{}", operands.size()));
    if (isConstant)
      body += fmt::format("  {} = {}\n", name, constantOp(shape, operand, constants));
    else if (operand.isComplex)
      body += joinParts(name, operand);
    else if (shape.size() > 1)
      body += fmt::format("  {} = vector.shape_cast %x{} : {} to {}\n", name, operand.place, source.typeOf(format),
                          shapedType(shape, format));
    else
      operands.back() = fmt::format("%x{}", operand.place);
  }
  std::vector<std::string> results(source.resultCount / signature.resultParts());
  for (size_t i = 0; i < results.size(); ++i)
    results[i] = fmt::format("%r{}", i);
  body += fmt::format("  {} = {}\n", joined(results, ", "), opText(cell, operands));
  if (signature.givesComplex)
    body += takeParts(std::exchange(results, {})[0], *signature.result, results);
  const std::string resultType = source.typeOf(*signature.result);
  for (size_t i = 0; shape.size() > 1 && i < results.size(); ++i) {
    body += fmt::format("  %f{0} = vector.shape_cast %r{0} : {1} to {2}\n", i, shapedType(shape, *signature.result),
                        resultType);
    results[i] = fmt::format("%f{}", i);
  }
  return fmt::format("func.func @kernel({0}) -> ({1}) {{\n{2}  func.return {3} : {1}\n}}\n", joined(arguments, ", "),
                     joined(std::vector(results.size(), resultType), ", "), body, joined(results, ", "));
}

} // namespace

std::string shapedType(const std::vector<int> &shape, const Format &format) {
  return shape.empty() ? std::string(format.name) : fmt::format("vector<{}x{}>", vectorShapeText(shape), format.name);
}

std::string constantOp(const std::vector<int> &shape, const Format &format, Bits bits) {
  const std::string literal = literalOf(format, bits);
  return fmt::format("arith.constant {} : {}", shape.empty() ? literal : "dense<" + literal + ">",
                     shapedType(shape, format));
}

std::string constantOp(const std::vector<int> &shape, const WholeOperand &operand, const Input &input) {
  const Format &format = *operand.format;
  if (!operand.isComplex)
    return constantOp(shape, format, input[operand.place]);
  return fmt::format("complex.constant [{0} : {2}, {1} : {2}] : {3}", literalOf(format, input[operand.place]),
                     literalOf(format, input[operand.place + 1]), format.name, operand.typeName());
}

std::string takeParts(const std::string &name, const Format &format, std::vector<std::string> &results) {
  results.insert(results.end(), {name + "_re", name + "_im"});
  return fmt::format("  {0}_re = complex.re {0} : {1}\n  {0}_im = complex.im {0} : {1}\n", name,
                     complexTypeName(format));
}

std::string joinParts(const std::string &name, const WholeOperand &operand) {
  return fmt::format("  {} = complex.create %x{}, %x{} : {}\n", name, operand.place, operand.place + 1,
                     operand.typeName());
}

std::string opText(const Cell &cell, const std::vector<std::string> &operands) {
  const Op &op = findOp(cell.meaning.op);
  const std::vector<int> &shape = cell.code.vector;
  std::vector<std::string> operandTypes;
  operandTypes.reserve(operands.size());
  for (const WholeOperand &operand : cell.signature.wholeOperands())
    operandTypes.push_back(operand.isComplex ? operand.typeName() : shapedType(shape, *operand.format));
  const Signature &signature = cell.signature;
  const std::string resultType =
      signature.givesComplex ? signature.resultLabel() : shapedType(shape, *signature.result);
  const std::vector resultTypes(std::max<size_t>(op.results.size(), 1), resultType);
  std::vector<std::string> attributes;
  attributes.reserve(op.attributes.size());
  for (const auto &[name, value] : op.attributes)
    attributes.push_back(fmt::format("{} = {}", name, value));
  if (cell.meaning.rounding)
    attributes.push_back(fmt::format("roundingmode = {} : i32", static_cast<int>(*cell.meaning.rounding)));
  if (!cell.code.fastmath.empty() && cell.signature.operands[0]->isFloat() && op.shape != Op::Shape::ToInteger)
    attributes.push_back(fmt::format("fastmath = #arith.fastmath<{}>", joined(cell.code.fastmath, ",")));
  const std::string properties = attributes.empty() ? "" : " <{" + joined(attributes, ", ") + "}>";
  // The generic form reads the same in every release.
  return fmt::format("\"{}\"({}){} : ({}) -> ({})", op.fullName(), joined(operands, ", "), properties,
                     joined(operandTypes, ", "), joined(resultTypes, ", "));
}

std::string KernelSource::typeOf(const Format &format) const {
  return shapedType(width == 0 ? std::vector<int>() : std::vector{static_cast<int>(width)}, format);
}

std::string KernelSource::call() const {
  std::vector<std::string> names;
  std::vector<std::string> types;
  for (const Format *format : signature.operands) {
    names.push_back(fmt::format("%x{}", names.size()));
    types.push_back(typeOf(*format));
  }
  return fmt::format("%y:{} = func.call @kernel({}) : ({}) -> ({})", resultCount, joined(names, ", "),
                     joined(types, ", "), joined(std::vector(resultCount, typeOf(*signature.result)), ", "));
}

std::string KernelSource::resultName() const { return fmt::format("%y#{}", resultIndex); }

KernelSource kernelSource(const Cell &cell) {
  KernelSource source{.signature = cell.signature, .width = cell.code.vector.empty() ? 0 : cell.code.lanes()};
  if (cell.signature.hasComplex() && source.width != 0)
    throw CellStop(Status::Unsupported, "MLIR has no vectors of complex numbers");
  source.resultCount = cell.signature.resultParts();
  source.resultIndex = cell.part() == Part::Imaginary ? 1 : 0;
  if (cell.code.isKernel()) {
    const WrittenKernel &written = cell.code.kernel().written;
    const bool getsWhole = cell.code.kernel().runsWhole || findLowering(cell.code.lowering).takesPipeline;
    source.isModule = getsWhole && !written.text.empty();
    source.text = source.isModule ? written.text : cell.code.kernel().source;
  }
  if (cell.code.isKernel() || !cell.meaning.hasRow())
    return source;
  const Op &op = findOp(cell.meaning.op);
  if (!op.results.empty()) {
    source.resultCount = op.results.size();
    source.resultIndex = std::ranges::find(op.results, cell.meaning.result) - op.results.begin();
  }
  if (!cell.code.isOutside())
    source.text = functionText(cell, source);
  return source;
}

std::string KernelSource::with(const std::string &functions) const {
  return isModule ? withFunctions(text, functions) : text + functions;
}

std::string withFunctions(const std::string &module, const std::string &functions) {
  const size_t end = module.rfind("\n}") + 1;
  return module.substr(0, end) + functions + module.substr(end);
}

} // namespace ulpscope
