#include "reports/merge.h"

#include "core/error.h"
#include "core/limits.h"
#include "core/text.h"
#include "harness/cli/command.h"
#include "reports/store.h"
#include "reports/summary.h"

namespace ulpscope {
namespace {

/// The newest run of each shard with the plan of the store's newest sharded run, since shards may share a store.
void addShards(const std::string &source, const std::string &label, std::vector<std::pair<std::string, Run>> &shards) {
  Store store(source, Store::Access::Read);
  std::vector<Run> runs = store.runs();
  std::erase_if(runs, [&](const Run &run) { return !label.empty() && run.label != label; });
  if (std::ranges::any_of(runs, [](const Run &run) { return run.shards > 1; }))
    std::erase_if(runs, [](const Run &run) { return run.shards == 1; });
  if (runs.empty())
    throw UserError("{} has no run{}", source, label.empty() ? "" : " with the label " + label);
  std::map<size_t, int64_t> newest;
  for (const Run &run : runs)
    if (std::tie(run.plan, run.shards, run.label) == std::tie(runs.back().plan, runs.back().shards, runs.back().label))
      newest[run.shard] = run.id;
  for (const auto &[shard, id] : newest)
    shards.emplace_back(source, store.load(std::to_string(id)));
}

int perform(const Arguments &arguments) {
  std::vector<std::pair<std::string, Run>> shards;
  for (const std::string &source : arguments.positional)
    addShards(source, arguments.text("label"), shards);
  Run whole = mergeShards(shards);
  Store(arguments.store(), Store::Access::Write).add(whole);
  writeText("-", summaryText(whole));
  return 0;
}

} // namespace

Command mergeCommand() {
  return {"merge",
          "SOURCE.db...",
          "Join the shards of a run into one, with exactly the unsharded figures",
          "ulpscope merge shard-0.db shard-1.db --db nightly.db",
          storeFlags() + Flags{{"label", "TEXT", "take the shards with this label, and not the newest"}},
          1,
          limits::shards,
          perform};
}

} // namespace ulpscope
