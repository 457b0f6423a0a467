#include "harness/plan/kernel_cell.h"

#include "core/cell_options.h"
#include "core/text.h"
#include "drivers/compile/finishing.h"
#include "drivers/kernels/user_kernel.h"
#include "harness/plan/conversions.h"
#include "harness/plan/outside_code.h"
#include "harness/plan/row_cells.h"
#include "harness/workers/workers.h"
#include "oracles/meaning/kernel_meaning.h"
#include "oracles/ops/signs.h"

namespace ulpscope {
namespace {

void requireFitsFlags(const UserKernel &kernel, const Selection &selection) {
  const Code &code = selection.common.code;
  if ((!code.constants.empty() && !kernel.rows.exists()) || (!code.vector.empty() && code.vector != kernel.vector))
    throw UserError("{}: a kernel's own text sets its constants and its vector width", kernel.place);
  const std::vector<std::string> &types = selection.types;
  const std::string_view type = kernel.signature.operands[0]->name;
  if (!types.empty() && !contains(types, type) && !contains(types, Selection::all))
    throw UserError("{}: this kernel takes {}, not {}", kernel.place, type, joined(types, ","));
  if (!code.pipeline.empty() && !kernel.written.obstacle.empty())
    throw UserError("{}: --pipeline {}", kernel.place, kernel.written.obstacle);
}

/// The flags that all of a kernel's steps have hold for the meaning that it is judged against.
void takeSharedFastmath(Cell &cell) {
  for (const std::string &flag : cell.meaning.kernel.content.sharedFastmath)
    if (!cell.code.hasFastmath(flag))
      cell.code.fastmath = parseFastmath(joined(cell.code.fastmath, ",") + "," + flag);
}

/// The selection's common cell is the kernel's, for this one of its results.
Cell judgedAgainst(const Op &op, size_t result, size_t results, Selection selection) {
  Cell &cell = selection.common;
  const UserKernel &kernel = cell.meaning.kernel.content;
  if (cell.meaning.reading)
    throw UserError("--reference says what a kernel means by itself, and --op says that it means {}: give one",
                    op.name);
  const size_t wanted = std::max<size_t>(op.results.size(), 1);
  if (results != wanted)
    throw UserError("{}: the kernel gives {}, and {} has {}", kernel.place, counted(results, "result"), op.name,
                    wanted);
  if (op.isOfRow()) {
    requireFitsRowFunction(kernel, op);
    return cell;
  }
  const Format &type = *kernel.signature.operands[0];
  cell.signature = withSigns(op.name, kernel.signature);
  // The kernel's own rounding mode holds for the op that it stands for.
  if (const Rounding last = finalRoundingOf(kernel.program);
      selection.roundings.empty() && last != Rounding::NearestEven)
    selection.roundings = {roundingName(last)};
  const std::vector<Cell> conversions = conversionsOf(op, {&type}, selection);
  const auto conversion = std::ranges::find(conversions, cell.signature, &Cell::signature);
  const bool fits =
      op.isConversion() ? conversion != conversions.end() : op.takes(type) && op.signature(type) == kernel.signature;
  if (!fits)
    throw UserError("{}: the kernel's arguments or result are not those of {}, which takes {} and gives {}",
                    kernel.place, op.name, op.wholeArity(),
                    op.isConversion() ? "the type of --to" : op.signature(type).resultLabel());
  if (std::ranges::count(conversions, cell.signature, &Cell::signature) > 1)
    throw UserError("a kernel has one rounding mode");
  if (!op.results.empty())
    cell.meaning.result = op.results[result];
  return op.isConversion() ? *conversion : cell;
}

Stated statedBy(const std::vector<std::string> &ops) {
  if (ops.empty() || namesOwnMeaning(ops[0]))
    return Stated::Nothing;
  const Op *op = opNamed(ops[0]);
  return op != nullptr && op->isOfRow() ? Stated::Rows : Stated::Elements;
}

/// In the linked MLIR, so that every build is measured under the same lowering.
bool takes(const Lowering &lowering, Cell cell, Compiler &compiler) {
  cell.code = codeUnder(lowering, cell.code);
  cell.takeKernelAsCode();
  cell.code.mlirOpt.clear();
  try {
    Build build(compiler, cell);
    Ir ir = lowering.backend->lower(build);
    finishLowering(build, ir);
    return true;
  } catch (const CellStop &stop) {
    return stop.status != Status::Unsupported;
  }
}

} // namespace

std::vector<UserKernel> readKernels(const KernelFile &file, const KernelTerms &terms) {
  // MLIR's parser recurses, and a file can be nested deeply enough to crash it.
  const Reply<std::vector<UserKernel>> reply =
      isolated([&](Workspace &workspace) { return readUserKernels(workspace.compiler, file, terms); });
  if (reply.stop)
    throw UserError("{}:1: MLIR cannot read this file: {}", file.path, reply.stop->reason);
  return reply.value;
}

Reading defaultReadingOf(const std::vector<UserKernel> &kernels) {
  const auto isStepwise = [](const UserKernel &kernel) {
    return defaultReading(kernel.program, *kernel.signature.result) == Reading::Stepwise;
  };
  return std::ranges::any_of(kernels, isStepwise) ? Reading::Stepwise : Reading::Reals;
}

std::vector<Cell> cellsOfKernel(const Selection &selection, Stated stated) {
  const Cell &common = selection.common;

  std::vector<Cell> cells;
  for (const UserKernel &kernel : readKernels(common.meaning.kernel, {common.code.fastmath, stated})) {
    requireFitsFlags(kernel, selection);
    Cell &cell = cells.emplace_back(common);
    cell.meaning.kernel.content = kernel;
    cell.signature = withSigns(kernel.program, kernel.signature);
    cell.code.vector = kernel.vector;
    if (stated != Stated::Nothing)
      takeSharedFastmath(cell);
  }
  return cells;
}

std::vector<Cell> kernelCells(const Selection &selection) {
  std::vector<Cell> cells = cellsOfKernel(selection, statedBy(selection.ops));
  std::vector<UserKernel> kernels(cells.size());
  std::ranges::transform(cells, kernels.begin(), [](const Cell &cell) { return cell.meaning.kernel.content; });
  const std::string ownMeaning = "@" + kernels.at(0).name;
  const std::string op = selection.ops.empty() ? ownMeaning : joined(selection.ops, ",");
  if (selection.ops.size() > 1 && !namesOwnMeaning(op))
    throw UserError("--op {}: a kernel implements one op", op);
  for (size_t result = 0; result < cells.size(); ++result) {
    Cell &cell = cells[result];
    cell.meaning.op = op;
    if (!namesOwnMeaning(op)) {
      Selection own = selection;
      own.common = cell;
      cell = judgedAgainst(findOp(op), result, cells.size(), own);
      continue;
    }
    requireKnown("kernel", op, {ownMeaning});
    const Reading reading = cell.meaning.reading.value_or(defaultReadingOf(kernels));
    requireMeaning(kernels[result], reading, "give --op or --spec to say what the kernel implements");
    cell.meaning.reading = reading;
    if (cells.size() > 1)
      cell.meaning.result = std::to_string(result);
  }
  return cells;
}

const Lowering &loweringForKernel(const std::vector<Cell> &subjects) {
  const std::vector<const Lowering *> candidates = plainLowerings();
  const auto firstThatTakesAll = [&](Workspace &workspace) {
    const auto takesAll = [&](const Lowering *lowering) {
      return std::ranges::all_of(subjects,
                                 [&](const Cell &cell) { return takes(*lowering, cell, workspace.compiler); });
    };
    return static_cast<size_t>(std::ranges::find_if(candidates, takesAll) - candidates.begin());
  };
  // If none does, or one crashes, the plainest says why.
  const size_t place = isolated(firstThatTakesAll).value;
  return place < candidates.size() ? *candidates[place] : plainestLowering();
}

Selection stockBeside(const Cell &kernel, Selection selection) {
  if (kernel.meaning.isOwn())
    throw UserError("to set {} beside a stock lowering, say with --op which op it implements",
                    kernel.kernelFile().path);
  selection.types = {kernel.type()};
  selection.to = words(kernel.name().to);
  selection.roundings = words(kernel.name().rounding);
  selection.common.meaning.kernel = {};
  selection.common.code.vector = kernel.code.vector;
  return selection;
}

} // namespace ulpscope
