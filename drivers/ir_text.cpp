#include "drivers/ir_text.h"

#include "core/cell.h"
#include "core/text.h"

#include <fmt/format.h>

namespace ulpscope {

std::vector<std::string> mathOpsOf(std::string_view ir) {
  std::vector<std::string> ops;
  for (const std::string &line : split(ir, "\n")) {
    const size_t start = line.find("= math.");
    if (start != std::string::npos)
      ops.push_back(words(line.substr(start))[1] + line.substr(line.rfind(':') + 1));
  }
  std::ranges::sort(ops);
  return ops;
}

size_t countLinesWith(std::string_view ir, std::string_view part) {
  return std::ranges::count_if(split(ir, "\n"), [&](const std::string &line) { return mentions(line, part); });
}

std::vector<std::string> linesOfOp(std::string_view ir, std::string_view name) {
  const std::vector<std::string> lines = split(ir, "\n");
  const auto first =
      std::ranges::find_if(lines, [&](const std::string &line) { return trimmed(line).starts_with(name); });
  const auto last =
      first == lines.end() ? first : std::find(first, lines.end(), first->substr(0, first->find(name)) + "}");
  if (last == lines.end())
    throw CellStop(Status::Failed, fmt::format("the lowering's output has no {}", name));
  return {first, last + 1};
}

std::string bodyOfOp(std::string_view ir, std::string_view name) {
  const std::vector<std::string> lines = linesOfOp(ir, name);
  return joined({lines.begin() + 1, lines.end() - 1}, "\n") + "\n";
}

} // namespace ulpscope
