#include "core/error.h"
#include "harness/cli/output.h"
#include "harness/cli/verdicts.h"
#include "reports/views/compare_report.h"
#include "reports/views/html_report.h"

namespace ulpscope {
namespace {

/// Where each run is all of one named piece of code, and they differ: the old name. Otherwise empty.
std::string onlyRivalOf(const Run &now, const Run &old) {
  const auto onlyNameOf = [](const Run &run) {
    const std::vector<std::string> names = givenNamesOf(run);
    const auto hasName = [](const Result &result) { return !result.cell.name().givenName().empty(); };
    return names.size() == 1 && std::ranges::all_of(run.results, hasName) ? names[0] : "";
  };
  return onlyNameOf(now).empty() || onlyNameOf(now) == onlyNameOf(old) ? "" : onlyNameOf(old);
}

int perform(const Arguments &arguments) {
  CompareOptions options = compareOptionsOf(arguments);
  const Run now = loadRun(arguments.store(), arguments.positional[1]);
  BaselineUse use = useFor(now);
  use.against = options.against;
  use.isForGate = arguments.isOn("as-gated");
  use.asOfGate = use.isForGate ? now.id : 0;
  if (use.isForGate && (!now.verdict || namesFile(arguments.positional[1])))
    throw UserError("--as-gated needs a gate of this store as the new run, and {} is none", now.title());
  // `latest` as the old run looks back from the newest, as in `compare latest good`, and so means just that.
  const std::string &name = arguments.positional[0];
  const bool isNewest = name == latestName && !use.isForGate;
  const Run old = isNewest ? loadRun(arguments.store(), name) : loadBaseline(arguments.store(), name, use);
  requireKnownPartner(options.against, old);
  if (options.against.empty())
    options.against = onlyRivalOf(now, old);
  const Comparison comparison(old, now, options);
  const Detail detail = arguments.isOn("all") ? Detail::EachBinade : Detail::Summary;
  writeOutputs(arguments, {{"", [&] { return comparisonText(comparison, detail); }},
                           {"json", [&] { return jsonText(comparisonJson(comparison), 1) + "\n"; }},
                           {"markdown", [&] { return comparisonMarkdown(comparison, detail); }},
                           {"html", [&] { return htmlPage(pageData(comparison)); }}});
  if (comparison.compared == 0) {
    const std::string advice = pairingAdvice(comparison);
    throw UserError("nothing is comparable: the runs share no cell that the old one measured on the same inputs{}",
                    advice.empty() ? "" : "; " + advice);
  }
  return comparison.count(Change::Verdict::Regressed) != 0 ? 1 : 0;
}

} // namespace

Command compareCommand() {
  return {.name = "compare",
          .usage = "OLD NEW",
          .summary = "Say what got worse or better between two runs",
          .example = "ulpscope compare previous latest --markdown -",
          .flags = Flags{{"all", "", "list each binade that changed"},
                         {"as-gated", "", "take OLD as it stood when the gate NEW began"}} +
                   storeFlags() + comparisonFlags() + outputFlags({"html", "json", "markdown"}),
          .leastWords = 2,
          .mostWords = 2,
          .perform = perform};
}

} // namespace ulpscope
