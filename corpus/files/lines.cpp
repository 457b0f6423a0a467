#include "corpus/files/lines.h"

#include "core/cell.h"
#include "core/error.h"
#include "core/text.h"
#include "corpus/files/cells.h"
#include "corpus/files/columns.h"
#include "oracles/ops/ops.h"

#include <regex>
#include <utility>

namespace ulpscope {
namespace {

/// These begin with the mark of a comment, or hold it, and stand where a number should.
void refuseErrorValues(std::string_view line) {
  static const std::regex errorValue(
      R"(#(N/A|NV|N/D|(DIV/0|VALUE|REF|NUM|NULL|SPILL|CALC|ERROR|WERT|ZAHL|BEZUG|VALEUR|NOMBRE)!|(NAME|NOM)\?)(?=$|[\s,;"])|)"
      R"([0-9]\.#(INF|IND|QNAN|SNAN))");
  const size_t mark = line.find('#');
  if (mark == std::string::npos)
    return;
  // From the digit and the point that may stand before the mark, to the end of the longest such value.
  const size_t start = mark - std::min<size_t>(mark, 2);
  const std::string around(line.substr(start, 16));
  std::smatch found;
  if (std::regex_search(around, found, errorValue) && start + found.position() <= mark)
    throw UserError("'{}' is an error that a spreadsheet or a program wrote, and not a value; correct or delete it",
                    found.str());
}

/// Whether the lines after `@ OP TYPE` are for this op and type.
bool sectionApplies(std::string_view line, std::string_view op, const Format &type) {
  const std::vector<std::string> names = words(line.substr(1));
  if (names.size() != 2)
    throw UserError("expected '@ OP TYPE'");
  const bool sameType = findFormat(names[1]).name == type.name;
  const std::string named = namesOwnMeaning(names[0]) ? names[0] : findOp(names[0]).name;
  return named == op && sameType;
}

/// The lines of a file, or of one of its sections: any titles, any header, and then rows of values.
class Table {
public:
  Table(TextInputs &inputs, size_t &line) : inputs(inputs), line(line) {}

  void add(std::string_view content) {
    if (!hasValues && (beginsWithName(content) || withoutBlanks(content) == emptyCell)) {
      // Excel's note of the separator.
      if (!content.starts_with("sep="))
        headings.emplace_back(content, line);
      return;
    }
    if (!hasValues && content.find_first_not_of(" \t\r,;") == std::string_view::npos)
      return;
    if (!std::exchange(hasValues, true))
      readHeader(content);
    if (mentions(content, "..."))
      throw UserError("'...' stands for values that were cut from a printout; save the array with numpy.save");
    if (header)
      header->valuesOf(content, values);
    else
      splitValues(content, inputs.arity(), values);
    if (!header && inputs.arity() == 1 && !values.empty())
      index.add(content, values, line);
    const size_t step = inputs.arity() == 1 ? 1 : values.size();
    for (size_t first = 0; first < values.size(); first += step)
      inputs.add(std::span(values).subspan(first, step));
  }

  void finish() {
    if (!hasValues && !headings.empty())
      refuseHeading(headings.front());
    index.finish(line);
  }

private:
  /// Above the header it is a blank line, and below it a missing value.
  static constexpr std::string_view emptyCell = R"("")";

  /// With the number of its line.
  using Heading = std::pair<std::string_view, size_t>;

  /// The last heading. Those above it are titles.
  void readHeader(std::string_view firstRow) {
    if (headings.empty())
      return;
    if (withoutBlanks(headings.back().first) == emptyCell || !Header::couldBe(headings.back().first))
      refuseHeading(headings.back());
    const size_t own = std::exchange(line, headings.back().second);
    header.emplace(headings.back().first, firstRow, inputs.arity());
    line = own;
  }

  [[noreturn]] void refuseHeading(const Heading &heading) {
    line = heading.second;
    if (withoutBlanks(heading.first) == emptyCell)
      refuseEmptyCell();
    throw UserError("'{}' is not a value, nor a header above values: write only numbers, or put # before a remark",
                    withoutBlanks(heading.first).substr(0, 60));
  }

  TextInputs &inputs;
  size_t &line;
  std::vector<Heading> headings;
  std::optional<Header> header;
  bool hasValues = false;
  IndexWatch index;
  std::vector<std::string_view> values;
};

} // namespace

bool hasSections(std::string_view text) { return mentions(text, "@"); }

std::set<std::string> opsOfSections(std::string_view text) {
  std::set<std::string> ops;
  for (const std::string &line : words(text, "\r\n"))
    if (const std::vector<std::string> names = words(line, " \t@"); trimmed(line).starts_with('@') && !names.empty())
      ops.insert(names[0]);
  return ops;
}

void readLines(std::string_view text, std::string_view op, const Format &type, TextInputs &inputs, size_t &line) {
  const char newline = mentions(text, "\n") ? '\n' : '\r';
  bool applies = true;
  auto table = std::make_unique<Table>(inputs, line);
  for (line = 1; !text.empty(); ++line) {
    const std::string_view whole = text.substr(0, text.find(newline));
    text.remove_prefix(std::min(whole.size() + 1, text.size()));
    refuseErrorValues(whole);
    const std::string_view content = whole.substr(0, whole.find('#'));
    if (withoutBlanks(content).starts_with('@')) {
      table->finish();
      table = std::make_unique<Table>(inputs, line);
      applies = sectionApplies(withoutBlanks(content), op, type);
    } else if (applies) {
      table->add(content);
    }
  }
  table->finish();
}

} // namespace ulpscope
