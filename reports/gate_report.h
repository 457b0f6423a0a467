// How each cell fared in a gate, as text, Markdown, JUnit XML and JSON.
#pragma once

#include "reports/run.h"

namespace ulpscope {

struct GateFailure {
  std::string what;
  std::optional<Witness> witness;
};

struct GateCase {
  enum class State : uint8_t { Failed, Known, NowPasses, NotCovered, Passed, Unsupported };

  const Result *result = nullptr;
  State state = State::Passed;
  std::vector<GateFailure> failures;
  /// The reason for a known failure, or what was not covered.
  std::string note;
};

/// It points into the run, which must outlive it.
struct GateReport {
  const Run &run;
  std::vector<GateCase> cases;
  /// Faults of the gate as a whole.
  std::vector<std::string> faults;
  uint64_t judgedInputs = 0;

  size_t count(GateCase::State state) const { return std::ranges::count(cases, state, &GateCase::state); }
  bool passed() const { return faults.empty() && count(GateCase::State::Failed) == 0; }

  std::string text() const;
  std::string markdown() const;
  std::string junit() const;
  Json json() const;
};

} // namespace ulpscope
