#include "corpus/files/complex_text.h"

#include "core/complex_number.h"

#include <algorithm>
#include <cctype>

namespace ulpscope {
namespace {

bool isInNumber(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
         std::string_view("+-.:").find(letter) != std::string_view::npos;
}

std::string_view leadingWord(std::string_view text) {
  return {text.begin(), std::ranges::find_if_not(text, isInNumber)};
}

std::string_view afterSpaces(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(' '), text.size()));
}

/// Takes a word from the start of `text`, and with it an imaginary part that spaces have set apart.
std::string takeValue(std::string_view &text) {
  std::string value(leadingWord(text));
  text.remove_prefix(value.size());
  const std::string_view next = afterSpaces(text);
  if (value.empty() || hasImaginaryPart(value) || next.find_first_of("+-") != 0)
    return value;
  const std::string_view rest = afterSpaces(next.substr(1));
  const std::string_view imaginary = leadingWord(rest);
  // In `0 -1+2j`, the second word is a whole value.
  if (!hasImaginaryPart(imaginary) || splitComplex(imaginary)[0] != "0" || imaginary.starts_with("0+") ||
      imaginary.starts_with("0-"))
    return value;
  text = rest.substr(imaginary.size());
  return value + next[0] + std::string(imaginary);
}

} // namespace

std::string withCompactComplexValues(std::string_view text) {
  std::string compact;
  while (!text.empty()) {
    const bool mayOpenValue = text[0] == '(' && (compact.empty() || !isInNumber(compact.back()));
    std::string_view inside = mayOpenValue ? text.substr(1) : "";
    if (const std::string value = takeValue(inside); hasImaginaryPart(value) && inside.starts_with(')')) {
      compact += value;
      text = inside.substr(1);
    } else if (isInNumber(text[0])) {
      compact += takeValue(text);
    } else {
      compact += text[0];
      text.remove_prefix(1);
    }
  }
  return compact;
}

} // namespace ulpscope
