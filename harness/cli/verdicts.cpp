#include "harness/cli/verdicts.h"

#include "core/error.h"
#include "core/text.h"
#include "drivers/lowerings.h"
#include "harness/cli/baseline_output.h"
#include "harness/cli/output.h"
#include "reports/files/baseline_file.h"
#include "reports/files/json_report.h"
#include "reports/views/gate_report.h"
#include "reports/views/html_report.h"

namespace ulpscope {
namespace {

bool hasRegression(const GateVerdict &verdict) {
  return std::ranges::any_of(verdict.cases, [](const GateCase &gateCase) {
    return std::ranges::any_of(gateCase.failures, &GateFailure::isRegression);
  });
}

/// Whether the same gate could pass once this run is its baseline.
bool wouldAcceptHelp(const Arguments &arguments, const Run &run, const GateVerdict &verdict) {
  for (size_t place = 0; place < run.results.size(); ++place) {
    const Result &result = run.results[place];
    const bool hasNotRun = result.outcome.status == Status::Failed || result.outcome.status == Status::Unavailable;
    const std::vector<GateFailure> &failures = verdict.cases[place].failures;
    const bool failsByItself = !std::ranges::all_of(failures, &GateFailure::isRegression);
    if (result.coverage.kind == InputKind::Search || (hasNotRun && failsByItself))
      return false;
  }
  return !arguments.has("against");
}

std::string acceptCommandFor(const Arguments &arguments, const Run &run) {
  const std::string baseline = arguments.text("baseline");
  if (isBaselineFile(baseline))
    return commandOnRun(arguments, "accept", run, {"--write-baseline", baseline});
  std::string command = commandOnRun(arguments, "accept", run, {});
  if (namesFile(baseline))
    command += " && " + commandOnRun(arguments, "report", run, {"--json", baseline});
  else if (isId(baseline))
    command += fmt::format("  # and from then on, give --baseline {}", run.id);
  return command;
}

std::string compareCommandFor(const Arguments &arguments, const Run &run) {
  std::vector<std::string> command{"ulpscope", "compare", arguments.text("baseline"), std::to_string(run.id), "--all"};
  // Any other name may stand for other figures tomorrow.
  if (!isId(command[2]) && !namesFile(command[2]))
    command.emplace_back("--as-gated");
  for (const char *flag : {"against", "tolerance", "db"})
    if (arguments.has(flag))
      command.insert(command.end(), {std::string("--") + flag, arguments.text(flag)});
  return shellCommand(command);
}

} // namespace

CompareOptions compareOptionsOf(const Arguments &arguments) {
  return {.tolerance = arguments.amount("tolerance", defaultTolerance), .against = arguments.text("against")};
}

void requireKnownPartner(const std::string &against, const Run &old) {
  std::vector<std::string> known = givenNamesOf(old);
  std::ranges::copy(namesOf(allLowerings()), std::back_inserter(known));
  if (!against.empty())
    requireKnown("lowering", against, known);
}

Flags baselineFlags() {
  return Flags{{"baseline", "RUN", "fail on a regression against this run"}} + comparisonFlags();
}

std::optional<Baseline> baselineOf(const Arguments &arguments, BaselineUse use) {
  const CompareOptions options = compareOptionsOf(arguments);
  if (!arguments.has("baseline")) {
    if (arguments.has("against"))
      throw UserError("--against names a lowering of the baseline, so it needs --baseline");
    warnIfGiven(arguments, "tolerance", "there is no --baseline");
    return std::nullopt;
  }
  use.against = options.against;
  Baseline baseline{loadBaseline(arguments.store(), arguments.text("baseline"), use), options};
  requireKnownPartner(options.against, baseline.run);
  if (!baseline.run.complete || baseline.run.results.empty())
    throw UserError("the baseline, {}, is incomplete or has no cell", baseline.run.title());
  if (baseline.run.isRejected())
    warn(fmt::format("the baseline, {}, is a failed gate that nobody accepted", baseline.run.title()));
  return baseline;
}

GateVerdict concludeGate(const Arguments &arguments, const Gate &gate, std::vector<Judgement> judgements,
                         const std::optional<Baseline> &baseline, Run &run) {
  GateVerdict verdict = assess(gate, run, judgements, baseline);
  if (hasRegression(verdict) && wouldAcceptHelp(arguments, run, verdict))
    verdict.acceptCommand = acceptCommandFor(arguments, run);
  if (hasRegression(verdict))
    verdict.compareCommand = compareCommandFor(arguments, run);
  run.passed = verdict.passed();
  run.verdict = verdict;
  run.evidence.reset();
  if (arguments.has("shard"))
    run.evidence = {gate.terms, std::move(judgements)};
  return verdict;
}

Flags verdictOutputFlags() { return outputFlags({"junit", "markdown", "json", "html"}) + baselineOutputFlags(); }

void writeVerdict(const Arguments &arguments, const Run &run, const GateVerdict &verdict, Store &store) {
  Forms forms{{"", [&] { return verdictText(run, verdict); }},
              {"json", [&](std::ostream &out) { writeReport(out, run); }},
              {"junit", [&] { return verdictJunit(run, verdict); }},
              {"markdown", [&] { return verdictMarkdown(run, verdict); }},
              {"html", [&] { return htmlPage(pageData(run, &store)); }}};
  if (verdict.passed())
    forms["write-baseline"] = [&] { return updatedBaselineText(arguments, run, Arrival::Passed); };
  else
    warnIfGiven(arguments, "write-baseline",
                "the gate failed; `ulpscope accept RUN --write-baseline FILE` writes a baseline all the same");
  writeOutputs(arguments, forms);
}

} // namespace ulpscope
