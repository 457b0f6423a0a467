#include "reports/views/remarks.h"

#include "core/error.h"
#include "core/text.h"
#include "reports/files/table.h"
#include "reports/views/summary.h"
#include <set>

namespace ulpscope {
namespace {

std::string referenceRemark(const Meaning &meaning, Reading reading) {
  const std::string subject =
      meaning.isOwn() ? meaning.op + " is judged" : "The spec " + meaning.spec.text + " is read";
  return fmt::format("{} by the reference {}: {}.", subject, readingName(reading),
                     reading == Reading::Stepwise ? "each op rounds correctly into its own type" : "no step rounds");
}

std::string absoluteRemark(const Result &result) {
  const WorstAbsolute worst = result.tally.overall().absolute;
  return fmt::format("{} has its largest absolute error, {}{:.6g}, at {}.", result.cell.label(),
                     result.coverage.isExhaustive() ? "" : "at least ", worst.error,
                     witnessText(result.cell.signature, worst.at));
}

std::string libraryRemark(const Result &result) {
  const std::vector<std::string> &calls = result.outcome.libraryCalls;
  const Code &code = result.cell.code;
  std::vector<std::string> sources;
  if (!code.libraries.empty())
    sources.emplace_back("--library");
  if (!code.vectorLibrary.empty())
    sources.push_back(code.vectorLibrary);
  return fmt::format("{} calls {} of {}.", result.cell.label(), calls.empty() ? "nothing" : joined(calls, ", "),
                     joined(sources, " or "));
}

/// Empty if nothing was reused.
std::string reuseRemark(const std::vector<Result> &results) {
  constexpr size_t mostNamed = 8;
  std::set<int64_t> runs;
  std::vector<std::string> fresh;
  size_t measured = 0;
  for (const Result &result : results) {
    measured += result.outcome.measured() ? 1 : 0;
    if (result.reusedFrom != 0)
      runs.insert(result.reusedFrom);
    else if (result.outcome.measured())
      fresh.push_back(result.cell.label());
  }
  if (runs.empty())
    return "";
  const std::string reused = fmt::format("Reused {} of {}, from run {}", measured - fresh.size(),
                                         counted(measured, "measured cell"), fmt::join(runs, ", "));
  if (fresh.empty())
    return reused + ".";
  const size_t unnamed = fresh.size() - std::min(fresh.size(), mostNamed);
  fresh.resize(fresh.size() - unnamed);
  return fmt::format("{}. Swept again: {}{}.", reused, joined(fresh, ", "),
                     unnamed == 0 ? "" : fmt::format(" and {} more", unnamed));
}

std::vector<std::string> remarksOn(const std::vector<Result> &results) {
  std::vector<std::string> lines;
  const auto say = [&](const std::string &line) {
    if (!contains(lines, line))
      lines.push_back(line);
  };
  std::map<std::pair<std::string, std::vector<std::string>>, std::vector<const Cell *>> byPasses;
  for (const Result &result : results) {
    if (!result.coverage.note.empty())
      say(result.coverage.note + ".");
    if (!result.outcome.measured())
      continue;
    const auto &[meaning, signature, code, device] = result.cell;
    if (meaning.reading)
      say(referenceRemark(meaning, *meaning.reading));
    if (contains(result.outcome.addedPasses, stableHloPasses.back()))
      say("The kernel is StableHLO, compiled here by MLIR and not by XLA. For XLA's own results, measure the function "
          "from Python.");
    const WorstAbsolute absolute = result.tally.overall().absolute;
    if (signature.isOfRows())
      say("For rows, an input is a whole row. Its scaled error is in ulps of the sum of |x * df/dx|, where that is "
          "above the result.");
    else if (result.cell.namesKernel() && absolute.hasWitness() && absolute.error != 0)
      say(absoluteRemark(result));
    if (!code.libraryNames().empty() && !code.isOutside())
      say(libraryRemark(result));
    if (!result.outcome.addedPasses.empty())
      byPasses[{result.cell.code.lowering, result.outcome.addedPasses}].push_back(&result.cell);
  }
  for (const auto &[key, cells] : byPasses)
    say(fmt::format("Passes added to run {}{}: {}.", cells[0]->label(),
                    cells.size() > 1 ? fmt::format(" and {} more", cells.size() - 1) : "", joined(key.second, ", ")));
  if (const std::string reuse = reuseRemark(results); !reuse.empty())
    say(reuse);
  return lines;
}

} // namespace

std::string remarksText(const std::vector<Result> &results) {
  std::string text;
  for (const std::string &line : remarksOn(results))
    text += oneLine(line) + "\n";
  return text;
}

std::string remarksMarkdown(const std::vector<Result> &results) {
  std::string text;
  for (const std::string &line : remarksOn(results))
    text += "- " + markdownText(line) + "\n";
  return text;
}

} // namespace ulpscope
