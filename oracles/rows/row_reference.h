// Says how far off the results of a row are: quickly where pairs of doubles settle that, and else by MPFR.
#pragma once

#include "core/activity.h"
#include "core/cell.h"
#include "oracles/reference/reference.h"
#include "oracles/rows/row_errors.h"
#include "oracles/rows/sensitivity.h"

namespace ulpscope {

/// The errors that it gives last until it is asked again.
class RowReference {
public:
  explicit RowReference(Cell given, OracleMode mode = OracleMode::Auto, Activity activity = {});
  RowReference(const RowReference &) = delete;
  RowReference &operator=(const RowReference &) = delete;
  ~RowReference();

  const Signature &signature() const { return cell.signature; }

  /// At most `rowsAtOnce` rows of one length, which must last while they are asked about. Throws `UserError`.
  void load(std::span<const RowValues> given);
  /// Of one of those. Null unless each `want` is certain; a figure may still be in doubt.
  const RowErrors *quickErrors(size_t row, std::span<const Bits> got);
  const RowErrors &exactErrors(size_t row, std::span<const Bits> got);

  /// How many rows have gone to MPFR.
  uint64_t exactRows() const { return exactCount; }

private:
  struct OfLength;

  void begin(std::span<const Bits> got);
  void leaveOutOpenAnswers(const RowValues &row);

  Cell cell;
  bool isQuick;
  Activity activity;
  std::unique_ptr<OfLength> ofLength;
  std::span<const RowValues> rows;
  bool hasSlopes = false;
  RowErrors errors;
  RowScale scale;
  uint64_t exactCount = 0;
};

} // namespace ulpscope
