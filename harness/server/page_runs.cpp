#include "harness/server/page_runs.h"

#include "core/error.h"
#include "core/machine_lock.h"
#include "core/text.h"
#include "corpus/input_set.h"
#include "harness/measure/run_lock.h"
#include "harness/plan/flags.h"
#include "harness/plan/read_request.h"
#include "harness/plan/selection.h"
#include "harness/workers/progress.h"
#include "reports/store/store.h"

#include <ranges>

namespace ulpscope {
namespace {

constexpr double mostInputsInRun = 0x1p36;
constexpr size_t mostUnfinishedShown = 5;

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

bool canResume(const Run &run) { return !run.complete && run.kind == RunKind::Run && run.shards == 1; }

/// What a watched command has written to standard error.
struct Messages {
  std::optional<int64_t> run;
  std::string progress;
  std::vector<std::string> complaints;

  explicit Messages(const std::string &errors) {
    for (const std::string &line : words(errors, "\n")) {
      if (line.starts_with(Progress::runPrefix))
        run = std::stoll(line.substr(Progress::runPrefix.size()));
      else if (mentions(line, "%  about "))
        progress = trimmed(line);
      else
        complaints.push_back(line);
    }
  }
};

} // namespace

std::vector<Run> runsIn(const std::string &store) {
  return std::filesystem::exists(store) && std::filesystem::file_size(store) != 0
             ? Store(store, Store::Access::Read).runs()
             : std::vector<Run>();
}

void PageRuns::start(const Settings &settings, bool resumes) {
  if (started && started->running())
    throw UserError("a run is in progress: stop it, or wait for it");
  if (costOf(readRequest(settings)) > mostInputsInRun)
    throw UserError("that is too much work to start from the page: select less, or use `ulpscope run`");
  std::vector<std::string> command{"env", std::string(Progress::whenWatched) + "=1",
                                   std::filesystem::read_symlink("/proc/self/exe"), "run"};
  for (const Flag &flag : selectionFlags() + workerFlags() + storeFlags() + Flags{{"label", "TEXT"}})
    for (const std::string &value : settings.all(flag.name))
      if (!flag.value.empty() || value == "true")
        command.push_back("--" + flag.name + (flag.value.empty() ? "" : "=" + value));
  if (resumes)
    command.emplace_back("--resume");
  started.emplace(command);
  wasStopped = false;
}

void PageRuns::stop() {
  if (!started || !started->running())
    return;
  started->stop();
  wasStopped = true;
}

Run PageRuns::unfinished(int64_t id) const {
  for (const Run &run : runsIn(store))
    if (run.id == id && canResume(run))
      return run;
  throw UserError("there is no unfinished run {} to resume", id);
}

Json PageRuns::state() {
  const bool isRunning = started && started->running();
  const Messages messages(started ? started->errors() : "");
  Json state{{"running", isRunning}, {"stopped", wasStopped}, {"unfinished", Json::array()}};
  if (!messages.progress.empty())
    state["line"] = messages.progress;
  if (started && !isRunning && !wasStopped && !started->result().succeeded())
    state["failure"] = messages.complaints.empty() ? "the run " + describeExit(started->result().waitStatus)
                                                   : joined(messages.complaints, "\n");
  const std::vector<Run> runs = runsIn(store);
  state["finished"] = std::ranges::count(runs, true, &Run::complete);
  for (const Run &run : std::views::reverse(runs)) {
    const bool isOwn = run.id == messages.run;
    const bool isListed = canResume(run) && !(isOwn && isRunning) && state["unfinished"].size() < mostUnfinishedShown;
    if (!isOwn && !isListed)
      continue;
    Json facts{
        {"id", run.id}, {"planned", run.planned}, {"done", Store(store, Store::Access::Read).countResults(run.id)}};
    if (isOwn)
      state.update(facts);
    if (isListed) {
      facts["elsewhere"] = isLocked(lockNameOf(store, run.id));
      state["unfinished"].push_back(facts);
    }
  }
  return state;
}

} // namespace ulpscope
