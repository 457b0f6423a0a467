#include "reports/views/check_report.h"

#include "core/text.h"
#include "core/value.h"
#include "reports/files/cell_json.h"
#include "reports/files/table.h"
#include "reports/model/figure_text.h"

namespace ulpscope {
namespace {

/// The values that one op of the program prints, by their numbers among all.
struct Print {
  std::string place;
  std::vector<size_t> values;
};

std::vector<Print> printsOf(const ProgramCheck &check) {
  std::vector<Print> prints;
  std::map<size_t, size_t> byPlace;
  for (size_t i = 0; i < check.meaning.size(); ++i) {
    const size_t place = check.meaning[i].place;
    if (byPlace.try_emplace(place, prints.size()).second)
      prints.push_back({check.places[place]});
    prints[byPlace[place]].values.push_back(i);
  }
  return prints;
}

/// Otherwise it has taken another way through the program, and its values have no partners.
bool isInStep(const ProgramCheck &check, const CheckedRun &run) {
  return run.outcome.measured() && run.printed.size() == check.meaning.size();
}

double distanceAt(const ProgramCheck &check, const CheckedRun &run, size_t value) {
  const auto &[place, type, want] = check.meaning[value];
  return want ? distanceOf(*type, run.printed[value], *want) : 0;
}

size_t furthestOf(const ProgramCheck &check, const CheckedRun &run, const Print &print) {
  return std::ranges::max(print.values, {}, [&](size_t value) { return distanceAt(check, run, value); });
}

std::string wantText(const PrintedValue &value, ValueText text) {
  return value.bits ? text(*value.type, *value.bits) : "?";
}

std::string gotText(const ProgramCheck &check, const CheckedRun &run, size_t value, ValueText text) {
  const Format &type = *check.meaning[value].type;
  return text(type, run.printed[value] & type.mask());
}

std::string distanceText(const ProgramCheck &check, const CheckedRun &run, const Print &print) {
  const size_t value = furthestOf(check, run, print);
  const double distance = distanceAt(check, run, value);
  const auto isJudged = [&](size_t each) { return check.meaning[each].bits.has_value(); };
  if (distance == 0 && std::ranges::all_of(print.values, isJudged))
    return "right";
  if (distance == 0)
    return std::ranges::any_of(print.values, isJudged) ? "right, where it is judged" : "not judged";
  std::string size = std::isinf(distance) ? "wrong" : counted(static_cast<uint64_t>(distance), "step") + " off";
  if (print.values.size() == 1)
    return size;
  return fmt::format("{} at value {}: {} for {}", size, std::ranges::find(print.values, value) - print.values.begin(),
                     gotText(check, run, value, decimalText), wantText(check.meaning[value], decimalText));
}

std::string printText(const ProgramCheck &check, const Print &print) {
  constexpr size_t mostShown = 6;
  const auto listOf = [&](auto textOf) {
    std::vector<std::string> texts;
    for (const size_t value : std::span(print.values).first(std::min(print.values.size(), mostShown)))
      texts.push_back(textOf(value));
    return joined(texts, ", ") + (print.values.size() > mostShown ? ", …" : "");
  };
  Table table({"  meaning", listOf([&](size_t value) { return wantText(check.meaning[value], decimalText); }), ""});
  for (const CheckedRun &run : check.runs) {
    if (!isInStep(check, run))
      continue;
    const std::string values = listOf([&](size_t value) { return gotText(check, run, value, decimalText); });
    const std::string distance = distanceText(check, run, print);
    const auto isAlike = [&](const std::vector<std::string> &row) { return row[1] == values && row[2] == distance; };
    const auto alike = std::ranges::find_if(table.rows, isAlike);
    if (alike != table.rows.end())
      alike->front() += ", " + run.cell.code.lowering;
    else
      table.add({"  " + run.cell.code.lowering, values, distance});
  }
  const std::string_view type = check.meaning[print.values[0]].type->name;
  return fmt::format("{} prints {} of {}\n{}\n", oneLine(print.place), counted(print.values.size(), "value"), type,
                     table.text());
}

std::string errorText(const OpFinding &finding) {
  const Verdict &verdict = finding.verdict;
  if (verdict.special)
    return specialName(*verdict.special);
  return verdict.ulp ? figureText(*verdict.ulp) + " ULP" : "wrong";
}

std::string findingText(const OpFinding &finding) {
  const std::string got = decimalText(*finding.type, finding.got);
  const std::string want = decimalText(*finding.type, finding.verdict.want);
  if (finding.op.empty())
    return fmt::format(
        "  {}: it prints {}, where its ops give {}. No single op is wrong, so a pass has changed the program.\n",
        oneLine(finding.place), got, want);
  const std::string others =
      finding.results > 1 ? fmt::format(" {} of its {} results are wrong.", finding.count, finding.results) : "";
  return fmt::format("  {}: {}({}) gives {}, where {} is right: {}.{}\n    {}\n", oneLine(finding.place), finding.op,
                     joined(finding.decimals, ", "), got, want, errorText(finding), others, finding.command);
}

bool isFarFromMeaning(const ProgramCheck &check, const CheckedRun &run) {
  for (size_t value = 0; isInStep(check, run) && value < run.printed.size(); ++value)
    if (distanceAt(check, run, value) > halfOfBits(*check.meaning[value].type))
      return true;
  return !isInStep(check, run);
}

std::string findingsText(const CheckedRun &run) {
  constexpr size_t mostShown = 5;
  const size_t count = run.findings.size();
  std::string text = counted(count, "fault") + (count > 1 ? ", in the order in which they happen\n" : "\n");
  for (const OpFinding &finding : std::span(run.findings).first(std::min(count, mostShown)))
    text += findingText(finding);
  return text + (count > mostShown ? "  --json lists them all\n" : "");
}

std::string verdictText(const ProgramCheck &check, const CheckedRun &run) {
  std::string stop = fmt::format("{}: {}\n", statusName(run.outcome.status), oneLine(firstLine(run.outcome.reason)));
  if (!run.findings.empty())
    return findingsText(run) + (run.outcome.measured() ? "" : "  The program then " + stop);
  if (!run.outcome.measured())
    return stop;
  const std::string ops = run.isCorrectlyRounded
                              ? "each op is correctly rounded"
                              : fmt::format("each op is within {} ULP", figureText(std::max(run.worstUlp, 0.5)));
  if (!isFarFromMeaning(check, run))
    return ops + ".\n";
  const std::string effect =
      isInStep(check, run)
          ? "what it prints is far from its meaning"
          : fmt::format("it prints {} in place of {}", counted(run.printed.size(), "value"), check.meaning.size());
  // A large `--max-ulp` lets an op pass that is itself the cause.
  constexpr double smallUlp = 16;
  const char *cause = run.worstUlp <= smallUlp ? " The program itself magnifies their rounding errors." : "";
  return fmt::format("{}, yet {}.{}\n", ops, effect, cause);
}

/// Lowerings of which the same is said share a paragraph.
std::string verdictsText(const ProgramCheck &check) {
  std::vector<std::pair<std::string, std::vector<std::string>>> verdicts;
  std::vector<std::string> unsupported;
  for (const CheckedRun &run : check.runs) {
    if (run.outcome.status == Status::Unsupported && check.runs.size() > 1) {
      unsupported.push_back(run.cell.code.lowering);
      continue;
    }
    const std::string text = verdictText(check, run);
    const auto same = std::ranges::find_if(verdicts, [&](const auto &verdict) { return verdict.first == text; });
    (same != verdicts.end() ? *same : verdicts.emplace_back(text, std::vector<std::string>()))
        .second.push_back(run.cell.code.lowering);
  }
  std::string text;
  for (const auto &[verdict, lowerings] : verdicts)
    text += fmt::format("{}: {}", joined(lowerings, ", "), verdict);
  return text + (unsupported.empty() ? "" : "unsupported: " + joined(unsupported, ", ") + "\n");
}

Json placeJson(const std::string &place) {
  const std::vector<std::string> parts = split(place, ":");
  return {{"place", place}, {"line", parts.size() > 2 ? Json::parse(parts[parts.size() - 2]) : Json()}};
}

Json findingJson(const CheckedRun &run, const OpFinding &finding) {
  const Verdict &verdict = finding.verdict;
  const Format &type = *finding.type;
  Json json{{"op", nullIfEmpty(finding.op)}, {"lowering", run.cell.code.lowering}};
  json.update(placeJson(finding.place));
  json.update({{"operands", finding.operands},
               {"result_type", type.name},
               {"got", valueText(type, finding.got)},
               {"want", valueText(type, verdict.want)},
               {"got_decimal", decimalText(type, finding.got)},
               {"want_decimal", decimalText(type, verdict.want)},
               {"ulp", verdict.ulp ? Json(*verdict.ulp) : Json()},
               {"special", verdict.special ? Json(specialName(*verdict.special)) : Json()},
               {"wrong", finding.count},
               {"results", finding.results},
               {"command", nullIfEmpty(finding.command)}});
  return json;
}

Json runJson(const ProgramCheck &check, const CheckedRun &run, const std::vector<Print> &prints) {
  Json json{{"lowering", run.cell.code.lowering},
            {"status", statusName(run.outcome.status)},
            {"reason", nullIfEmpty(run.outcome.reason)}};
  if (!run.outcome.measured())
    return json;
  json.update(
      {{"added_passes", run.outcome.addedPasses}, {"correctly_rounded", run.isCorrectlyRounded}, {"printed", nullptr}});
  for (size_t i = 0; isInStep(check, run) && i < prints.size(); ++i) {
    Json &values = json["printed"].emplace_back(Json::array());
    for (const size_t value : prints[i].values)
      values.push_back(gotText(check, run, value, valueText));
  }
  return json;
}

} // namespace

std::string checkText(const ProgramCheck &check) {
  constexpr size_t mostShown = 20;
  std::vector<Print> prints = printsOf(check);
  const size_t all = prints.size();
  const auto isRight = [&](const Print &print) {
    return std::ranges::none_of(check.runs, [&](const CheckedRun &run) {
      return isInStep(check, run) && distanceAt(check, run, furthestOf(check, run, print)) > 1;
    });
  };
  if (all > mostShown)
    std::erase_if(prints, isRight);
  prints.resize(std::min(prints.size(), mostShown));

  std::string text;
  for (const Print &print : prints)
    text += printText(check, print);
  if (prints.size() < all)
    text += fmt::format("{} of its {} prints are shown, of those that are over a step off; --json has them all.\n",
                        prints.size(), all);
  if (std::ranges::any_of(check.meaning, [](const PrintedValue &value) { return !value.bits; }))
    text += "? stands for a value that is poison, was never written, or could not be made certain.\n";
  if (check.reading == Reading::Stepwise)
    text += "The program rounds on purpose or has no meaning over the reals, so in its meaning each op rounds.\n";
  return text + verdictsText(check);
}

std::string checkJsonText(const ProgramCheck &check) {
  const std::vector<Print> prints = printsOf(check);
  Json json{{"format", answerFormat},    {"file", check.path},
            {"passed", check.passed()},  {"reference", readingName(check.reading)},
            {"findings", Json::array()}, {"prints", Json::array()},
            {"results", Json::array()}};
  for (const Print &print : prints) {
    Json &own = json["prints"].emplace_back(placeJson(print.place));
    own["type"] = check.meaning[print.values[0]].type->name;
    for (const size_t value : print.values)
      own["want"].push_back(check.meaning[value].bits ? Json(wantText(check.meaning[value], valueText)) : Json());
  }
  for (const CheckedRun &run : check.runs) {
    json["results"].push_back(runJson(check, run, prints));
    for (const OpFinding &finding : run.findings)
      json["findings"].push_back(findingJson(run, finding));
  }
  return jsonText(json, 1) + "\n";
}

} // namespace ulpscope
