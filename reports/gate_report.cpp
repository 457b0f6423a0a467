#include "reports/gate_report.h"

#include "core/text.h"
#include "core/value.h"
#include "reports/json_report.h"
#include "reports/summary.h"

#include <fmt/format.h>

namespace ulpscope {
namespace {

using enum GateCase::State;

std::string stateName(GateCase::State state) {
  return std::array{
      "failed", "known failure", "now passes", "not covered", "passed", "unsupported"}[static_cast<size_t>(state)];
}

std::string commandFor(const Result &result, const Witness &witness) {
  return result.cell.command("eval", operandTexts(result.signature, witness.input));
}

std::string failuresText(const GateCase &gateCase) {
  std::string text;
  for (const auto &[what, witness] : gateCase.failures) {
    text += "  " + what + "\n";
    if (witness)
      text += fmt::format("    {}\n    {}\n", witnessText(gateCase.result->signature, *witness),
                          commandFor(*gateCase.result, *witness));
  }
  return text;
}

std::string allFailuresText(const GateReport &report) {
  std::string text;
  for (const GateCase &gateCase : report.cases)
    if (gateCase.state == Failed)
      text += fmt::format("FAILED {}\n{}", gateCase.result->cell.label(), failuresText(gateCase));
  for (const std::string &fault : report.faults)
    text += "FAILED " + fault + "\n";
  return text;
}

Table remarks(const GateReport &report) {
  Table table({"state", "cell", "max ULP", "note"});
  for (const GateCase::State state : {NowPasses, Known, NotCovered, Passed})
    for (const GateCase &gateCase : report.cases)
      if (gateCase.state == state && (!gateCase.note.empty() || report.cases.size() <= 24))
        table.add({stateName(state), gateCase.result->cell.label(), headline(*gateCase.result), gateCase.note});
  return table;
}

std::string conclusion(const GateReport &report) {
  std::string text = fmt::format("Gate {}: {}, {} inputs judged", report.passed() ? "passed" : "FAILED",
                                 oneLine(report.run.title()), report.judgedInputs);
  for (const GateCase::State state : {Passed, Failed, Known, NowPasses, NotCovered})
    if (report.count(state) != 0)
      text += fmt::format(", {} {}", report.count(state), stateName(state));
  return text;
}

} // namespace

std::string GateReport::text() const {
  const Table table = remarks(*this);
  return (table.empty() ? "" : table.text() + "\n") + allFailuresText(*this) + conclusion(*this) + "\n";
}

std::string GateReport::markdown() const {
  const Table table = remarks(*this);
  return "## " + markdownText(conclusion(*this)) + "\n\n" +
         (passed() ? "" : markdownBlock(allFailuresText(*this)) + "\n") + (table.empty() ? "" : table.markdown());
}

std::string GateReport::junit() const {
  std::string body;
  for (const GateCase &gateCase : cases) {
    const Cell &cell = gateCase.result->cell;
    std::string inside;
    if (gateCase.state == Failed)
      inside = fmt::format("<failure message=\"{}\">{}</failure>", xmlText(gateCase.failures[0].what),
                           xmlText(failuresText(gateCase)));
    else if (gateCase.state != Passed && gateCase.state != NowPasses)
      inside = fmt::format("<skipped message=\"{}: {}\"/>", stateName(gateCase.state), xmlText(gateCase.note));
    else if (!gateCase.note.empty())
      inside = "<system-out>" + xmlText(gateCase.note) + "</system-out>";
    body += fmt::format("  <testcase classname=\"{}\" name=\"{}\">{}</testcase>\n", xmlText(cell.lowering),
                        xmlText(cell.label()), inside);
  }
  for (const std::string &fault : faults)
    body += fmt::format("  <testcase classname=\"gate\" name=\"gate\"><failure message=\"{}\"/></testcase>\n",
                        xmlText(fault));
  return fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"{}\" tests=\"{}\" "
                     "failures=\"{}\" errors=\"0\" skipped=\"{}\">\n{}</testsuite>\n</testsuites>\n",
                     xmlText("ulpscope " + run.title()), cases.size() + faults.size(), count(Failed) + faults.size(),
                     count(Known) + count(NotCovered) + count(Unsupported), body);
}

Json GateReport::json() const {
  Json list = Json::array();
  for (const GateCase &gateCase : cases) {
    Json entry = cellNamesJson(gateCase.result->cell);
    entry.update({{"state", joined(words(stateName(gateCase.state)), "_")},
                  {"note", gateCase.note},
                  {"failures", Json::array()}});
    for (const auto &[what, witness] : gateCase.failures) {
      Json &failure = entry["failures"].emplace_back(Json{{"what", what}});
      if (witness) {
        failure.update(witnessJson(gateCase.result->signature, *witness));
        failure["command"] = commandFor(*gateCase.result, *witness);
      }
    }
    list.push_back(entry);
  }
  return {{"passed", passed()}, {"judged_inputs", judgedInputs}, {"faults", faults}, {"cells", list}};
}

} // namespace ulpscope
