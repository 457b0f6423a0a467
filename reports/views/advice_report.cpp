#include "reports/views/advice_report.h"

#include "core/text.h"
#include "reports/views/remarks.h"
#include "reports/views/summary.h"

#include <fmt/format.h>

namespace ulpscope {
namespace {

/// Empty if there is none.
std::string bestName(const Advice &advice, const Choice &choice) {
  return choice.best ? candidateName(resultOf(advice, choice.candidates.at(*choice.best)).cell) : "";
}

std::string bestLowering(const Advice &advice, const Choice &choice) {
  return choice.best ? resultOf(advice, choice.candidates.at(*choice.best)).cell.code.lowering : "";
}

/// The candidates that failed, or that are not installed.
std::vector<const Result *> notMeasured(const Advice &advice, const Choice &choice) {
  std::vector<const Result *> results;
  for (const Result &result : advice.run.results) {
    const bool hasStopped = result.outcome.status == Status::Failed || result.outcome.status == Status::Unavailable;
    if (hasStopped && result.cell.opLabel() == choice.op && result.cell.typeLabel() == choice.type)
      results.push_back(&result);
  }
  return results;
}

/// A bar for each lowering's time, beside its error.
std::string choiceText(const Advice &advice, const Choice &choice) {
  constexpr double longestBar = 30;
  std::vector<Candidate> candidates = choice.candidates;
  std::ranges::sort(candidates, {}, &Candidate::nanoseconds);
  Table table({"", "lowering", "max ULP", "ns an input", ""});
  for (const Candidate &candidate : candidates) {
    const Result &result = resultOf(advice, candidate);
    const bool isBest = candidateName(result.cell) == bestName(advice, choice);
    const char *standing = candidate.meets ? "ok" : "";
    const double bar = std::ceil(longestBar * candidate.nanoseconds / candidates.back().nanoseconds);
    table.add({isBest ? "best" : standing, candidateName(result.cell), headline(result, 3),
               fmt::format("{:.3g}", candidate.nanoseconds), std::string(static_cast<size_t>(bar), '#')});
  }
  for (const Result *result : notMeasured(advice, choice))
    table.add(
        {"", candidateName(result->cell), statusName(result->outcome.status), "", firstLine(result->outcome.reason)});
  return fmt::format("{} {}: {}\n{}\n", choice.op, choice.type, verdictOf(advice, choice),
                     table.empty() ? "" : table.text());
}

Json candidateJson(const Advice &advice, const Candidate &candidate) {
  const Result &result = resultOf(advice, candidate);
  const Worst worst = result.tally.overall().worst;
  return {{"lowering", result.cell.code.lowering},
          {"name", candidateName(result.cell)},
          {"kernel", nullIfEmpty(result.cell.kernelFile().path)},
          {"max_abs", worst.exists() && result.cell.signature.result->isFloat()
                          ? Json(result.tally.overall().absolute.error)
                          : Json()},
          {"ns", candidate.nanoseconds},
          {"max_ulp", worst.exists() && result.cell.signature.result->isFloat() ? Json(worst.ulp) : Json()},
          {"special", result.tally.specialCount()},
          {"coverage", inputKindName(result.coverage.kind)},
          {"figure", headline(result, 3)},
          {"meets", candidate.meets}};
}

} // namespace

std::string adviceText(const Advice &advice) {
  std::string text;
  for (const Choice &choice : advice.choices)
    text += choiceText(advice, choice);
  for (const auto &[flag, ranges] : advice.run.selection)
    if (flag == "range")
      text += fmt::format("This holds for inputs in {}.\n", joined(ranges, " × "));
  if (!advice.predicates.empty())
    text += "To follow this advice, let the predicate of each of these functions of MLIR's hold for just these ops:\n";
  for (const auto &[type, lists] : advice.predicates)
    for (const auto &[function, names] : lists)
      text += fmt::format("{} for {}: {}\n", function, type, jsonText(names));
  for (const std::string &conflict : advice.conflicts)
    text += "Conflict: " + conflict + ".\n";
  return text + remarksText(advice.run.results);
}

Json adviceJson(const Advice &advice) {
  const auto limit = [](std::optional<double> value) { return value ? Json(*value) : Json(); };
  Json choices = Json::array();
  for (const Choice &choice : advice.choices) {
    Json candidates = Json::array();
    for (const Candidate &candidate : choice.candidates)
      candidates.push_back(candidateJson(advice, candidate));
    Json stopped = Json::array();
    for (const Result *result : notMeasured(advice, choice))
      stopped.push_back({{"name", candidateName(result->cell)},
                         {"status", statusName(result->outcome.status)},
                         {"reason", result->outcome.reason}});
    choices.push_back({{"op", choice.op},
                       {"type", choice.type},
                       {"best", nullIfEmpty(bestLowering(advice, choice))},
                       {"best_name", nullIfEmpty(bestName(advice, choice))},
                       {"candidates", candidates},
                       {"not_measured", stopped}});
  }
  return {{"format", answerFormat},
          {"max_ulp", limit(advice.budget.maxUlp)},
          {"atol", limit(advice.budget.atol)},
          {"rtol", limit(advice.budget.rtol)},
          {"budget", budgetText(advice.budget)},
          {"advice", choices},
          {"predicates", advice.predicates},
          {"conflicts", advice.conflicts}};
}

} // namespace ulpscope
