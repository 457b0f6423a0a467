#include "core/text.h"
#include "drivers/lowerings.h"
#include "harness/cli/output.h"
#include "harness/measure/differential.h"
#include "harness/plan/environment.h"
#include "harness/plan/kernel_cell.h"
#include "harness/plan/outside_code.h"

namespace ulpscope {
namespace {

/// How long the name of a kernel file is that the side begins with; 0 if it begins with none.
size_t kernelFileIn(const std::string &side) {
  const std::string_view extension = ".mlir";
  const std::string first = side.substr(0, side.find_first_of(":@"));
  if (contains(namesOf(allLowerings()), first))
    return 0;
  if (std::filesystem::is_regular_file(side))
    return side.size();
  if (const size_t found = side.rfind(extension); found != std::string::npos)
    return found + extension.size();
  return std::filesystem::is_regular_file(first) ? first.size() : 0;
}

/// `side` is LOWERING[:DEVICE][@MLIR-OPT], or FILE[:LOWERING...].
Selection selectSide(Selection selection, std::string side) {
  bool namesLowering = true;
  if (const size_t length = kernelFileIn(side); length != 0) {
    selection.common.meaning.kernel.path = side.substr(0, length);
    side.erase(0, length);
    namesLowering = side.starts_with(':');
    side = namesLowering ? side.substr(1) : plainestLowering().name + side;
  }
  const std::string target = side.substr(0, side.find('@'));
  const std::string lowering = target.substr(0, target.find(':'));
  selection.lowerings = namesLowering ? std::vector{lowering} : std::vector<std::string>();
  if (target != side)
    selection.common.code.mlirOpt = side.substr(target.size() + 1);
  if (lowering != target)
    selection.devices = {target.substr(lowering.size() + 1)};
  if (lowering == Selection::all || mentions(target, ",") || contains(selection.devices, Selection::all))
    throw UserError("'{}' is more than one lowering or device", side);
  if (!findLowering(lowering).takesPipeline)
    selection.common.code.pipeline.clear();
  selection.common.code = codeUnder(findLowering(lowering), selection.common.code);
  return selection;
}

struct Pairs {
  /// Each cell of the first side, followed by its like on the second.
  std::vector<Cell> cells;
  /// False for two kernels with different formulas, where nothing says which is meant.
  bool shareMeaning = true;
};

Pairs pairedCells(std::array<Selection, 2> sides) {
  std::array<std::vector<Cell>, 2> cells;
  const size_t first = !sides[0].common.namesKernel() && sides[1].common.namesKernel() ? 1 : 0;
  cells[first] = selectCells(sides[first]);
  Selection &second = sides[1 - first];
  if (cells[first][0].namesKernel() && !second.common.namesKernel())
    second = stockBeside(cells[first][0], second);
  cells[1 - first] = selectCells(second);
  for (const std::vector<Cell> &side : cells)
    requireUsableOptions(side[0]);
  if (!std::ranges::equal(cells[0], cells[1], {}, &Cell::signature, &Cell::signature))
    throw UserError("the two sides have different operands or results");
  Pairs pairs;
  for (size_t i = 0; i < cells[0].size(); ++i) {
    if (cells[0][i].meaning.isOwn()) {
      const UserKernel &a = cells[0][i].meaning.kernel.content;
      const UserKernel &b = cells[1][i].meaning.kernel.content;
      pairs.shareMeaning &=
          a.program == b.program && a.rows.loops.steps == b.rows.loops.steps && a.rows.loops.code == b.rows.loops.code;
      // Both get the inputs of the first.
      cells[1][i].meaning = cells[0][i].meaning;
    }
    if (cells[0][i].opLabel() != cells[1][i].opLabel())
      throw UserError("one side is {} and the other is {}; give --rounding to say which is meant",
                      cells[0][i].opLabel(), cells[1][i].opLabel());
    if (cells[0][i].code.kernel().rows.fixedLength() != cells[1][i].code.kernel().rows.fixedLength() &&
        cells[1][i].code.kernel().rows.fixedLength())
      throw UserError("the second side has rows of {0}, and the first has not: swap them if it takes any length",
                      cells[1][i].code.kernel().rows.fixedLength().value_or(0));
    pairs.cells.insert(pairs.cells.end(), {cells[0][i], cells[1][i]});
  }
  return pairs;
}

int perform(const Arguments &arguments) {
  checkOutputs(arguments);
  const Request request = readRequest(arguments);
  const std::array sides{selectSide(request.selection, arguments.positional[0]),
                         selectSide(request.selection, arguments.positional[1])};
  if (arguments.has("pipeline") && sides[0].common.code.pipeline.empty() && sides[1].common.code.pipeline.empty())
    throw UserError("--pipeline gives the passes of the lowering custom, and neither side is custom");
  if (request.selection.common.code.isOutside() && !sides[0].common.code.isOutside() &&
      !sides[1].common.code.isOutside())
    throw UserError("--symbol, --command and --results give the code of the lowering {0}, and neither side is {0}",
                    externalLowering().name);
  const auto isOnNeitherSide = [&](auto Code::*option) {
    const auto isUnset = [&](const Selection &side) { return side.common.code.*option == Code().*option; };
    return !isUnset(request.selection) && std::ranges::all_of(sides, isUnset);
  };
  if (isOnNeitherSide(&Code::complexRange) || isOnNeitherSide(&Code::expandsComplex))
    throw UserError("neither side takes {}",
                    isOnNeitherSide(&Code::complexRange) ? "--complex-range" : "--expand-complex");
  if (request.inputs.kind == InputKind::Search)
    throw UserError("diff needs the same inputs for both sides, and a search chooses its own");
  const Pairs paired = pairedCells(sides);
  const Plan plan(paired.cells, request);
  warnOfIdleFlags(arguments, plan);
  warnOfCellsWithoutInputs(plan);
  const std::vector<CellPair> pairs = differences(plan, paired.shareMeaning, request.pool);
  writeOutputs(arguments, {{"", [&] { return differencesText(pairs, arguments.positional); }},
                           {"json", [&] { return differencesJsonText(pairs); }}});
  for (size_t side = 0; side < sides.size(); ++side) {
    std::vector<std::pair<Cell, Outcome>> outcomes;
    outcomes.reserve(pairs.size());
    for (const CellPair &pair : pairs)
      outcomes.emplace_back(pair.cells[side], pair.outcomes[side]);
    requireAvailable(sides[side], outcomes);
  }
  return 0;
}

} // namespace

Command diffCommand() {
  return {.name = "diff",
          .usage = "A B",
          .summary = "Find where two lowerings disagree, and which is right; each is LOWERING[:DEVICE][@MLIR-OPT], or "
                     "FILE.mlir[:LOWERING]",
          .example = "ulpscope diff spirv libdevice --op expm1 --type f32",
          .flags = without(selectionFlags(), {"lowering", "device", "name", "cells"}) + workerFlags() +
                   outputFlags({"json"}),
          .leastWords = 2,
          .mostWords = 2,
          .perform = perform};
}

} // namespace ulpscope
