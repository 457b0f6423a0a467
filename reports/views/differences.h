// Where two cells give different bits, and which of them the reference favours.
#pragma once

#include "reports/model/run.h"

namespace ulpscope {

enum class Side : uint8_t { A, B, Neither };

struct Disagreement {
  /// As between a NaN and a number.
  static constexpr uint64_t unordered = UINT64_MAX;

  uint64_t steps = 0;
  Input input{};
  /// Of an entry that is one part, only that.
  std::array<Number, 2> got{};
  /// Nothing if the input has no certain answer.
  std::optional<Number> want;
  Side favoured = Side::Neither;
};

/// Like a tally, it merges in any order.
struct Differences {
  uint64_t inputs = 0;
  /// By `Side`.
  std::array<uint64_t, 3> favours{};
  /// A few, the widest first.
  std::vector<Disagreement> widest;

  uint64_t different() const { return favours[0] + favours[1] + favours[2]; }
  void add(const Disagreement &next);
  void merge(const Differences &other);
};

struct CellPair {
  std::array<Cell, 2> cells;
  std::array<Outcome, 2> outcomes;
  Coverage coverage;
  Differences differences;
  /// False if the two are different formulas, and nothing says which is meant.
  bool hasMeaning = true;

  void forgetMeaning();
  bool measured() const { return outcomes[0].measured() && outcomes[1].measured(); }
};

/// `sides` are as the user named them.
std::string differencesText(const std::vector<CellPair> &pairs, const std::vector<std::string> &sides);
std::string differencesJsonText(const std::vector<CellPair> &pairs);

} // namespace ulpscope
