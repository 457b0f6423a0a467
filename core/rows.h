// Rows of values: how one is named, written and binned.
#pragma once

#include "core/format.h"

#include <optional>
#include <string>
#include <vector>

namespace ulpscope {

/// Stored profiles depend on their order.
enum class RowFamily : uint8_t {
  Normal,
  Uniform,
  Constant,
  Outlier,
  LargeMean,
  Cancelling,
  Sorted,
  Huge,
  Tiny,
  Infinite,
  NaN,
  Masked,
  Largest,
  Subnormal,
  File
};
inline constexpr std::array rowFamilyNames{"normal",     "uniform", "constant", "outlier",   "large-mean",
                                           "cancelling", "sorted",  "huge",     "tiny",      "infinite",
                                           "nan",        "masked",  "largest",  "subnormal", "file"};

RowFamily parseRowFamily(std::string_view name);

/// What a row is made from. It stands for the row wherever an `Input` does.
struct RowName {
  RowFamily family = RowFamily::Normal;
  uint64_t length = 0;
  /// Which row of its family and length, or of its file.
  uint64_t number = 0;

  static RowName of(const Input &input);
  /// Nothing if the text does not begin with a family and a colon.
  static std::optional<RowName> parse(std::string_view text);

  Input input() const;
  /// "outlier:64:3".
  std::string text() const;
  /// Its place in a profile.
  uint32_t bin() const;
};

/// A profile has this many bins for each family: one for each power of two, and one for the lengths between.
constexpr uint32_t lengthBands = 32;

/// The least and the most length in a bin.
std::array<uint64_t, 2> lengthsOfBin(uint32_t bin);
/// "5 to 7".
std::string lengthsText(uint32_t bin);
/// "outlier rows of 5 to 7".
std::string rowBinLabel(uint32_t bin);

/// For each operand, its values.
using RowValues = std::vector<std::vector<Bits>>;

/// "1,0*62,-2", where `*62` repeats a value.
std::string rowText(const Format &format, const std::vector<Bits> &values);
std::vector<Bits> parseRow(const Format &format, std::string_view text);
/// One for each operand that is no scalar.
std::vector<std::string> rowTexts(const Signature &signature, const RowValues &values);

} // namespace ulpscope
