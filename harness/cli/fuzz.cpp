#include "core/error.h"
#include "core/text.h"
#include "core/value.h"
#include "harness/cli/output.h"
#include "harness/fuzz/findings.h"
#include "harness/fuzz/row_fuzzer.h"
#include "harness/measure/measurement.h"
#include "reports/files/json_report.h"
#include "reports/views/html_report.h"
#include "reports/views/summary.h"
#include <set>

namespace ulpscope {
namespace {

std::vector<std::string> operandsOf(const FaultGroup &finding) {
  return operandTexts(finding.cell.signature, finding.example.input());
}

Json undecidedJson(const FuzzOutcome &outcome) {
  Json list = Json::array();
  for (const FaultGroup &finding : outcome.undecided) {
    Json &entry = list.emplace_back(cellNamesJson(finding.cell.name()));
    entry["operands"] = operandsOf(finding);
  }
  return list;
}

std::string undecidedText(const FuzzOutcome &outcome) {
  std::string text;
  for (const FaultGroup &finding : outcome.undecided)
    text += fmt::format("{} has undecided inputs, which were not judged, such as {}.\n", finding.cell.label(),
                        joined(operandsOf(finding), ", "));
  return text;
}

/// A row has no reproducer.
std::string replayText(const std::vector<Finding> &ofRows) {
  std::string text;
  for (const Finding &finding : ofRows)
    if (!finding.command.empty())
      text += fmt::format("To replay the fault {}: {}\n", finding.kind, finding.command);
  return text;
}

/// Spells out the lists that were left to their defaults, so that the run says what was tried.
void addWhatRan(const FuzzOutcome &outcome, FlagValues &selection) {
  const std::vector<std::pair<std::string, std::string CellName::*>> lists{{"op", &CellName::op},
                                                                           {"type", &CellName::type},
                                                                           {"lowering", &CellName::lowering},
                                                                           {"device", &CellName::device}};
  for (const auto &[flag, field] : lists) {
    std::vector<std::string> names;
    for (const auto &[cell, end] : outcome.outcomes)
      if (end.status != Status::Unsupported && end.status != Status::Unavailable &&
          !contains(names, cell.name().*field))
        names.push_back(cell.name().*field);
    if (std::ranges::count(selection, flag, &FlagValues::value_type::first) == 0 && !names.empty())
      selection.emplace_back(flag, std::vector{joined(names, ",")});
  }
  selection.emplace_back("trials", std::vector{std::to_string(outcome.trials)});
}

int perform(const Arguments &arguments) {
  checkOutputs(arguments);
  const Request request = readRequest(arguments);
  const PoolOptions &pool = request.pool;
  const Defaults defaults{
      .ops = {"classification"}, .types = {"all"}, .lowerings = {"all"}, .devices = {"all"}, .keepsArithNative = true};
  TrialSettings settings{request.inputs, request.oracle, arguments.optionalAmount("max-ulp")};
  settings.inputs.samples = arguments.count("samples", 4096, 1, 1 << 22);
  const Plan plan(selectCells(request.selection, defaults), settings.inputs, settings.oracle);
  warnOfCellsWithoutInputs(plan);
  const std::vector<Cell> cells = plan.cells();
  std::vector<Cell> rows;
  std::vector<Cell> others;
  for (const Cell &cell : cells)
    (cell.signature.isOfRows() ? rows : others).push_back(cell);
  if (rows.empty() && arguments.has("max-scaled"))
    throw UserError("--max-scaled is for a function of rows, and none is selected");
  const std::optional<uint64_t> trials =
      arguments.has("trials") ? std::optional(arguments.count("trials", 0, 1, UINT64_MAX)) : std::nullopt;
  const FindingsFolder folder{arguments.text("out", "findings"), filesNamed(arguments)};
  if (exists(folder.path) && !is_directory(folder.path))
    throw UserError("--out {}: it is not a folder", folder.path.string());
  Run run = describeRun(RunKind::Fuzz, cells, request);
  Store store(arguments.store(), Store::Access::Write);
  const std::optional<double> seconds = arguments.optionalAmount("seconds");
  FuzzOutcome outcome = others.empty() ? FuzzOutcome() : fuzz(others, settings, trials, seconds, pool);
  const std::vector<Finding> ofRows =
      fuzzRows(rows, request, {settings.maxUlp, arguments.optionalAmount("max-scaled"), trials, seconds}, outcome);
  std::set<std::string> notes{""};
  for (const Group &group : plan.groups)
    if (notes.insert(group.coverage.note).second)
      warn(group.coverage.note);
  run.findings = saveFindings(outcome.findings, folder, settings.maxUlp, pool);
  std::ranges::copy(ofRows, std::back_inserter(run.findings));
  run.complete = true;
  addWhatRan(outcome, run.selection);
  store.add(run);

  std::map<std::string, size_t> counts{{"not_reached", cells.size() - outcome.outcomes.size()}, {"measured", 0}};
  for (const auto &[cell, end] : outcome.outcomes)
    ++counts[statusName(end.status)];
  const Json summary{{"seed", settings.inputs.seed},
                     {"trials", outcome.trials},
                     {"cells", counts},
                     {"undecided", undecidedJson(outcome)}};
  const auto text = [&] {
    return fmt::format("{}{} ran; {} failed, {} unsupported, {} unavailable, {} not reached. Replay with --seed "
                       "{} --trials {}.\n{}",
                       summaryText(run), counted(counts["measured"], "cell"), counts["failed"], counts["unsupported"],
                       counts["unavailable"], counts["not_reached"], settings.inputs.seed, outcome.trials,
                       run.findings.size() == ofRows.size()
                           ? ""
                           : fmt::format("Reproducers and {} are in {}.\n", folder.inputsFile().filename().string(),
                                         folder.path.string())) +
           undecidedText(outcome) + replayText(ofRows);
  };
  const auto page = [&] {
    Json data = pageData(run);
    data["fuzz"] = summary;
    return htmlPage(data);
  };
  writeOutputs(
      arguments,
      {{"", text}, {"json", [&](std::ostream &out) { writeReport(out, run, {{"fuzz", summary}}); }}, {"html", page}});
  requireAvailable(request.selection, outcome.outcomes);
  if (run.findings.empty() && counts["measured"] == 0)
    throw UserError("no selected cell could run, so nothing was tested");
  return run.findings.empty() ? 0 : 1;
}

} // namespace

Command fuzzCommand() {
  const Flags own{{"seconds", "N", "go on for this long; by default each cell is tried once in each shape"},
                  {"trials", "N", "stop after this many trials, each of one cell in one shape"},
                  {"samples", "N", "samples, and mutations of each operand, in a trial (4096)"},
                  {"max-ulp", "N", "also report an error above this; for a complex op, by default half of its bits"},
                  {"max-scaled", "N", "for rows: report a scaled error above this (half of the bits)"},
                  {"out", "DIR", "where reproducers and inputs.txt go (findings)"}};
  return {.name = "fuzz",
          .summary = "Hunt gross faults at odd inputs and shapes; by default in the classification ops",
          .example = "ulpscope fuzz --op ceil,round,powf --lowering expand",
          .flags = without(selectionFlags(), {"inputs", "samples"}) + own + without(runFlags(), {"shard", "reuse"}) +
                   outputFlags({"json", "html"}),
          .perform = perform};
}

} // namespace ulpscope
