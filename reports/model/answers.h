// What is said of one cell at one input, or over one range.
#pragma once

#include "core/cell.h"
#include "oracles/diagnosis/cause.h"
#include "oracles/score/tally.h"

namespace ulpscope {

/// Then the evaluation's `got` and `want` are of one element, and its figures are the largest of any.
struct RowAnswer {
  /// As the user gave them.
  std::vector<std::string> operands;
  std::vector<Bits> got;
  std::vector<std::optional<Bits>> want;
  size_t element = 0;
  std::optional<double> scaled;
};

struct Evaluation {
  Cell cell;
  Outcome outcome;
  Input input{};
  // The rest is there if it was measured.
  Bits got = 0;
  Verdict verdict;
  bool undecided = false;
  bool isPoison = false;
  RowAnswer row;

  bool isJudged() const { return outcome.measured() && !verdict.skipped; }

  /// Orders results from right to worst.
  double badness() const {
    if (verdict.special)
      return INFINITY;
    return verdict.ulp.value_or(verdict.wrong ? 1 : 0);
  }
};

/// A step of a trace, as a person reads it.
struct ExplainedStep {
  std::string instruction;
  std::string value;
  /// For a float: its value if no step had rounded, and how many ULP that is away.
  std::string shadow;
  std::string ulp;
  bool matters = false;
  /// The user's own value that it comes of, and its place: "%sum at gelu.mlir:8".
  std::string source;
};

struct Explanation {
  Evaluation evaluation;
  std::vector<ExplainedStep> steps;
  /// Its `step` is one of `steps`.
  Cause cause;
  /// What the steps give, and if that is not what the compiled kernel gave, why.
  Bits traced = 0;
  std::string disagreement;
};

/// A lowered kernel.
struct Listing {
  Cell cell;
  Outcome outcome;
  std::string ir;
};

/// The worst input in one part of a range.
struct ZoomPoint {
  Witness witness;
  Verdict verdict;
  /// In the complex plane: which part it is, row by row from the lowest corner.
  size_t tile = 0;
};

struct Zoom {
  Cell cell;
  Outcome outcome;
  bool isExhaustive = false;
  uint64_t inputs = 0;
  std::vector<ZoomPoint> points;
  /// Into how many equal parts each range was cut.
  std::vector<size_t> parts;
};

} // namespace ulpscope
