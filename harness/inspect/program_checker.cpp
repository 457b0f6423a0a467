#include "harness/inspect/program_checker.h"

#include "core/text.h"
#include "drivers/cpu/program_run.h"
#include "harness/inspect/op_watcher.h"
#include "harness/workers/workers.h"
#include "oracles/meaning/kernel_meaning.h"
#include "oracles/meaning/loop_runner.h"

#include <set>

namespace ulpscope {

// NOLINTBEGIN(misc-use-internal-linkage): cereal looks in the namespace of each type.
ULPSCOPE_MESSAGE(Probe, op, place, operands, results, fastmath, vector, callsLibm)
ULPSCOPE_MESSAGE(WholeProgram, text, loops, probedText, probes)
ULPSCOPE_MESSAGE(PrintedValue, place, type, bits)
ULPSCOPE_MESSAGE(OpFinding, op, place, operands, decimals, type, got, verdict, count, results, command)
ULPSCOPE_MESSAGE(CheckedRun, cell, outcome, printed, findings, worstUlp, isCorrectlyRounded)
// NOLINTEND(misc-use-internal-linkage)

namespace {

using Printed = std::vector<PrintedValue>;

WholeProgram programIn(const KernelFile &file) {
  const auto reply = isolated([&](Workspace &workspace) { return readWholeProgram(workspace.compiler, file); });
  if (reply.stop)
    throw UserError("{}:1: MLIR cannot read this file: {}", file.path, reply.stop->reason);
  return reply.value;
}

bool roundsOnPurpose(const LoopProgram &loops, const Printed &printed) {
  std::set<const Format *> types;
  for (const PrintedValue &value : printed)
    types.insert(value.type);
  const auto asksForSteps = [&](const Format *type) { return defaultReading(loops.steps, *type) == Reading::Stepwise; };
  return std::ranges::any_of(types, asksForSteps);
}

class Checker {
public:
  Checker(const WholeProgram &program, const ProgramCheck &check, std::optional<double> maxUlp)
      : program(program), check(check), maxUlp(maxUlp) {}

  /// Runs it again with its ops in sight.
  CheckedRun watch(CheckedRun run, Workspace &workspace) const {
    OpWatcher watcher(program, run.cell, maxUlp, workspace.activity);
    watcher.stopsAtFault = !run.outcome.measured();
    runProbedProgram(workspace.compiler, run.cell, program.probedText, [&](Bits word) { return watcher.take(word); });
    watcher.conclude(run);
    if (!run.findings.empty() || !run.outcome.measured())
      return run;
    try {
      holdTo(printedStepwise(program.loops, watcher.results(), workspace.activity), run);
    } catch (const CannotRun &stop) {
      throw CellStop(Status::Failed, stop.what());
    }
    return run;
  }

private:
  /// `explained` is what follows from the results of the ops. A value that is far from it, and from the meaning too,
  /// has been changed by the passes in some other way.
  void holdTo(const Printed &explained, CheckedRun &run) const {
    if (explained.size() != run.printed.size() && check.meaning.size() != run.printed.size())
      throw CellStop(Status::Failed, fmt::format("it prints {}, where the program has {}",
                                                 counted(run.printed.size(), "value"), explained.size()));
    const auto distanceFrom = [&](const Printed &values, size_t i) {
      const std::optional<Bits> want = values.size() == run.printed.size() ? values[i].bits : std::nullopt;
      return want ? std::optional(distanceOf(*values[i].type, run.printed[i], *want)) : std::nullopt;
    };
    run.isCorrectlyRounded &= explained.size() == run.printed.size();
    for (size_t i = 0; i < run.printed.size() && explained.size() == run.printed.size(); ++i) {
      const auto &[place, type, want] = explained[i];
      const double distance = distanceFrom(explained, i).value_or(0);
      run.isCorrectlyRounded &= distance == 0;
      const double limit = type->isFloat() ? std::max(halfOfBits(*type), maxUlp.value_or(0)) : 0;
      if (distance <= limit || distanceFrom(check.meaning, i).value_or(INFINITY) <= limit)
        continue;
      // Fast-math flags allow another order, and this value depends on the order.
      if (const std::optional<Bits> meant = meaningAt(i);
          hasFastmath() && meant && distanceOf(*type, want.value_or(0), *meant) > limit)
        continue;
      const Bits got = run.printed[i] & type->mask();
      if (run.findings.empty())
        run.findings.push_back({.place = check.places[place],
                                .type = type,
                                .got = got,
                                .verdict = {.want = want.value_or(0)},
                                .results = explained.size()});
      ++run.findings[0].count;
    }
  }

  std::optional<Bits> meaningAt(size_t value) const {
    return value < check.meaning.size() ? check.meaning[value].bits : std::nullopt;
  }

  bool hasFastmath() const {
    return std::ranges::any_of(program.probes, [](const Probe &probe) { return !probe.fastmath.empty(); });
  }

  const WholeProgram &program;
  const ProgramCheck &check;
  std::optional<double> maxUlp;
};

} // namespace

ProgramCheck checkProgram(const KernelFile &file, const std::vector<Cell> &cells, std::optional<double> maxUlp,
                          const PoolOptions &options) {
  const WholeProgram program = programIn(file);
  // First, since it shows that the program ends, and keeps within its memory.
  const Printed stepwise = printedStepwise(program.loops, {}, {});
  const std::optional<Printed> overReals =
      roundsOnPurpose(program.loops, stepwise) ? std::nullopt : printedOverReals(program.loops);
  ProgramCheck check{file.path, program.loops.places, overReals.value_or(stepwise),
                     overReals ? Reading::Reals : Reading::Stepwise};

  const auto asWritten = [&](const Cell &cell, Workspace &workspace) {
    const ProgramRun run = runWholeProgram(workspace.compiler, cell, program.text);
    return CheckedRun{.cell = cell, .outcome = {.addedPasses = run.addedPasses}, .printed = run.printed};
  };
  const std::vector<Reply<CheckedRun>> plain = WorkerPool<Cell, CheckedRun>(asWritten, options).askAll(cells);
  std::vector<size_t> ran;
  for (size_t i = 0; i < cells.size(); ++i) {
    const std::optional<Outcome> &stop = plain[i].stop;
    check.runs.push_back(stop ? CheckedRun{cells[i], *stop} : plain[i].value);
    // A wrong op may be why it has crashed, or has not ended.
    if (!stop || stop->status == Status::Failed)
      ran.push_back(i);
  }

  const Checker checker(program, check, maxUlp);
  const auto watch = [&](size_t i, Workspace &workspace) { return checker.watch(check.runs[i], workspace); };
  const std::vector<Reply<CheckedRun>> watched = WorkerPool<size_t, CheckedRun>(watch, options).askAll(ran);
  for (size_t i = 0; i < ran.size(); ++i) {
    CheckedRun &run = check.runs[ran[i]];
    const std::optional<Outcome> &stop = watched[i].stop;
    if (!stop)
      run = watched[i].value;
    else if (run.outcome.measured())
      run.outcome = {Status::Failed, "its ops cannot be watched: " + firstLine(stop->reason)};
  }
  return check;
}

} // namespace ulpscope
