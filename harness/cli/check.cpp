#include "core/text.h"
#include "drivers/lowerings.h"
#include "harness/cli/output.h"
#include "harness/inspect/program_checker.h"
#include "harness/plan/environment.h"
#include "harness/plan/outside_code.h"
#include "harness/plan/read_request.h"
#include "reports/views/check_report.h"

namespace ulpscope {
namespace {

/// One for each lowering.
std::vector<Cell> cellsOf(const Selection &selection) {
  const std::vector<std::string> &named = selection.lowerings;
  const bool hasPipeline = !selection.common.code.pipeline.empty();
  std::vector<Cell> cells;
  for (const Lowering &lowering : allLowerings()) {
    const bool isNamed = contains(named, lowering.name);
    if (isNamed && (lowering.backend != &backends::cpu || (lowering.takesPipeline && !hasPipeline)))
      throw UserError("check runs a program under the CPU lowerings or --pipeline, and not under {}", lowering.name);
    const bool isUsual =
        lowering.backend == &backends::cpu && (contains(named, Selection::all) || (named.empty() && !hasPipeline));
    if (lowering.takesPipeline ? !hasPipeline : !isNamed && !isUsual)
      continue;
    Cell &cell = cells.emplace_back(selection.common);
    cell.meaning = {};
    cell.code = codeUnder(lowering, cell.code);
    cell.device.name = lowering.devices().at(0);
  }
  return cells;
}

int perform(const Arguments &arguments) {
  checkOutputs(arguments);
  const Request request = readRequest(arguments);
  const std::vector<Cell> cells = cellsOf(request.selection);
  requireUsableOptions(cells.at(0));
  if (mentions(request.selection.common.code.pipeline, "transform-interpreter"))
    throw UserError("check applies no transform schedule: run it with mlir-opt first, and check what that gives");
  const KernelFile file{arguments.positional[0], arguments.text("func")};
  const ProgramCheck check = checkProgram(file, cells, arguments.optionalAmount("max-ulp"), request.pool);
  writeOutputs(arguments, {{"", [&] { return checkText(check); }}, {"json", [&] { return checkJsonText(check); }}});
  if (!check.passed())
    return 1;
  if (std::ranges::none_of(check.runs, [](const CheckedRun &run) { return run.outcome.measured(); }))
    throw UserError("nothing was checked: {} is {}: {}", cells[0].code.lowering,
                    statusName(check.runs[0].outcome.status), check.runs[0].outcome.reason);
  return 0;
}

} // namespace

Command checkCommand() {
  const auto suitsProgram = [](const CellOption &option) {
    return contains(std::array{"pipeline", "mlir-opt", "opt-level", "cpu", "complex-range", "expand-complex"},
                    option.name);
  };
  const Flags own{{"lowering", "LIST", "CPU lowerings (all)"},
                  {"func", "NAME", "the function that is run (main, or else entry)"},
                  {"max-ulp", "N", "the error at which an op is wrong; by default, half of its bits"}};
  return {.name = "check",
          .usage = "FILE",
          .summary = "Run a whole program beside its meaning, and name the first op that is wrong",
          .example = "ulpscope check test.mlir --lowering polynomial",
          .flags = own + optionFlags(suitsProgram) + workerFlags() + outputFlags({"json"}),
          .leastWords = 1,
          .mostWords = 1,
          .perform = perform};
}

} // namespace ulpscope
