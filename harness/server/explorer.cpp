#include "harness/server/explorer.h"

#include "core/error.h"
#include "core/text.h"
#include "drivers/devices.h"
#include "harness/plan/environment.h"
#include "harness/plan/flags.h"
#include "harness/plan/selection.h"
#include "reports/files/cell_json.h"
#include "reports/store/run_names.h"
#include "reports/views/answer_report.h"
#include "reports/views/html_report.h"

namespace ulpscope {
namespace {

constexpr size_t mostCellsInEval = 64;

std::vector<std::string> safeFlags() {
  std::vector<std::string> safe = namesOf(optionFlags(&CellOption::isSafeFromPage));
  safe.insert(safe.end(), {"op", "type", "part", "lowering", "device", "inputs", "samples", "seed", "oracle", "range",
                           "length", "family", "label"});
  return safe;
}

bool namesFiles(const Cell &cell) {
  const Code &code = cell.code;
  return cell.namesKernel() || !cell.meaning.spec.file().path.empty() || code.isOutside() || !code.mlirOpt.empty() ||
         !code.libraries.empty() || !code.libdevice.empty();
}

/// The hashes of the user's files. A store may come from a machine with another libm.
Environment filesOf(const Cell &cell) {
  Environment hashes = namesFiles(cell) ? environmentOf({cell}) : Environment();
  std::erase_if(hashes,
                [](const auto &entry) { return !entry.first.ends_with("_hash") || entry.first == "libm_hash"; });
  return hashes;
}

} // namespace

Explorer::Explorer(const Settings &settings)
    : own(settings), ownRequest(readRequest(settings)),
      workbench(std::make_unique<Workbench>(ownRequest.pool.withOneJob())), runs(own.store()) {
  requireUsableOptions(ownRequest.selection.common);
  runsIn(own.store());
}

Json Explorer::page(const std::string &run, const std::string &old) {
  Json data = pageData(Run{.complete = true});
  if (runsIn(own.store()).empty() && !(run + old).empty())
    throw UserError("{} has no run yet", own.store());
  if (!runsIn(own.store()).empty()) {
    // Through the store, which never reads a name as a path.
    Store store(own.store(), Store::Access::Read);
    const Run shown = loadStoredRun(store, run.empty() ? "latest" : run);
    data = pageData(shown, &store);
    if (!old.empty()) {
      const Json listed = data["runs"];
      const Run before = loadStoredRun(store, old);
      data = pageData(Comparison(before, shown));
      data["runs"] = listed;
    }
  }
  data["live"] = {{"ops", opNames()},
                  {"options", optionsJson(ownRequest.selection.common)},
                  {"symbols", ownRequest.selection.symbols}};
  data["live"]["devices"] = devices();
  for (const Device &device : allDevices())
    if (device.trace != nullptr)
      data["live"]["explained"].push_back(device.name);
  for (const CellOption &option : allCellOptions()) {
    data["live"]["names"][option.jsonKey] = option.name;
    if (option.isSafeFromPage)
      data["live"]["flags"][option.jsonKey] = option.name;
    else
      data["live"]["fixed"].push_back(option.jsonKey);
  }
  return data;
}

const std::vector<std::string> &Explorer::devices() {
  if (!knownDevices.empty())
    return knownDevices;
  knownDevices = deviceNames();
  for (const Device &device : allDevices())
    if (device.isFamily())
      std::ranges::copy(namesOf(membersOf(device)), std::back_inserter(knownDevices));
  return knownDevices;
}

Settings Explorer::settingsFor(const Json &request) const {
  Settings settings = own;
  // A request that says what is meant says all of it.
  if (request.at("flags").contains("op") || request.at("flags").contains("spec"))
    for (const char *flag : {"op", "spec", "derivative", "cells"})
      settings.values.erase(flag);
  if (request.at("flags").contains("device"))
    settings.values.erase("name");
  for (const auto &[flag, value] : request.at("flags").items()) {
    requireKnown("flag of a request", flag, safeFlags());
    settings.values[flag] =
        value.is_array() ? value.get<std::vector<std::string>>() : std::vector{value.get<std::string>()};
  }
  const auto asked = Spec{settings.text("spec")}.file();
  const auto given = Spec{own.text("spec")}.file();
  if (asked.path.empty() || settings.text("spec") == own.text("spec"))
    return settings;
  // The hash shows whether it is the same file by another path.
  const bool mayBeSame = !given.path.empty() && asked.function == given.function &&
                         request.value("environment", Json::object()).contains("spec_hash");
  if (!mayBeSame)
    throw UserError("a page cannot name a file: start `ulpscope serve` with --spec {}", settings.text("spec"));
  settings.values["spec"] = own.all("spec");
  return settings;
}

Settings Explorer::settingsToResume(const Run &run) const {
  Json flags = Json::object();
  for (const auto &[flag, values] : run.selection) {
    if (contains(safeFlags(), flag))
      flags[flag] = values;
    else if (!own.has(flag))
      throw UserError("{} has --{}, which a page cannot give: finish it with `ulpscope run --resume`", run.title(),
                      flag);
  }
  if (!run.label.empty())
    flags["label"] = run.label;
  return settingsFor({{"flags", flags}});
}

void Explorer::requireSameFiles(const Cell &cell, const Json &request) {
  const Environment files = filesOf(cell);
  const Json ofRun = request.value("environment", Json::object());
  for (const auto &[key, hash] : files) {
    if (ofRun.value(key, hash) != hash)
      throw UserError("the {} that `ulpscope serve` reads now is not the one that this run measured: it has been "
                      "edited, or is another. Start a new run to see the new one.",
                      joined(words(key.substr(0, key.rfind('_')), "_"), " "));
    if (filesOfWorkbench.try_emplace(key, hash).first->second != hash) {
      workbench = std::make_unique<Workbench>(ownRequest.pool.withOneJob());
      filesOfWorkbench = files;
    }
  }
}

Cell Explorer::oneCell(const Json &request) {
  std::vector<Cell> cells = selectCells(readRequest(settingsFor(request)).selection);
  std::erase_if(cells, [&](const Cell &cell) { return cell.meaning.result != request.value("result", ""); });
  if (cells.size() != 1)
    throw UserError("name one op, type and lowering");
  requireSameFiles(cells[0], request);
  return cells[0];
}

Json Explorer::answer(const std::string &verb, const Json &request) {
  requireKnown("request", verb, {"eval", "ir", "explain", "zoom", "run", "progress", "stop", "resume", "runs"});
  if (verb == "runs")
    return {{"runs", runListJson(runsIn(own.store()))}};
  if (verb == "run")
    runs.start(settingsFor(request), false);
  if (verb == "resume")
    runs.start(settingsToResume(runs.unfinished(request.at("run"))), true);
  if (verb == "stop")
    runs.stop();
  if (contains(std::array{"run", "resume", "stop", "progress"}, verb))
    return runs.state();
  if (verb != "eval") {
    const Cell cell = oneCell(request);
    if (verb == "ir")
      return answerJson(workbench->lowered(cell));
    if (verb == "explain")
      return answerJson(workbench->explain(cell, request.at("values")));
    return answerJson(workbench->zoom(cell, words(request.at("range").get<std::string>())));
  }
  const std::vector<Cell> cells = selectCells(readRequest(settingsFor(request)).selection, oneTypeDefaults());
  if (cells.size() > mostCellsInEval)
    throw UserError("one request may evaluate {} cells, not {}", mostCellsInEval, cells.size());
  // Only outside code has all of a command's files in its environment.
  const auto outside = std::ranges::find_if(cells, [](const Cell &cell) { return cell.code.isOutside(); });
  requireSameFiles(outside != cells.end() ? *outside : cells[0], request);
  Json results = Json::array();
  for (const Evaluation &evaluation : workbench->evaluate(cells, request.at("values")))
    results.push_back(answerJson(evaluation));
  return {{"results", results}};
}

} // namespace ulpscope
