#include "harness/cli/questions.h"

#include "core/text.h"
#include "harness/plan/environment.h"
#include "harness/plan/symbols.h"

namespace ulpscope {
namespace {

bool expresses(const Cell &cell, const std::vector<std::string> &values) {
  try {
    inputFor(cell, values);
    return true;
  } catch (const Inexpressible &) {
    return false;
  }
}

} // namespace

Question::Question(Selection selection, std::vector<std::string> words,
                   const std::vector<std::string> &defaultLowerings)
    : values(std::move(words)) {
  const bool hasMeaning = selection.common.namesKernel() || !selection.common.meaning.spec.text.empty();
  const bool beginsWithOp = !values.empty() && (!hasMeaning || opNamed(values[0]) != nullptr);
  // `--symbol OP=NAME` selects its ops unless one is named.
  const bool hasOpsOfSymbols =
      selection.ops == opsOfSymbols(selection.symbols) && beginsWithOp && opNamed(values[0]) != nullptr;
  if ((selection.ops.empty() || hasOpsOfSymbols) && beginsWithOp) {
    selection.ops = {findOp(values[0]).name};
    values.erase(values.begin());
  }
  if (selection.ops.empty() && !hasMeaning)
    throw UserError("name an op first");
  cells = selectCells(selection, oneTypeDefaults(defaultLowerings));
  if (values.empty() && !cells[0].kernelFile().content.ownInputs.empty())
    values = operandTexts(cells[0].signature, cells[0].kernelFile().content.ownInputs[0]);
  if (contains(selection.types, Selection::all) && !values.empty())
    std::erase_if(cells, [&](const Cell &cell) { return !expresses(cell, values); });
  requireUsableOptions(cells[0]);
}

const Cell &Question::oneCell(Workbench &workbench) const {
  const auto isOfFirstResult = [&](const Cell &cell) { return cell.meaning.result == cells[0].meaning.result; };
  if (std::ranges::count_if(cells, isOfFirstResult) != 1)
    throw UserError("name one op, type, lowering and device{}",
                    cells[0].meaning.to == nullptr ? "" : ", and one result type with --to");
  if (cells.size() == 1)
    return cells[0];
  const std::vector<Evaluation> answers = workbench.evaluate(cells, values);
  const auto furthest = std::ranges::max_element(answers, {}, &Evaluation::badness);
  return cells[furthest - answers.begin()];
}

} // namespace ulpscope
