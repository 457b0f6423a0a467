#include "harness/fuzz/row_fuzzer.h"

#include "core/text.h"
#include "harness/gate/failures.h"
#include "harness/measure/measurement.h"
#include "harness/measure/row_shrinker.h"

#include <chrono>

namespace ulpscope {
namespace {

/// One for each kind of fault, with that kind's name for its text.
std::vector<Rule> rulesFor(const Cell &cell, const RowFuzzing &terms) {
  const Mismatches all = Mismatches().set();
  std::vector<Rule> rules{
      {.text = "scaled", .maxScaled = terms.maxScaled.value_or(halfOfBits(*cell.signature.result)), .allowed = all}};
  if (terms.maxUlp)
    rules.push_back({.text = "ulp", .maxUlp = terms.maxUlp, .allowed = all});
  for (size_t kind = 0; kind < specialKinds; ++kind)
    rules.push_back({.text = specialNames[kind], .allowed = Mismatches(all).reset(kind)});
  return rules;
}

Finding findingOf(const Cell &cell, const std::string &kind, const GateExample &example) {
  return {.cell = cell,
          .operands = example.operands,
          .got = example.got,
          .want = example.want,
          .kind = kind,
          .description = example.description,
          .types = {cell.typeLabel()},
          .lanes = {example.operands},
          .command = example.command};
}

Finding crashOf(const Result &result) {
  const Cell &cell = result.cell;
  Finding finding = findingOf(cell, "crash", {.description = firstLine(result.outcome.reason)});
  finding.reason = result.outcome.reason;
  finding.command =
      cell.command("eval", {RowName{.length = result.cell.code.kernel().rows.fixedLength().value_or(3)}.text()});
  return finding;
}

} // namespace

std::vector<Finding> fuzzRows(const std::vector<Cell> &cells, const Request &request, const RowFuzzing &terms,
                              FuzzOutcome &outcome) {
  const auto start = std::chrono::steady_clock::now();
  const auto seconds = [&] { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(); };
  const uint64_t trials = terms.trials.value_or(terms.seconds ? UINT64_MAX : cells.size());
  std::map<std::pair<size_t, std::string>, Finding> found;
  for (uint64_t trial = 0; trial < trials && !cells.empty() && seconds() < terms.seconds.value_or(INFINITY); ++trial) {
    const size_t place = trial % cells.size();
    const Cell &cell = cells[place];
    InputRequest inputs = request.inputs;
    inputs.seed += trial / cells.size();
    const std::vector<Rule> rules = rulesFor(cell, terms);
    const Measurement measured = measure(Plan({cell}, inputs, request.oracle), {.planned = 1}, nullptr, request.pool,
                                         [&](const Cell &, const Outcome &) { return std::vector(rules); });
    const Result &result = measured.run.results[0];
    ++outcome.trials;
    if (trial < cells.size())
      outcome.outcomes.emplace_back(cell, result.outcome);
    if (result.outcome.status == Status::Failed)
      found.try_emplace({place, "crash"}, crashOf(result));
    for (const auto &[rule, breach] : measured.judgements[0].breaches)
      if (const std::string &kind = rules[rule].text; !found.contains({place, kind}))
        found[{place, kind}] = findingOf(
            cell, kind,
            shrunkExample(cell, rules[rule], breach, request.pool).value_or(exampleOf(result, breach.worst.at)));
    if (const Occurrences &undecided = measured.judgements[0].undecided; undecided.count != 0 && trial < cells.size())
      outcome.undecided.push_back({cell, {.kind = Fault::Kind::Undecided, .lanes = {undecided.example.input}}});
  }
  std::vector<Finding> findings;
  findings.reserve(found.size());
  for (const auto &[key, finding] : found)
    findings.push_back(finding);
  return findings;
}

} // namespace ulpscope
