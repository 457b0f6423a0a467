// Values and ranges as users type and read them.
#pragma once

#include "core/error.h"
#include "core/format.h"

#include <optional>
#include <string>

namespace ulpscope {

/// A value that is well written, and that its format has nothing for, such as a NaN in f4E2M1FN.
class Inexpressible : public UserError {
public:
  Inexpressible(const Format &format, std::string_view text)
      : UserError("{} has no value for '{}'", format.name, text) {}
};

/// Reads a decimal, a hex float, `inf`, `nan` or `bits:HEX`, and rounds it once into the format. A negative number
/// stands for the unsigned integer with the same bits, as it does in MLIR.
Bits parseValue(const Format &format, std::string_view text);

/// A hex float, `inf`, `-inf`, `nan`, a decimal integer, `true` or `false`.
std::string valueText(const Format &format, Bits bits);
/// As `valueText`, but a NaN keeps its sign and payload, so that `parseValue` gives the same bits back.
std::string exactValueText(const Format &format, Bits bits);
/// The shortest decimal that reads back as the same value.
std::string decimalText(const Format &format, Bits bits);
using ValueText = std::string (*)(const Format &format, Bits bits);
/// One for each whole operand, or the name of a row.
std::vector<std::string> operandTexts(const Signature &signature, const Input &input, ValueText text = exactValueText);
Input parseOperands(const Signature &signature, const std::vector<std::string> &texts);

/// The values from `low` to `high`, both included, in the order of `Format::rank`. A range of unsigned integers may
/// wrap around from the largest to 0, as `-5:5` does.
struct Range {
  Bits low = 0;
  Bits high = 0;

  bool wraps(const Format &format) const { return format.isUnsigned() && low > high; }
  bool contains(const Format &format, Bits bits) const {
    if (wraps(format))
      return low <= bits || bits <= high;
    return format.rank(low) <= format.rank(bits) && format.rank(bits) <= format.rank(high);
  }
  bool operator==(const Range &) const = default;
};

/// The range itself, or the two ends of one that wraps, in ascending order.
std::vector<Range> unwrapped(const Format &format, const Range &range);

/// A range for each of the first operands. The others may have any value.
using Box = std::vector<Range>;

bool isInside(const Signature &signature, const Box &box, const Input &input);

/// Reads `LO:HI`. Nothing if it lies wholly beyond the format, or between zero and its smallest value.
std::optional<Range> parseRange(const Format &format, std::string_view text);
/// The same, but an end may be `nan` or `-nan`, which takes in all the NaNs of that sign.
std::optional<Range> parseRangeWithNaNs(const Format &format, std::string_view text);
std::string rangeText(const Format &format, const Range &range);
/// Every bit pattern of the format.
Range wholeRange(const Format &format);

/// Reads a whole number within bounds, in decimal or as `2^N`. `what` names it in the error.
uint64_t parseCount(std::string_view what, std::string_view text, uint64_t least, uint64_t most);
/// Reads a finite number that is not negative.
double parseAmount(std::string_view what, std::string_view text);

} // namespace ulpscope
