#include "core/complex_number.h"

#include "core/error.h"
#include "core/text.h"

namespace ulpscope {
namespace {

constexpr std::array partNames{"re", "im", "norm"};
constexpr std::string_view typeStart = "complex<";

std::string withoutBrackets(std::string_view text) {
  const std::string bare = trimmed(text);
  const bool hasBrackets = bare.starts_with('(') && bare.ends_with(')');
  return lowerCase(hasBrackets ? trimmed(bare.substr(1, bare.size() - 2)) : bare);
}

/// The place of the sign that begins a second number, or 0. That of an exponent does not.
size_t startOfSecond(const std::string &text) {
  const std::string_view first = std::string_view(text).substr(text.find_first_of("+-") == 0 ? 1 : 0);
  const char exponentMark = first.starts_with("0x") || first.starts_with("bits:") ? 'p' : 'e';
  for (size_t place = 1; place < text.size(); ++place)
    if ((text[place] == '+' || text[place] == '-') && text[place - 1] != exponentMark)
      return place;
  return 0;
}

} // namespace

std::string partName(Part part) { return partNames.at(static_cast<size_t>(part) - 1); }

Part parsePart(std::string_view name) { return complexEntries.at(parseName<size_t>(partNames, "part", name)); }

std::string complexTypeName(const Format &part) { return fmt::format("{}{}>", typeStart, part.name); }

std::optional<std::string> partTypeOf(std::string_view name) {
  if (!name.starts_with(typeStart) || !name.ends_with('>'))
    return std::nullopt;
  return std::string(name.substr(typeStart.size(), name.size() - typeStart.size() - 1));
}

bool hasImaginaryPart(std::string_view text) {
  const std::string bare = withoutBrackets(text);
  return bare.ends_with('j') || bare.ends_with('i');
}

std::array<std::string, 2> splitComplex(std::string_view text) {
  std::string bare = withoutBrackets(text);
  if (!hasImaginaryPart(text))
    return {bare, "0"};
  bare.pop_back();
  const size_t start = startOfSecond(bare);
  const bool isNegative = bare.substr(start).starts_with('-');
  const bool hasSign = isNegative || bare.substr(start).starts_with('+');
  const std::string magnitude = trimmed(bare.substr(start + (hasSign ? 1 : 0)));
  const std::string real = start == 0 ? "0" : trimmed(bare.substr(0, start));
  return {real, (isNegative ? "-" : "") + (magnitude.empty() ? "1" : magnitude)};
}

std::string complexText(const std::string &real, const std::string &imaginary) {
  return real + (imaginary.starts_with('-') ? "" : "+") + imaginary + "j";
}

} // namespace ulpscope
