// Judges each op of a running program, for the operands that it got.
#pragma once

#include "drivers/kernels/whole_program.h"
#include "oracles/reference/reference.h"
#include "reports/model/program_check.h"

namespace ulpscope {

class OpWatcher {
public:
  /// `cell` has the lowering. With no `maxUlp`, a result must have half of its bits right.
  OpWatcher(const WholeProgram &program, const Cell &cell, std::optional<double> maxUlp, Activity activity);

  /// The next word that the probed program reports. False if it should stop there.
  bool take(Bits word);
  /// Once it has ended: gives the run its findings and its figures.
  void conclude(CheckedRun &run);

  const StepResults &results() const { return observed; }

  /// For a program that would not end well.
  bool stopsAtFault = false;

private:
  /// The results of one op that are judged alike, which is one for each lane.
  struct Watched {
    const Probe *probe = nullptr;
    /// One of those registers.
    size_t result = 0;
    std::shared_ptr<Reference> reference;
    // Those that wait to be judged.
    std::vector<Input> inputs;
    std::vector<Bits> got;
    std::vector<uint64_t> times;

    OpFinding finding;
    uint64_t firstWrong = UINT64_MAX;
  };

  void note(size_t probe);
  void judgeWaiting(Watched &watched);
  void describe(Watched &watched, const Input &input, Bits got, const Verdict &verdict) const;

  const WholeProgram &program;
  const Cell &cell;
  std::optional<double> maxUlp;
  Activity activity;
  std::vector<Watched> watched;
  /// For each register, the one of `watched` that it is a result of.
  std::vector<size_t> watchedAs;
  /// The report in hand, and then its values by their registers.
  std::vector<Bits> words;
  std::vector<Bits> registers;
  StepResults observed;
  uint64_t time = 0;
  double worstUlp = 0;
  bool anyMisrounded = false;
  bool hasFault = false;
};

} // namespace ulpscope
