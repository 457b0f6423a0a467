#include "reports/files/json_report.h"

#include "core/error.h"
#include "core/limits.h"
#include "core/text.h"
#include "oracles/reference/norm.h"
#include "oracles/score/grid.h"
#include "reports/files/finding_json.h"
#include "reports/files/gate_json.h"
#include "reports/files/old_json.h"
#include "reports/files/profile_json.h"

namespace ulpscope {
namespace {

constexpr int reportFormat = 2;

Witness readWitness(const Signature &signature, const Json &json) {
  const Format &format = *signature.result;
  const Input input = parseOperands(signature, json.at("operands"));
  const std::string got = json.at("got");
  const std::string want = json.at("want");
  if (!signature.givesComplex || !hasImaginaryPart(got))
    return {input, parseValue(format, got), parseValue(format, want)};
  const auto numberOf = [&](const std::string &text) {
    const std::array parts = splitComplex(text);
    return Number{parseValue(format, parts[0]), parseValue(format, parts[1])};
  };
  const LeadingPart leading = leadingPartOf(format, numberOf(got), numberOf(want));
  return {input, leading.got, leading.want, leading.other};
}

Json figuresJson(const Signature &signature, const Figures &figures) {
  const bool exist = figures.worst.exists() && signature.result->isFloat();
  const auto figure = [&](auto value) { return exist ? Json(value) : Json(); };
  Json json{{"max_ulp", figure(figures.worst.ulp)},
            {"max_steps", figure(figures.maxSteps)},
            {"max_abs", figure(figures.absolute.error)},
            {"wrong", figures.wrong},
            {"worst", figures.worst.exists() ? witnessJson(signature, figures.worst.at) : Json()}};
  if (figures.absolute.hasWitness())
    json["worst_abs"] = witnessJson(signature, figures.absolute.at);
  return json;
}

Figures readFigures(const Signature &signature, const Json &json) {
  Figures figures{.wrong = json.at("wrong")};
  if (!json.at("worst").is_null())
    figures.worst = {1, readWitness(signature, json["worst"])};
  if (!json.at("max_ulp").is_null())
    figures = {{json["max_ulp"], figures.worst.at}, figures.wrong, json.at("max_steps"), {.error = json.at("max_abs")}};
  if (json.contains("worst_abs"))
    figures.absolute = {figures.absolute.error, figures.absolute.error, readWitness(signature, json["worst_abs"])};
  return figures;
}

void requireKnownFormat(const Json &format) {
  if (format.is_number_integer() && format > reportFormat)
    throw UserError("it has format {}, which needs a newer ulpscope", format.dump());
  if (!format.is_number_integer() || format < 1)
    throw UserError("it has format {}, and this ulpscope reads the number 1 or 2", format.dump());
}

Tally readTally(const Signature &signature, const Json &json) {
  Tally tally{json.at("inputs"), json.at("skipped"), json.at("undecided"), json.at("declined")};
  tally.poison = json.value("poison", uint64_t{0});
  tally.repeats.inputs = json.at("repeats");
  for (size_t region = 0; region < regionNames.size(); ++region)
    tally.regions[region] = readFigures(signature, json.at(regionNames[region]));
  for (size_t kind = 0; kind < specialKinds; ++kind)
    if (const uint64_t count = json.at("special").at(specialNames[kind]); count != 0)
      tally.special[kind] = {count, readWitness(signature, json.at("special_examples").at(specialNames[kind]))};
  tally.histogram = json.at("histogram");
  if (json.contains("wrong_example"))
    tally.misrounded = {json.at("wrong"), readWitness(signature, json["wrong_example"])};
  return tally;
}

} // namespace

Json witnessJson(const Signature &signature, const Witness &witness) {
  return {{"operands", operandTexts(signature, witness.input)},
          {"got", gotText(*signature.result, witness.got, witness.other)},
          {"want", wantText(*signature.result, witness.want, witness.other)}};
}

Json selectionJson(const FlagValues &selection) {
  Json json = Json::object();
  for (const auto &[flag, values] : selection)
    json[flag] = values;
  return json;
}

FlagValues selectionFromJson(const Json &json) {
  FlagValues selection;
  for (const auto &[flag, values] : json.items())
    selection.emplace_back(flag, values.get<std::vector<std::string>>());
  hideCommandValues(selection);
  return selection;
}

Json runJson(const Run &run) {
  Json json{{"id", run.id},
            {"label", nullIfEmpty(run.label)},
            {"complete", run.complete},
            {"command", runKindName(run.kind)},
            {"started", run.started},
            {"passed", run.passed ? Json(*run.passed) : Json()},
            {"environment", run.environment},
            {"selection", selectionJson(run.selection)},
            {"plan", run.plan},
            {"planned", run.planned},
            {"shard", run.shard},
            {"shards", run.shards}};
  if (!run.accepted.empty())
    json["accepted"] = run.accepted;
  return json;
}

void readRunJson(const Json &json, Run &run) {
  run.id = json.at("id");
  run.label = textAt(json, "label");
  run.complete = json.at("complete");
  run.kind = parseRunKind(json.at("command").get<std::string>());
  run.started = json.at("started");
  run.passed = json.at("passed").is_null() ? std::nullopt : std::optional(json["passed"].get<bool>());
  run.environment = json.at("environment");
  run.selection = selectionFromJson(json.at("selection"));
  run.plan = json.at("plan");
  run.planned = json.at("planned");
  run.shard = json.at("shard");
  run.shards = json.at("shards");
  run.accepted = json.value("accepted", "");
}

Json summaryJson(const Result &result) {
  const auto &[cell, outcome, coverage, tally, reusedFrom, omits, earlierBests] = result;
  const Signature &signature = cell.signature;
  Json json = cellJson(cell, outcome);
  json.update(signatureJson(signature));
  json.update({{"coverage", inputKindName(coverage.kind)},
               {"range", coverage.ranges.empty() ? Json() : Json(coverage.ranges)},
               {"inputs", tally.inputs},
               {"skipped", tally.skipped},
               {"undecided", tally.undecided},
               {"declined", tally.declined},
               {"input_set", coverage.inputSet}});
  if (tally.poison != 0)
    json["poison"] = tally.poison;
  if (!coverage.note.empty())
    json["input_note"] = coverage.note;
  if (reusedFrom != 0)
    json.update({{"reused", true}, {"reused_from", reusedFrom}});
  json["repeats"] = tally.repeats.inputs;
  if (omits.isPooled)
    json["pooled"] = true;
  if (omits.isBrief)
    json["brief"] = true;
  Json figures = figuresJson(signature, tally.overall());
  for (size_t region = 0; region < regionNames.size(); ++region)
    figures[regionNames[region]] = figuresJson(signature, tally.regions[region]);
  figures.update({{"special", {}},
                  {"special_examples", Json::object()},
                  {"histogram", tally.histogram},
                  {"digest", fmt::format("{:016x}", tally.digest())}});
  for (size_t kind = 0; kind < specialKinds; ++kind) {
    figures["special"][specialNames[kind]] = tally.special[kind].count;
    if (tally.special[kind].count != 0)
      figures["special_examples"][specialNames[kind]] = witnessJson(signature, tally.special[kind].example);
  }
  if (signature.isOfRows()) {
    const Worst scaled = tally.worstOfProfile();
    figures["max_scaled"] = scaled.exists() ? Json(scaled.ulp) : Json();
    figures["worst_scaled"] = scaled.exists() && !omits.isBrief ? witnessJson(signature, scaled.at) : Json();
  }
  if (tally.misrounded.count != 0)
    figures["wrong_example"] = witnessJson(signature, tally.misrounded.example);
  for (const auto &[key, value] : figures.items())
    json[key] = outcome.measured() ? value : Json();
  return json;
}

Result resultWithoutTally(const Json &json) {
  Result result{.cell = cellFromJson(json), .outcome = outcomeFromJson(json)};
  result.coverage.kind = parseInputKind(json.at("coverage").get<std::string>());
  result.coverage.inputSet = json.at("input_set");
  result.coverage.note = json.value("input_note", "");
  result.reusedFrom = json.value("reused_from", int64_t{0});
  result.omits = {.isPooled = json.value("pooled", false), .isBrief = json.value("brief", false)};
  if (!json.at("range").is_null())
    result.coverage.ranges = json["range"];
  return result;
}

void writeReport(std::ostream &out, const Run &run, const Json &extra) {
  out << fmt::format("{{\"format\":{},\n\"run\":{},\n", reportFormat, jsonText(runJson(run)));
  if (run.verdict)
    out << fmt::format("\"gate\":{},\n", jsonText(verdictJson(*run.verdict)));
  for (const auto &[key, value] : extra.items())
    out << fmt::format("\"{}\":{},\n", key, jsonText(value));
  if (run.kind == RunKind::Fuzz)
    out << fmt::format("\"findings\":{},\n", jsonText(findingsJson(run.findings), 1));
  out << "\"results\":[";
  for (const Result &result : run.results) {
    Json json = summaryJson(result);
    json.update(profileJson(result));
    out << (&result == run.results.data() ? "\n" : ",\n") << jsonText(json);
  }
  out << "\n]}\n";
}

Run readReport(const std::filesystem::path &path) {
  const std::string text = readText(path, limits::reportFileBytes);
  Run run;
  std::string section;
  // Each result is taken as it is read: as one tree, a whole matrix would need gigabytes.
  const auto take = [&](int depth, Json::parse_event_t event, Json &json) {
    if (depth == 1 && event == Json::parse_event_t::key)
      section = json;
    if (depth == 1 && event == Json::parse_event_t::value && section == "format")
      requireKnownFormat(json);
    if (depth > 16)
      throw UserError("it is nested too deeply");
    if (depth != 2 || event != Json::parse_event_t::object_end || section != "results")
      return true;
    json = upgradedResult(std::move(json));
    Result &result = run.results.emplace_back(resultWithoutTally(json));
    if (result.outcome.measured()) {
      result.tally = readTally(result.cell.signature, json);
      readProfileJson(json, result);
    }
    return false;
  };
  try {
    const Json rest = Json::parse(text, take);
    requireKnownFormat(rest.at("format"));
    if (rest.at("results") != Json::array())
      throw UserError("its results are not a list of cells");
    readRunJson(rest.at("run"), run);
    if (rest.contains("gate"))
      run.verdict = verdictFromJson(rest["gate"]);
    run.findings = findingsFromJson(rest.value("findings", Json::array()));
  } catch (const Json::exception &error) {
    throw UserError("{} is not a ulpscope report: {}", path.string(), error.what());
  } catch (const UserError &error) {
    throw UserError("cannot use the report {}: {}", path.string(), error.what());
  }
  return run;
}

} // namespace ulpscope
