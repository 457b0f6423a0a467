#include "reports/files/gate_json.h"

#include "core/error.h"
#include "core/text.h"
#include "oracles/score/tally_codec.h"
#include "reports/files/cell_json.h"
#include "reports/files/old_json.h"

namespace ulpscope {
namespace {

constexpr std::array flagLimits{std::pair{"max_ulp", &FlagBudget::maxUlp},
                                std::pair{"max_scaled", &FlagBudget::maxScaled}, std::pair{"atol", &FlagBudget::atol},
                                std::pair{"rtol", &FlagBudget::rtol}};

const std::vector<std::string> &stateKeys() {
  static const std::vector<std::string> keys{"failed",      "known_failure", "now_passes",
                                             "not_covered", "passed",        "unsupported"};
  return keys;
}

Json failureJson(const GateFailure &failure) {
  Json json{{"what", failure.what}, {"regression", failure.isRegression}};
  if (const auto &example = failure.example)
    json.update({{"operands", example->operands},
                 {"got", example->got},
                 {"want", nullIfEmpty(example->want)},
                 {"description", example->description},
                 {"command", example->command}});
  return json;
}

GateFailure failureFromJson(const Json &json) {
  GateFailure failure{.what = json.at("what"), .isRegression = json.value("regression", false)};
  if (json.contains("operands"))
    failure.example = {.operands = json["operands"],
                       .got = json.at("got"),
                       .want = textAt(json, "want"),
                       .description = json.value("description", ""),
                       .command = json.at("command")};
  return failure;
}

Json caseJson(const GateCase &gateCase) {
  Json json = cellNamesJson(gateCase.cell);
  json.update({{"state", stateKeys()[static_cast<size_t>(gateCase.state)]},
               {"figure", gateCase.figure},
               {"note", gateCase.note},
               {"failures", Json::array()}});
  for (const GateFailure &failure : gateCase.failures)
    json["failures"].push_back(failureJson(failure));
  return json;
}

GateCase caseFromJson(const Json &json) {
  const std::string state = json.at("state");
  requireKnown("state", state, stateKeys());
  GateCase gateCase{.cell = cellNamesFromJson(json), .figure = json.value("figure", ""), .note = json.at("note")};
  gateCase.state = static_cast<GateCase::State>(std::ranges::find(stateKeys(), state) - stateKeys().begin());
  for (const Json &failure : json.at("failures"))
    gateCase.failures.push_back(failureFromJson(failure));
  return gateCase;
}

Json bitsJson(const Witness &witness) {
  const auto operands = std::span(witness.input).first(placesInUse(witness.input));
  Json json = Json::array({operands, witness.got, witness.want});
  if (witness.other.exists())
    json.push_back(Json::array({partName(witness.other.part), witness.other.got, witness.other.want}));
  return json;
}

Witness witnessFromBits(const Json &json) {
  Witness witness{.got = json.at(1), .want = json.at(2)};
  for (size_t i = 0; i < json.at(0).size(); ++i)
    witness.input.at(i) = json[0][i];
  if (json.size() > 3)
    witness.other = {parsePart(json[3].at(0).get<std::string>()), json[3].at(1), json[3].at(2)};
  return witness;
}

Json occurrencesJson(const Occurrences &found) { return Json::array({found.count, bitsJson(found.example)}); }
Occurrences occurrencesFromJson(const Json &json) { return {json.at(0), witnessFromBits(json.at(1))}; }

Json breachJson(size_t rule, const Breach &breach) {
  Json row = Json::array({rule, breach.count, breach.worst.ulp, bitsJson(breach.worst.at)});
  if (breach.specialCount() == 0 && breach.ofOthers == breach.worst)
    return row;
  row.push_back(breach.ofOthers.ulp);
  row.push_back(bitsJson(breach.ofOthers.at));
  std::ranges::transform(breach.special, std::back_inserter(row), occurrencesJson);
  row.push_back(breach.oddness);
  return row;
}

Breach breachFromJson(const Json &row) {
  Breach breach{.count = row.at(1), .worst = {row.at(2), witnessFromBits(row.at(3))}};
  const bool hasKinds = row.size() > 4;
  breach.ofOthers = hasKinds ? Worst{row.at(4), witnessFromBits(row.at(5))} : breach.worst;
  for (size_t kind = 0; hasKinds && kind < specialKinds; ++kind)
    breach.special[kind] = occurrencesFromJson(row.at(6 + kind));
  if (hasKinds)
    breach.oddness = row.at(6 + specialKinds);
  return breach;
}

} // namespace

std::string stateName(GateCase::State state) {
  return joined(split(stateKeys()[static_cast<size_t>(state)], "_"), " ");
}

Json verdictJson(const GateVerdict &verdict) {
  Json json{{"passed", verdict.passed()},
            {"judged_inputs", verdict.judgedInputs},
            {"faults", verdict.faults},
            {"baseline", nullIfEmpty(verdict.baseline)},
            {"differences", verdict.differences},
            {"accept", nullIfEmpty(verdict.acceptCommand)},
            {"cells", Json::array()}};
  for (const GateCase &gateCase : verdict.cases)
    json["cells"].push_back(caseJson(gateCase));
  if (!verdict.compareCommand.empty())
    json["compare"] = verdict.compareCommand;
  if (verdict.leftOutInputs != 0)
    json["left_out_inputs"] = verdict.leftOutInputs;
  return json;
}

GateVerdict verdictFromJson(const Json &saved) {
  const Json json = upgradedVerdict(saved);
  GateVerdict verdict{.faults = json.at("faults"), .judgedInputs = json.at("judged_inputs")};
  verdict.leftOutInputs = json.value("left_out_inputs", uint64_t{0});
  verdict.baseline = textAt(json, "baseline");
  verdict.differences = json.at("differences");
  verdict.acceptCommand = textAt(json, "accept");
  verdict.compareCommand = json.value("compare", "");
  for (const Json &cell : json.at("cells"))
    verdict.cases.push_back(caseFromJson(cell));
  return verdict;
}

Json judgementJson(const Judgement &judgement) {
  Json json{{"judged", judgement.judged},
            {"uncovered", judgement.uncovered},
            {"exempt", judgement.exempt},
            {"undecided", occurrencesJson(judgement.undecided)},
            {"poison", occurrencesJson(judgement.poison)},
            {"breaches", Json::array()},
            {"leeway", Json::array()}};
  for (const auto &[rule, breach] : judgement.breaches)
    json["breaches"].push_back(breachJson(rule, breach));
  for (const auto &[rule, charge] : judgement.charges)
    json["charges"].push_back(breachJson(rule, charge));
  for (const auto &[place, leeway] : judgement.leeway)
    json["leeway"].push_back(Json::array({place, leeway.forErrors, leeway.forMismatches}));
  return json;
}

Judgement judgementFromJson(const Json &json) {
  Judgement judgement{.judged = json.at("judged"), .uncovered = json.at("uncovered"), .exempt = json.at("exempt")};
  judgement.undecided = occurrencesFromJson(json.at("undecided"));
  if (json.contains("poison"))
    judgement.poison = occurrencesFromJson(json["poison"]);
  for (const Json &row : json.at("breaches"))
    judgement.breaches[row.at(0)] = breachFromJson(row);
  for (const Json &row : json.value("charges", Json::array()))
    judgement.charges[row.at(0)] = breachFromJson(row);
  for (const Json &row : json.at("leeway"))
    judgement.leeway[row.at(0)] = {row.at(1), row.at(2)};
  return judgement;
}

Json evidenceJson(const GateEvidence &evidence) {
  const GateTerms &terms = evidence.terms;
  Json json{{"contract", terms.contract}, {"budgets_path", terms.budgetsPath}, {"budgets_text", terms.budgetsText},
            {"strict", terms.isStrict},   {"named_ops", terms.namedOps},       {"without_inputs", Json::array()},
            {"judgements", Json::array()}};
  for (const auto &[key, limit] : flagLimits)
    if (const std::optional<double> value = terms.limits.*limit)
      json[key] = *value;
  json["samples"] = terms.samples;
  json["allowed"] = terms.limits.allowed.to_ulong();
  for (const CellName &cell : terms.withoutInputs)
    json["without_inputs"].push_back(cellNamesJson(cell));
  for (const Judgement &judgement : evidence.judgements)
    json["judgements"].push_back(judgementJson(judgement));
  return json;
}

GateEvidence evidenceFromJson(const Json &json) {
  GateEvidence evidence;
  evidence.terms = {.contract = json.at("contract"),
                    .budgetsPath = json.at("budgets_path"),
                    .budgetsText = json.at("budgets_text"),
                    .isStrict = json.at("strict"),
                    .samples = json.value("samples", uint64_t{0}),
                    .namedOps = json.at("named_ops")};
  for (const auto &[key, limit] : flagLimits)
    if (json.contains(key))
      evidence.terms.limits.*limit = json[key].get<double>();
  evidence.terms.limits.allowed = json.at("allowed").get<unsigned long>();
  for (const Json &cell : json.at("without_inputs"))
    evidence.terms.withoutInputs.push_back(cellNamesFromJson(cell));
  for (const Json &judgement : json.at("judgements"))
    evidence.judgements.push_back(judgementFromJson(judgement));
  return evidence;
}

} // namespace ulpscope
