#include "drivers/compile/kernel_callers.h"

#include "core/text.h"
#include "drivers/compile/kernel_source.h"
#include <fmt/format.h>
#include <utility>

namespace ulpscope {
namespace {

/// The port's type with its chosen sizes.
std::string staticType(const Port &port) {
  std::string text = port.kind == Port::Kind::Tensor ? "tensor<" : "memref<";
  for (const int64_t extent : port.shape)
    text += fmt::format("{}x", extent);
  return fmt::format("{}{}>", text, port.elementType());
}

/// Defines `%pINDEX`, with `value` in every element.
std::string filled(const Port &port, size_t index, const std::string &value) {
  const auto line = [&](std::string_view pattern) {
    return fmt::format(fmt::runtime(pattern), index, value, port.elementType(), port.type, staticType(port));
  };
  if (port.kind == Port::Kind::Vector)
    return line("  %p{0} = vector.broadcast {1} : {2} to {3}\n");
  if (port.kind == Port::Kind::Tensor)
    return line("  %s{0} = tensor.splat {1} : {4}\n  %p{0} = tensor.cast %s{0} : {4} to {3}\n");
  return line("  %s{0} = memref.alloc() : {4}\n  linalg.fill ins({1} : {2}) outs(%s{0} : {4})\n  %p{0} = memref.cast "
              "%s{0} : {4} to {3}\n");
}

/// Defines `%y` as the first element of `value`.
std::string firstElement(const Port &port, const std::string &value) {
  const std::string indices =
      joined(std::vector<std::string>(port.shape.size(), port.isInMemory() ? "%first" : "0"), ", ");
  if (port.kind == Port::Kind::Vector)
    return fmt::format("  %y = vector.extract {}[{}] : {} from {}\n", value, indices, port.format->name, port.type);
  return fmt::format("  %first = arith.constant 0 : index\n  %y = {} {}[{}] : {}\n",
                     port.kind == Port::Kind::Tensor ? "tensor.extract" : "memref.load", value, indices, port.type);
}

std::string functionText(const std::vector<std::string> &operandTypes, const std::string &body,
                         const std::string &result, const std::string &resultType) {
  std::vector<std::string> arguments;
  arguments.reserve(operandTypes.size());
  for (const std::string &type : operandTypes)
    arguments.push_back(fmt::format("%x{}: {}", arguments.size(), type));
  return fmt::format("func.func @kernel({0}) -> ({1}) {{\n{2}  func.return {3} : {1}\n}}\n", joined(arguments, ", "),
                     resultType, body, result);
}

std::string callText(const std::vector<std::string> &values, const std::vector<std::string> &types,
                     const std::string &resultType) {
  return fmt::format("  {}func.call @{}({}) : ({}) -> ({})\n", resultType.empty() ? "" : "%r = ", WrittenKernel::name,
                     joined(values, ", "), joined(types, ", "), resultType);
}

} // namespace

std::string flatCaller(const Signature &signature, const std::vector<int> &shape) {
  const std::vector flat{static_cast<int>(Code{.vector = shape}.lanes())};
  std::vector<std::string> flatTypes;
  std::vector<std::string> values;
  std::vector<std::string> types;
  std::string body;
  for (const Format *format : signature.operands) {
    flatTypes.push_back(shapedType(flat, *format));
    types.push_back(shapedType(shape, *format));
    body +=
        fmt::format("  %p{0} = vector.shape_cast %x{0} : {1} to {2}\n", values.size(), flatTypes.back(), types.back());
    values.push_back(fmt::format("%p{}", values.size()));
  }
  const std::string resultType = shapedType(shape, *signature.result);
  const std::string flatResult = shapedType(flat, *signature.result);
  body += callText(values, types, resultType);
  body += fmt::format("  %y = vector.shape_cast %r : {} to {}\n", resultType, flatResult);
  return functionText(flatTypes, body, "%y", flatResult);
}

std::string splatCaller(const UserKernel &kernel) {
  const WrittenKernel &written = kernel.written;
  std::vector<std::string> values;
  std::vector<std::string> types;
  std::string body;
  std::string result = "%r";
  for (size_t i = 0; i + (written.returnsResult ? 1 : 0) < written.ports.size(); ++i) {
    const Port &port = written.ports[i];
    const WholeOperand operand{port.operand.value_or(0), port.format, port.isComplex};
    std::string value = port.operand && !port.isComplex ? fmt::format("%x{}", operand.place) : fmt::format("%z{}", i);
    if (!port.operand)
      body += fmt::format("  {} = {}\n", value, constantOp({}, operand, {}));
    else if (port.isComplex)
      body += joinParts(value, operand);
    if (port.kind != Port::Kind::Scalar) {
      body += filled(port, i, value);
      value = fmt::format("%p{}", i);
    }
    if (port.holdsResult)
      result = value;
    values.push_back(value);
    types.push_back(port.type);
  }
  const Port &output = *std::ranges::find_if(written.ports, &Port::holdsResult);
  body += callText(values, types, written.returnsResult ? output.type : "");
  if (output.kind != Port::Kind::Scalar)
    body += firstElement(output, std::exchange(result, "%y"));
  std::vector<std::string> operandTypes(kernel.signature.operands.size());
  std::ranges::transform(kernel.signature.operands, operandTypes.begin(), &Format::name);
  if (!output.isComplex)
    return functionText(operandTypes, body, result, std::string(output.format->name));
  std::vector<std::string> parts;
  body += takeParts(result, *output.format, parts);
  return functionText(operandTypes, body, joined(parts, ", "), fmt::format("{0}, {0}", output.format->name));
}

} // namespace ulpscope
