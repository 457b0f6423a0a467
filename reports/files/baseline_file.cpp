#include "reports/files/baseline_file.h"

#include "core/limits.h"
#include "core/settings_file.h"
#include "core/text.h"
#include "core/value.h"
#include "oracles/ops/complex_ops.h"
#include "reports/files/baseline_profile.h"
#include "reports/files/cell_json.h"
#include "reports/files/json_report.h"
#include "reports/files/profile_json.h"

#include <fstream>
#include <utility>

namespace ulpscope {
namespace {

constexpr std::string_view heading = "# ulpscope baseline";
constexpr int baselineFormat = 3;

// Writing. A JSON string, number or list is a TOML one too.

std::string keyText(const std::string &key) {
  const auto isBare = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_' || letter == '-'; };
  return !key.empty() && std::ranges::all_of(key, isBare) ? key : jsonText(key);
}

std::string line(const std::string &key, const Json &value) { return keyText(key) + " = " + jsonText(value) + "\n"; }

std::string tableText(const std::string &name, const Json &object) {
  std::string text = "\n[" + name + "]\n";
  for (const auto &[key, value] : object.items()) {
    if (!value.is_object())
      text += line(key, value);
    else
      for (const auto &[inner, item] : value.items())
        text += keyText(key) + "." + line(inner, item);
  }
  return text;
}

std::string figuresText(const Figures &figures, size_t arity) {
  if (!figures.worst.exists())
    return "";
  return fmt::format("{} {} {} {} {}", keptFigureText(figures.worst.ulp), figures.maxSteps, figures.absolute.error,
                     figures.wrong, packWitness(figures.worst.at, arity));
}

std::string tallyText(const Result &result) {
  const Tally &tally = result.tally;
  const size_t arity = result.cell.signature.arity();
  std::string text =
      line("counts", {tally.inputs, tally.skipped, tally.undecided, tally.declined, tally.repeats.inputs});
  if (tally.poison != 0)
    text += line("poison", tally.poison);
  if (!tally.binsWithSkipped.empty())
    text += line("skipped_bins", spansJson(tally.binsWithSkipped));
  text += line("digest", fmt::format("{:016x}", tally.digest()));
  text += line("histogram", tally.histogram);
  for (size_t kind = 0; kind < specialKinds; ++kind)
    if (const Occurrences &special = tally.special[kind]; special.count != 0)
      text += line(specialNames[kind], fmt::format("{} {}", special.count, packWitness(special.example, arity)));
  for (const Region region : allRegions) {
    if (const std::string figures = figuresText(tally.in(region), arity); !figures.empty())
      text += line(std::string("max_") + regionName(region), figures);
    if (const std::string lines = profileLines(result, region); !lines.empty())
      text += fmt::format("{} = '''\n{}'''\n", regionName(region), lines);
  }
  return text;
}

/// Without those that are in a conversion's name.
Json sharedOptionsOf(const Cell &cell) {
  Json options = optionsJson(cell);
  if (options.erase("to") != 0)
    options.erase("rounding");
  return options;
}

std::string tallyFormatLine(const Result &result) { return line("tally_format", result.omits.isPooled ? 1 : 2); }

/// It states what differs from the file's first cell.
std::string cellText(const Result &result, const Result &first) {
  const auto &[cell, outcome, coverage, tally, reusedFrom, omits, earlierBests] = result;
  const Signature &signature = cell.signature;
  const std::string table = fmt::format("cell.{}.{}.{}.{}", keyText(cell.opLabel()), keyText(cell.typeLabel()),
                                        keyText(cell.code.lowering), keyText(cell.device.name));
  const auto formatLine = [&](const Result &own) {
    return own.omits.isPooled == first.omits.isPooled ? "" : tallyFormatLine(own);
  };
  std::string text = fmt::format("\n[{}]\n{}", table, formatLine(result));
  text += line("types", joined(signature.labels(), " "));
  std::vector<std::string> inputs{inputKindName(coverage.kind), coverage.inputSet};
  std::ranges::copy(coverage.ranges, std::back_inserter(inputs));
  text += line("inputs", joined(inputs, " "));
  if (!outcome.modelled.empty())
    text += line("modelled", outcome.modelled);
  if (!outcome.calls.empty())
    text += line("calls", outcome.calls);
  if (outcome.measured())
    text += tallyText(result);
  else
    text += line("status", statusName(outcome.status)) + line("reason", firstLine(outcome.reason));
  if (sharedOptionsOf(cell) != sharedOptionsOf(first.cell))
    text += tableText(table + ".options", sharedOptionsOf(cell));
  for (const Result &best : earlierBests)
    text += fmt::format("\n[[{}.best]]\n{}{}", table, formatLine(best), tallyText(best));
  return text;
}

// Reading.

Json jsonOf(const toml::node &node) {
  std::ostringstream text;
  text << toml::json_formatter(node);
  return Json::parse(text.str());
}

/// Its first `least` words, and then the rest as one.
std::vector<std::string> fieldsOf(const std::string &text, size_t least) {
  std::vector<std::string> fields = words(text);
  if (fields.size() < least)
    throw UserError("'{}' is cut short", text);
  const std::string rest = joined({fields.begin() + static_cast<long>(least), fields.end()}, " ");
  fields.resize(least);
  fields.push_back(rest);
  return fields;
}

uint64_t countOf(const std::string &text) { return parseCount("a count", text, 0, UINT64_MAX); }

Figures readFigures(const std::string &text, size_t arity) {
  const std::vector<std::string> fields = fieldsOf(text, 4);
  return {.worst = {keptFigure(parseAmount("a figure", fields[0])), unpackWitness(fields[4], arity)},
          .wrong = countOf(fields[3]),
          .maxSteps = countOf(fields[1]),
          .absolute = {.error = parseAmount("a figure", fields[2])}};
}

/// An edit or a bad merge must not loosen a baseline unseen.
void requireConsistent(const Tally &tally, const Signature &signature) {
  Bin all;
  for (const Bin &bin : tally.profile.bins())
    all.merge(bin);
  // The profile of rows has their scaled errors, which are no larger.
  const double ulp = tally.overall().worst.ulp;
  bool agrees = signature.isOfRows() ? all.worst.ulp <= ulp : all.worst.ulp == ulp;
  for (size_t kind = 0; kind < specialKinds; ++kind)
    agrees &= all.special[kind] == tally.special[kind].count;
  if (!agrees)
    throw UserError("a profile does not agree with its cell's figures");
}

/// `head` is the start of the file, which stands for what a cell does not state.
Omissions omissionsOf(const Json &json, const Json &head) {
  const int format = json.value("tally_format", head.at("tally_format").get<int>());
  if (format != 1 && format != 2)
    throw UserError("its tallies have format {}, which needs a newer ulpscope", format);
  return {.isPooled = format == 1, .isBrief = true};
}

Result withTally(Result result, const Json &json, const Json &head) {
  const Signature &signature = result.cell.signature;
  const Json &counts = json.at("counts");
  result.omits = omissionsOf(json, head);
  Tally &tally = result.tally;
  tally = {.inputs = counts.at(0), .skipped = counts.at(1), .undecided = counts.at(2), .declined = counts.at(3)};
  tally.repeats.inputs = counts.at(4);
  tally.poison = json.value("poison", uint64_t{0});
  tally.binsWithSkipped = binsFromSpans(json.value("skipped_bins", Json::array()), signature);
  tally.histogram = json.at("histogram");
  for (size_t kind = 0; kind < specialKinds; ++kind) {
    if (!json.contains(specialNames[kind]))
      continue;
    const std::vector<std::string> fields = fieldsOf(json[specialNames[kind]], 1);
    tally.special[kind] = {countOf(fields[0]), unpackWitness(fields[1], signature.arity())};
  }
  std::vector<Bin> profile;
  for (const Region region : allRegions) {
    if (const std::string key = std::string("max_") + regionName(region); json.contains(key))
      tally.in(region) = readFigures(json[key], signature.arity());
    const std::vector<Bin> bins = parseProfileLines(json.value(regionName(region), ""), signature, region);
    std::ranges::copy(bins, std::back_inserter(profile));
  }
  std::ranges::sort(profile, {}, &Bin::place);
  tally.profile = profile;
  requireConsistent(tally, signature);
  result.setBriefDigest(fromHex(json.at("digest")));
  return result;
}

/// `names` are those of its table: op, type, lowering and device.
Cell cellNamed(const std::vector<std::string> &names, Json options) {
  const std::string arrow = "→";
  const size_t typeEnd = names[1].find(arrow);
  const std::string ofOptions = cellWith({.type = "f32"}, options).opLabel();
  if (!names[0].ends_with(ofOptions))
    throw UserError("its options are those of a cell whose name ends in {}", ofOptions);
  const std::string label = names[0].substr(0, names[0].size() - ofOptions.size());
  const size_t dialectEnd = label.starts_with(complexPrefix) ? complexPrefix.size() : 0;
  const size_t opEnd = namesOwnMeaning(label) ? std::string::npos : label.find('.', dialectEnd);
  CellName name{
      .op = label.substr(0, opEnd), .type = names[1].substr(0, typeEnd), .lowering = names[2], .device = names[3]};
  if (opEnd != std::string::npos)
    name.result = label.substr(opEnd + 1);
  if (typeEnd != std::string::npos)
    options["to"] = names[1].substr(typeEnd + arrow.size());
  if (typeEnd != std::string::npos && !name.result.empty())
    options["rounding"] = std::exchange(name.result, "");
  return cellWith(name, options);
}

Result readCell(const std::vector<std::string> &names, const Json &json, const Json &head) {
  Result result{.cell = cellNamed(names, json.value("options", head.at("options")))};
  setSignature(result.cell, words(json.at("types").get<std::string>()));
  const std::vector<std::string> inputs = fieldsOf(json.at("inputs"), 2);
  result.coverage = {.kind = parseInputKind(inputs[0]), .ranges = words(inputs[2]), .inputSet = inputs[1]};
  result.outcome = {.status = parseStatus(json.value("status", "measured")),
                    .reason = json.value("reason", ""),
                    .modelled = json.value("modelled", std::vector<std::string>()),
                    .calls = json.value("calls", std::vector<std::string>())};
  result.omits.isPooled = omissionsOf(json, head).isPooled;
  Result whole = result.outcome.measured() ? withTally(result, json, head) : result;
  for (const Json &best : json.value("best", Json::array()))
    whole.earlierBests.push_back(withTally(result, best, head));
  return whole;
}

/// Adds the cells below `node`, by their lines in the file.
void readCells(const toml::node &node, const std::vector<std::string> &names, const Json &head,
               std::map<size_t, Result> &results) {
  constexpr size_t namesOfCell = 4;
  if (!node.is_table())
    throw UserError("{}: expected a table", placeOf(node));
  if (names.size() == namesOfCell) {
    results[node.source().begin.line] = atPlaceOf(node, [&] { return readCell(names, jsonOf(node), head); });
    return;
  }
  for (const auto &[name, inner] : *node.as_table()) {
    std::vector<std::string> path = names;
    path.emplace_back(name.str());
    readCells(inner, path, head, results);
  }
}

Run readRun(toml::table file) {
  toml::table cells;
  if (toml::table *all = file.get_as<toml::table>("cell"))
    cells = std::move(*all);
  file.erase("cell");
  const Json head = jsonOf(file);
  std::map<size_t, Result> results;
  readCells(cells, {}, head, results);
  Run run{.label = head.value("label", ""), .complete = true, .environment = head.at("environment")};
  run.selection = selectionFromJson(head.at("selection"));
  // A table's keys come sorted, and the file is to be written again as it was.
  std::ranges::stable_sort(run.selection, {},
                           [&](const auto &flag) { return file["selection"][flag.first].node()->source().begin.line; });
  run.planned = head.at("cells");
  if (results.size() != run.planned)
    throw UserError("it has {} of its {} cells", results.size(), run.planned);
  for (auto &[number, result] : results)
    run.results.push_back(std::move(result));
  return run;
}

} // namespace

std::string baselineText(const Run &run) {
  const Result &first = run.results.at(0);
  std::vector<std::string> cells;
  for (const Result &result : run.results)
    if (result.outcome.status != Status::Unsupported)
      cells.push_back(cellText(result, first));
  // No id and no date, so that a night on which nothing changed gives the same file.
  std::string text = fmt::format("{}, from --write-baseline. Do not edit it.\n", heading);
  text += line("format", baselineFormat) + tallyFormatLine(first) + line("cells", cells.size());
  if (!run.label.empty())
    text += line("label", run.label);
  text += tableText("environment", run.environment);
  text += tableText("selection", selectionJson(run.selection));
  text += tableText("options", sharedOptionsOf(first.cell));
  return text + joined(cells, "");
}

bool isBaselineFile(const std::filesystem::path &path) {
  std::error_code unreadable;
  if (!is_regular_file(path, unreadable))
    return false;
  // A byte-order mark, a team's own comment or the mark of a conflict may stand before the heading.
  constexpr size_t mostBefore = 4096;
  std::string start(mostBefore + heading.size(), ' ');
  std::ifstream(path).read(start.data(), std::ssize(start));
  const size_t place = start.find(heading);
  return place <= 3 || (place != std::string::npos && start[place - 1] == '\n');
}

Run readBaseline(const std::filesystem::path &path) {
  try {
    Run run = readRun(parseSettings(path, readText(path, limits::reportFileBytes), baselineFormat));
    run.file = path;
    return run;
  } catch (const Json::exception &error) {
    throw UserError("cannot use the baseline {}: {}", path.string(), error.what());
  } catch (const UserError &error) {
    throw UserError("cannot use the baseline {}: {}", path.string(), error.what());
  }
}

} // namespace ulpscope
