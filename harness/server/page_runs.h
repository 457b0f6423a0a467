// The run that the page has started, and the store's unfinished ones.
#pragma once

#include "core/process.h"
#include "harness/plan/settings.h"
#include "reports/files/json.h"
#include "reports/model/run.h"

namespace ulpscope {

/// None if there is no store yet.
std::vector<Run> runsIn(const std::string &store);

class PageRuns {
public:
  explicit PageRuns(std::string store) : store(std::move(store)) {}

  /// As a process of its own. Throws `UserError` if the last has not ended, or if it is too much work.
  void start(const Settings &settings, bool resumes);
  void stop();
  /// One that can be resumed. Throws `UserError`.
  Run unfinished(int64_t id) const;
  /// It is the same for every tab. Only `running`, `line` and `failure` do not outlast the server.
  Json state();

private:
  std::string store;
  std::optional<BackgroundProgram> started;
  bool wasStopped = false;
};

} // namespace ulpscope
