// What changed between two runs, cell by cell and binade by binade.
#pragma once

#include "reports/model/run.h"

namespace ulpscope {

/// In ULP.
constexpr double defaultTolerance = 0.5;

struct Change {
  enum class Verdict : uint8_t { Regressed, Improved, Changed, Added, Removed, Incomparable };

  /// One thing that got worse or better.
  struct Shift {
    /// `Mismatch` is a special one, or a wrong boolean or integer. `Lost` inputs no longer have a result.
    enum class Kind : uint8_t { Error, Mismatch, Lost };

    Kind kind = Kind::Error;
    /// None if only the cell as a whole is known to have shifted.
    std::optional<uint64_t> bin;
    /// None if it may be either.
    std::optional<Region> region;
    std::string text;
    /// A stored input that shows it: from the new run if it got worse, from the old one if better.
    std::optional<Witness> witness;
    /// By what factor the error grew or shrank; the largest for anything else.
    double size = DBL_MAX;
    /// Of a special mismatch.
    std::optional<Special> special;
    /// For a count, by how much it changed. For an error, how many inputs the bin has; 0 if that is not known.
    uint64_t inputs = 0;
    bool isCount = false;
    /// Only an earlier figure of the baseline shows it.
    bool isSinceBest = false;
  };

  Verdict verdict = Verdict::Changed;
  /// Null where the run lacks the cell.
  const Result *old = nullptr;
  const Result *now = nullptr;
  /// The largest first.
  std::vector<Shift> worse;
  std::vector<Shift> better;
  std::vector<uint64_t> changedBins;
  /// Why it is incomparable, or how its status changed.
  std::string note;

  const Result &either() const { return now != nullptr ? *now : *old; }
};

const char *verdictName(Change::Verdict verdict);

/// One line for each name whose value differs, as in "mlir: 19.1.7 → 22.1.8".
std::vector<std::string> differences(const Environment &old, const Environment &now);

struct CompareOptions {
  double tolerance = defaultTolerance;
  /// If not empty, each new cell is paired with the old cell of this lowering, or of this given name.
  std::string against;
};

/// Nothing if the cell did not change. It points to both results.
std::optional<Change> compareCell(const Result &old, const Result &now, double tolerance);

/// Pairs the cells of a new run with those of an old one.
class Pairing {
public:
  Pairing(const std::vector<CellName> &old, std::string against);
  /// The place of the old cell.
  std::optional<size_t> partnerOf(const CellName &cell) const;

private:
  std::string against;
  std::map<std::string, size_t> places;
};

/// It points into the runs, which must outlive it.
struct Comparison {
  const Run &old;
  const Run &now;
  CompareOptions options;
  /// Regressions first. A cell with the same bits in both runs has none.
  std::vector<Change> changes;
  /// Cells that were judged, with or without a change.
  size_t compared = 0;
  /// Between the options and environments.
  std::vector<std::string> differences;

  Comparison(const Run &old, const Run &now, const CompareOptions &options = {});
  size_t count(Change::Verdict verdict) const { return std::ranges::count(changes, verdict, &Change::verdict); }
};

/// Where nothing was comparable: "--against libm would pair them", or empty if no lowering of the old run would.
std::string pairingAdvice(const Comparison &comparison);

/// "in 0x1p-1:0x1.fffffep-1: ULP 0.5 → 3".
std::string shiftText(const Result &result, const Change::Shift &shift);

} // namespace ulpscope
