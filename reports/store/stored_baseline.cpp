#include "reports/store/stored_baseline.h"

#include "core/error.h"
#include "core/text.h"
#include "reports/model/compare.h"
#include "reports/store/held_cells.h"
#include "reports/store/run_names.h"

namespace ulpscope {
namespace {

using enum StoreEvent::Kind;

bool isWhole(const Run &run) { return run.complete && run.planned != 0 && run.shards == 1; }

/// Plays the store's events through, for one name.
class Replay {
public:
  Replay(Store &store, std::string name, const BaselineUse &use)
      : store(store), name(std::move(name)), use(use), cells(store, use.cells, isRelative(this->name)),
        hasBeenGated(this->name == lastPassedName) {
    // In this order, since another process may add a run meanwhile.
    std::vector<StoreEvent> events = store.events();
    if (use.asOfGate != 0)
      events.erase(std::ranges::find(events, use.asOfGate, &StoreEvent::run), events.end());
    for (Run &run : store.runs())
      runs.emplace(run.id, std::move(run));
    if (this->name == previousName && !use.isForGate) {
      playAsRuns();
      return;
    }
    for (const StoreEvent &event : events)
      if (event.kind == Began && event.baseline == this->name)
        gates.insert(event.run);
    for (const StoreEvent &event : events)
      if (runs.contains(event.run))
        play(event, runs.at(event.run));
  }

  /// Nothing if no run has moved it.
  std::optional<Run> baseline() {
    if (newest == 0)
      return std::nullopt;
    const std::vector<CellName> names = cells.names();
    const Pairing pairing(names, use.against);
    std::map<std::string, const HeldCells::Held *> chosen;
    std::pair<bool, size_t> best;
    int64_t principal = newest;
    for (const CellInputs &wanted : use.cells) {
      const std::optional<size_t> place = pairing.partnerOf(wanted.cell);
      if (!place)
        continue;
      const HeldCells::Held *held = cells.nearest(names[*place], wanted);
      chosen[names[*place].label()] = held;
      const std::pair rank(cells.inputsOf(held->measurement).inputSet == wanted.inputSet, held->moment);
      if (rank > best)
        std::tie(best, principal) = std::tie(rank, held->run);
    }
    Run run = store.load(runs.at(principal));
    for (Result &result : run.results)
      if (const auto own = chosen.extract(result.cell.label()))
        result = cells.resultOf(*own.mapped());
    for (const auto &[label, held] : chosen)
      run.results.push_back(cells.resultOf(*held));
    return run;
  }

private:
  bool isNewest(const Run &run) const { return run.id == runs.rbegin()->first; }

  void playAsRuns() {
    for (const auto &[id, run] : runs) {
      if (!isWhole(run) || run.isRejected() || isNewest(run))
        continue;
      cells.restart(id);
      newest = id;
    }
  }

  void noteGate(int64_t gate) {
    if (!gates.contains(gate))
      return;
    hasBeenGated = true;
    cells.noteJudged(gate);
    // `latest` is for trying things out, so it takes other inputs and options while its gate is green.
    const bool isGreen = runs.contains(gate) && runs.at(gate).passed == true;
    cells.setClosed(gate, name == lastPassedName || !isGreen);
  }

  void play(const StoreEvent &event, const Run &run) {
    if (event.kind == Began) {
      noteGate(run.id);
      return;
    }
    if (!isWhole(run))
      return;
    if (event.kind == Finished) {
      finish(run);
    } else if (isRelative(name) || run.label == name || gates.contains(run.id)) {
      accept(run);
    }
  }

  void accept(const Run &run) {
    cells.advance(run.id, Arrival::Accepted);
    newest = run.id;
  }

  bool isOfName(const Run &run) const {
    if (name == lastPassedName)
      return run.passed.has_value();
    return name == previousName ? !isNewest(run) : name == latestName || run.label == name;
  }

  void finish(const Run &run) {
    // The gate that came next passed over this run, which must not then count as older than that gate.
    if (name == previousName)
      noteGate(run.id + 1);
    if (!isOfName(run))
      return;
    hasBeenGated |= run.label == name && run.passed.has_value();
    if (run.passed != false)
      take(run);
    if (run.passed.has_value() && name != lastPassedName)
      cells.noteJudged(run.id);
  }

  void take(const Run &run) {
    if (!hasBeenGated)
      cells.restart(run.id);
    if (run.passed.has_value())
      cells.advance(run.id, gates.contains(run.id) ? Arrival::Passed : Arrival::Unchecked);
    else
      cells.addNew(run.id);
    newest = run.id;
  }

  Store &store;
  std::string name;
  const BaselineUse &use;
  std::map<int64_t, Run> runs;
  /// Those that were held to this baseline.
  std::set<int64_t> gates;
  HeldCells cells;
  bool hasBeenGated;
  /// The last run that could move it; 0 if there is none.
  int64_t newest = 0;
};

} // namespace

BaselineUse useFor(const Run &now) {
  BaselineUse use;
  for (const Result &result : now.results)
    use.cells.push_back({result.cell.name(), lastingFlagsOf(result.cell), result.coverage.inputSet});
  return use;
}

Run loadBaseline(const std::filesystem::path &store, const std::string &name, const BaselineUse &use) {
  if (namesFile(name) || isId(name) || !exists(store))
    return loadRun(store, name);
  Store opened(store, Store::Access::Read);
  if (std::optional<Run> baseline = Replay(opened, name, use).baseline())
    return std::move(*baseline);
  const Run newest = newestRunNamed(opened, name);
  if (newest.isRejected())
    throw UserError("no run '{0}' may be a baseline: run {1} is a failed gate. If its figures are the new normal, use "
                    "`ulpscope accept {1}`; or name it by its id",
                    name, newest.id);
  throw UserError("no run '{}' may be a baseline: {} is incomplete, a shard or without cells", name, newest.title());
}

bool isGated(Store &store, const std::string &label) {
  const auto isItsGate = [&](const Run &run) { return run.label == label && run.passed.has_value() && isWhole(run); };
  return std::ranges::any_of(store.runs(), isItsGate) ||
         std::ranges::any_of(store.events(), [&](const StoreEvent &event) { return event.baseline == label; });
}

std::vector<std::string> labelsMovedBy(Store &store, const Run &run) {
  std::set<std::string> names{run.label};
  for (const StoreEvent &event : store.events())
    if (event.run == run.id)
      names.insert(event.baseline);
  std::erase_if(names, [](const std::string &name) { return isId(name) || isRelative(name) || namesFile(name); });
  return {names.begin(), names.end()};
}

} // namespace ulpscope
