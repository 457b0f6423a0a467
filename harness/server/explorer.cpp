#include "harness/server/explorer.h"

#include "core/error.h"
#include "core/text.h"
#include "drivers/devices.h"
#include "harness/plan/environment.h"
#include "harness/plan/flags.h"
#include "harness/plan/selection.h"
#include "harness/workers/progress.h"
#include "reports/files/cell_json.h"
#include "reports/store/run_names.h"
#include "reports/views/answer_report.h"
#include "reports/views/html_report.h"

namespace ulpscope {
namespace {

constexpr size_t mostCellsInEval = 64;
constexpr double mostInputsInRun = 0x1p36;

/// In inputs of an exhaustive sweep.
double costOf(const Request &request) {
  constexpr double costOfSample = 32;
  double total = 0;
  for (const Cell &cell : selectCells(request.selection)) {
    if (request.inputs.kind == InputKind::Exhaustive)
      total += static_cast<double>(InputSet(cell, request.inputs).size());
    else
      total += costOfSample * static_cast<double>(request.inputs.samples);
  }
  return total;
}

std::vector<Run> runsIn(const std::string &store) {
  return std::filesystem::exists(store) && std::filesystem::file_size(store) != 0
             ? Store(store, Store::Access::Read).runs()
             : std::vector<Run>();
}

} // namespace

Explorer::Explorer(const Settings &settings)
    : own(settings), ownRequest(readRequest(settings)), workbench(ownRequest.pool.withOneJob()) {
  requireUsableOptions(ownRequest.selection.common);
  runsIn(own.store());
}

Json Explorer::page(const std::string &run, const std::string &old) {
  Json data = pageData(Run{.complete = true});
  if (!runsIn(own.store()).empty()) {
    // Through the store, which never reads a name as a path.
    Store store(own.store(), Store::Access::Read);
    const Run shown = loadStoredRun(store, run.empty() ? "latest" : run);
    data = pageData(shown, &store);
    if (!old.empty()) {
      const Json runs = data["runs"];
      const Run before = loadStoredRun(store, old);
      data = pageData(Comparison(before, shown));
      data["runs"] = runs;
    }
  }
  data["live"] = {{"ops", opNames()},
                  {"options", optionsJson(ownRequest.selection.common)},
                  {"symbols", ownRequest.selection.symbols}};
  data["live"]["devices"] = deviceNames();
  for (const Device &device : allDevices())
    if (device.trace != nullptr)
      data["live"]["explained"].push_back(device.name);
  for (const CellOption &option : allCellOptions()) {
    if (option.isSafeFromPage)
      data["live"]["flags"][option.jsonKey] = option.name;
    else
      data["live"]["fixed"].push_back(option.jsonKey);
  }
  return data;
}

Settings Explorer::settingsFor(const Json &request) const {
  std::vector<std::string> safe = namesOf(optionFlags(&CellOption::isSafeFromPage));
  safe.insert(safe.end(),
              {"op", "type", "part", "lowering", "device", "inputs", "samples", "range", "length", "family", "label"});
  Settings settings = own;
  // A request that says what is meant says all of it.
  if (request.at("flags").contains("op") || request.at("flags").contains("spec"))
    for (const char *flag : {"op", "spec", "derivative", "cells"})
      settings.values.erase(flag);
  if (request.at("flags").contains("device"))
    settings.values.erase("name");
  for (const auto &[flag, value] : request.at("flags").items()) {
    requireKnown("flag of a request", flag, safe);
    settings.values[flag] =
        value.is_array() ? value.get<std::vector<std::string>>() : std::vector{value.get<std::string>()};
  }
  if (!Spec{settings.text("spec")}.file().path.empty() && settings.text("spec") != own.text("spec"))
    throw UserError("a page cannot name a file: start `ulpscope serve` with --spec {}", settings.text("spec"));
  return settings;
}

Cell Explorer::oneCell(const Json &request) const {
  std::vector<Cell> cells = selectCells(readRequest(settingsFor(request)).selection);
  std::erase_if(cells, [&](const Cell &cell) { return cell.meaning.result != request.value("result", ""); });
  if (cells.size() != 1)
    throw UserError("name one op, type and lowering");
  return cells[0];
}

Json Explorer::answer(const std::string &verb, const Json &request) {
  requireKnown("request", verb, {"eval", "ir", "explain", "zoom", "run", "progress", "stop", "resume", "runs"});
  if (verb == "runs")
    return {{"runs", runListJson(runsIn(own.store()))}};
  if (verb == "stop" && started && started->running()) {
    started->stop();
    wasStopped = true;
  }
  if (verb == "resume") {
    if (!wasStopped)
      throw UserError("no run of this server was stopped");
    return launch(progress().contains("id") ? std::vector<std::string>{"--resume"} : std::vector<std::string>());
  }
  if (verb == "ir")
    return answerJson(workbench.lowered(oneCell(request)));
  if (verb == "explain")
    return answerJson(workbench.explain(oneCell(request), request.at("values")));
  if (verb == "zoom")
    return answerJson(workbench.zoom(oneCell(request), words(request.at("range").get<std::string>())));
  if (verb == "run")
    return startRun(request);
  if (verb == "progress" || verb == "stop")
    return progress();
  const std::vector<Cell> cells = selectCells(readRequest(settingsFor(request)).selection, oneTypeDefaults());
  if (cells.size() > mostCellsInEval)
    throw UserError("one request may evaluate {} cells, not {}", mostCellsInEval, cells.size());
  Json results = Json::array();
  for (const Evaluation &evaluation : workbench.evaluate(cells, request.at("values")))
    results.push_back(answerJson(evaluation));
  return {{"results", results}};
}

Json Explorer::startRun(const Json &request) {
  if (progress()["running"])
    throw UserError("a run is in progress");
  const Settings settings = settingsFor(request);
  if (costOf(readRequest(settings)) > mostInputsInRun)
    throw UserError("that is too much work to start from the page: select less, or use `ulpscope run`");
  command = {"env", std::string(Progress::whenWatched) + "=1", std::filesystem::read_symlink("/proc/self/exe"), "run"};
  for (const Flag &flag : selectionFlags() + workerFlags() + storeFlags() + Flags{{"label", "TEXT"}})
    for (const std::string &value : settings.all(flag.name))
      if (!flag.value.empty() || value == "true")
        command.push_back("--" + flag.name + (flag.value.empty() ? "" : "=" + value));
  const std::vector<Run> runs = runsIn(own.store());
  runBefore = runs.empty() ? 0 : runs.back().id;
  return launch({});
}

Json Explorer::launch(const std::vector<std::string> &moreFlags) {
  std::vector<std::string> arguments = command;
  std::ranges::copy(moreFlags, std::back_inserter(arguments));
  started.emplace(arguments);
  wasStopped = false;
  return progress();
}

Json Explorer::progress() {
  const bool busy = started && started->running();
  Json state{{"running", busy}, {"stopped", wasStopped}};
  const std::vector<std::string> lines = started ? words(started->errors(), "\n") : std::vector<std::string>();
  if (!lines.empty() && mentions(lines.back(), "%"))
    state["line"] = trimmed(lines.back());
  if (const std::vector<Run> runs = runsIn(own.store()); started && !runs.empty() && runs.back().id > runBefore)
    state.update({{"id", runs.back().id},
                  {"planned", runs.back().planned},
                  {"done", Store(own.store(), Store::Access::Read).countResults(runs.back().id)}});
  if (started && !busy && !wasStopped && !started->result().succeeded()) {
    std::vector<std::string> complaints = lines;
    std::erase_if(complaints, [](const std::string &line) { return mentions(line, "%  about "); });
    state["failure"] = joined(complaints, "\n");
  }
  return state;
}

} // namespace ulpscope
