#include "reports/views/gate_report.h"

#include "core/text.h"
#include "reports/files/gate_json.h"
#include "reports/files/table.h"
#include "reports/views/remarks.h"

#include <fmt/format.h>

namespace ulpscope {
namespace {

using enum GateCase::State;

/// Up to this many cells, each has a row of its own.
constexpr size_t fewCells = 24;

std::string failuresText(const GateCase &gateCase) {
  std::string text;
  for (const GateFailure &failure : gateCase.failures) {
    text += "  " + failure.what + "\n";
    if (failure.example)
      for (const std::string &line : {failure.example->description, failure.example->command})
        text += line.empty() ? "" : "    " + line + "\n";
  }
  return text;
}

Table failuresTable(const GateVerdict &verdict) {
  Table table({"failed cell", "rule", "input", "command"});
  for (const GateCase &gateCase : verdict.cases) {
    if (gateCase.state != Failed)
      continue;
    for (const GateFailure &failure : gateCase.failures) {
      const GateExample example = failure.example.value_or(GateExample());
      table.add({gateCase.cell.label(), failure.what, example.description, example.command});
    }
  }
  for (const std::string &fault : verdict.faults)
    table.add({"the whole gate", fault});
  return table;
}

/// A row for each type and lowering, which lists the ops.
void addUnsupportedGroups(const GateVerdict &verdict, Table &table) {
  std::map<std::string, std::vector<std::string>> groups;
  for (const GateCase &gateCase : verdict.cases) {
    const CellName &cell = gateCase.cell;
    if (gateCase.state == Unsupported)
      groups[fmt::format("{} {} on {}", cell.typeLabel(), cell.lowering, cell.device)].push_back(cell.opLabel());
  }
  for (const auto &[target, ops] : groups)
    table.add({stateName(Unsupported), target, "", joined(ops, " ")});
}

/// The cells that did not fail. Of many, those that simply passed are only counted.
Table remarks(const GateVerdict &verdict) {
  Table table({"state", "cell", "max ULP", "note"});
  const auto addRows = [&](GateCase::State state, bool onlyWithNote) {
    for (const GateCase &gateCase : verdict.cases)
      if (gateCase.state == state && !(onlyWithNote && gateCase.note.empty()))
        table.add({stateName(state), gateCase.cell.label(), gateCase.figure, gateCase.note});
  };
  if (verdict.count(Unsupported) <= fewCells)
    addRows(Unsupported, false);
  else
    addUnsupportedGroups(verdict, table);
  addRows(Passed, verdict.count(Passed) > fewCells);
  for (const GateCase::State state : {NotCovered, Known, NowPasses})
    addRows(state, false);
  return table;
}

std::string baselineHeading(const GateVerdict &verdict) {
  return fmt::format("Since the baseline, {}, {}", oneLine(verdict.baseline),
                     verdict.differences.empty() ? "the environment and the selection are unchanged."
                                                 : "these have changed:");
}

std::string nextStepsText(const GateVerdict &verdict) {
  std::string text;
  if (!verdict.compareCommand.empty())
    text += "To see each binade that changed: " + verdict.compareCommand + "\n";
  if (!verdict.acceptCommand.empty())
    text += "If the regressions are intended: " + verdict.acceptCommand + "\n";
  return text;
}

std::string sinceBaseline(const GateVerdict &verdict) {
  if (verdict.baseline.empty())
    return "";
  std::string text = baselineHeading(verdict) + "\n";
  for (const std::string &line : verdict.differences)
    text += "  " + oneLine(line) + "\n";
  return text + nextStepsText(verdict);
}

std::string testCaseXml(const GateVerdict &verdict, const GateCase &gateCase) {
  std::string inside;
  if (gateCase.state == Failed)
    inside = fmt::format("<failure message=\"{}\">{}</failure>", xmlText(gateCase.failures.at(0).what),
                         xmlText(failuresText(gateCase) + sinceBaseline(verdict)));
  else if (gateCase.state != Passed && gateCase.state != NowPasses)
    inside = fmt::format("<skipped message=\"{}: {}\"/>", stateName(gateCase.state), xmlText(gateCase.note));
  else if (!gateCase.note.empty())
    inside = "<system-out>" + xmlText(gateCase.note) + "</system-out>";
  return fmt::format("  <testcase classname=\"{}\" name=\"{}\">{}</testcase>\n", xmlText(gateCase.cell.lowering),
                     xmlText(gateCase.cell.label()), inside);
}

/// Empty if every input of each cell was tried.
std::string samplingText(const Run &run) {
  size_t partial = 0;
  bool anySampled = false;
  for (const Result &result : run.results) {
    if (!result.outcome.measured() || result.coverage.isExhaustive())
      continue;
    ++partial;
    anySampled = anySampled || result.coverage.kind == InputKind::Sampled || result.coverage.kind == InputKind::Search;
  }
  if (partial == 0)
    return "";
  return fmt::format("; {} {} {}, so other inputs may be worse", counted(partial, "cell"),
                     partial == 1 ? "was" : "were", anySampled ? "only sampled" : "tried on chosen inputs only");
}

} // namespace

std::string conclusionText(const Run &run, const GateVerdict &verdict) {
  std::string text = fmt::format("Gate {}: {}, {} judged", verdict.passed() ? "passed" : "FAILED", oneLine(run.title()),
                                 counted(verdict.judgedInputs, "input"));
  if (verdict.leftOutInputs != 0)
    text += fmt::format(" and {} left out", verdict.leftOutInputs);
  for (const GateCase::State state : {Passed, Failed, Known, NowPasses, NotCovered, Unsupported})
    if (verdict.count(state) != 0)
      text += fmt::format(", {} {}", verdict.count(state), stateName(state));
  text += " of " + counted(verdict.cases.size(), "cell");
  if (run.shards > 1)
    text += fmt::format(", in shard {}/{}", run.shard, run.shards);
  text += samplingText(run);
  if (!run.accepted.empty())
    text += "; accepted on " + run.accepted;
  const auto judgesItself = [](const Result &result) {
    return result.cell.code.isKernel() && result.cell.meaning.isOwn();
  };
  if (std::ranges::any_of(run.results, judgesItself))
    text += "; judged against the kernel's own formula, so a wrong formula passes: --op or --spec says what is meant";
  return text;
}

std::string verdictText(const Run &run, const GateVerdict &verdict) {
  const Table table = remarks(verdict);
  std::string text = table.empty() ? "" : table.text() + "\n";
  for (const GateCase &gateCase : verdict.cases)
    if (gateCase.state == Failed)
      text += fmt::format("FAILED {}\n{}", gateCase.cell.label(), failuresText(gateCase));
  for (const std::string &fault : verdict.faults)
    text += "FAILED " + fault + "\n";
  return text + remarksText(run.results) + sinceBaseline(verdict) + conclusionText(run, verdict) + "\n";
}

std::string verdictMarkdown(const Run &run, const GateVerdict &verdict) {
  std::vector<std::string> parts{"## " + markdownText(conclusionText(run, verdict)) + "\n"};
  if (!verdict.passed())
    parts.push_back(failuresTable(verdict).markdown());
  if (!verdict.baseline.empty())
    parts.push_back(markdownText(baselineHeading(verdict)) + "\n");
  Table changes({"change"});
  for (const std::string &line : verdict.differences)
    changes.add({line});
  if (!changes.empty())
    parts.push_back(changes.markdown());
  for (const std::string &line : words(nextStepsText(verdict), "\n"))
    parts.push_back(markdownText(line) + "\n");
  if (const Table table = remarks(verdict); !table.empty())
    parts.push_back(table.markdown());
  if (const std::string lines = remarksMarkdown(run.results); !lines.empty())
    parts.push_back(lines);
  return joined(parts, "\n");
}

std::string verdictJunit(const Run &run, const GateVerdict &verdict) {
  std::string body;
  for (const GateCase &gateCase : verdict.cases)
    body += testCaseXml(verdict, gateCase);
  // GitLab keeps only the first case of each name.
  for (const std::string &fault : verdict.faults)
    body += fmt::format("  <testcase classname=\"gate\" name=\"{0}\"><failure message=\"{0}\"/></testcase>\n",
                        xmlText(fault));
  body += "  <system-out>" + xmlText(sinceBaseline(verdict) + conclusionText(run, verdict)) + "</system-out>\n";
  const size_t tests = verdict.cases.size() + verdict.faults.size();
  const size_t failures = verdict.count(Failed) + verdict.faults.size();
  const size_t skipped = verdict.count(Known) + verdict.count(NotCovered) + verdict.count(Unsupported);
  return fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"{}\" tests=\"{}\" "
                     "failures=\"{}\" errors=\"0\" skipped=\"{}\">\n{}</testsuite>\n</testsuites>\n",
                     xmlText("ulpscope " + run.title()), tests, failures, skipped, body);
}

} // namespace ulpscope
