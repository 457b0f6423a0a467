#include "oracles/meaning/formula_text.h"

#include "core/limits.h"
#include "core/text.h"

#include <map>
#include <utility>

namespace ulpscope {
namespace {

constexpr auto signs =
    std::to_array<std::string_view>({"**", "<=", ">=", "==", "!=", "+", "-", "*", "/", "(", ")", ",", "<", ">"});

bool isDigit(char letter) { return letter >= '0' && letter <= '9'; }

bool isOfWord(char letter) {
  const bool isLetter = (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
  return isLetter || isDigit(letter) || letter == '_' || letter == '.';
}

/// For a sign that other languages have, or that Python has for integers. Empty if there is none.
std::string_view adviceOn(std::string_view rest) {
  static const std::map<std::string_view, std::string_view> advice{
      {"^", "write ** for a power"}, {"//", "write floor(a / b)"},   {"%", "write remf(a, b), which has the sign of a"},
      {"&", "write `and`"},          {"|", "write `or`, or abs(a)"}, {"~", "write `not`"},
      {"?", "write where(c, a, b)"}};
  for (const auto &[sign, text] : advice)
    if (rest.starts_with(sign))
      return text;
  return "";
}

} // namespace

FormulaText::FormulaText(std::string_view text) : text(text) {
  if (text.size() > limits::formulaBytes)
    throw UserError("a formula has at most {} characters, and this one has {}", limits::formulaBytes, text.size());
  ahead = tokenFrom(0);
}

Token FormulaText::take() { return std::exchange(ahead, tokenFrom(ahead.column + ahead.text.size())); }

bool FormulaText::takes(std::string_view wanted) {
  const bool isNext = ahead.text == wanted;
  if (isNext)
    take();
  return isNext;
}

/// The exponent of a number may have a sign.
size_t FormulaText::endOfWord(size_t start) const {
  const bool isNumber = isDigit(text[start]) || text[start] == '.';
  const std::string_view exponentMarks = lowerCase(text.substr(start, 2)) == "0x" ? "pP" : "eE";
  size_t end = start + 1;
  for (; end < text.size(); ++end) {
    const bool followsMark = isNumber && contains(exponentMarks, text[end - 1]);
    const bool isSignOfExponent = followsMark && (text[end] == '-' || text[end] == '+');
    if (!isOfWord(text[end]) && !isSignOfExponent)
      break;
  }
  return end;
}

Token FormulaText::tokenFrom(size_t start) const {
  const size_t column = std::min(text.find_first_not_of(" \t\r\n", start), text.size());
  const std::string_view rest = text.substr(column);
  if (rest.empty())
    return {.column = column};
  if (isOfWord(rest[0])) {
    const bool isNumber = isDigit(rest[0]) || rest[0] == '.';
    return {isNumber ? Token::Kind::Number : Token::Kind::Name, rest.substr(0, endOfWord(column) - column), column};
  }
  if (const std::string_view advice = adviceOn(rest); !advice.empty())
    throw mistakeAt({.column = column}, fmt::format("a formula has no such operator; {}", advice));
  for (const std::string_view sign : signs)
    if (rest.starts_with(sign))
      return {Token::Kind::Sign, sign, column};
  throw mistakeAt({.column = column}, "a formula has no such character; its operators are + - * / ** < <= > >= == !=");
}

UserError FormulaText::mistakeAt(const Token &token, std::string_view what) const {
  constexpr size_t mostOnEachSide = 50;
  const size_t first = token.column - std::min(token.column, mostOnEachSide);
  std::string shown(text.substr(first, token.column - first + mostOnEachSide));
  std::ranges::replace_if(shown, [](char letter) { return letter == '\t' || letter == '\n' || letter == '\r'; }, ' ');
  std::ranges::replace_if(shown, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return UserError("column {} of the formula: {}\n  {}\n  {}^", token.column + 1, what, shown,
                   std::string(token.column - first, ' '));
}

} // namespace ulpscope
