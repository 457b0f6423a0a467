// The baseline that a label or a relative name stands for. docs/baselines.md gives the rules.
#pragma once

#include "reports/store/store.h"

namespace ulpscope {

/// What a baseline is wanted for.
struct BaselineUse {
  /// The new cells.
  std::vector<CellInputs> cells;
  /// As in `CompareOptions`.
  std::string against;
  /// False where `previous` means the runs before the newest, whatever gates have done with that name.
  bool isForGate = true;
  /// If not 0, the baseline is the one that this gate was held to, whatever has happened since.
  int64_t asOfGate = 0;
};

BaselineUse useFor(const Run &now);

/// An id or a file is taken as it is. Any other name gives the newest run that has moved its baseline for these cells,
/// with each of them as the baseline holds it.
Run loadBaseline(const std::filesystem::path &store, const std::string &name, const BaselineUse &use);

/// Whether a gate has had this label, or been held to it.
bool isGated(Store &store, const std::string &label);
/// The labels whose baseline becomes this run when it is accepted.
std::vector<std::string> labelsMovedBy(Store &store, const Run &run);

} // namespace ulpscope
