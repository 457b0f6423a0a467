#include "reports/views/differences.h"

#include "core/text.h"
#include "oracles/reference/norm.h"
#include "reports/files/cell_json.h"
#include "reports/files/table.h"
#include "reports/views/remarks.h"

#include <fmt/format.h>

namespace ulpscope {
namespace {

/// Up to this many pairs, each is shown in full.
constexpr size_t fewPairs = 4;

constexpr std::array sideKeys{"a", "b", "neither"};
constexpr std::array sideNames{"A", "B", "neither"};

void keepIfWide(std::vector<Disagreement> &widest, const Disagreement &next) {
  constexpr size_t mostKept = 5;
  const auto isWider = [](const Disagreement &a, const Disagreement &b) {
    return std::tie(b.steps, a.input) < std::tie(a.steps, b.input);
  };
  if (widest.size() == mostKept && !isWider(next, widest.back()))
    return;
  if (std::ranges::count(widest, next.input, &Disagreement::input) != 0)
    return;
  widest.insert(std::ranges::upper_bound(widest, next, isWider), next);
  widest.resize(std::min(widest.size(), mostKept));
}

void addCounts(const CellPair &pair, bool isOneOfFew, Table &table) {
  const Cell &cell = pair.cells[0];
  if (pair.measured()) {
    const Differences &found = pair.differences;
    const bool isModelled = !pair.outcomes[0].modelled.empty() || !pair.outcomes[1].modelled.empty();
    table.add({cell.opLabel(), cell.typeLabel(), fmt::to_string(found.inputs), fmt::to_string(found.different()),
               fmt::to_string(found.favours[0]), fmt::to_string(found.favours[1]), fmt::to_string(found.favours[2]),
               inputKindName(pair.coverage.kind) + (isModelled ? ", ≈ modelled" : "")});
    return;
  }
  const size_t stopped = pair.outcomes[0].measured() ? 1 : 0;
  const Outcome &outcome = pair.outcomes[stopped];
  if (outcome.status != Status::Unsupported || isOneOfFew)
    table.add({cell.opLabel(), cell.typeLabel(), "", "", "", "", "",
               fmt::format("{} is {}: {}", pair.cells[stopped].code.lowering, statusName(outcome.status),
                           firstLine(outcome.reason))});
}

std::string resultText(const Cell &cell, Number number) {
  return numberText(*cell.signature.result, number, cell.part() == Part::Norm);
}

void addWidest(const CellPair &pair, bool isOneOfFew, Table &table) {
  const Cell &cell = pair.cells[0];
  for (const Disagreement &at : pair.differences.widest) {
    table.add({cell.opLabel(), cell.typeLabel(), joined(operandTexts(cell.signature, at.input), " "),
               resultText(cell, at.got[0]), resultText(cell, at.got[1]), at.want ? resultText(cell, *at.want) : "",
               at.steps == Disagreement::unordered ? "" : fmt::to_string(at.steps),
               sideNames.at(static_cast<size_t>(at.favoured))});
    if (!isOneOfFew)
      return;
  }
}

Json pairJson(const CellPair &pair) {
  const Cell &cell = pair.cells[0];
  const Differences &found = pair.differences;
  Json json{{"op", cell.opLabel()},
            {"type", cell.type()},
            {"result_type", cell.signature.resultLabel()},
            {"a", cellJson(pair.cells[0], pair.outcomes[0])},
            {"b", cellJson(pair.cells[1], pair.outcomes[1])},
            {"coverage", inputKindName(pair.coverage.kind)},
            {"inputs", nullptr},
            {"different", nullptr},
            {"favours", nullptr},
            {"widest", Json::array()}};
  if (!pair.measured())
    return json;
  json.update({{"inputs", found.inputs}, {"different", found.different()}});
  for (size_t side = 0; side < sideKeys.size(); ++side)
    json["favours"][sideKeys[side]] = found.favours[side];
  for (const Disagreement &at : found.widest)
    json["widest"].push_back({{"operands", operandTexts(cell.signature, at.input)},
                              {"a", resultText(cell, at.got[0])},
                              {"b", resultText(cell, at.got[1])},
                              {"want", at.want ? Json(resultText(cell, *at.want)) : Json()},
                              {"steps", at.steps == Disagreement::unordered ? Json() : Json(at.steps)},
                              {"favours", sideKeys.at(static_cast<size_t>(at.favoured))}});
  return json;
}

} // namespace

void Differences::add(const Disagreement &next) {
  ++favours.at(static_cast<size_t>(next.favoured));
  keepIfWide(widest, next);
}

void Differences::merge(const Differences &other) {
  inputs += other.inputs;
  for (size_t side = 0; side < favours.size(); ++side)
    favours[side] += other.favours[side];
  for (const Disagreement &next : other.widest)
    keepIfWide(widest, next);
}

void CellPair::forgetMeaning() {
  hasMeaning = false;
  for (Cell &cell : cells)
    cell.meaning.reading.reset();
  differences.favours = {0, 0, differences.different()};
  for (Disagreement &at : differences.widest) {
    at.want.reset();
    at.favoured = Side::Neither;
  }
}

std::string differencesText(const std::vector<CellPair> &pairs, const std::vector<std::string> &sides) {
  Table counts({"op", "type", "inputs", "different", "A is closer", "B is closer", "neither", ""});
  Table widest({"op", "type", "operands", "A", "B", "want", "steps apart", "closer"});
  for (const CellPair &pair : pairs) {
    addCounts(pair, pairs.size() <= fewPairs, counts);
    addWidest(pair, pairs.size() <= fewPairs, widest);
  }
  const std::string text = fmt::format("A: {}\nB: {}\n\n{}", sides[0], sides[1], counts.text());
  std::vector<Result> results;
  for (const CellPair &pair : pairs)
    for (size_t side = 0; side < pair.cells.size(); ++side)
      results.push_back({.cell = pair.cells[side], .outcome = pair.outcomes[side], .coverage = pair.coverage});
  const char *caveat =
      std::ranges::all_of(pairs, &CellPair::hasMeaning)
          ? ""
          : "Neither is called closer, since their formulas differ: say what is meant with --op or --spec.\n";
  return text + (widest.empty() ? "" : "\nWidest disagreements\n" + widest.text()) + remarksText(results) + caveat;
}

std::string differencesJsonText(const std::vector<CellPair> &pairs) {
  Json results = Json::array();
  for (const CellPair &pair : pairs)
    results.push_back(pairJson(pair));
  return jsonText({{"format", answerFormat}, {"results", results}}, 1) + "\n";
}

} // namespace ulpscope
