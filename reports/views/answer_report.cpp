#include "reports/views/answer_report.h"

#include "core/rows.h"
#include "core/text.h"
#include "oracles/reference/norm.h"
#include "reports/files/json_report.h"
#include "reports/views/remarks.h"
#include "reports/views/summary.h"

#include <fmt/format.h>

namespace ulpscope {
namespace {

std::string errorText(const Evaluation &answer) {
  const Verdict &verdict = answer.verdict;
  if (answer.undecided)
    return "undecided: no precision made the exact value certain";
  if (answer.isPoison)
    return "poison: a step of the kernel has no defined result";
  if (verdict.skipped)
    return "skipped: no defined answer";
  if (verdict.special)
    return specialName(*verdict.special);
  if (verdict.ulp && answer.row.scaled)
    return fmt::format("{} ULP, {} scaled", figureText(*verdict.ulp), figureText(*answer.row.scaled));
  const char *standing = verdict.wrong ? "wrong" : "right";
  if (!verdict.ulp)
    return standing;
  // Under a directed rounding, or at a tie, the figure alone does not tell.
  const bool needsWord =
      answer.cell.meaning.rounding || (verdict.wrong && *verdict.ulp <= 0.5 && !verdict.other.exists());
  return figureText(*verdict.ulp) + " ULP" + (needsWord ? std::string(", ") + standing : "");
}

std::vector<std::string> operandsOf(const Evaluation &answer) {
  return answer.cell.signature.isOfRows() ? answer.row.operands : operandTexts(answer.cell.signature, answer.input);
}

/// `?` stands for an element with no answer.
std::vector<std::string> elementTexts(const Evaluation &answer, decltype(gotText) side, ValueText text) {
  std::vector<std::string> texts;
  for (size_t i = 0; i < answer.row.got.size(); ++i) {
    const std::optional<Bits> bits = side == gotText ? answer.row.got[i] : answer.row.want[i];
    texts.push_back(bits ? text(*answer.cell.signature.result, *bits) : "?");
  }
  return texts;
}

/// All of a short row. Of a long one, the worst element beside what is right there.
std::string rowResultText(const Evaluation &answer, decltype(gotText) side) {
  constexpr size_t mostShown = 8;
  const std::vector<std::string> texts = elementTexts(answer, side, decimalText);
  const size_t worst = answer.row.element;
  if (texts.size() <= mostShown)
    return "[" + joined(texts, ", ") + "]";
  if (side == wantText)
    return counted(texts.size(), "value");
  return fmt::format("{} for {}, at element {}", texts[worst], elementTexts(answer, wantText, decimalText)[worst],
                     worst);
}

/// `text` is `gotText` or `wantText`.
std::string resultText(const Evaluation &answer, Bits bits, decltype(gotText) text = gotText) {
  if (answer.cell.signature.givesRow)
    return rowResultText(answer, text);
  const Format &format = *answer.cell.signature.result;
  const std::string exact = text(format, bits, answer.verdict.other, valueText);
  const std::string decimal = text(format, bits, answer.verdict.other, decimalText);
  return decimal == exact ? exact : fmt::format("{} ({})", exact, decimal);
}

std::string heading(const Evaluation &answer) {
  const Cell &cell = answer.cell;
  const std::string operands = joined(operandsOf(answer), cell.signature.isOfRows() ? " " : ", ");
  const std::string want = answer.isJudged() ? ": want " + resultText(answer, answer.verdict.want, wantText) : "";
  return fmt::format("{}({}) in {}{}\n", cell.opLabel(), operands, cell.typeLabel(), want);
}

std::string stopText(const Outcome &outcome) { return statusName(outcome.status) + ": " + outcome.reason; }

/// For answers that share an op and a type.
std::string subjectText(std::span<const Evaluation> answers) {
  const auto judged = std::ranges::find_if(answers, &Evaluation::isJudged);
  std::string text = heading(judged != answers.end() ? *judged : answers[0]);
  Table table({"lowering", "device", "error", "got"});
  std::vector<std::string> unsupported;
  const auto isOnSeveralDevices = [&](const Cell &cell) {
    return std::ranges::count(answers, cell.code.lowering,
                              [](const Evaluation &answer) { return answer.cell.code.lowering; }) > 1;
  };
  for (const Evaluation &answer : answers) {
    const Cell &cell = answer.cell;
    const Outcome &outcome = answer.outcome;
    const std::string models = outcome.modelled.empty() ? "" : "  ≈ models " + joined(outcome.modelled, ", ");
    if (outcome.status == Status::Unsupported && answers.size() > 1)
      unsupported.push_back(isOnSeveralDevices(cell) ? cell.code.lowering + ":" + cell.device.name
                                                     : cell.code.lowering);
    else if (!outcome.measured())
      table.add({cell.code.lowering, cell.device.name, statusName(outcome.status), outcome.reason});
    else
      table.add({cell.code.lowering, cell.device.name, errorText(answer), resultText(answer, answer.got) + models});
  }
  if (!table.empty())
    text += table.text();
  if (!unsupported.empty())
    text += "unsupported: " + joined(unsupported, ", ") + "\n";
  return text;
}

std::string remarksOn(const std::vector<Evaluation> &answers) {
  std::vector<Result> results;
  results.reserve(answers.size());
  for (const Evaluation &answer : answers)
    results.push_back({.cell = answer.cell, .outcome = answer.outcome});
  return remarksText(results);
}

Json specialJson(const Verdict &verdict) { return verdict.special ? Json(specialName(*verdict.special)) : Json(); }

} // namespace

std::string evaluationText(const std::vector<Evaluation> &answers) {
  std::vector<std::string> parts;
  for (auto first = answers.begin(); first != answers.end();) {
    const auto hasOtherSubject = [&](const Evaluation &answer) {
      return answer.cell.opLabel() != first->cell.opLabel() || answer.cell.signature != first->cell.signature;
    };
    const auto last = std::find_if(first, answers.end(), hasOtherSubject);
    parts.push_back(subjectText({first, last}));
    first = last;
  }
  return joined(parts, "\n") + remarksOn(answers);
}

std::string explanationText(const Explanation &answer) {
  const Evaluation &evaluation = answer.evaluation;
  const Cell &cell = evaluation.cell;
  if (!evaluation.outcome.measured())
    return fmt::format("{} is {}\n", cell.label(), stopText(evaluation.outcome));
  Table table({"", "computed", "shadow", "ULP apart", "step"});
  if (cell.code.isKernel())
    table.rows[0].insert(table.rows[0].end() - 1, "yours");
  for (size_t i = 0; i < answer.steps.size(); ++i) {
    const ExplainedStep &step = answer.steps[i];
    const char *use = step.matters ? "" : "unused";
    table.add({answer.cause.step == i ? "→" : use, step.value, step.shadow, step.ulp, step.instruction});
    if (cell.code.isKernel())
      table.rows.back().insert(table.rows.back().end() - 1, step.source);
  }
  std::string text = remarksOn({evaluation}) + heading(evaluation) + table.text();
  text += fmt::format("{} gives {}: {}\n", cell.code.lowering, resultText(evaluation, evaluation.got),
                      errorText(evaluation));
  if (!answer.disagreement.empty())
    text += fmt::format("These steps give {} instead: {}.\n", valueText(*cell.signature.result, answer.traced),
                        answer.disagreement);
  return text + fmt::format("Cause ({}): {}.\n", causeName(answer.cause.kind), answer.cause.text);
}

std::string listingText(const Listing &answer) {
  const std::string body = answer.outcome.measured() ? trimmed(answer.ir) : "// " + firstLine(stopText(answer.outcome));
  return fmt::format("// {}\n{}\n", answer.cell.label(), body);
}

Json answerJson(const Evaluation &answer) {
  const Format &format = *answer.cell.signature.result;
  const Verdict &verdict = answer.verdict;
  Json json = cellJson(answer.cell, answer.outcome);
  json.update(signatureJson(answer.cell.signature));
  json["operands"] = operandsOf(answer);
  json.update({{"got", nullptr}, {"want", nullptr}, {"ulp", nullptr}, {"special", nullptr}});
  if (answer.outcome.measured())
    json.update({{"got", gotText(format, answer.got, verdict.other)},
                 {"got_decimal", gotText(format, answer.got, verdict.other, decimalText)},
                 {"skipped", verdict.skipped},
                 {"undecided", answer.undecided},
                 {"poison", answer.isPoison}});
  if (answer.isJudged())
    json.update({{"want", wantText(format, verdict.want, verdict.other)},
                 {"want_decimal", wantText(format, verdict.want, verdict.other, decimalText)},
                 {"wrong", verdict.wrong},
                 {"ulp", verdict.ulp ? Json(*verdict.ulp) : Json()},
                 {"steps", verdict.ulp ? Json(verdict.steps) : Json()},
                 {"special", specialJson(verdict)}});
  if (answer.cell.signature.isOfRows() && answer.outcome.measured())
    json.update({{"scaled", answer.row.scaled ? Json(*answer.row.scaled) : Json()},
                 {"element", answer.row.element},
                 {"got_row", elementTexts(answer, gotText, valueText)},
                 {"want_row", elementTexts(answer, wantText, valueText)}});
  return json;
}

Json answerJson(const Explanation &answer) {
  Json json = answerJson(answer.evaluation);
  if (!answer.evaluation.outcome.measured())
    return json;
  const Cause &cause = answer.cause;
  json["cause"] = {
      {"kind", causeName(cause.kind)}, {"text", cause.text}, {"step", cause.step ? Json(*cause.step) : Json()}};
  json["trace"] = Json::array();
  for (const ExplainedStep &step : answer.steps)
    json["trace"].push_back({{"instruction", step.instruction},
                             {"value", step.value},
                             {"shadow", step.shadow},
                             {"ulp", step.ulp},
                             {"matters", step.matters},
                             {"source", nullIfEmpty(step.source)}});
  json["traced"] = valueText(*answer.evaluation.cell.signature.result, answer.traced);
  if (!answer.disagreement.empty())
    json["disagreement"] = answer.disagreement;
  return json;
}

Json answerJson(const Listing &answer) {
  Json json = cellJson(answer.cell, answer.outcome);
  if (answer.outcome.measured())
    json["ir"] = answer.ir;
  return json;
}

Json answerJson(const Zoom &answer) {
  const Signature &signature = answer.cell.signature;
  Json json = cellJson(answer.cell, answer.outcome);
  if (!answer.outcome.measured())
    return json;
  json.update({{"exhaustive", answer.isExhaustive},
               {"inputs", answer.inputs},
               {"parts", answer.parts},
               {"points", Json::array()}});
  for (const auto &[witness, verdict, tile] : answer.points) {
    Json &point = json["points"].emplace_back(witnessJson(signature, witness));
    // As text, since JavaScript's numbers cannot hold it.
    point["rank"] = std::to_string(signature.operands[0]->rank(witness.input[0]));
    point["tile"] = tile;
    point["ulp"] = verdict.ulp.value_or(verdict.wrong ? 1 : 0);
    point["special"] = specialJson(verdict);
  }
  return json;
}

} // namespace ulpscope
