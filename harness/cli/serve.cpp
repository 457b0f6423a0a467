#include "core/text.h"
#include "harness/cli/command.h"
#include "harness/server/server.h"

namespace ulpscope {
namespace {

int perform(const Arguments &arguments) {
  serveExplorer(arguments, static_cast<int>(arguments.count("port", 8642, 0, UINT16_MAX)),
                [](const std::string &address) { writeText("-", "Serving on " + address + "\n"); });
  return 0;
}

} // namespace

Command serveCommand() {
  const Flags paths = optionFlags(
      [](const CellOption &option) { return !option.isSafeFromPage || option.identity == CellOption::Identity::File; });
  return {.name = "serve",
          .summary = "Explore the stored runs live in a browser, on this machine only",
          .example = "ulpscope serve --port 8642",
          .flags = Flags{{"port", "N", "0 takes a free one (8642)"}} + storeFlags() + paths + workerFlags(),
          .perform = perform};
}

} // namespace ulpscope
