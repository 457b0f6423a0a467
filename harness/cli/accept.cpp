#include "core/error.h"
#include "core/text.h"
#include "harness/cli/baseline_output.h"
#include "harness/cli/output.h"
#include "reports/store/run_names.h"
#include "reports/store/stored_baseline.h"

namespace ulpscope {
namespace {

int perform(const Arguments &arguments) {
  checkOutputs(arguments);
  checkBaselineOutput(arguments);
  const std::string &name = arguments.positional[0];
  if (namesFile(name))
    throw UserError("{} is a file, and only a run of the store can be accepted", name);
  Run run = loadRun(arguments.store(), name);
  if (run.shards > 1)
    throw UserError("{} is a shard: merge the shards, and accept that run", run.title());
  requireWhole(run);
  run.accepted = timeNow();
  Store store(arguments.store(), Store::Access::Write);
  store.accept(run);
  const auto text = [&] {
    const std::vector<std::string> labels = labelsMovedBy(store, run);
    return fmt::format("Accepted {}: its figures are the new normal{}{}. Contracts and budgets still apply.\n",
                       run.title(), labels.empty() ? "" : " of ", joined(labels, " and of "));
  };
  std::string reminder;
  for (const StoreEvent &event : store.events())
    if (event.run == run.id && namesFile(event.baseline) && !arguments.has("write-baseline"))
      reminder = fmt::format("{0} is unchanged: to change a baseline file, add --write-baseline {0}\n",
                             shellQuoted(event.baseline));
  writeOutputs(arguments, {{"", [&] { return text() + reminder; }},
                           {"write-baseline", [&] { return updatedBaselineText(arguments, run, Arrival::Accepted); }}});
  return 0;
}

} // namespace

Command acceptCommand() {
  return {.name = "accept",
          .usage = "RUN",
          .summary = "Make a run's figures the new normal of its baseline, even where they are worse",
          .example = "ulpscope accept latest",
          .flags = storeFlags() + baselineOutputFlags(),
          .leastWords = 1,
          .mostWords = 1,
          .perform = perform};
}

} // namespace ulpscope
