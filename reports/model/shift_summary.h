// The many shifts of a cell, as one sentence for each kind of fault.
#pragma once

#include "reports/model/compare.h"

namespace ulpscope {

struct ShiftSummary {
  /// "4565 more inputs give NaN where a number is right, all with x negative".
  std::string sentence;
  /// An input that shows it, as near to everyday values as any that is stored.
  std::optional<Witness> example;
};

/// `Neither` is for faults that are set beside no other run.
enum class Direction : uint8_t { Worse, Better, Neither };

/// The gravest first. `shownBy` is the result that has the faults: the new one if they are for the worse.
std::vector<ShiftSummary> summarise(const std::vector<Change::Shift> &shifts, const Result &shownBy,
                                    Direction direction);
/// All of a cell's mismatches of one kind. The sentence is empty if it has none.
ShiftSummary summariseMismatches(const Result &result, Special special);
/// Those of them that break a rule.
ShiftSummary summariseMismatches(const Result &result, Special special, const Occurrences &breaking);

} // namespace ulpscope
