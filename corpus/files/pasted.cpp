#include "corpus/files/pasted.h"

#include "core/error.h"
#include "core/text.h"

#include <map>
#include <utility>

namespace ulpscope {
namespace {

constexpr std::string_view marks = "[](),;=#";
constexpr std::string_view blanks = " \t\r\n";

struct Token {
  /// A mark or a word; empty at the end.
  std::string_view text;
  bool followsBlank = false;

  bool opens() const { return text == "[" || text == "("; }
  bool closes() const { return text == "]" || text == ")"; }
};

class Lexer {
public:
  explicit Lexer(std::string_view text) : rest(text) {}

  Token next() {
    const size_t before = rest.size();
    for (skip(rest.find_first_not_of(blanks)); rest.starts_with('#'); skip(rest.find_first_not_of(blanks)))
      skip(rest.find_first_of("\r\n"));
    size_t length = 0;
    while (length < rest.size() && !contains(marks, rest[length]) && !contains(blanks, rest[length]))
      ++length;
    const Token token{rest.substr(0, std::max<size_t>(length, 1)), rest.size() != before};
    skip(token.text.size());
    return token;
  }
  Token peek() const { return Lexer(*this).next(); }

private:
  void skip(size_t count) { rest.remove_prefix(std::min(count, rest.size())); }

  std::string_view rest;
};

bool makesArray(std::string_view function) {
  const std::string name = lowerCase(function.substr(function.rfind('.') + 1));
  return name.ends_with("array") || name == "tensor" || name == "matrix";
}

/// A value, and the brackets around it.
struct Item {
  std::string_view text;
  /// The float type that its own constructor names, as `np.float32(1.5)` does.
  const Format *dtype = nullptr;
  /// Which array it is in: a constructor's, or else an outermost list.
  size_t array = 0;
  /// Which innermost list.
  size_t row = 0;
};

/// Gives the values one at a time, so that a large text needs no tree.
class Items {
public:
  explicit Items(std::string_view text) : lexer(text) {}

  std::optional<Item> next() {
    for (Token token = lexer.next(); !token.text.empty(); token = lexer.next()) {
      latest = token.text.data();
      if (token.opens())
        open(token.text, "");
      else if (token.closes())
        close(token.text);
      else if (token.text == "," || token.text == ";")
        part(token);
      else if (const std::optional<Item> item = word(token))
        return item;
    }
    if (!levels.empty())
      throw UserError("a bracket is not closed, so the printout is cut short");
    return std::nullopt;
  }

  /// By array, where `dtype=` names a float. It follows the array's values.
  std::map<size_t, const Format *> dtypes;
  bool hasConstructor = false;
  /// Where the last token began.
  const char *latest = nullptr;

private:
  enum class Separator : uint8_t { Comma, Other };

  struct Level {
    char closer = ']';
    std::string_view constructor;
    std::string_view previous;
    /// The two sides of a comma that may be a decimal one.
    std::array<std::string_view, 2> doubtful;
    bool hasOtherSeparator = false;
    /// The two sides of a space that may part thousands.
    std::array<std::string_view, 2> thousands;
    bool hasComma = false;
    size_t values = 0;
  };

  void open(std::string_view bracket, std::string_view constructor) {
    constexpr size_t mostLevels = 70;
    if (levels.size() == mostLevels)
      throw UserError("the brackets are nested too deeply");
    const bool isInConstructor =
        std::ranges::any_of(levels, [](const Level &level) { return !level.constructor.empty(); });
    if (levels.empty() || (!constructor.empty() && !isInConstructor))
      ++array;
    hasConstructor |= !constructor.empty();
    ++row;
    levels.push_back({.closer = bracket == "[" ? ']' : ')', .constructor = constructor});
  }

  void part(const Token &token) {
    separator = token.text == "," && !token.followsBlank ? Separator::Comma : Separator::Other;
    if (!levels.empty())
      levels.back().hasComma = true;
  }

  void close(std::string_view bracket) {
    if (levels.empty() || levels.back().closer != bracket[0])
      throw UserError("'{}' closes no bracket", bracket);
    const Level &level = levels.back();
    // A list that Python would read has only commas; [1,5 2,5] and [1,5; 2,5] have more.
    if (!level.doubtful[0].empty() && level.hasOtherSeparator)
      refuseDecimalComma(level.doubtful[0], level.doubtful[1]);
    if (!level.thousands[0].empty() && (level.hasComma || level.thousands[1].starts_with('0')))
      refuseSpacedThousands(level.thousands[0], level.thousands[1]);
    if (level.closer == ')' && level.constructor.empty() && !level.hasComma && level.values == 1)
      throw UserError("'({0})' may be how a spreadsheet shows -{0}: write a sign or no brackets", level.previous);
    levels.pop_back();
    ++row;
  }

  /// Passes over `NAME=VALUE`, whose name has been read.
  void keyword(std::string_view name) {
    lexer.next();
    if (levels.empty())
      return;
    if (levels.back().constructor.empty())
      throw UserError("'{}=' stands among the values", name);
    if (name == "dtype")
      dtypes[array] = formatOfDtype(unquoted(lexer.peek().text));
    int depth = 0;
    for (Token token = lexer.peek(); !token.text.empty() && (depth != 0 || (token.text != "," && !token.closes()));
         token = lexer.peek()) {
      depth += static_cast<int>(token.opens()) - static_cast<int>(token.closes());
      lexer.next();
    }
  }

  static std::string_view unquoted(std::string_view text) {
    const bool isQuoted = text.size() > 2 && contains(std::string_view("'\""), text[0]) && text.back() == text[0];
    return isQuoted ? text.substr(1, text.size() - 2) : text;
  }

  /// `float('inf')` or `np.float32(1.5)`, whose name has been read. Nothing for the constructor of an array.
  std::optional<Item> scalarCall(std::string_view name) {
    Lexer ahead = lexer;
    ahead.next();
    const Token value = ahead.next();
    if (levels.empty() || value.opens() || ahead.next().text != ")")
      return std::nullopt;
    const std::string_view bare = name.substr(name.rfind('.') + 1);
    if (formatOfDtype(name) == nullptr &&
        !contains(std::array{"float", "complex", "tensor", "array", "int32", "int64"}, bare))
      throw UserError("'{}(...)' is no value", name);
    lexer = ahead;
    return Item{unquoted(value.text), formatOfDtype(name), array, row};
  }

  std::optional<Item> word(const Token &token) {
    const Token following = lexer.peek();
    if (mentions(token.text, "...") || mentions(token.text, "…"))
      throw UserError("'...' stands for values that were cut from the printout; save the array with numpy.save");
    if (following.text == "=") {
      keyword(token.text);
      return std::nullopt;
    }
    if (following.text == "(" && !following.followsBlank) {
      if (const std::optional<Item> scalar = scalarCall(token.text))
        return scalar;
      if (!makesArray(token.text))
        throw UserError("'{}(...)' is no array", token.text);
      open(lexer.next().text, token.text);
      return std::nullopt;
    }
    if (levels.empty())
      throw UserError("'{}' stands outside the brackets", token.text);
    Level &level = levels.back();
    const bool isComma = std::exchange(separator, Separator::Other) == Separator::Comma && !token.followsBlank;
    if (!level.previous.empty() && isComma && couldBeOneNumber(level.previous, token.text))
      level.doubtful = {level.previous, token.text};
    level.hasOtherSeparator |= !level.previous.empty() && !isComma;
    const bool followsSpace = level.values != 0 && std::string_view(level.previous.end(), token.text.begin()) == " ";
    if (followsSpace && couldBeThousands(level.previous, token.text) && !level.thousands[1].starts_with('0'))
      level.thousands = {level.previous, token.text};
    level.previous = token.text;
    ++level.values;
    return Item{.text = token.text, .array = array, .row = row};
  }

  Lexer lexer;
  std::vector<Level> levels;
  Separator separator = Separator::Other;
  size_t array = 0;
  size_t row = 0;
};

/// What a first pass shows.
struct Outline {
  std::map<size_t, uint64_t> sizes;
  std::map<size_t, const Format *> dtypes;
  bool hasConstructor = false;

  const Format *dtypeOf(const Item &item) const {
    return item.dtype == nullptr && dtypes.contains(item.array) ? dtypes.at(item.array) : item.dtype;
  }
  /// Two plain lists of two values are two rows.
  bool hasArrayForEach(size_t arity) const {
    return arity > 1 && sizes.size() == arity && (hasConstructor || sizes.begin()->second != arity);
  }
};

class Reader {
public:
  Reader(std::string_view text, TextInputs &inputs) : text(text), inputs(inputs), latest(text.data()) {}

  void read() {
    Items items(text);
    while (const std::optional<Item> item = next(items))
      ++outline.sizes[item->array];
    outline.dtypes = items.dtypes;
    outline.hasConstructor = items.hasConstructor;
    // Anything else is a list, which Python prints in full.
    if (items.hasConstructor || !mentions(text, ","))
      inputs.suspectNumPy();
    if (outline.hasArrayForEach(inputs.arity()))
      readSideBySide();
    else
      readRows();
  }

  size_t line() const { return 1 + std::ranges::count(text.substr(0, latest - &text.front()), '\n'); }

private:
  std::optional<Item> next(Items &items) {
    try {
      return items.next();
    } catch (const UserError &) {
      latest = items.latest;
      throw;
    }
  }

  void add(const std::vector<Item> &row) {
    std::vector<std::string_view> texts;
    std::vector<const Format *> dtypes;
    for (const Item &item : row) {
      latest = item.text.data();
      const bool isOfModule =
          item.text.starts_with("np.") || item.text.starts_with("math.") || item.text.starts_with("torch.");
      texts.push_back(isOfModule ? item.text.substr(item.text.find('.') + 1) : item.text);
      dtypes.push_back(outline.dtypeOf(item));
    }
    inputs.add(texts, dtypes);
  }

  void readRows() {
    Items items(text);
    std::vector<Item> row;
    while (const std::optional<Item> item = next(items)) {
      if (!row.empty() && (inputs.arity() == 1 || item->row != row[0].row))
        add(std::exchange(row, {}));
      row.push_back(*item);
    }
    if (!row.empty())
      add(row);
  }

  void readSideBySide() {
    const uint64_t size = outline.sizes.begin()->second;
    std::vector<Items> columns;
    for (const auto &[array, count] : outline.sizes) {
      if (count != size)
        throw UserError("the operands' arrays have {} and {} values", size, count);
      Items column = columns.empty() ? Items(text) : columns.back();
      for (uint64_t passed = 0; passed < size && !columns.empty(); ++passed)
        next(column);
      columns.push_back(column);
    }
    for (uint64_t index = 0; index < size; ++index) {
      std::vector<Item> row;
      row.reserve(columns.size());
      for (Items &column : columns)
        row.push_back(next(column).value_or(Item()));
      add(row);
    }
  }

  std::string_view text;
  TextInputs &inputs;
  Outline outline;
  const char *latest;
};

} // namespace

bool isPasted(std::string_view text) {
  Lexer lexer(text);
  const Token first = lexer.next();
  const Token second = lexer.next();
  // A header such as `tanh(x)` or `x [m]` has a bracket too.
  if (first.opens() || second.text != "=")
    return first.opens() || (second.opens() && makesArray(first.text));
  // As far as the bracket of `x = array(`.
  return lexer.next().opens() || lexer.next().opens();
}

void readPasted(std::string_view text, TextInputs &inputs, size_t &line) {
  Reader reader(text, inputs);
  try {
    reader.read();
  } catch (const UserError &) {
    line = reader.line();
    throw;
  }
}

} // namespace ulpscope
