#include "harness/cli/output.h"
#include "reports/html_report.h"
#include "reports/json_report.h"
#include "reports/summary.h"

namespace ulpscope {
namespace {

int perform(const Arguments &arguments) {
  const std::string name = arguments.positional.empty() ? "latest" : arguments.positional[0];
  const Run run = loadRun(arguments.store(), name);
  const auto page = [&] {
    if (isReportPath(name))
      return htmlPage(pageData(run));
    Store store(arguments.store(), Store::Access::Read);
    return htmlPage(pageData(run, &store));
  };
  const bool toFile = std::ranges::any_of(std::array{"html", "json", "markdown", "csv"},
                                          [&](const char *form) { return arguments.has(form); });
  writeOutputs(arguments, {{"", [&] { return toFile ? "" : summaryText(run); }},
                           {"json", [&] { return reportText(run); }},
                           {"html", page},
                           {"markdown", [&] { return summaryMarkdown(run, arguments.amount("max-ulp", 4)); }},
                           {"csv", [&] { return summaryCsv(run); }}});
  return 0;
}

} // namespace

Command reportCommand() {
  return {"report",
          "[RUN]",
          "Show a run, by default the latest",
          "ulpscope report --html report.html",
          storeFlags() + outputFlags({"html", "json", "markdown", "csv"}) +
              Flags{{"max-ulp", "N", "the bound of the trusted ranges in Markdown (4)"}},
          0,
          1,
          perform};
}

} // namespace ulpscope
