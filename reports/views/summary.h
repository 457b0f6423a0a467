// A run as tables that a person reads, and as CSV.
#pragma once

#include "reports/files/table.h"
#include "reports/model/figure_text.h"
#include "reports/model/run.h"

namespace ulpscope {

/// Rounded up to three digits, for where a figure must not look smaller than it is. It stops at 1e300.
std::string figureAbove(double ulp);
/// A lower bound is marked, and rounded down so that it stays one.
std::string maximumText(const Result &result, double ulp, int digits);

/// "3 spurious_nan, 1 zero_sign".
std::string specialsText(const Tally &tally);
/// The example of the first kind of special mismatch that there is.
std::optional<Witness> firstSpecial(const Tally &tally);
/// A cell's figure on normal numbers, and beside it any other trouble, as in "≥ 4.7 ≈, subnormal ≥ 6e+06 ! NaN"; or
/// else its status. `unit` follows that figure.
std::string headline(const Result &result, int digits = 6, const char *unit = "");
/// "x = 0.66 (0x1.51eb86p-1)".
std::string inputText(const Signature &signature, const Input &input);
/// "x = 0.66 (0x1.51eb86p-1): got 0x1p-1, want 0x1.000002p-1".
std::string witnessText(const Signature &signature, const Witness &witness);
/// "spirv", or "spirv:lavapipe" on a device that is not the first to be shown with it.
std::string columnName(const Cell &cell, const std::vector<Result> &results);

std::string detailsText(const Run &run);
/// Each cell in detail if they are few, otherwise a matrix for each type; then any findings.
std::string summaryText(const Run &run);
constexpr double defaultTrustedUlp = 4;
/// With each cell's trusted range for this bound.
std::string summaryMarkdown(const Run &run, double trustedUlp);
std::string summaryCsv(const Run &run);

/// As `witnessText`, where nothing is wanted.
std::string unjudgedText(const Signature &signature, const Witness &witness);
/// Of a tally's skipped inputs: how many there are of each kind, as in "3 undecided".
std::vector<std::string> skippedTexts(const Tally &tally);

constexpr const char *poisonText =
    "a step of the kernel is poison, as is a cast to an integer that cannot hold the value";

} // namespace ulpscope
