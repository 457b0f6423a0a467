// What `check` says of a whole program.
#pragma once

#include "core/cell.h"
#include "oracles/meaning/printed_values.h"
#include "oracles/reference/measure.h"

namespace ulpscope {

/// An op whose result was wrong for the operands that it got, at the first time that it was.
struct OpFinding {
  /// Empty if no op is at fault, and the program still printed what its ops do not give.
  std::string op;
  /// "test.mlir:9:8".
  std::string place;
  std::vector<std::string> operands;
  /// The same, for a person.
  std::vector<std::string> decimals;
  const Format *type = nullptr;
  Bits got = 0;
  Verdict verdict;
  /// How many of its results were wrong, and how many it gave.
  uint64_t count = 0;
  uint64_t results = 0;
  std::string command;
};

/// The program under one lowering.
struct CheckedRun {
  Cell cell;
  Outcome outcome;
  std::vector<Bits> printed;
  /// In the order in which they happened.
  std::vector<OpFinding> findings;
  /// The largest error of any op, for its own operands.
  double worstUlp = 0;
  bool isCorrectlyRounded = false;
};

struct ProgramCheck {
  std::string path;
  /// Those of the loop program.
  std::vector<std::string> places;
  std::vector<PrintedValue> meaning;
  Reading reading = Reading::Reals;
  std::vector<CheckedRun> runs;

  bool passed() const {
    return std::ranges::none_of(
        runs, [](const CheckedRun &run) { return !run.findings.empty() || run.outcome.status == Status::Failed; });
  }
};

/// In steps of its type; infinite for a special mismatch or a wrong integer.
inline double distanceOf(const Format &type, Bits got, Bits want) {
  got &= type.mask();
  if (canonical(type, got) == canonical(type, want))
    return 0;
  return !type.isFloat() || specialMismatch(type, got, want) ? INFINITY
                                                             : static_cast<double>(stepsBetween(type, got, want));
}

} // namespace ulpscope
