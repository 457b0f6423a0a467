// What the live page may ask for. Paths, pipelines and programs come from the server's own flags alone.
#pragma once

#include "harness/inspect/workbench.h"
#include "harness/plan/read_request.h"
#include "harness/server/page_runs.h"
#include "reports/files/json.h"

namespace ulpscope {

class Explorer {
public:
  explicit Explorer(const Settings &settings);

  /// The page's data for a stored run, by default the latest; compared with `old` if that is given.
  Json page(const std::string &run, const std::string &old);
  /// `verb` is eval, ir, explain, zoom, run, progress, stop, resume or runs. Throws `UserError`.
  Json answer(const std::string &verb, const Json &request);

private:
  /// The server's own, with those of the request that are safe to take.
  Settings settingsFor(const Json &request) const;
  Settings settingsToResume(const Run &run) const;
  Cell oneCell(const Json &request);
  /// Throws `UserError` if the cell's files are not those that the request's run measured.
  void requireSameFiles(const Cell &cell, const Json &request);
  const std::vector<std::string> &devices();

  Settings own;
  Request ownRequest;
  /// Its workers keep the libraries that they have loaded, so it is replaced when a file changes.
  std::unique_ptr<Workbench> workbench;
  Environment filesOfWorkbench;
  PageRuns runs;
  std::vector<std::string> knownDevices;
};

} // namespace ulpscope
