#include "reports/views/compare_report.h"

#include "core/text.h"
#include "oracles/score/grid.h"
#include "reports/files/json_report.h"
#include "reports/model/shift_summary.h"
#include "reports/views/summary.h"

#include <fmt/format.h>

namespace ulpscope {
namespace {

using enum Change::Verdict;

std::string commandFor(const Result &result, const Witness &witness) {
  return result.cell.command("eval", operandTexts(result.cell.signature, witness.input));
}

/// Those for the worse or for the better, with the result that has the faults.
struct Side {
  const char *word;
  const std::vector<Change::Shift> &shifts;
  const Result *shownBy;
  const char *run;
  Direction direction;

  std::vector<ShiftSummary> summaries() const {
    return shifts.empty() ? std::vector<ShiftSummary>() : summarise(shifts, *shownBy, direction);
  }
};

std::array<Side, 2> sidesOf(const Change &change) {
  return {{{"worse", change.worse, change.now, "new", Direction::Worse},
           {"better", change.better, change.old, "old", Direction::Better}}};
}

/// The gravest thing that happened to the cell.
std::string leadOf(const Change &change) {
  for (const Side &side : sidesOf(change))
    if (!side.shifts.empty())
      return side.summaries()[0].sentence;
  if (change.changedBins.empty())
    return change.note;
  return "other bits in " + counted(change.changedBins.size(), "binade") + ", and no figure worse or better";
}

Table overview(const Comparison &comparison) {
  Table table({"verdict", "cell", "what changed", "old max ULP", "new max ULP"});
  for (const Change &change : comparison.changes)
    table.add({verdictName(change.verdict), change.either().cell.label(), leadOf(change),
               change.old != nullptr ? headline(*change.old) : "", change.now != nullptr ? headline(*change.now) : ""});
  return table;
}

std::string witnessLines(const Side &side, const std::optional<Witness> &witness) {
  if (!witness)
    return "";
  return fmt::format("    in the {} run, {}\n    {}\n", side.run, witnessText(side.shownBy->cell.signature, *witness),
                     commandFor(*side.shownBy, *witness));
}

std::string detailsText(const Comparison &comparison, Detail detail) {
  std::string text;
  bool hasMore = false;
  for (const Change &change : comparison.changes) {
    if (!change.worse.empty() || !change.better.empty())
      text += change.either().cell.label() + "\n";
    for (const Side &side : sidesOf(change)) {
      const std::vector<ShiftSummary> summaries = side.summaries();
      for (const auto &[sentence, example] : summaries)
        text += fmt::format("  {}: {}\n{}", side.word, sentence, witnessLines(side, example));
      hasMore = hasMore || side.shifts.size() > summaries.size();
      if (detail == Detail::EachBinade)
        for (const Change::Shift &shift : side.shifts)
          text +=
              fmt::format("  {} {}\n{}", side.word, shiftText(*side.shownBy, shift), witnessLines(side, shift.witness));
    }
  }
  return hasMore && detail == Detail::Summary ? text + "--all lists each binade that changed.\n" : text;
}

std::string conclusion(const Comparison &comparison) {
  const bool isWhole = comparison.old.complete && comparison.now.complete;
  std::string text = fmt::format("{} → {}: {}", oneLine(comparison.old.title()), oneLine(comparison.now.title()),
                                 isWhole ? "" : "A RUN IS INCOMPLETE; ");
  text += comparison.compared == 0 ? "NOTHING WAS COMPARABLE" : fmt::format("{} compared", comparison.compared);
  for (const Change::Verdict verdict : {Regressed, Improved, Changed, Added, Removed, Incomparable})
    if ((verdict == Regressed && comparison.compared != 0) || comparison.count(verdict) != 0)
      text += fmt::format(", {} {}", comparison.count(verdict), verdictName(verdict));
  if (const std::string advice = pairingAdvice(comparison); !advice.empty())
    text += "; " + advice;
  if (!comparison.options.against.empty())
    text += "; against " + comparison.options.against;
  const bool isOneRun = comparison.old.id == comparison.now.id && comparison.old.started == comparison.now.started;
  if (isOneRun && comparison.changes.empty() && comparison.options.against.empty())
    text += "; both names are the same run";
  if (comparison.old.isRejected())
    text += "; the old run is a failed gate that nobody accepted";
  return text;
}

Json witnessWithCommand(const Result &result, const std::optional<Witness> &witness) {
  if (!witness)
    return {};
  Json json = witnessJson(result.cell.signature, *witness);
  json["command"] = commandFor(result, *witness);
  return json;
}

Json changeJson(const Change &change) {
  const Grid grid(change.either().cell.signature);
  Json json = cellNamesJson(change.either().cell.name());
  json.update({{"verdict", verdictName(change.verdict)},
               {"old", change.old != nullptr ? summaryJson(*change.old) : Json()},
               {"new", change.now != nullptr ? summaryJson(*change.now) : Json()},
               {"note", nullIfEmpty(change.note)},
               {"witness", change.worse.empty() ? Json() : witnessWithCommand(*change.now, change.worse[0].witness)},
               {"lead", leadOf(change)},
               {"summary", Json::array()},
               {"binades", Json::array()}});
  for (const uint64_t bin : change.changedBins)
    json["binades"].push_back(grid.label(bin));
  for (const Side &side : sidesOf(change)) {
    for (const auto &[sentence, example] : side.summaries())
      json["summary"].push_back(
          {{"direction", side.word}, {"what", sentence}, {"witness", witnessWithCommand(*side.shownBy, example)}});
    Json &list = json[side.word] = Json::array();
    for (const Change::Shift &shift : side.shifts)
      list.push_back({{"binade", shift.bin ? grid.label(*shift.bin) : "all"},
                      {"region", shift.region ? Json(regionName(*shift.region)) : Json()},
                      {"what", shift.text},
                      {"witness", witnessWithCommand(*side.shownBy, shift.witness)}});
  }
  return json;
}

} // namespace

std::string comparisonText(const Comparison &comparison, Detail detail) {
  std::string text =
      comparison.changes.empty() ? "" : overview(comparison).text() + "\n" + detailsText(comparison, detail);
  for (const std::string &line : comparison.differences)
    text += (&line == comparison.differences.data() ? "The runs differ in\n  " : "  ") + oneLine(line) + "\n";
  return text + conclusion(comparison) + "\n";
}

std::string comparisonMarkdown(const Comparison &comparison, Detail detail) {
  std::string text = "## " + markdownText(conclusion(comparison)) + "\n\n";
  for (const std::string &line : comparison.differences)
    text += "- " + markdownText(line) + "\n";
  if (!comparison.changes.empty())
    text += "\n" + overview(comparison).markdown();
  if (const std::string details = detailsText(comparison, detail); !details.empty())
    text += "\n" + markdownBlock(details);
  return text;
}

Json comparisonJson(const Comparison &comparison) {
  Json json{{"format", answerFormat},
            {"old", runJson(comparison.old)},
            {"new", runJson(comparison.now)},
            {"tolerance", comparison.options.tolerance},
            {"against", nullIfEmpty(comparison.options.against)},
            {"compared", comparison.compared},
            {"conclusion", conclusion(comparison)},
            {"differences", comparison.differences},
            {"changes", Json::array()}};
  for (const Change &change : comparison.changes)
    json["changes"].push_back(changeJson(change));
  return json;
}

} // namespace ulpscope
