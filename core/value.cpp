#include "core/value.h"

#include "core/big_float.h"
#include "core/complex_number.h"
#include "core/error.h"
#include "core/rows.h"
#include "core/text.h"

#include <charconv>
#include <optional>

namespace ulpscope {
namespace {

std::optional<uint64_t> readUnsigned(std::string_view text, int base) {
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

Bits parseBitPattern(const Format &format, std::string_view digits, std::string_view text) {
  const auto bits = readUnsigned(digits.substr(digits.starts_with("0x") ? 2 : 0), 16);
  if (bits && *bits > format.mask() && *bits >> ((8 * format.bytes()) - 1) <= 1)
    throw Inexpressible(format, text);
  if (!bits || *bits > format.mask())
    throw UserError("'{}' is not a bit pattern of {}: give at most {} hex digits", text, format.name,
                    format.bytes() * 2);
  return *bits;
}

Bits parseInteger(const Format &format, std::string_view digits, bool negative, std::string_view text) {
  const auto magnitude = digits.starts_with("0x") ? readUnsigned(digits.substr(2), 16) : readUnsigned(digits, 10);
  const Bits most = negative ? signedFormat(format).signBit() : wholeRange(format).high;
  if (!magnitude || *magnitude > most)
    throw UserError("'{}' is not an integer that fits {}", text, format.label());
  return (negative ? -*magnitude : *magnitude) & format.mask();
}

/// Nothing unless it is a plain decimal whose nearest double settles its rounding, as nearly all do.
std::optional<Bits> parseQuickly(const Format &format, std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || !std::isnormal(value) || !format.expresses(value))
    return std::nullopt;
  const Bits bits = std::bit_cast<Bits>(value);
  if (format.width == 64)
    return bits;
  const Bits inner = format.nearest(std::bit_cast<double>(bits - 1));
  return inner == format.nearest(std::bit_cast<double>(bits + 1)) ? std::optional(inner) : std::nullopt;
}

/// Rounded to odd.
BigFloat parseMagnitude(std::string digits, std::string_view text) {
  BigFloat number(128);
  if (digits == "nan")
    return number;
  if (digits == "inf" || digits == "infinity") {
    mpfr_set_inf(number.get(), 1);
    return number;
  }
  const bool hex = digits.starts_with("0x");
  if (hex && digits.find_first_of(".p") == std::string::npos)
    throw UserError("'{0}' could be a number or a bit pattern: write {0}p0 or bits:{1}", text, digits.substr(2));
  // C's suffix, where it cannot be a hex digit.
  if (digits.ends_with('f') && (!hex || mentions(digits, "p")))
    digits.pop_back();
  char *end = nullptr;
  const int ternary = mpfr_strtofr(number.get(), digits.c_str(), &end, hex ? 16 : 10, MPFR_RNDZ);
  if (digits.find_first_of("0123456789.") != 0 || end != digits.c_str() + digits.size() || mentions(digits, "@")) {
    if (hasImaginaryPart(digits) && digits.find_first_of("0123456789.") == 0)
      throw UserError("'{}' is complex, where a real value should be", text);
    if (mentions(digits, ","))
      throw UserError("'{}' is not a value: write a decimal point, and no comma", text);
    throw UserError("'{}' is not a value: write a decimal, a hex float such as 0x1.8p3, inf, nan or bits:HEX", text);
  }
  number.roundToOdd(ternary);
  return number;
}

Bits parseFloat(const Format &format, const std::string &digits, bool negative, std::string_view text) {
  const BigFloat magnitude = parseMagnitude(digits, text);
  const double roughly = mpfr_get_d(magnitude.get(), MPFR_RNDA);
  if (!format.expresses(negative ? -roughly : roughly))
    throw Inexpressible(format, text);
  const Bits bits = magnitude.nearest(format);
  return std::isnan(roughly) && !format.hasSign ? bits : format.withSign(bits, negative);
}

/// An end of a range.
struct End {
  Bits bits = 0;
  /// It was written as a number that is too large, or too small, for the format.
  bool overflowed = false;
  bool vanished = false;
  bool hasMinus = false;
};

/// For a format whose own overflow, or lack of a zero, would put an end in the wrong place.
End readClampedEnd(const Format &format, const std::string &text) {
  const Format &wide = findFormat("f64");
  const double value = wide.toDouble(parseValue(wide, text));
  const double largest = format.toDouble(format.largest());
  if (std::isnan(value))
    return {.bits = format.hasNaN() ? format.quietNaN() : format.withSign(format.largest(), std::signbit(value))};
  if (!format.hasSign && value <= 0)
    return {.bits = 0, .overflowed = true};
  const double halfUlp = std::ldexp(0.5, format.unitExponent(format.maxExponent()));
  if (std::abs(value) >= largest + halfUlp)
    return {.bits = format.withSign(format.largest(), value < 0), .overflowed = true};
  const Bits bits = parseValue(format, text);
  return {.bits = bits, .vanished = format.isZero(bits) && value != 0};
}

End readEnd(const Format &format, const std::string &text) {
  if (!format.isFloat() || mentions(text, "bits:"))
    return {.bits = parseValue(format, text), .hasMinus = mentions(text, "-")};
  if (!format.hasNaN() || !format.hasNegativeZero())
    return readClampedEnd(format, text);
  End end{.bits = parseValue(format, text)};
  const std::string significand = text.substr(0, text.find(mentions(text, "0x") ? 'p' : 'e'));
  const bool isName = mentions(text, "inf") || mentions(text, "nan");
  end.overflowed = !format.isFinite(end.bits) && !isName;
  end.vanished = format.isZero(end.bits) && significand.find_first_of("123456789abcde") != std::string::npos;
  return end;
}

std::array<End, 2> readEnds(const Format &format, std::string_view text) {
  const std::string lowered = lowerCase(trimmed(text));
  const std::string_view prefix = "bits:";
  const size_t colon = lowered.find(':', lowered.starts_with(prefix) ? prefix.size() : 0);
  if (colon == std::string::npos)
    throw UserError("'{}' is not a range: write LO:HI", text);
  if (lowered.ends_with('j'))
    throw UserError(
        "the range '{}' has a complex end: give one range for the real part, and then one for the imaginary part",
        text);
  return {readEnd(format, lowered.substr(0, colon)), readEnd(format, lowered.substr(colon + 1))};
}

std::optional<Range> rangeBetween(const Format &format, const End &low, const End &high, std::string_view text) {
  const Format &withSign = signedFormat(format);
  if (format.isUnsigned() && low.hasMinus && withSign.isNegative(low.bits) && !withSign.isNegative(high.bits)) {
    const Range range{low.bits, high.bits};
    return range == wholeRange(withSign) ? wholeRange(format) : range;
  }
  if (format.isUnsigned() && low.hasMinus && !high.hasMinus && withSign.isNegative(high.bits))
    throw UserError("the range '{}' has a signed end and an unsigned one: write 0:{} for all of {}", text,
                    format.mask(), format.label());
  if (format.rank(low.bits) > format.rank(high.bits))
    throw UserError("the range '{}' is empty: its low end is above its high end", text);
  if (low.bits == high.bits) {
    const bool isNaN = format.isFloat() && format.isNaN(low.bits);
    const bool beyond = isNaN ? low.overflowed || high.overflowed : low.overflowed && high.overflowed;
    if (beyond || (low.vanished && high.vanished))
      return std::nullopt;
  }
  return Range{low.bits, high.bits};
}

/// All the NaNs with the sign of this one.
Range nansLike(const Format &format, Bits nan) {
  if (!format.hasInfinity())
    return {nan, nan};
  const Bits first = format.overflow() + 1;
  if (format.isNegative(nan))
    return {format.mask(), first | format.signBit()};
  return {first, format.signBit() - 1};
}

} // namespace

Bits parseValue(const Format &format, std::string_view text) {
  if (const std::optional<Bits> bits = format.isFloat() ? parseQuickly(format, text) : std::nullopt)
    return *bits;
  const std::string lowered = lowerCase(trimmed(text));
  if (lowered.starts_with("bits:"))
    return parseBitPattern(format, std::string_view(lowered).substr(5), text);
  if (format.isBoolean()) {
    requireKnown("truth value", lowered, {"true", "false"});
    return lowered == "true" ? 1 : 0;
  }
  const bool negative = lowered.starts_with('-');
  const std::string digits = lowered.substr(negative || lowered.starts_with('+') ? 1 : 0);
  if (!format.isFloat())
    return parseInteger(format, digits, negative, text);
  return parseFloat(format, digits, negative, text);
}

std::string valueText(const Format &format, Bits bits) {
  if (format.isBoolean())
    return bits != 0 ? "true" : "false";
  if (format.isUnsigned())
    return std::to_string(bits);
  if (!format.isFloat())
    return std::to_string(format.toInteger(bits));
  if (format.isNaN(bits))
    return "nan";
  const double value = format.toDouble(bits);
  if (std::fpclassify(value) != FP_SUBNORMAL)
    return fmt::format("{:a}", value);
  // printf would give 0x0.0000000000001p-1022; the other types' subnormals read 0x1p-149.
  const std::string normal = fmt::format("{:a}", scaled(value, -std::ilogb(value)));
  return fmt::format("{}p{}", normal.substr(0, normal.find('p')), std::ilogb(value));
}

std::string exactValueText(const Format &format, Bits bits) {
  if (format.isFloat() && format.isNaN(bits) && bits != format.quietNaN())
    return fmt::format("bits:{:x}", bits);
  return valueText(format, bits);
}

std::string decimalText(const Format &format, Bits bits) {
  if (!format.isFloat() || !format.isFinite(bits))
    return valueText(format, bits);
  const double value = format.toDouble(bits);
  // The few digits that name a value of a narrow format may be far from it, as 450 is from 448.
  std::string text = format.width < 64 ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value);
  const bool endsInFalseZeros =
      std::abs(value) > 0x1p24 && !mentions(text, "e") && text != fmt::format("{:.0f}", value);
  if (!endsInFalseZeros)
    return text;
  const std::string digits = text.substr(0, text.find_last_not_of('0') + 1);
  const size_t decimals = digits.size() - (value < 0 ? 2 : 1);
  return fmt::format("{:.{}e}", value, decimals);
}

std::vector<std::string> operandTexts(const Signature &signature, const Input &input, ValueText text) {
  if (signature.isOfRows())
    return {RowName::of(input).text()};
  std::vector<std::string> texts;
  for (const auto &[place, format, isComplex] : signature.wholeOperands()) {
    const std::string first = text(*format, input[place]);
    texts.push_back(isComplex ? complexText(first, text(*format, input[place + 1])) : first);
  }
  return texts;
}

Input parseOperands(const Signature &signature, const std::vector<std::string> &texts) {
  if (signature.isOfRows()) {
    const std::optional<RowName> name = texts.size() == 1 ? RowName::parse(texts[0]) : std::nullopt;
    return name ? name->input() : throw UserError("'{}' names no row", joined(texts, " "));
  }
  const std::vector<WholeOperand> operands = signature.wholeOperands();
  if (texts.size() != operands.size())
    throw UserError("expected {}, found {}", counted(operands.size(), "operand"), texts.size());
  Input input{};
  for (size_t i = 0; i < texts.size(); ++i) {
    const auto &[place, format, isComplex] = operands[i];
    const std::array parts = isComplex ? splitComplex(texts[i]) : std::array<std::string, 2>{texts[i]};
    input[place] = parseValue(*format, parts[0]);
    if (isComplex)
      input[place + 1] = parseValue(*format, parts[1]);
  }
  return input;
}

std::vector<Range> unwrapped(const Format &format, const Range &range) {
  if (range.wraps(format))
    return {{0, range.high}, {range.low, format.mask()}};
  return {range};
}

bool isInside(const Signature &signature, const Box &box, const Input &input) {
  for (size_t i = 0; i < box.size(); ++i)
    if (!box[i].contains(*signature.operands[i], input[i]))
      return false;
  return true;
}

std::optional<Range> parseRange(const Format &format, std::string_view text) {
  const auto [low, high] = readEnds(format, text);
  if (format.isFloat() && format.hasInfinity() && (format.isNaN(low.bits) || format.isNaN(high.bits)))
    throw UserError("the range '{}' has NaN for an end", text);
  return rangeBetween(format, low, high, text);
}

std::optional<Range> parseRangeWithNaNs(const Format &format, std::string_view text) {
  auto [low, high] = readEnds(format, text);
  if (format.isFloat() && format.isNaN(low.bits))
    low.bits = nansLike(format, low.bits).low;
  if (format.isFloat() && format.isNaN(high.bits))
    high.bits = nansLike(format, high.bits).high;
  return rangeBetween(format, low, high, text);
}

std::string rangeText(const Format &format, const Range &range) {
  const Format &ofLow = range.wraps(format) ? signedFormat(format) : format;
  return exactValueText(ofLow, range.low) + ":" + exactValueText(format, range.high);
}

Range wholeRange(const Format &format) {
  if (!format.hasSign)
    return {0, format.mask()};
  return {format.isFloat() ? format.mask() : format.signBit(), format.signBit() - 1};
}

uint64_t parseCount(std::string_view what, std::string_view text, uint64_t least, uint64_t most) {
  const bool power = text.starts_with("2^");
  std::optional<uint64_t> count = readUnsigned(text.substr(power ? 2 : 0), 10);
  if (count && power)
    count = *count < 64 ? std::optional(uint64_t{1} << *count) : std::nullopt;
  if (!count || *count < least || *count > most)
    throw UserError("{} must be a whole number from {} to {}, not '{}'", what, least, most, text);
  return *count;
}

double parseAmount(std::string_view what, std::string_view text) {
  double amount = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), amount);
  if (error != std::errc() || end != text.end() || !std::isfinite(amount) || amount < 0)
    throw UserError("{} must be a number that is not negative, not '{}'", what, text);
  return amount;
}

} // namespace ulpscope
