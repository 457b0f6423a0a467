#include "corpus/files/columns.h"

#include "core/complex_number.h"
#include "core/error.h"
#include "core/text.h"
#include "corpus/files/cells.h"

#include <charconv>
#include <cmath>
#include <optional>

namespace ulpscope {
namespace {

/// Values, and what programs write for a missing one, which must not be passed over as a header.
constexpr std::array notNames{"inf", "infinity", "nan", "true", "false", "na", "n/a", "none", "null"};
constexpr std::array indexNames{"", "index", "idx", "row", "unnamed: 0"};

/// Such as `nan+1j` or `infj`.
bool isComplexValue(std::string_view cell) {
  const auto [real, imaginary] = splitComplex(cell);
  return hasImaginaryPart(cell) && contains(notNames, real == "0" ? imaginary : real);
}

bool isName(std::string_view cell) {
  const std::string lowered = lowerCase(cell);
  const bool hasLetterFirst = !cell.empty() && (std::isalpha(static_cast<uint8_t>(cell[0])) != 0 || cell[0] == '_');
  // U+00C0 to U+07FF hold the other letters of Europe, and no sign that a number may begin with.
  const bool hasOtherLetterFirst = !cell.empty() && cell[0] >= '\xC3' && cell[0] <= '\xDF';
  return (hasLetterFirst || hasOtherLetterFirst) && !contains(notNames, lowered) && !lowered.starts_with("bits:") &&
         !isComplexValue(cell);
}

bool isNameOrEmpty(std::string_view cell) { return cell.empty() || isName(cell); }

/// Columns are taken in order. `y,x` may mean that, as it does for atan2, or may mean that they have been swapped.
void requireOwnOrder(std::vector<std::string> names) {
  static const std::vector<std::vector<std::string>> conventions{
      words("x y z w"), words("a b c d e f g h"), words("x0 x1 x2 x3 x4 x5 x6 x7"), words("x1 x2 x3 x4 x5 x6 x7 x8")};
  std::ranges::transform(names, names.begin(), lowerCase);
  for (std::vector<std::string> inOrder : conventions) {
    inOrder.resize(names.size());
    if (names != inOrder && std::ranges::is_permutation(names, inOrder))
      throw UserError("the columns are named {}, and would be the operands in that order: name them {} from the left",
                      joined(names, ", "), joined(inOrder, ", "));
  }
}

/// 0 if it has none outside its quotes.
char separatorOf(std::string_view line) {
  std::vector<std::string_view> cells;
  for (const char separator : {'\t', ';', ','}) {
    splitCells(line, separator, cells);
    if (cells.size() > 1)
      return separator;
  }
  return 0;
}

std::vector<std::string_view> cellsOf(std::string_view line) {
  std::vector<std::string_view> cells;
  splitCells(line, separatorOf(line), cells);
  return cells;
}

/// `,0,1`: the index has no name, and the columns have their numbers.
bool isNumberedHeader(std::string_view line) {
  const std::vector<std::string_view> cells = cellsOf(line);
  for (size_t i = 1; i < cells.size(); ++i)
    if (cells[i] != std::to_string(i - 1))
      return false;
  return cells.size() > 1 && cells[0].empty() && !line.starts_with('\t');
}

std::optional<uint64_t> wholeNumber(std::string_view text) {
  // savetxt writes row numbers as floats too.
  double number = -1;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  const bool isWhole =
      error == std::errc() && end == text.end() && number >= 0 && number < 0x1p53 && number == std::floor(number);
  return isWhole ? std::optional(static_cast<uint64_t>(number)) : std::nullopt;
}

} // namespace

bool beginsWithName(std::string_view line) {
  const std::vector<std::string> all = words(line, " \t\r,;\"");
  return !all.empty() && (isName(all[0]) || isNumberedHeader(line));
}

bool Header::couldBe(std::string_view line) {
  if (separatorOf(line) != 0)
    return std::ranges::all_of(cellsOf(line), isNameOrEmpty) || isNumberedHeader(line);
  // In "x = 1.5" or "x 1.5" there is a value, which must not be lost.
  const auto isNumber = [](const std::string &word) { return word.find_first_of("0123456789+-.") == 0; };
  return std::ranges::none_of(words(line, " \r=:"), isNumber);
}

Header::Header(std::string_view line, std::string_view firstRow, size_t arity)
    : arity(arity), separator(separatorOf(line)), hasNumbersForNames(isNumberedHeader(line)) {
  if (separator == 0) {
    requireOwnOrder(words(line));
    return;
  }
  const std::vector<std::string_view> cells = cellsOf(line);
  hasIndex = contains(indexNames, lowerCase(cells[0]));
  for (size_t place = hasIndex ? 1 : 0; place < cells.size(); ++place)
    if (!cells[place].empty())
      places.push_back(place);
  if (places.size() > arity) {
    std::vector<std::string_view> first;
    splitCells(firstRow, separator, first);
    first.resize(cells.size());
    std::ranges::copy_if(places, std::back_inserter(remarks), [&](size_t at) { return isNameOrEmpty(first[at]); });
    std::erase_if(places, [&](size_t place) { return contains(remarks, place); });
  }
  std::vector<std::string> names(places.size());
  std::ranges::transform(places, names.begin(), [&](size_t place) { return std::string(cells[place]); });
  if (names.size() != arity)
    throw UserError("the header names {} ({}), where {} should be: keep only the values' columns, or put # before a "
                    "title",
                    counted(names.size(), "column"), joined(names, ", "), arity);
  requireOwnOrder(names);
}

void Header::valuesOf(std::string_view row, std::vector<std::string_view> &values) const {
  if (separator == 0) {
    splitValues(row, arity, values);
    if (!values.empty() && values.size() != arity)
      throw UserError("'{}' has {} under a header for {}: delete any column of row numbers", withoutBlanks(row),
                      counted(values.size(), "value"), arity);
    return;
  }
  splitCells(row, separator, values);
  if (std::ranges::all_of(values, &std::string_view::empty)) {
    values.clear();
    return;
  }
  if (hasNumbersForNames && values[0].empty())
    throw UserError("'{}' has no row number, so the first line may be values or a header: delete the empty column",
                    withoutBlanks(row));
  for (size_t place = hasIndex ? 1 : 0; place < values.size(); ++place) {
    const bool isRemark = contains(remarks, place);
    if (isRemark && !isNameOrEmpty(values[place]))
      throw UserError("'{}' is in a column that began with no value: keep only the values' columns", values[place]);
    if (!isRemark && !values[place].empty() && !contains(places, place))
      throw UserError("'{}' is in a column that the header does not name: write a decimal point, and no comma in a "
                      "number, or delete the column",
                      values[place]);
  }
  values.resize(std::max(values.size(), places.back() + 1));
  for (size_t i = 0; i < arity; ++i)
    values[i] = values[places[i]];
  values.resize(arity);
  if (contains(values, ""))
    refuseEmptyCell();
}

void IndexWatch::add(std::string_view row, std::span<const std::string_view> values, size_t line) {
  if (!isPossible)
    return;
  if (rows == 0) {
    firstLine = line;
    firstRow = withoutBlanks(row).substr(0, 40);
    width = values.size();
  }
  const std::optional<uint64_t> number = wholeNumber(values[0]);
  isPossible = number && values.size() == width && width > 1;
  countsUp &= rows == 0 || number == latest + 1;
  hasFractions |= mentions(values.back(), ".");
  isInDigits &= values[0].find_first_not_of("0123456789") == std::string_view::npos;
  latest = number.value_or(0);
  ++rows;
}

void IndexWatch::finish(size_t &line) const {
  if (rows == 0 || !isPossible)
    return;
  const bool isTable = rows > 1 || firstRow.find_first_of(",;\t") != std::string::npos;
  // The rows of a table that was sorted or filtered keep their old numbers.
  const bool standsOut = width == 2 && hasFractions && isTable && isInDigits;
  if (!standsOut && (rows < (isInDigits ? 2U : 3U) || !countsUp))
    return;
  line = firstLine;
  throw UserError("the first column, as in '{}', may be row numbers: delete it or name it `index` in a header, or if "
                  "they are values, write one value a line",
                  firstRow);
}

} // namespace ulpscope
