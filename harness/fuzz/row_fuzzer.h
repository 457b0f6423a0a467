// Hunts gross faults in functions of rows.
#pragma once

#include "harness/fuzz/fuzzer.h"
#include "harness/plan/request.h"
#include "reports/model/finding.h"

namespace ulpscope {

struct RowFuzzing {
  std::optional<double> maxUlp;
  /// By default, half of the bits.
  std::optional<double> maxScaled;
  std::optional<uint64_t> trials;
  std::optional<double> seconds;
};

/// A trial is one cell on the rows of one seed. With neither bound, each cell has one. It adds to the trials and the
/// outcomes of `outcome`.
std::vector<Finding> fuzzRows(const std::vector<Cell> &cells, const Request &request, const RowFuzzing &terms,
                              FuzzOutcome &outcome);

} // namespace ulpscope
