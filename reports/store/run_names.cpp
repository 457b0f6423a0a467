#include "reports/store/run_names.h"

#include "core/error.h"
#include "core/text.h"
#include "reports/files/baseline_file.h"
#include "reports/files/json_report.h"

namespace ulpscope {

bool isId(const std::string &name) { return name.find_first_not_of("0123456789") == std::string::npos; }

bool isRelative(const std::string &name) {
  return name == latestName || name == previousName || name == lastPassedName;
}

Run newestRunNamed(Store &store, const std::string &name) {
  std::vector<Run> runs = store.runs();
  std::vector<std::string> names{latestName, previousName, lastPassedName};
  for (const Run &run : runs)
    if (!run.label.empty() && !contains(names, run.label))
      names.push_back(run.label);
  if (!isId(name))
    requireKnown("run", name, names);
  if (name == previousName && !runs.empty())
    runs.pop_back();
  std::erase_if(runs, [&](const Run &run) {
    if (name == lastPassedName)
      return !run.passed.has_value() || run.isRejected() || run.shards > 1;
    if (isId(name))
      return std::to_string(run.id) != name;
    return !isRelative(name) && (run.label != name || !run.complete);
  });
  if (runs.empty())
    throw UserError("{} has no {}run '{}'; see `ulpscope list runs`", store.path(),
                    isId(name) || isRelative(name) ? "" : "complete ", name);
  return runs.back();
}

bool namesFile(const std::string &name) {
  if (lowerCase(name).ends_with(".json") || isBaselineFile(name))
    return true;
  return mentions(name, "/") && std::filesystem::exists(name);
}

void requireUsableLabel(const std::string &label) {
  if (namesFile(label) || isId(label) || isRelative(label))
    throw UserError("the label '{}' could not name its run later: it reads as an id, a file or a relative name", label);
}

void requireWhole(const Run &run) {
  if (!run.complete || run.shards > 1 || run.results.empty())
    throw UserError("{} is incomplete, a shard or without cells, so it cannot be a baseline", run.title());
}

Run loadStoredRun(Store &store, const std::string &name) { return store.load(newestRunNamed(store, name)); }

Run loadRun(const std::filesystem::path &store, const std::string &name) {
  if (namesFile(name))
    return isBaselineFile(name) ? readBaseline(name) : readReport(name);
  if (!exists(store))
    throw UserError(
        "'{}' is no report or baseline file, and there is no store {}; make one with `ulpscope run`, or give --db",
        name, store.string());
  Store opened(store, Store::Access::Read);
  return loadStoredRun(opened, name);
}

} // namespace ulpscope
