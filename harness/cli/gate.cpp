#include "harness/cli/gate.h"

#include "core/error.h"
#include "core/limits.h"
#include "core/text.h"
#include "harness/cli/baseline_output.h"
#include "harness/cli/output.h"
#include "harness/cli/verdicts.h"
#include "harness/gate/budget_revision.h"
#include "harness/gate/row_examples.h"
#include "harness/measure/measurement.h"
#include "harness/plan/environment.h"

#include <iostream>

namespace ulpscope {
namespace {

/// What `git bisect run` takes for "skip this commit".
constexpr int unusableBuild = 125;

bool isUsable(const Code &code) {
  try {
    requireUsableBuild(code);
    return true;
  } catch (const UserError &error) {
    warn(error.what());
    return false;
  }
}

/// Nothing that ran was at fault, but something could not run.
bool isInconclusive(const Run &run, const GateVerdict &verdict) {
  bool anyUnavailable = false;
  for (size_t place = 0; place < verdict.cases.size(); ++place) {
    if (verdict.cases[place].state != GateCase::State::Failed)
      continue;
    if (place >= run.results.size() || run.results[place].outcome.status != Status::Unavailable)
      return false;
    anyUnavailable = true;
  }
  return anyUnavailable;
}

void checkFlags(const Arguments &arguments) {
  const bool drafts = arguments.has("write-budgets");
  if (!arguments.has("contract") && !arguments.has("budgets") && !arguments.has("baseline") && !drafts &&
      !readLimits(arguments).exists())
    throw UserError("a gate needs something to judge by: give --contract, --budgets, --baseline, --max-ulp, "
                    "--max-scaled, --atol or --rtol");
  if (arguments.has("shard") && (arguments.has("baseline") || arguments.has("write-baseline")))
    throw UserError("a shard has only a part of each cell: give --baseline and --write-baseline to `merge`");
  if (arguments.has("shard") && drafts)
    throw UserError("a shard has only a part of each cell, so it cannot draft budgets");
  if (drafts && arguments.has("budgets") && !isSameFile(arguments.text("budgets"), arguments.text("write-budgets")))
    throw UserError("--write-budgets judges by the file that it adds to, and --budgets names another");
  if (!drafts && (arguments.isOn("loosen") || arguments.isOn("tighten")))
    throw UserError("--loosen and --tighten need --write-budgets");
  if (!arguments.has("budgets"))
    warnIfGiven(arguments, "ignore-unmatched",
                drafts ? "--write-budgets accepts such rules anyway" : "there is no --budgets");
}

Gate gateFor(const Arguments &arguments, const Request &request, const Plan &plan) {
  const bool drafts = arguments.has("write-budgets");
  GateTerms terms{.contract = arguments.text("contract"),
                  .budgetsPath = arguments.text("write-budgets", arguments.text("budgets")),
                  .limits = readLimits(arguments),
                  .isStrict = arguments.isOn("strict"),
                  .samples = request.inputs.samples,
                  .namedOps = request.selection.namedOps(),
                  .withoutInputs = plan.withoutInputs};
  if (drafts ? std::filesystem::exists(terms.budgetsPath) : arguments.has("budgets"))
    terms.budgetsText = readText(terms.budgetsPath, limits::settingsFileBytes);
  Gate gate(terms);
  std::vector<CellName> cells = plan.withoutInputs;
  for (const Cell &cell : plan.cells()) {
    // A rule that does not fit is an error before any work.
    gate.rulesFor(cell, {});
    if (drafts && cell.signature.isOfRows())
      throw UserError("--write-budgets drafts none for rows: write max_scaled for {} by hand, or keep a baseline",
                      cell.opLabel());
    cells.push_back(cell.name());
  }
  if (!drafts && !arguments.isOn("ignore-unmatched"))
    gate.budgets.requireMatches(cells);
  return gate;
}

Revision revisionOf(const Arguments &arguments, const Plan &plan, const Request &request, const Gate &gate) {
  const bool maySweep = !arguments.has("samples") && request.inputs.kind == InputKind::Auto;
  const std::vector<SurveyedCell> cells = surveyCells(plan, request.inputs, maySweep, gate.budgets, request.pool);
  std::vector<std::pair<Cell, Outcome>> outcomes;
  outcomes.reserve(cells.size());
  for (const SurveyedCell &surveyed : cells)
    outcomes.emplace_back(surveyed.cell, surveyed.outcome);
  requireAvailable(request.selection, outcomes);
  if (std::ranges::all_of(cells, [](const SurveyedCell &each) { return each.outcome.status == Status::Unsupported; }))
    throw UserError("every selected cell is unsupported, so there is nothing to draft budgets from");

  return reviseBudgets(gate, cells, {.loosens = arguments.isOn("loosen"), .tightens = arguments.isOn("tighten")});
}

/// Returns the gate of the new file.
Gate writeBudgets(const Arguments &arguments, const Plan &plan, const Request &request, const Gate &gate) {
  GateTerms terms = gate.terms;
  std::vector<std::string> notes;
  Revision revision;
  do {
    revision = revisionOf(arguments, plan, request, Gate(terms));
    terms.budgetsText = revision.text;
    for (const std::string &note : revision.notes)
      if (!contains(notes, note))
        notes.push_back(note);
  } while (revision.needsAnotherLook);
  Gate revised(terms);
  writeText(terms.budgetsPath, terms.budgetsText);
  for (const std::string &note : notes)
    std::cerr << note << '\n';
  const bool isSame = terms.budgetsText == gate.terms.budgetsText;
  std::cerr << (isSame ? "Nothing was changed in " : "Wrote ") << terms.budgetsPath << ".\n";
  const InputRequest &inputs = request.inputs;
  const bool isNarrow = !inputs.ranges.empty() || inputs.kind == InputKind::Edge || inputs.kind == InputKind::File;
  if (!isSame && arguments.isOn("tighten") && isNarrow)
    std::cerr << "Only the selected inputs were tried, so a tightened limit may not hold for others.\n";
  return revised;
}

BaselineUse useFor(const Plan &plan) {
  BaselineUse use;
  for (const Group &group : plan.groups)
    for (const Cell &cell : group.cells)
      use.cells.push_back({cell.name(), lastingFlagsOf(cell), group.coverage.inputSet});
  return use;
}

} // namespace

int performGate(const Arguments &arguments, const Amendment &amend) {
  checkOutputs(arguments);
  checkBaselineOutput(arguments);
  checkFlags(arguments);
  const Request request = readRequest(arguments);
  const Plan plan(selectCells(request.selection), request);
  warnOfIdleFlags(arguments, plan);
  Gate gate = gateFor(arguments, request, plan);
  const std::optional<Baseline> baseline = baselineOf(arguments, useFor(plan));
  if (arguments.isOn("bisect") && !isUsable(request.selection.common.code))
    return unusableBuild;

  Run planned = describeRun(RunKind::Gate, plan, request);
  planned.baseline = arguments.text("baseline");
  Store store(arguments.store(), Store::Access::Write);
  if (arguments.has("write-budgets"))
    gate = writeBudgets(arguments, plan, request, gate);
  // Shards that were judged by different rules must not merge into one pass.
  planned.plan = contentHash(planned.plan + gate.terms.contract + gate.terms.budgetsText + gate.terms.limits.flags() +
                             (gate.terms.isStrict ? "strict" : ""));
  const RuleSource rules = [&](const Cell &cell, const Outcome &outcome) { return gate.rulesFor(cell, outcome); };
  Measurement measurement = measure(plan, planned, &store, request.pool, rules);
  Run &run = measurement.run;
  concludeGate(arguments, gate, measurement.judgements, baseline, run);
  shrinkRowExamples(gate, measurement.judgements, request.pool, run);
  GateVerdict verdict = run.verdict.value_or(GateVerdict());
  if (amend) {
    amend(run, verdict);
    run.verdict = verdict;
    run.passed = verdict.passed();
  }
  store.finish(run);
  writeVerdict(arguments, run, verdict, store);
  if (arguments.isOn("bisect") && isInconclusive(run, verdict))
    return unusableBuild;
  return verdict.passed() ? 0 : 1;
}

Command gateCommand() {
  const Flags own{
      {"contract", "NAME", "opencl, vulkan, cuda or correctly-rounded"},
      {"budgets", "FILE", "your own limits, known faults and exempt ranges"},
      {"ignore-unmatched", "", "accept rules of the budgets that match no selected cell"},
      {"strict", "", "fail a cell that can be measured and is not judged"},
      {"write-budgets", "FILE", "draft budgets for the cells that this file does not mention, and gate by it"},
      {"loosen", "", "let --write-budgets raise the limits that are broken"},
      {"tighten", "", "let --write-budgets lower the limits that have gone slack"},
      {"bisect", "", "exit with 125 if the build cannot be judged"}};
  return {.name = "gate",
          .summary = "Measure, judge each input by its rule, and pass or fail",
          .example = "ulpscope gate --contract opencl --op exp --type f32 --lowering libm",
          .flags = selectionFlags() + own + limitFlags() + baselineFlags() + runFlags() + verdictOutputFlags(),
          .perform = [](const Arguments &arguments) { return performGate(arguments, {}); }};
}

} // namespace ulpscope
