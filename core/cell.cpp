#include "core/cell.h"

#include "core/cell_options.h"
#include "core/error.h"
#include "core/text.h"

namespace ulpscope {
namespace {

constexpr std::array statusNames{"measured", "unsupported", "unavailable", "failed"};

} // namespace

Part CellName::part() const {
  const auto isNamed = [&](Part entry) { return result.ends_with(partName(entry)); };
  const auto *found = std::ranges::find_if(complexEntries, isNamed);
  return found != complexEntries.end() ? *found : Part::Whole;
}

std::string CellName::givenName() const {
  return device.starts_with(namedOutside) ? device.substr(namedOutside.size()) : "";
}

std::string CellName::opLabel() const {
  std::string label = op;
  for (const std::string &variant : {result, derivative ? fmt::format("d{}", *derivative) : "", rounding})
    label += variant.empty() ? "" : "." + variant;
  return label;
}

std::string CellName::typeLabel() const { return to.empty() ? type : type + "→" + to; }

std::string CellName::label() const { return fmt::format("{} {} {} on {}", opLabel(), typeLabel(), lowering, device); }

KernelFile Spec::file() const {
  const std::string_view extension = ".mlir";
  if (text.ends_with(extension))
    return {.path = text};
  const size_t start = text.rfind(".mlir:");
  if (start == std::string::npos)
    return {};
  const size_t end = start + extension.size();
  return {.path = text.substr(0, end), .function = text.substr(end + 1)};
}

void Cell::takeKernelAsCode() {
  if (meaning.kernel.path.empty() || code.isOutside())
    return;
  code.source = meaning.kernel;
  if (!meaning.isOwn())
    meaning.kernel = {};
}

Part Cell::part() const { return CellName{.result = meaning.result}.part(); }

Cell Cell::whole() const {
  Cell common = *this;
  // Of a kernel with several results, "1.re" leaves "1".
  const size_t dot = meaning.result.find('.');
  if (part() != Part::Whole)
    common.meaning.result.resize(dot == std::string::npos ? 0 : dot);
  return common;
}

Cell Cell::entry(Part part) const {
  Cell own = whole();
  own.meaning.result += (own.meaning.result.empty() ? "" : ".") + partName(part);
  return own;
}

CellName Cell::name() const {
  return {.op = meaning.op,
          .result = meaning.result,
          .type = type(),
          .lowering = code.lowering,
          .device = device.name,
          .to = std::string(meaning.to != nullptr ? meaning.to->name : ""),
          .rounding = meaning.rounding ? roundingName(*meaning.rounding) : "",
          .derivative = meaning.derivative};
}

std::string Cell::command(const std::string &verb, const std::vector<std::string> &operands) const {
  std::vector<std::string> arguments{"ulpscope", verb};
  if (meaning.hasRow())
    arguments.push_back(meaning.op);
  arguments.insert(arguments.end(), operands.begin(), operands.end());
  arguments.insert(arguments.end(), {"--type", type(), "--lowering", code.lowering, "--device", device.name});
  std::ranges::copy(optionFlagsOf(*this), std::back_inserter(arguments));
  return shellCommand(arguments);
}

std::map<size_t, std::string> constantsByPlace(const Signature &signature,
                                               const std::map<size_t, std::string> &constants) {
  const std::vector<WholeOperand> operands = signature.wholeOperands();
  std::map<size_t, std::string> byPlace;
  for (const auto &[index, text] : constants) {
    const WholeOperand &operand = operands.at(index);
    const std::array parts = splitComplex(text);
    byPlace[operand.place] = operand.isComplex ? parts[0] : text;
    if (operand.isComplex)
      byPlace[operand.place + 1] = parts[1];
  }
  return byPlace;
}

std::string statusName(Status status) { return statusNames.at(static_cast<size_t>(status)); }

Status parseStatus(std::string_view name) { return parseName<Status>(statusNames, "status", name); }

} // namespace ulpscope
