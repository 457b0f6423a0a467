// Questions about single cells, answered by workers that keep their kernels compiled. `eval`, `explain`, `repro`, the
// shell and the server all ask through this.
#pragma once

#include "harness/inspect/reproducer.h"
#include "harness/workers/process_pool.h"
#include "reports/model/answers.h"
#include "reports/model/run.h"

namespace ulpscope {

/// One value for each operand; those that `--constant` fixes may be left out.
Input inputFor(const Cell &cell, std::vector<std::string> values);

class Workbench {
public:
  explicit Workbench(PoolOptions options);
  Workbench(const Workbench &) = delete;
  Workbench &operator=(const Workbench &) = delete;
  ~Workbench();

  std::vector<Evaluation> evaluate(const std::vector<Cell> &cells, const std::vector<std::string> &values);
  Listing lowered(const Cell &cell);
  Explanation explain(const Cell &entry, const std::vector<std::string> &values);
  /// Into a range of the one operand, or of each part of a complex first operand.
  Zoom zoom(const Cell &cell, const std::vector<std::string> &ranges);
  /// `lanes` fill the kernel's vector.
  Reproducer reproduce(const Cell &entry, const std::vector<Input> &lanes, size_t lane, std::optional<double> maxUlp);
  /// Every input of the ranges if they are at most 2^24, or else edge cases and samples.
  Run sweep(const std::vector<Cell> &cells, const std::vector<std::string> &ranges);

private:
  /// The cell itself, unless it is a norm, which no one step gives. Then that of the part which is further off.
  Cell partAtFault(const Cell &cell, const Input &input);

  class Pool;

  std::unique_ptr<Pool> pool;
};

} // namespace ulpscope
