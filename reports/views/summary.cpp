#include "reports/views/summary.h"

#include "core/text.h"
#include "core/value.h"
#include "oracles/reference/norm.h"
#include "reports/files/json_report.h"
#include "reports/model/trusted_range.h"
#include "reports/views/matrices.h"
#include "reports/views/remarks.h"

#include <fmt/format.h>

namespace ulpscope {
namespace {

constexpr const char *legend =
    "Largest error in ULP, on normal numbers unless it says subnormal. ≥ a lower bound: not every input was tried. "
    "! special mismatches, in NaN, inf or the sign of zero; or poison. ≈ a host model stood in for hardware. - "
    "unsupported.";

/// Whether the normal figure would mislead without the subnormal one.
bool hasSubnormalTrouble(const Result &result) {
  const Worst &normal = result.tally.in(Region::Normal).worst;
  const Worst &subnormal = result.tally.in(Region::Subnormal).worst;
  const bool isWorse = normal.exists() ? subnormal.ulp > std::max(normal.ulp, 0.5) : subnormal.exists();
  return result.cell.signature.result->isFloat() && isWorse;
}

/// "! NaN inf", or nothing.
std::string specialsMark(const Tally &tally) {
  constexpr std::array<const char *, specialKinds> words{"NaN", "NaN", "inf", "inf", "zero sign"};
  std::vector<std::string> seen;
  for (size_t kind = 0; kind < specialKinds; ++kind)
    if (tally.special[kind].count != 0 && !contains(seen, words[kind]))
      seen.emplace_back(words[kind]);
  if (tally.poison != 0)
    seen.emplace_back("poison");
  return seen.empty() ? "" : "! " + joined(seen, ", ");
}

/// The inputs that show what is wrong, or if nothing is, the worst.
std::vector<std::string> casesOf(const Result &result) {
  const Tally &tally = result.tally;
  const Signature &signature = result.cell.signature;
  const Worst &normal = tally.in(Region::Normal).worst;
  const Worst &subnormal = tally.in(Region::Subnormal).worst;
  const auto isWrong = [](const Worst &worst) { return worst.exists() && worst.at.got != worst.at.want; };
  std::vector<std::string> cases;
  if (const Worst scaled = signature.isOfRows() && !result.omits.isBrief ? tally.worstOfProfile() : Worst();
      isWrong(scaled))
    cases.push_back("scaled at " + witnessText(signature, scaled.at));
  else if (isWrong(normal))
    cases.push_back(witnessText(signature, normal.at));
  else if (tally.misrounded.count != 0)
    cases.push_back(witnessText(signature, tally.misrounded.example));
  if (isWrong(subnormal) && (cases.empty() || hasSubnormalTrouble(result)))
    cases.push_back("subnormal at " + witnessText(signature, subnormal.at));
  if (const std::optional<Witness> special = firstSpecial(tally))
    cases.push_back(fmt::format("{}, as at {}", specialsText(tally), witnessText(signature, *special)));
  if (const Worst worst = tally.overall().worst; cases.empty() && worst.exists())
    cases.push_back(witnessText(signature, worst.at));
  return cases;
}

Table details(const Run &run) {
  Table table({"op", "type", "lowering", "max ULP", "inputs", "wrong", "worst case"});
  for (const Result &result : run.results) {
    const auto &[cell, outcome, coverage, tally, reusedFrom, omits, earlierBests] = result;
    if (outcome.status == Status::Unsupported && run.results.size() > 4)
      continue;
    const Figures all = tally.overall();
    std::vector<std::string> notes = casesOf(result);
    notes.push_back(firstLine(outcome.reason));
    std::ranges::copy(skippedTexts(tally), std::back_inserter(notes));
    std::erase(notes, "");
    table.add({cell.opLabel(), cell.typeLabel(), columnName(cell, run.results), headline(result),
               outcome.measured() ? fmt::to_string(tally.inputs) : "",
               outcome.measured() ? fmt::to_string(all.wrong) : "", joined(notes, "; ")});
  }
  return table;
}

/// Cells that share a status and a reason share a row.
Table troubles(const Run &run) {
  std::map<std::pair<Status, std::string>, std::vector<const Cell *>> groups;
  for (const Result &result : run.results)
    if (result.outcome.status == Status::Failed || result.outcome.status == Status::Unavailable)
      groups[{result.outcome.status, firstLine(result.outcome.reason)}].push_back(&result.cell);
  Table table({"status", "cell", "reason"});
  for (const auto &[key, cells] : groups)
    table.add({statusName(key.first),
               cells[0]->label() + (cells.size() > 1 ? fmt::format(" and {} more", cells.size() - 1) : ""),
               key.second});
  return table;
}

Table findingsTable(const Run &run) {
  Table table({"cell", "fault", "case"});
  for (const Finding &finding : run.findings)
    table.add({finding.cell.label(), finding.kind, finding.description});
  return table;
}

std::string csvText(const Json &value) {
  if (value.is_array())
    return joined(value, " ");
  if (value.is_string())
    return value.get<std::string>();
  return value.is_null() ? "" : value.dump();
}

std::string countsText(const Run &run) {
  std::map<Status, size_t> counts;
  for (const Result &result : run.results)
    ++counts[result.outcome.status];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto &[status, count] : counts)
    parts.push_back(fmt::format("{} {}", count, statusName(status)));
  if (run.kind == RunKind::Fuzz)
    parts.push_back(counted(run.findings.size(), "finding"));
  if (run.shards > 1)
    parts.push_back(fmt::format("shard {}/{}", run.shard, run.shards));
  if (!run.complete)
    parts.push_back(fmt::format("INCOMPLETE: {} of {} cells", run.results.size(), run.planned));
  return fmt::format("{}, MLIR {}: {}", oneLine(run.title()),
                     run.environment.contains("mlir") ? run.environment.at("mlir") : "", joined(parts, ", "));
}

} // namespace

std::string figureAbove(double ulp) {
  const std::string nearest = fmt::format("{:.3g}", std::min(ulp, 1e300));
  const double shown = std::stod(nearest);
  return shown >= std::min(ulp, 1e300) ? nearest
                                       : fmt::format("{:.3g}", shown + std::pow(10, std::floor(std::log10(shown)) - 2));
}

std::string specialsText(const Tally &tally) {
  std::vector<std::string> parts;
  for (size_t kind = 0; kind < specialKinds; ++kind)
    if (tally.special[kind].count != 0)
      parts.push_back(fmt::format("{} {}", tally.special[kind].count, specialNames[kind]));
  return joined(parts, ", ");
}

std::string maximumText(const Result &result, double ulp, int digits) {
  if (result.coverage.isExhaustive())
    return figureText(ulp, digits);
  const auto shown = [&](double value) { return std::strtod(figureText(value, digits).c_str(), nullptr); };
  double below = ulp;
  for (double step = ulp * 1e-10; shown(below) > ulp; step *= 2)
    below = ulp - step;
  return "≥ " + figureText(below, digits);
}

std::string headline(const Result &result, int digits, const char *unit) {
  if (!result.outcome.measured())
    return statusName(result.outcome.status);
  const Tally &tally = result.tally;
  const uint64_t wrong = tally.overall().wrong;
  const bool isWhole = result.coverage.isExhaustive();
  const bool isFloat = result.cell.signature.result->isFloat();
  const Worst &normal = tally.in(Region::Normal).worst;
  std::vector<std::string> parts;
  if (isFloat && (normal.ulp > 0 || (normal.exists() && (wrong != 0 || tally.overall().worst.ulp > 0))))
    parts.push_back(maximumText(result, normal.ulp, digits) + unit);
  if (result.cell.signature.isOfRows() && !parts.empty())
    parts.push_back("scaled " + maximumText(result, tally.worstOfProfile().ulp, digits));
  if (hasSubnormalTrouble(result))
    parts.push_back("subnormal " + maximumText(result, tally.in(Region::Subnormal).worst.ulp, digits));
  if (countsWrong(result.cell) && wrong != 0)
    parts.push_back(fmt::format("{}{} wrong", isWhole ? "" : "≥ ", wrong));
  if (parts.empty() && tally.specialCount() == 0) {
    const char *whenRight = isWhole ? "none wrong" : "none found wrong";
    if (tally.skipped == tally.inputs)
      parts.emplace_back("none judged");
    else
      parts.emplace_back(isFloat && !tally.overall().worst.exists() ? "none finite" : whenRight);
  }
  return joined(
      words(joined({joined(parts, ", "), result.outcome.modelled.empty() ? "" : "≈", specialsMark(tally)}, " ")), " ");
}

std::optional<Witness> firstSpecial(const Tally &tally) {
  const auto *kind = std::ranges::find_if(tally.special, [](const Occurrences &each) { return each.count != 0; });
  return kind != tally.special.end() ? std::optional(kind->example) : std::nullopt;
}

std::string inputText(const Signature &signature, const Input &input) {
  const std::vector<std::string> exact = operandTexts(signature, input);
  if (signature.isOfRows())
    return "row " + exact[0];
  const std::vector<std::string> decimals = operandTexts(signature, input, decimalText);
  const std::string text = "x = " + joined(decimals, ", ");
  return decimals == exact ? text : fmt::format("{} ({})", text, joined(exact, ", "));
}

std::string witnessText(const Signature &signature, const Witness &witness) {
  return fmt::format("{}: got {}, want {}", inputText(signature, witness.input),
                     gotText(*signature.result, witness.got, witness.other),
                     wantText(*signature.result, witness.want, witness.other));
}

std::string unjudgedText(const Signature &signature, const Witness &witness) {
  return fmt::format("{}: got {}", inputText(signature, witness.input),
                     gotText(*signature.result, witness.got, witness.other));
}

std::vector<std::string> skippedTexts(const Tally &tally) {
  const uint64_t others = tally.skipped - tally.undecided - tally.declined - tally.poison;
  std::vector<std::string> texts;
  for (const auto &[count, why] : {std::pair{tally.poison, "poison"},
                                   {tally.undecided, "undecided"},
                                   {tally.declined, "declined by the lowering"},
                                   {others, "with no defined answer"}})
    if (count != 0)
      texts.push_back(fmt::format("{} {}", counted(count, "input"), why));
  return texts;
}

std::string columnName(const Cell &cell, const std::vector<Result> &results) {
  if (const std::string given = cell.name().givenName(); !given.empty())
    return given;
  const auto first =
      std::ranges::find(results, cell.code.lowering, [](const Result &result) { return result.cell.code.lowering; });
  return first->cell.device.name == cell.device.name ? cell.code.lowering : cell.code.lowering + ":" + cell.device.name;
}

std::string detailsText(const Run &run) { return details(run).text() + remarksText(run.results); }

std::string summaryText(const Run &run) {
  constexpr long fewCells = 24;
  const bool few = std::ranges::count_if(run.results, [](const Result &result) {
                     return result.outcome.status != Status::Unsupported;
                   }) <= fewCells;
  std::vector<Table> tables;
  if (few) {
    tables.push_back(details(run));
  } else {
    for (const Matrix &matrix : matricesOf(run))
      tables.push_back(matrix.table);
    tables.push_back(troubles(run));
  }
  tables.push_back(findingsTable(run));
  std::string text;
  for (const Table &table : tables)
    text += table.empty() ? "" : table.text() + "\n";
  const bool marked = !few || mentions(text, "≥") || mentions(text, "!") || mentions(text, "≈");
  if (marked && run.kind != RunKind::Fuzz)
    text += std::string(legend) + "\n";
  return text + remarksText(run.results) + countsText(run) + "\n";
}

std::string summaryMarkdown(const Run &run, double trustedUlp) {
  std::string text =
      "## " + markdownText(countsText(run)) + "\n\n" + (run.results.empty() ? "" : std::string(legend) + "\n\n");
  for (const auto &[title, results, table] : matricesOf(run)) {
    Table trusted(
        {"op", "lowering", "max ULP", "special mismatches", fmt::format("trusted within {} ULP", trustedUlp)});
    for (const Result *result : results)
      if (result->outcome.measured() && result->cell.signature.arity() == 1 && !result->cell.signature.isOfRows())
        trusted.add(
            {result->cell.opLabel() + (result->cell.meaning.to == nullptr ? "" : " " + result->cell.typeLabel()),
             columnName(result->cell, run.results), headline(*result), specialsText(result->tally),
             trustedText(*result, trustedUlp)});
    text += fmt::format("### {}\n\n{}\n", markdownText(title), table.markdown());
    text += trusted.empty()
                ? ""
                : fmt::format("<details><summary>Trusted ranges</summary>\n\n{}\n</details>\n\n", trusted.markdown());
  }
  for (const Table &table : {troubles(run), findingsTable(run)})
    text += table.empty() ? "" : table.markdown() + "\n";
  return text + remarksMarkdown(run.results);
}

std::string summaryCsv(const Run &run) {
  std::vector<std::string> columns{"run",
                                   "label",
                                   "op",
                                   "result",
                                   "type",
                                   "lowering",
                                   "device",
                                   "status",
                                   "reason",
                                   "modelled",
                                   "coverage",
                                   "range",
                                   "inputs",
                                   "skipped",
                                   "max_ulp",
                                   "max_steps",
                                   "max_abs",
                                   "wrong",
                                   "normal/max_ulp",
                                   "subnormal/max_ulp",
                                   "worst/operands",
                                   "worst/got",
                                   "worst/want",
                                   "digest"};
  for (const char *kind : specialNames)
    columns.push_back(std::string("special/") + kind);
  columns.insert(columns.end(), {"result_type", "rounding", "worst_abs/operands", "derivative", "max_scaled"});
  Table table(columns);
  for (std::string &name : table.rows[0])
    std::ranges::replace(name, '/', '_');
  for (const Result &result : run.results) {
    Json json = summaryJson(result);
    json.update({{"run", run.id}, {"label", run.label}});
    table.add({});
    for (const std::string &column : columns)
      table.rows.back().push_back(csvText(json[Json::json_pointer("/" + column)]));
  }
  return table.csv();
}

} // namespace ulpscope
