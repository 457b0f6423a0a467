#include "core/error.h"
#include "core/text.h"
#include "drivers/devices.h"
#include "drivers/lowerings.h"
#include "harness/cli/output.h"
#include "harness/measure/advisor.h"
#include "harness/measure/measurement.h"
#include "harness/plan/kernel_cell.h"
#include "oracles/meaning/kernel_meaning.h"
#include "reports/views/advice_markdown.h"
#include "reports/views/advice_report.h"
#include "reports/views/html_report.h"

namespace ulpscope {
namespace {

/// A kernel that implements an op is set beside that op's stock lowerings.
std::vector<Cell> candidatesFor(const Selection &selection) {
  const Defaults defaults{.types = {"f32"}, .arithTypes = {"f32"}, .devices = {plainestLowering().devices()[0]}};
  std::vector<Cell> cells = selectCells(selection, defaults);
  if (!cells[0].code.isKernel() || !hasLowering(cells[0].meaning))
    return cells;
  Selection stock = stockBeside(cells[0], selection);
  stock.lowerings.clear();
  stock.common.code.pipeline.clear();
  std::ranges::copy(selectCells(stock, defaults), std::back_inserter(cells));
  std::ranges::stable_sort(cells, std::greater(), [](const Cell &cell) { return cell.meaning.result; });
  return cells;
}

int perform(const Arguments &arguments) {
  checkOutputs(arguments);
  const FlagBudget budget = readLimits(arguments);
  if (!budget.exists() && !arguments.has("kernel"))
    throw UserError("advise needs a budget: give --max-ulp N, --atol A or --rtol R");
  const Request request = readRequest(arguments);
  const Plan plan(candidatesFor(request.selection), request);
  requireNoRows(plan.groups[0].cells[0]);
  for (const Cell &cell : plan.cells())
    if (!findDevice(cell.device.name).isNative)
      throw UserError("advise times the CPU lowerings on this machine, and {} on {} is not one", cell.code.lowering,
                      cell.device.name);
  warnOfIdleFlags(arguments, plan);
  warnOfCellsWithoutInputs(plan);
  const RuleSource rules = [&](const Cell &cell, const Outcome &) {
    return budget.exists() ? std::vector{budget.ruleFor(cell)} : std::vector<Rule>();
  };
  const Measurement measurement = measure(plan, describeRun(RunKind::Run, plan, request), nullptr, request.pool, rules);
  const Run &run = measurement.run;
  requireAvailable(request.selection, outcomesOf(run));
  if (std::ranges::none_of(run.results, [](const Result &result) { return result.outcome.measured(); }))
    throw UserError("nothing was measured: {} is {}: {}", run.results[0].cell.label(),
                    statusName(run.results[0].outcome.status), firstLine(run.results[0].outcome.reason));
  const Advice advice = advise(plan, measurement, budget, request.pool.timeout);
  const auto page = [&] {
    // A kernel's cell and a stock one can have one name.
    Run shown = run;
    std::erase_if(shown.results, [&](const Result &result) {
      return result.cell.code.isKernel() != run.results[0].cell.code.isKernel();
    });
    Json data = pageData(shown);
    data["advice"] = adviceJson(advice);
    return htmlPage(data);
  };
  writeOutputs(arguments, {{"", [&] { return adviceText(advice); }},
                           {"json", [&] { return jsonText(adviceJson(advice), 1) + "\n"; }},
                           {"markdown", [&] { return adviceMarkdown(advice); }},
                           {"html", page}});
  return 0;
}

} // namespace

Command adviseCommand() {
  return {.name = "advise",
          .summary = "Name the fastest CPU lowering within an error budget, by default in f32",
          .example = "ulpscope advise --op exp,tanh --max-ulp 8 --range -10:10",
          .flags = without(selectionFlags(), {"device", "name", "cells", "length", "family"}) +
                   without(limitFlags(), {"max-scaled"}) + workerFlags() + outputFlags({"json", "markdown", "html"}),
          .perform = perform};
}

} // namespace ulpscope
