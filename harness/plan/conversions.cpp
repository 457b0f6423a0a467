#include "harness/plan/conversions.h"

#include "core/rounding.h"
#include "core/text.h"
#include "oracles/ops/signs.h"

namespace ulpscope {
namespace {

bool isAmong(const std::vector<std::string> &names, std::string_view name) {
  return contains(names, name) || contains(names, Selection::all);
}

/// An empty one is the op with no mode of its own.
std::vector<std::optional<Rounding>> modesFor(const Op &op, const std::vector<std::string> &asked) {
  std::vector<std::optional<Rounding>> modes;
  if (!op.takesRoundingMode || asked.empty() || isAmong(asked, defaultRoundingName))
    modes.emplace_back();
  for (const char *name : roundingNames)
    if (op.takesRoundingMode && isAmong(asked, name))
      modes.emplace_back(parseRounding(name));
  return modes;
}

} // namespace

void requireKnownConversions(const Selection &selection) {
  for (const std::string &name : selection.to)
    if (name != Selection::all)
      findFormat(name);
  for (const std::string &name : selection.roundings)
    if (name != Selection::all && name != defaultRoundingName)
      parseRounding(name);
}

bool usesConversionFlags(const Op &op, const Selection &selection) {
  return (selection.to.empty() || op.isConversion()) &&
         (selection.roundings.empty() || op.takesRoundingMode || selection.common.code.isOutside());
}

void requireConversionFlagsUsed(const std::vector<Cell> &cells, const Selection &selection) {
  const auto anyOp = [&](auto test) {
    return std::ranges::any_of(
        cells, [&](const Cell &cell) { return cell.meaning.hasRow() && std::invoke(test, findOp(cell.meaning.op)); });
  };
  if (!selection.to.empty() && !anyOp(&Op::isConversion))
    throw UserError("--to gives the result type of a conversion, such as --op truncf, and none is selected");
  if (!selection.roundings.empty() && !anyOp(&Op::takesRoundingMode) && !selection.common.code.isOutside())
    throw UserError("--rounding is for truncf and scaling_truncf, and for outside code; none is selected");
}

std::vector<Cell> conversionsOf(const Op &op, const std::vector<const Format *> &sources, const Selection &selection) {
  std::vector<Cell> cells;
  for (const std::optional<Rounding> mode : modesFor(op, selection.roundings)) {
    for (const Format *source : sources) {
      for (const Format &result : allFormats()) {
        const bool isAsked = selection.to.empty() || isAmong(selection.to, result.name);
        if (!isAsked || !op.converts(*source, result))
          continue;
        Cell &cell = cells.emplace_back(selection.common);
        cell.meaning.op = op.name;
        cell.meaning.to = &result;
        cell.meaning.rounding = mode;
        cell.signature = withSigns(op.name, op.signature(*source, &result));
      }
    }
  }
  return cells;
}

} // namespace ulpscope
