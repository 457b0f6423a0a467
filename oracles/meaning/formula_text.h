// Cuts a formula into its numbers, names and signs, and shows a mistake at its column.
#pragma once

#include "core/error.h"

#include <cstdint>

namespace ulpscope {

struct Token {
  enum class Kind : uint8_t { Number, Name, Sign, End };

  Kind kind = Kind::End;
  std::string_view text;
  /// From 0.
  size_t column = 0;
};

class FormulaText {
public:
  /// The text must outlive it.
  explicit FormulaText(std::string_view text);

  const Token &next() const { return ahead; }
  Token take();
  /// Takes the next token if it is this sign or word.
  bool takes(std::string_view wanted);

  UserError mistakeAt(const Token &token, std::string_view what) const;

private:
  Token tokenFrom(size_t start) const;
  size_t endOfWord(size_t start) const;

  std::string_view text;
  Token ahead;
};

} // namespace ulpscope
