#include "harness/measure/measurement.h"

#include "core/machine_lock.h"
#include "core/text.h"
#include "harness/measure/reuse.h"
#include "harness/measure/row_sweep.h"
#include "harness/measure/run_lock.h"
#include "harness/measure/scheduler.h"
#include "harness/measure/search.h"
#include "harness/plan/environment.h"
#include "harness/workers/progress.h"
#include "reports/store/merge.h"
#include "reports/store/run_names.h"

#include <ranges>

namespace ulpscope {

namespace {

struct PartialResult {
  Tally tally;
  Judgement judgement;
};
ULPSCOPE_MESSAGE(PartialResult, tally, judgement)

/// One call of `measure`.
class Measuring {
public:
  Measuring(Plan wholePlan, Run begun, Store *store, const RuleSource &rules)
      : plan(std::move(wholePlan)), run(std::move(begun)), store(store), rules(rules), judgements(run.planned) {
    plan.joinEntries();
    if (store != nullptr)
      takeUp(*store);
    std::erase_if(plan.groups, [&](const Group &group) { return results.contains(group.position); });
    for (const Group &group : plan.groups)
      if (store != nullptr && group.coverage.kind == InputKind::Search)
        seeds[group.position] = store->worstInputs(group.cells[0]);
  }

  Measurement measure(const PoolOptions &options) {
    if (plan.reuses && store != nullptr)
      settleFromStore(options);
    const auto collect = [&](size_t position, const PartialResult &part) {
      results[position].tally.merge(part.tally);
      judgements[position].merge(part.judgement);
    };
    runPlan<PartialResult>(
        plan, {std::bind_front(&Measuring::perform, this), collect, std::bind_front(&Measuring::finish, this)},
        options);
    for (auto &[position, result] : results)
      run.results.push_back(std::move(result));
    run.complete = run.results.size() == run.planned;
    return {std::move(run), std::move(judgements)};
  }

private:
  void takeUp(Store &kept) {
    const bool isNew = run.id == 0;
    if (isNew)
      kept.add(run);
    lock = tryToLock(lockNameOf(kept.path(), run.id));
    if (!lock && !isNew)
      throw UserError("{} cannot be resumed: another process is still working on it", run.title());
    if (!isNew)
      results = kept.resultsOf(run.id);
    Progress::announce(run.id);
  }

  std::vector<Rule> rulesFor(const Cell &cell, const Outcome &outcome) const {
    return rules ? rules(cell, outcome) : std::vector<Rule>();
  }

  std::optional<ReuseKey> keyFor(const Group &group, size_t place, const Outcome &outcome) {
    return reuseKeyFor(plan, group, place, outcome, seeds[group.position], rulesFor(group.cells[place], outcome));
  }

  /// Only compiling a cell shows whether its code has changed.
  void settleFromStore(const PoolOptions &options) {
    Plan compiling = plan;
    for (Group &group : compiling.groups)
      group.end = group.begin;
    PieceWork<bool> work;
    work.perform = [](const Piece &piece) { return std::vector<bool>(piece.cells.size()); };
    work.collect = [](size_t, bool) {};
    work.finish = [&](const Group &compiled, const std::vector<Outcome> &outcomes) {
      Group &group = plan.groups[&compiled - compiling.groups.data()];
      for (int place = 0; place < std::ssize(outcomes); ++place)
        if (settle(group, place, outcomes[place]))
          group.settled.insert(place);
    };
    runPlan(compiling, work, options);
  }

  /// False if the cell must be swept.
  bool settle(const Group &group, size_t place, const Outcome &outcome) {
    Result result{.cell = group.cells[place], .outcome = outcome, .coverage = group.coverage};
    if (outcome.measured()) {
      std::optional<ReuseKey> key = keyFor(group, place, outcome);
      if (key && !rules)
        key->rules.clear();
      const std::optional<Reusable> known = key ? store->findReusable(*key) : std::nullopt;
      if (!known)
        return false;
      result.tally = known->tally;
      result.reusedFrom = known->run;
      judgements[group.position + place] = known->judgement;
    }
    results[group.position + place] = result;
    return true;
  }

  /// In a worker.
  std::vector<PartialResult> perform(Piece &piece) {
    for (CompiledCell &cell : piece.cells)
      cell.rules = rulesFor(piece.group.cells[cell.place], cell.kernel->outcome);
    if (const RowSet *rows = piece.group.inputs.rows())
      return performOnRows(*rows, piece);
    Reference reference = plan.referenceFor(piece.group);
    Sweep sweep(reference, piece.cells, piece.activity);
    sweepPiece(sweep, reference, piece, seeds[piece.group.position]);
    std::vector<PartialResult> parts(piece.cells.size());
    for (size_t i = 0; i < parts.size(); ++i)
      parts[i] = {sweep.tally(i), sweep.judgement(i)};
    return parts;
  }

  std::vector<PartialResult> performOnRows(const RowSet &rows, const Piece &piece) const {
    RowReference reference(piece.group.cells[0], plan.oracle, piece.activity);
    std::vector<PartialResult> parts;
    for (const RowScorer &scorer : sweepRows(reference, rows, piece.begin, piece.end, piece.cells, piece.activity))
      parts.push_back({scorer.tally(), scorer.judgement()});
    return parts;
  }

  void finish(const Group &group, const std::vector<Outcome> &outcomes) {
    std::map<size_t, Result> finished;
    std::map<size_t, Provenance> provenance;
    for (int place = 0; place < std::ssize(outcomes); ++place) {
      const size_t position = group.position + place;
      Result &result = results[position];
      if (!group.settled.contains(place)) {
        result = {.cell = group.cells[place],
                  .outcome = outcomes[place],
                  .coverage = group.coverage,
                  .tally = std::move(result.tally)};
        if (!result.outcome.measured()) {
          result.tally = {};
          judgements[position] = {};
        }
        if (!result.coverage.isShard())
          result.tally.countFaultsOfRepeats(*result.cell.signature.result);
        if (const std::optional<ReuseKey> key = keyFor(group, place, result.outcome))
          provenance[position] = {*key, judgements[position]};
      }
      finished[position] = result;
    }
    if (store != nullptr)
      store->addResults(run.id, finished, provenance);
  }

  Plan plan;
  Run run;
  Store *store;
  std::optional<Descriptor> lock;
  const RuleSource &rules;
  std::map<size_t, Result> results;
  std::vector<Judgement> judgements;
  /// By the position of a search's group.
  std::map<size_t, std::vector<Input>> seeds;
};

} // namespace

void sweepPiece(Sweep &sweep, Reference &reference, const Piece &piece, const std::vector<Input> &seeds) {
  if (piece.group.coverage.kind == InputKind::Search && piece.begin != piece.end)
    search(sweep, reference, piece.group.inputs, piece.begin, piece.end, seeds);
  else
    sweep.run(piece.group.inputs, piece.begin, piece.end);
}

Run describeRun(RunKind kind, const std::vector<Cell> &cells, const Request &request) {
  if (!request.label.empty())
    requireUsableLabel(request.label);
  return {.label = request.label,
          .kind = kind,
          .started = timeNow(),
          .environment = environmentOf(cells),
          .selection = request.flags};
}

Run describeRun(RunKind kind, const Plan &plan, const Request &request) {
  const std::vector<Cell> cells = plan.cells();
  Run run = describeRun(kind, cells, request);
  if (!plan.resultsHash.empty())
    run.environment["results_hash"] = plan.resultsHash;
  run.plan = plan.identity;
  run.planned = cells.size();
  run.shard = plan.shard.index;
  run.shards = plan.shard.count;
  return run;
}

Run findResumable(Store &store, const Run &run) {
  std::vector<Run> open = store.runs();
  std::erase_if(open, [&](const Run &other) {
    return other.complete || other.kind != run.kind || other.shard != run.shard ||
           (!run.label.empty() && other.label != run.label);
  });
  if (open.empty())
    throw UserError("there is no incomplete run to resume{}", run.label.empty() ? "" : " with the label " + run.label);
  std::ranges::stable_sort(open, {},
                           [&](const Run &other) { return other.plan == run.plan && other.shards == run.shards; });
  requireSameWork(open.back(), open.back().title(), run, "this command");
  return open.back();
}

Measurement measure(Plan plan, Run run, Store *store, const PoolOptions &options, const RuleSource &rules) {
  return Measuring(std::move(plan), std::move(run), store, rules).measure(options);
}

} // namespace ulpscope
