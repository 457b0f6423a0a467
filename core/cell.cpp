#include "core/cell.h"

#include "core/cell_options.h"
#include "core/error.h"
#include "core/text.h"

namespace ulpscope {
namespace {

constexpr std::array statusNames{"measured", "unsupported", "unavailable", "failed"};

} // namespace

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

std::string statusName(Status status) { return statusNames.at(static_cast<size_t>(status)); }

Status parseStatus(std::string_view name) { return parseName<Status>(statusNames, "status", name); }

} // namespace ulpscope
