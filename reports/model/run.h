// A run: a set of cells measured together, with what is kept of each.
#pragma once

#include "core/cell_options.h"
#include "core/input_kind.h"
#include "core/secrets.h"
#include "core/text.h"
#include "oracles/ops/ops.h"
#include "oracles/rules/budgets.h"
#include "oracles/rules/rule_judge.h"
#include "oracles/score/tally.h"
#include "reports/model/finding.h"
#include "reports/model/gate_verdict.h"

namespace ulpscope {

struct Coverage {
  InputKind kind = InputKind::Sampled;
  /// LO:HI for each operand that was restricted.
  std::vector<std::string> ranges;
  /// Equal for equal inputs. That of a shard ends in "/I/N".
  std::string inputSet;
  /// What was done to the values of an inputs file, if anything.
  std::string note;

  bool isShard() const { return inputSet.find('/') != std::string::npos; }
  /// If not, a maximum is a lower bound.
  bool isExhaustive() const { return kind == InputKind::Exhaustive && !isShard(); }
};

/// What a tally lacks, because the file that it comes from did not keep it.
struct Omissions {
  /// A bin holds both regions, and an input counts each time that it was drawn.
  bool isPooled = false;
  /// Its bins have no witnesses, and the first has the digest of them all.
  bool isBrief = false;
};

struct Result {
  Cell cell;
  Outcome outcome;
  Coverage coverage;
  Tally tally;
  /// The run that measured it, if `--reuse` took it from the store; otherwise 0.
  int64_t reusedFrom = 0;
  Omissions omits;
  /// Of a baseline's cell: results on the same inputs that came before this one, and are better somewhere.
  std::vector<Result> earlierBests;

  /// A brief tally has them only where they depend on the kernel.
  bool hasBinCounts() const { return !omits.isBrief || tally.undecided + tally.declined != 0; }
  /// Gives a brief tally, which has its profile, the digest of all its bins.
  void setBriefDigest(uint64_t digest) {
    std::vector<Bin> bins = tally.profile.bins();
    if (!bins.empty())
      bins[0].digest = digest;
    tally.profile = bins;
  }
};

/// Whether each wrong result is a fault, however small its error: so it is for a discrete one, and for an op of arith.
inline bool countsWrong(const Cell &cell) {
  const Op *op = opNamed(cell.meaning.op);
  return !cell.signature.result->isFloat() || (op != nullptr && op->isCorrectlyRounded);
}

/// What a gate asks of each cell, apart from any baseline.
struct GateTerms {
  std::string contract;
  std::string budgetsPath;
  std::string budgetsText;
  FlagBudget limits;
  bool isStrict = false;
  /// What `--samples` was.
  uint64_t samples = 0;

  /// The ops that were selected by name.
  std::vector<std::string> namedOps;
  /// Selected cells that have no input, and so no result.
  std::vector<CellName> withoutInputs;
};

/// With the results, all that a gate's verdict follows from.
struct GateEvidence {
  GateTerms terms;
  /// One for each result.
  std::vector<Judgement> judgements;
};

/// The command that made a run.
enum class RunKind : uint8_t { Run, Gate, Fuzz };
constexpr std::array runKindNames{"run", "gate", "fuzz"};

inline std::string runKindName(RunKind kind) { return runKindNames.at(static_cast<size_t>(kind)); }
inline RunKind parseRunKind(std::string_view name) { return parseName<RunKind>(runKindNames, "command", name); }

/// Flags by name, with each value that they were given.
using FlagValues = std::vector<std::pair<std::string, std::vector<std::string>>>;

inline void hideCommandValues(FlagValues &flags) {
  for (auto &[flag, values] : flags)
    if (flag == "command")
      std::ranges::transform(values, values.begin(), withoutValues);
}

/// What tells whether two runs measured the same.
struct CellInputs {
  CellName cell;
  /// As `lastingFlagsOf` gives them.
  std::vector<std::string> options;
  /// As in `Coverage`.
  std::string inputSet;
};

struct Run {
  int64_t id = 0;
  std::string label;
  RunKind kind = RunKind::Run;
  std::string started;
  bool complete = false;
  /// Of a gate.
  std::optional<bool> passed;
  Environment environment;
  /// The flags that chose its cells and inputs.
  FlagValues selection;
  /// Identifies the cells and their inputs.
  std::string plan;
  size_t planned = 0;
  size_t shard = 0;
  size_t shards = 1;
  std::vector<Result> results;
  /// Of `fuzz`.
  std::vector<Finding> findings;
  /// Of a gate that is being stored: the name that `--baseline` gave.
  std::string baseline;
  /// When a person last accepted it; otherwise empty.
  std::string accepted;
  /// Of a gate.
  std::optional<GateVerdict> verdict;
  /// Of a shard of a gate.
  std::optional<GateEvidence> evidence;
  /// The baseline file that it was read from, if it was.
  std::string file;

  /// A gate that failed, and that nobody has accepted.
  bool isRejected() const { return passed == false && accepted.empty(); }

  /// "run 3 (nightly)".
  std::string title() const {
    const std::string name = file.empty() ? "run " + std::to_string(id) : file;
    return label.empty() ? name : name + " (" + label + ")";
  }
};

inline std::vector<CellName> cellNamesOf(const Run &run) {
  std::vector<CellName> names;
  names.reserve(run.results.size());
  for (const Result &result : run.results)
    names.push_back(result.cell.name());
  return names;
}

/// Those that its outside code was given, each once.
inline std::vector<std::string> givenNamesOf(const Run &run) {
  std::vector<std::string> names;
  for (const Result &result : run.results)
    if (const std::string name = result.cell.name().givenName(); !name.empty() && !contains(names, name))
      names.push_back(name);
  return names;
}

inline std::vector<std::pair<Cell, Outcome>> outcomesOf(const Run &run) {
  std::vector<std::pair<Cell, Outcome>> outcomes;
  outcomes.reserve(run.results.size());
  for (const Result &result : run.results)
    outcomes.emplace_back(result.cell, result.outcome);
  return outcomes;
}

} // namespace ulpscope
