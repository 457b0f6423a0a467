#include "reports/views/html_report.h"

#include "core/function_address.h"
#include "core/text.h"
#include "embedded/chart.h"
#include "embedded/page.h"
#include "embedded/scripts.h"
#include "embedded/style.h"
#include "oracles/ops/complex_ops.h"
#include "oracles/score/grid.h"
#include "reports/files/finding_json.h"
#include "reports/files/gate_json.h"
#include "reports/files/json_report.h"
#include "reports/views/compare_report.h"
#include "reports/views/gate_report.h"
#include "reports/views/summary.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

namespace ulpscope {
namespace {

/// A kept figure has at most 24 bits, so a float's digits give it exactly.
std::string exactFigure(double ulp) {
  return ulp < 1e38 ? fmt::to_string(static_cast<float>(ulp)) : fmt::to_string(ulp);
}

/// A word for each bin: its worst error, `n` if it has none, or `-` if it is empty; then `!` for special mismatches.
/// `?` comes before that where some inputs were skipped. `WORD*N` stands for N alike.
std::string packedProfile(const Result &result) {
  std::vector<std::string> bins(result.tally.profile.empty() ? 0 : Grid(result.cell.signature).size(), "-");
  for (const Bin &bin : result.tally.binades()) {
    std::string &word = bins.at(bin.index);
    word = bin.worst.exists() ? exactFigure(bin.worst.ulp) : "n";
    word += result.tally.hasSkippedIn(bin.index) ? "?" : "";
    word += bin.specialCount() != 0 ? "!" : "";
  }
  std::vector<std::string> runs;
  for (auto from = bins.begin(); from != bins.end();) {
    const auto to = std::find_if(from, bins.end(), [&](const std::string &word) { return word != *from; });
    runs.push_back(to - from == 1 ? *from : fmt::format("{}*{}", *from, to - from));
    from = to;
  }
  return joined(runs, " ");
}

/// The branch cuts of its first operand, along either axis. One whose ends are equal is a pole.
Json cutsJson(const Cell &cell) {
  const Format &type = *cell.signature.operands[0];
  const Op *op = complexOpNamed(cell.meaning.op);
  Json cuts = Json::array();
  for (const auto &[isImaginary, ends] : op != nullptr ? op->complex->cuts : std::vector<ComplexFunction::Cut>())
    cuts.push_back({{"imaginary", isImaginary},
                    {"low", valueText(type, type.nearest(ends.low))},
                    {"high", valueText(type, type.nearest(ends.high))}});
  return cuts;
}

Json cellData(const Result &result, Json &page, std::map<std::string, size_t> &profiles) {
  Json json = summaryJson(result);
  if (!result.outcome.measured()) {
    Json brief = cellJson(result.cell, result.outcome);
    brief["operand_types"] = json["operand_types"];
    return brief;
  }
  const auto [place, isNew] = profiles.emplace(packedProfile(result), profiles.size());
  if (isNew)
    page["profiles"].push_back(place->first);
  json.update({{"profile", place->second},
               {"exhaustive", result.coverage.isExhaustive()},
               {"headline", headline(result, 3)},
               {"full_headline", headline(result, 6, " ULP")},
               {"skipped_kinds", skippedTexts(result.tally)},
               {"counts_wrong", countsWrong(result.cell)},
               {"command", result.cell.command("eval", {"VALUES"})}});
  if (result.cell.signature.wholeOperands()[0].isComplex)
    json["cuts"] = cutsJson(result.cell);
  if (const std::string key = joined(json["operand_types"], " ");
      result.cell.signature.arity() > 1 && !result.cell.signature.isOfRows() && !page["bands"].contains(key)) {
    const Grid grid(result.cell.signature);
    for (uint32_t band = 0; band < Grid::side; ++band)
      page["bands"][key].push_back(grid.label(band * (Grid::side + 1)));
  }
  return json;
}

Json figureJson(const HistoryPoint &point) {
  if (point.status != Status::Measured)
    return statusName(point.status);
  return point.maxUlp ? Json(*point.maxUlp) : Json();
}

Json formatJson(const Format &format) {
  return {{"width", format.width},
          {"precision", format.precision},
          {"hasInfinity", format.hasInfinity()},
          {"minExponent", format.minExponent()},
          {"hasSign", format.hasSign},
          {"hasZero", format.hasZero},
          {"largest", format.isFloat() ? fmt::to_string(format.largest()) : ""}};
}

/// `page` has the caller's keys already, since an object that outgrows its room copies all that it holds.
Json dataOf(const Run &run, Json page, std::map<std::string, size_t> &profiles) {
  page.update({{"run", runJson(run)},
               {"cells", Json::array()},
               {"profiles", Json::array()},
               {"bands", Json::object()},
               {"findings", findingsJson(run.findings)},
               {"edges", histogramEdges},
               {"runs", Json::array()}});
  if (run.verdict) {
    page["gate"] = verdictJson(*run.verdict);
    page["gate"]["conclusion"] = conclusionText(run, *run.verdict);
  }
  page["rows"]["families"] = rowFamilyNames;
  for (uint32_t band = 0; band < lengthBands; ++band)
    page["rows"]["lengths"].push_back(lengthsText(band));
  for (const Format &format : allFormats()) {
    if (format.isFloat())
      for (const char *role : {"row", "weights"})
        page["formats"][fmt::format("{}<{}>", role, format.name)] = formatJson(format);
    page["formats"][format.label()] = formatJson(format);
    page["formats"][unsignedFormat(format).label()] = formatJson(unsignedFormat(format));
    if (suitsComplex(format))
      page["formats"][complexTypeName(format)] = formatJson(format);
  }
  for (const Result &result : run.results) {
    Json cell = cellData(result, page, profiles);
    page["cells"].push_back(std::move(cell));
  }
  return page;
}

/// "gate exp,log f32 polynomial".
std::string whatItMeasured(const Run &run) {
  constexpr size_t longestPart = 40;
  std::vector<std::string> parts{runKindName(run.kind)};
  for (const char *wanted : {"op", "spec", "type", "to", "rounding", "lowering", "device", "inputs", "range"})
    for (const auto &[flag, values] : run.selection) {
      if (flag != wanted)
        continue;
      const std::string text = joined(values, " ");
      parts.push_back(text.size() <= longestPart ? text : text.substr(0, longestPart) + "…");
    }
  if (parts.size() == 1)
    parts.push_back(counted(run.planned, "cell"));
  return joined(parts, " ");
}

} // namespace

Json runListJson(const std::vector<Run> &runs) {
  Json list = Json::array();
  for (const Run &run : runs) {
    std::vector<std::string> facts;
    if (run.environment.contains("mlir"))
      facts.push_back("MLIR " + run.environment.at("mlir"));
    for (const auto &[flag, values] : run.selection)
      if (contains(std::array{"mlir-opt", "kernel", "library", "symbol"}, flag))
        facts.push_back(std::filesystem::path(values.at(0)).filename());
      else if (flag == "command")
        facts.push_back(std::filesystem::path(withoutFunctionAddress(values.at(0))).filename());
      else if (contains(std::array{"ftz", "fastmath", "cpu", "opt-level", "vector", "veclib"}, flag))
        facts.push_back(values.at(0) == "true" ? "--" + flag : "--" + flag + " " + values.at(0));
    // A file may change under one name.
    for (const char *hash : {"mlir_opt_hash", "kernel_hash", "library_hash"})
      if (run.environment.contains(hash))
        facts.push_back("#" + run.environment.at(hash).substr(0, 6));
    if (!run.complete)
      facts.emplace_back("incomplete");
    list.push_back({{"id", run.id},
                    {"label", run.label},
                    {"started", run.started},
                    {"what", whatItMeasured(run)},
                    {"about", joined(facts, " ")}});
  }
  return list;
}

Json pageData(const Run &run, Store *store) {
  std::map<std::string, size_t> profiles;
  Json page = dataOf(run, Json::object(), profiles);
  if (store == nullptr)
    return page;
  page["runs"] = runListJson(store->runs());
  // The newest changes, so that a cell that changes every night cannot make the page huge.
  constexpr size_t mostPoints = 100;
  size_t place = 0;
  for (const std::vector<HistoryPoint> &points : store->history(run)) {
    Json &history = page["cells"][place++]["history"] = Json::array();
    for (const HistoryPoint &point : std::span(points).last(std::min(points.size(), mostPoints)))
      history.push_back({point.run, figureJson(point), point.specials, point.sameInputs ? 1 : 0,
                         point.normalUlp ? Json(*point.normalUlp) : Json(), point.wrong, point.isExhaustive});
  }
  return page;
}

Json pageData(const Comparison &comparison) {
  constexpr size_t mostShifts = 100;
  std::map<std::string, size_t> profiles;
  Json page = dataOf(comparison.now, {{"comparison", nullptr}}, profiles);
  Json report = comparisonJson(comparison);
  for (size_t i = 0; i < comparison.changes.size(); ++i) {
    Json &change = report["changes"][i];
    change["binades"] = change["binades"].size();
    for (const char *key : {"worse", "better"}) {
      change[std::string(key) + "_count"] = change[key].size();
      change[key].erase(change[key].begin() + static_cast<long>(std::min(change[key].size(), mostShifts)),
                        change[key].end());
    }
    change.erase("new");
    if (comparison.changes[i].old != nullptr)
      change["old"] = cellData(*comparison.changes[i].old, page, profiles);
  }
  page["comparison"] = std::move(report);
  return page;
}

std::string htmlPage(const Json &data) {
  std::string page(embedded::page);
  // The data goes in last, and has no '<', so that nothing in it can be read as a marker or end its element.
  const std::string escaped = boost::replace_all_copy(jsonText(data), "<", "\\u003c");
  for (const auto &[marker, text] : {std::pair{"/*style*/", embedded::style},
                                     {"/*scripts*/", embedded::scripts},
                                     {"/*chart*/", embedded::chart},
                                     {"/*data*/", escaped}})
    boost::replace_first(page, marker, text);
  return page;
}

} // namespace ulpscope
