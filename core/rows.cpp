#include "core/rows.h"

#include "core/limits.h"
#include "core/text.h"
#include "core/value.h"

namespace ulpscope {
namespace {

// From the top, an input has the length, the family and the number. So the shortest row is the lowest input.
constexpr int numberBits = 39;
constexpr int familyBits = 4;
constexpr Bits mostNumber = (Bits{1} << numberBits) - 1;
static_assert(rowFamilyNames.size() <= 1U << familyBits &&
              std::bit_width(limits::rowLength) + familyBits + numberBits <= 64);

} // namespace

RowFamily parseRowFamily(std::string_view name) { return parseName<RowFamily>(rowFamilyNames, "family of rows", name); }

RowName RowName::of(const Input &input) {
  const size_t family = (input[0] >> numberBits) % (1U << familyBits);
  return {static_cast<RowFamily>(std::min(family, rowFamilyNames.size() - 1)), input[0] >> (numberBits + familyBits),
          input[0] & mostNumber};
}

std::optional<RowName> RowName::parse(std::string_view text) {
  const std::vector<std::string> parts = split(text, ":");
  if (parts.size() == 1 || !contains(rowFamilyNames, parts[0]))
    return std::nullopt;
  if (parts.size() != 3)
    throw UserError("'{}' names no row: write FAMILY:LENGTH:NUMBER", text);
  return RowName{parseRowFamily(parts[0]), parseCount("a row's length", parts[1], 1, limits::rowLength),
                 parseCount("a row's number", parts[2], 0, mostNumber)};
}

Input RowName::input() const {
  return {(((length << familyBits) + static_cast<Bits>(family)) << numberBits) + (number & mostNumber)};
}

std::string RowName::text() const {
  return fmt::format("{}:{}:{}", rowFamilyNames.at(static_cast<size_t>(family)), length, number);
}

uint32_t RowName::bin() const {
  const auto exponent = static_cast<uint32_t>(std::bit_width(length / 2));
  const uint32_t band = length <= 1 ? 0 : (2 * exponent) - (std::has_single_bit(length) ? 1 : 0);
  return (static_cast<uint32_t>(family) * lengthBands) + std::min(band, lengthBands - 1);
}

std::array<uint64_t, 2> lengthsOfBin(uint32_t bin) {
  const uint32_t band = bin % lengthBands;
  const uint64_t power = uint64_t{1} << ((band + 1) / 2);
  if (band == lengthBands - 1)
    return {power, limits::rowLength};
  return band == 0 || band % 2 == 1 ? std::array{power, power} : std::array{power + 1, (2 * power) - 1};
}

std::string lengthsText(uint32_t bin) {
  const auto [least, most] = lengthsOfBin(bin);
  return least == most ? std::to_string(least) : fmt::format("{} to {}", least, most);
}

std::string rowBinLabel(uint32_t bin) {
  return fmt::format("{} rows of {}", rowFamilyNames.at(bin / lengthBands), lengthsText(bin));
}

std::string rowText(const Format &format, const std::vector<Bits> &values) {
  std::vector<std::string> runs;
  for (auto first = values.begin(); first != values.end();) {
    const auto end = std::find_if(first, values.end(), [&](Bits bits) { return bits != *first; });
    const std::string value = decimalText(format, *first);
    runs.push_back(end - first == 1 ? value : fmt::format("{}*{}", value, end - first));
    first = end;
  }
  return joined(runs, ",");
}

std::vector<Bits> parseRow(const Format &format, std::string_view text) {
  std::vector<Bits> values;
  for (const std::string &run : words(text, ", []")) {
    const size_t star = run.find('*');
    const uint64_t times =
        star == std::string::npos ? 1 : parseCount("the count after *", run.substr(star + 1), 1, limits::rowLength);
    if (values.size() + times > limits::rowLength)
      throw UserError("a row has at most {} values", limits::rowLength);
    values.insert(values.end(), times, parseValue(format, run.substr(0, star)));
  }
  return values;
}

std::vector<std::string> rowTexts(const Signature &signature, const RowValues &values) {
  std::vector<std::string> texts;
  for (size_t i = 0; i < values.size(); ++i)
    if (signature.roles[i] != RowRole::Scalar)
      texts.push_back(rowText(*signature.operands[i], values[i]));
  return texts;
}

} // namespace ulpscope
