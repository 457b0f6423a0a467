// How each cell fared in a gate. It holds all that its reports show, so it is stored with the run.
#pragma once

#include "core/cell.h"

#include <algorithm>
#include <optional>

namespace ulpscope {

/// An input that shows a failure.
struct GateExample {
  std::vector<std::string> operands;
  std::string got;
  /// Empty if the input is undecided or poison.
  std::string want;
  /// All of those, for a person.
  std::string description;
  std::string command;

  bool operator==(const GateExample &) const = default;
};

struct GateFailure {
  std::string what;
  std::optional<GateExample> example;
  /// It comes of the baseline, so only `ulpscope accept` excuses it.
  bool isRegression = false;

  bool operator==(const GateFailure &) const = default;
};

struct GateCase {
  enum class State : uint8_t { Failed, Known, NowPasses, NotCovered, Passed, Unsupported };

  CellName cell;
  State state = State::Passed;
  /// Its largest error, or else its status.
  std::string figure;
  std::vector<GateFailure> failures;
  /// The reason for a known failure, or what a pass does not vouch for.
  std::string note;

  bool operator==(const GateCase &) const = default;
};

struct GateVerdict {
  /// One for each selected cell.
  std::vector<GateCase> cases;
  /// Faults of the gate as a whole.
  std::vector<std::string> faults;
  uint64_t judgedInputs = 0;
  /// Those that were tried and not judged: skipped, exempt or under no rule.
  uint64_t leftOutInputs = 0;
  /// The baseline's title; empty if there is none.
  std::string baseline;
  /// What has changed since then, in the environment and the selection.
  std::vector<std::string> differences;
  /// The command that accepts the regressions, if there are any.
  std::string acceptCommand;
  /// The command that lists them binade by binade.
  std::string compareCommand;

  size_t count(GateCase::State state) const { return std::ranges::count(cases, state, &GateCase::state); }
  bool passed() const { return faults.empty() && count(GateCase::State::Failed) == 0; }
};

} // namespace ulpscope
