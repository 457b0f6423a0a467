#include "harness/gate/gate.h"

#include "core/text.h"
#include "drivers/devices.h"
#include "drivers/lowerings.h"
#include "harness/gate/failures.h"
#include "harness/gate/mismatch_counts.h"
#include "harness/gate/named_code.h"
#include "reports/views/summary.h"

#include <fmt/format.h>

namespace ulpscope {
namespace {

using enum GateCase::State;

class Assessor {
public:
  Assessor(const Gate &gate, const Run &run, const std::optional<Baseline> &baseline) : gate(gate), run(run) {
    if (!baseline)
      return;
    comparison.emplace(baseline->run, run, baseline->options);
    pairing.emplace(cellNamesOf(baseline->run), baseline->options.against);
    for (const Change &change : comparison->changes)
      changes[change.now] = &change;
  }

  GateVerdict verdictOf(const std::vector<Judgement> &judgements) {
    for (size_t place = 0; place < run.results.size(); ++place)
      verdict.cases.push_back(caseOf(run.results[place], judgements.at(place)));
    for (const CellName &cell : gate.terms.withoutInputs)
      verdict.cases.push_back(caseWithoutInputs(cell));
    if (!run.complete || run.results.size() != run.planned)
      verdict.faults.emplace_back("the run is incomplete");
    if (verdict.judgedInputs == 0 && isWhole())
      verdict.faults.emplace_back(judgedNoInput);
    for (const std::string &library : idleLibrariesOf(run))
      verdict.faults.push_back(fmt::format("no cell calls {}, so none of its code was measured", library));
    if (comparison)
      describeBaseline(*comparison);
    return verdict;
  }

private:
  /// A shard cannot tell what is missing, or no longer fails: the inputs may be in another.
  bool isWhole() const { return run.shards == 1; }

  GateInputs inputsOf(const Result &result) const { return {result.coverage, gate.terms.samples}; }

  void describeBaseline(const Comparison &compared) {
    verdict.baseline = compared.old.title();
    verdict.differences = compared.differences;
    if (const size_t removed = compared.count(Change::Verdict::Removed); removed != 0)
      verdict.differences.push_back(counted(removed, "measured cell") + " of the baseline not measured here");
    if (compared.compared != 0)
      return;
    const std::string advice = pairingAdvice(compared);
    verdict.faults.push_back(fmt::format("the baseline, {}, has measured none of these cells on the same inputs; {}"
                                         "`ulpscope accept` can start it from this run",
                                         verdict.baseline, advice.empty() ? "" : advice + ", or "));
  }

  bool baselineMeasured(const CellName &cell) const {
    const std::optional<size_t> place = pairing ? pairing->partnerOf(cell) : std::nullopt;
    return place && comparison && comparison->old.results[*place].outcome.measured();
  }

  /// A budget that expects the cell to be there.
  const BudgetEntry *budgetNaming(const CellName &cell) const {
    for (const BudgetEntry &entry : gate.budgets.limits)
      if (entry.rule.kind == Rule::Kind::Budget && entry.namesInFull(cell))
        return &entry;
    return nullptr;
  }

  bool isNamed(const std::string &flag, const std::string &name) const {
    return std::ranges::any_of(run.selection, [&](const auto &given) {
      return given.first == flag && contains(words(joined(given.second, ","), ", "), name);
    });
  }

  /// Its device came in with `all`, which does not need it, and is not installed.
  bool isMerelyAbsent(const Result &result) const {
    const Cell &cell = result.cell;
    if (result.outcome.status != Status::Unavailable || !deviceOf(cell).isOnRequest)
      return false;
    const auto ranThere = [&](const Result &other) {
      return other.outcome.measured() && &deviceOf(other.cell) == &deviceOf(cell);
    };
    const bool wasAskedFor = findLowering(cell.code.lowering).isOnRequest() ? isNamed("lowering", cell.code.lowering)
                                                                            : isNamed("device", cell.device.name);
    return !wasAskedFor && std::ranges::none_of(run.results, ranThere);
  }

  std::vector<GateFailure> failuresOf(const Result &result, const Judgement &judgement) const {
    const Outcome &outcome = result.outcome;
    if (outcome.measured()) {
      std::vector<GateFailure> failures = breachesOf(result, judgement, gate.rulesFor(result.cell, outcome));
      std::ranges::copy(excessMismatchesOf(result, judgement, inputsOf(result), gate.budgets.entriesFor(result.cell)),
                        std::back_inserter(failures));
      if (const std::string standIn = standInFor(result, run, gate.terms); !standIn.empty())
        failures.push_back({.what = standIn});
      return failures;
    }
    if (outcome.status != Status::Unsupported && !isMerelyAbsent(result))
      return {{.what = statusName(outcome.status) + ": " + outcome.reason}};
    if (const BudgetEntry *entry = budgetNaming(result.cell.name()))
      return {{.what = fmt::format("unsupported, though {} gives it a budget: {}", entry->place, outcome.reason)}};
    if (const std::string flag = unmeasuredNameOf(result.cell, run, gate.terms); !flag.empty())
      return {{.what = fmt::format("unsupported, and nothing else measures {}: {}", flag, outcome.reason)}};
    return {};
  }

  /// For each budget that a person wrote, and that gives way to what `--loosen` wrote.
  std::vector<std::string> overrideNotes(const Cell &cell) const {
    const std::vector<const BudgetEntry *> entries = gate.budgets.entriesFor(cell);
    std::vector<std::string> notes;
    for (const BudgetEntry *written : entries) {
      const auto namesIt = [&](const BudgetEntry *other) {
        const bool coversNothing = other->where && other->where->empty();
        return other->rule.isDrafted && !coversNothing && other->rule.mayOverride(written->rule);
      };
      if (const auto found = std::ranges::find_if(entries, namesIt);
          written->rule.isWrittenBudget() && found != entries.end())
        notes.push_back(fmt::format("{} gives way to the drafted entry at {}", written->place, (*found)->place));
    }
    return notes;
  }

  /// What a pass does not vouch for.
  std::string coverageNote(const Result &result, const Judgement &judgement, bool isCompared) const {
    std::vector<std::string> notes;
    const Contract *contract = gate.contract;
    if (contract != nullptr && contract->needsHardware && !result.outcome.modelled.empty())
      notes.push_back("a host model stands in for " + joined(result.outcome.modelled, ", "));
    else if (contract != nullptr && contract->rulesFor(result.cell).empty())
      notes.push_back(fmt::format("{} has no bound for this op and type", contract->name));
    else if (judgement.judged == 0 && !isCompared)
      notes.emplace_back("no rule covers an input");
    if (comparison && !baselineMeasured(result.cell.name()))
      notes.emplace_back("the baseline has not measured it");
    std::ranges::copy(overrideNotes(result.cell), std::back_inserter(notes));
    const std::vector<const BudgetEntry *> entries = gate.budgets.entriesFor(result.cell);
    if (const std::string loose = looseCountNote(judgement, inputsOf(result), entries); !loose.empty())
      notes.push_back(loose);
    const auto isUnlimited = [](const BudgetEntry *entry) {
      return entry->rule.isDrafted && entry->rule.maxUlp == DBL_MAX && !entry->rule.maxAbsolute;
    };
    if (const auto found = std::ranges::find_if(entries, isUnlimited); found != entries.end())
      notes.push_back("the draft has no limit on the error of some inputs, as at " + (*found)->place);
    const auto addCount = [&](uint64_t count, const char *what) {
      if (count != 0)
        notes.push_back(fmt::format("{} inputs {}", count, what));
    };
    if (!isCompared && judgement.judged != 0)
      addCount(judgement.uncovered, "under no rule");
    addCount(judgement.exempt, "exempt");
    // A result that is rounded the wrong way can be within any limit in ULP.
    if (result.cell.meaning.rounding && contract == nullptr && judgement.judged != 0)
      addCount(result.tally.overall().wrong,
               "not rounded as --rounding asks, which only --contract correctly-rounded forbids");
    std::ranges::copy(skippedTexts(result.tally), std::back_inserter(notes));
    return joined(notes, "; ");
  }

  GateCase caseOf(const Result &result, const Judgement &judgement) {
    GateCase gateCase{.cell = result.cell.name(), .failures = failuresOf(result, judgement)};
    const Change *change = changes.contains(&result) ? changes.at(&result) : nullptr;
    if (result.outcome.measured()) {
      const bool isComparable = change == nullptr || change->verdict != Change::Verdict::Incomparable;
      const bool isCompared = isComparable && baselineMeasured(result.cell.name());
      const Tally &tally = result.tally;
      const uint64_t judged = isCompared ? tally.inputs - tally.skipped - judgement.exempt : judgement.judged;
      verdict.judgedInputs += judged;
      verdict.leftOutInputs += tally.inputs - judged;
      gateCase.state = judged == 0 ? NotCovered : Passed;
      gateCase.figure = headline(result);
      gateCase.note = coverageNote(result, judgement, isCompared);
    } else {
      gateCase.state = Unsupported;
      gateCase.note = firstLine(result.outcome.reason);
    }
    const std::vector<GateFailure> regressions =
        change != nullptr ? regressionsOf(*change, judgement) : std::vector<GateFailure>();
    settle(gateCase, &result, regressions);
    if (const std::string excused = change != nullptr ? excusedText(*change, judgement) : ""; !excused.empty())
      gateCase.note += (gateCase.note.empty() ? "" : "; ") + excused;
    return gateCase;
  }

  GateCase caseWithoutInputs(const CellName &cell) const {
    const std::string why = "the inputs file or the ranges hold no input for it";
    GateCase gateCase{.cell = cell, .state = NotCovered, .note = why};
    const bool opHasInputs =
        std::ranges::any_of(run.results, [&](const Result &other) { return other.cell.meaning.op == cell.op; });
    if (const BudgetEntry *entry = budgetNaming(cell))
      gateCase.failures.push_back({.what = fmt::format("{}, though {} gives it a budget", why, entry->place)});
    else if (!opHasInputs && contains(gate.terms.namedOps, cell.op))
      gateCase.failures.push_back({.what = fmt::format("{}, though --op names {}", why, cell.op)});
    std::vector<GateFailure> regressions;
    if (baselineMeasured(cell))
      regressions.push_back({.what = why + ", though the baseline measured it", .isRegression = true});
    settle(gateCase, nullptr, regressions);
    return gateCase;
  }

  /// Gives the case its final state. A known failure excuses its failures, and never a regression.
  /// `result` is null for a cell with no inputs.
  void settle(GateCase &gateCase, const Result *result, const std::vector<GateFailure> &regressions) const {
    if (gateCase.state == NotCovered && gateCase.failures.empty() && gate.terms.isStrict && isWhole())
      gateCase.failures.push_back({.what = "not judged, which --strict forbids: " + gateCase.note});
    if (!gateCase.failures.empty())
      gateCase.state = Failed;
    applyKnownFailures(gateCase, result);
    if (regressions.empty())
      return;
    if (gateCase.state == Known)
      gateCase.failures.clear();
    std::ranges::copy(regressions, std::back_inserter(gateCase.failures));
    gateCase.state = Failed;
  }

  bool excuses(const BudgetEntry &known, const Result *result) const {
    if (!known.rule.isDrafted)
      return true;
    // A drafted one records that the cell did not compile or run, and says nothing of its results.
    return result != nullptr && result->outcome.status == Status::Failed &&
           known.excusesFailureUnder(gate.rulesFor(result->cell, result->outcome));
  }

  void applyKnownFailures(GateCase &gateCase, const Result *result) const {
    for (const BudgetEntry &known : gate.budgets.knownFailures) {
      if (!known.matches(gateCase.cell))
        continue;
      if (gateCase.state == Failed && excuses(known, result)) {
        gateCase.state = Known;
        gateCase.note = known.reason;
        const bool hasCrashed = result != nullptr && result->outcome.status == Status::Failed;
        if (const std::string cause = hasCrashed ? oneLine(firstLine(result->outcome.reason)) : "";
            !mentions(known.reason, cause))
          gateCase.note += "; this time: " + cause;
        return;
      }
      if (gateCase.state != Failed && result != nullptr && result->outcome.measured() && isWhole()) {
        const char *advice = gateCase.state == Passed ? "it no longer fails: delete that entry"
                                                      : "it now runs, and nothing judges it: give it a budget instead";
        gateCase.note = fmt::format("{} lists it as a known failure ({}), but {}", known.place, known.reason, advice);
        if (gateCase.state == Passed)
          gateCase.state = NowPasses;
        return;
      }
    }
  }

  const Gate &gate;
  const Run &run;
  std::optional<Comparison> comparison;
  std::optional<Pairing> pairing;
  std::map<const Result *, const Change *> changes;
  GateVerdict verdict;
};

} // namespace

Gate::Gate(GateTerms given) : terms(std::move(given)), budgets(Budgets::parse(terms.budgetsPath, terms.budgetsText)) {
  if (!terms.contract.empty())
    contract = &findContract(terms.contract);
}

std::vector<Rule> Gate::rulesFor(const Cell &cell, const Outcome &outcome) const {
  std::vector<Rule> rules = budgets.rulesFor(cell);
  if (terms.limits.exists())
    rules.push_back(terms.limits.ruleFor(cell));
  if (contract != nullptr)
    std::ranges::copy(contract->rulesFor(cell, outcome), std::back_inserter(rules));
  return rules;
}

GateVerdict assess(const Gate &gate, const Run &run, const std::vector<Judgement> &judgements,
                   const std::optional<Baseline> &baseline) {
  return Assessor(gate, run, baseline).verdictOf(judgements);
}

} // namespace ulpscope
