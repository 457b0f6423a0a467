#include "reports/files/baseline_profile.h"

#include "core/error.h"
#include "core/text.h"
#include "core/value.h"
#include "oracles/score/grid.h"

namespace ulpscope {
namespace {

/// By special kind, and then `wrong` and the count of inputs.
constexpr std::array<std::string_view, specialKinds + 2> countNames{"nan",  "nonan", "inf", "noinf",
                                                                    "sign", "wrong", "in"};
constexpr size_t wrongCount = specialKinds;

constexpr std::string_view emptyBin = "-";
constexpr std::string_view noFigure = "n";

/// A line begins anew at each multiple of this, so that a change in one place leaves the other lines alone.
size_t binsInLine(const Signature &signature) {
  return signature.arity() == 1 && !signature.isOfRows() ? 16 : Grid::side;
}

std::string wordOf(const Bin &bin, const Result &result) {
  const bool isFloat = result.cell.signature.result->isFloat();
  std::string word = bin.worst.exists() && isFloat ? keptFigureText(bin.worst.ulp) : std::string(noFigure);
  if (word.starts_with("0."))
    word.erase(0, 1);
  std::vector<uint64_t> counts(bin.special.begin(), bin.special.end());
  counts.push_back(countsWrong(result.cell) ? bin.wrong : 0);
  counts.push_back(result.tally.undecided + result.tally.declined != 0 ? bin.count : 0);
  for (size_t i = 0; i < counts.size(); ++i)
    if (counts[i] != 0)
      word += fmt::format(",{}{}", counts[i], countNames[i]);
  return word;
}

void readCount(const std::string &text, Bin &bin) {
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const uint64_t count = parseCount("a count", text.substr(0, digits), 1, UINT64_MAX);
  const std::string name = text.substr(digits);
  requireKnown("count", name, {countNames.begin(), countNames.end()});
  const size_t place = std::ranges::find(countNames, name) - countNames.begin();
  if (place < specialKinds) {
    bin.special[place] = count;
  } else if (place == wrongCount) {
    bin.wrong = count;
    if (!bin.worst.exists())
      bin.worst.ulp = 1;
  } else {
    bin.count = count;
  }
}

Bin binOf(const std::string &word) {
  const std::vector<std::string> parts = split(word, ",");
  Bin bin;
  if (parts[0] != noFigure)
    bin.worst.ulp = keptFigure(parseAmount("a figure", parts[0]));
  for (size_t i = 1; i < parts.size(); ++i)
    readCount(parts[i], bin);
  return bin;
}

/// The value nearest zero that the first operand has in this bin, or the family of its rows.
std::string startOf(const Signature &signature, uint32_t bin) {
  if (signature.isOfRows())
    return rowFamilyNames.at(bin / lengthBands);
  const Format &format = *signature.operands[0];
  const Range range = Grid(signature).ranges(bin)[0];
  const Bits start = format.isNegative(range.low) ? range.high : range.low;
  if (!format.isFloat() || !format.isNormal(start))
    return decimalText(format, start);
  return fmt::format("{}2^{}", format.isNegative(start) ? "-" : "", std::ilogb(format.toDouble(start)));
}

} // namespace

std::string keptFigureText(double figure) {
  for (int digits = 1;; ++digits) {
    std::string text = fmt::format("{:.{}g}", figure, digits);
    const double read = std::strtod(text.c_str(), nullptr);
    if (!std::isfinite(read) || keptFigure(read) != figure)
      continue;
    // 20, and not 2e+01.
    const std::string plain = fmt::format("{}", read);
    return plain.size() <= text.size() ? plain : text;
  }
}

std::string profileLines(const Result &result, Region region) {
  std::vector<std::string> bins;
  for (const Bin &bin : result.tally.profile.bins()) {
    if (bin.region != region)
      continue;
    bins.resize(bin.index, std::string(emptyBin));
    bins.push_back(wordOf(bin, result));
  }
  std::string text;
  size_t lineEnd = 0;
  for (size_t first = 0, end = 0; first < bins.size(); first = end) {
    while (end < bins.size() && bins[end] == bins[first])
      ++end;
    const bool beginsLine = first >= lineEnd;
    if (bins[first] == emptyBin && (beginsLine || end >= lineEnd))
      continue;
    if (beginsLine) {
      text += fmt::format("{}[{}] {}:", text.empty() ? "" : "\n", first, startOf(result.cell.signature, first));
      lineEnd = ((first / binsInLine(result.cell.signature)) + 1) * binsInLine(result.cell.signature);
    }
    text += " " + bins[first];
    if (end - first > 1)
      text += fmt::format("*{}", end - first);
  }
  return text.empty() ? text : text + "\n";
}

std::vector<Bin> parseProfileLines(std::string_view text, const Signature &signature, Region region) {
  const uint32_t size = Grid(signature).size();
  std::vector<Bin> bins;
  uint64_t index = 0;
  for (const std::string &line : words(text, "\r\n")) {
    const std::vector<std::string> parts = words(line, " \t[]");
    if (parts.empty())
      continue;
    if (parts.size() < 3 || !parts[1].ends_with(':'))
      throw UserError("'{}' is not a line of a profile", line);
    index = parseCount("the first bin of a line", parts[0], index, size - 1);
    for (const std::string &part : std::span(parts).subspan(2)) {
      const size_t star = part.find('*');
      const std::string word = part.substr(0, star);
      const std::string times = star == std::string::npos ? "1" : part.substr(star + 1);
      const uint64_t end = index + parseCount("the length of a run of bins", times, 1, size - index);
      for (; index < end && word != emptyBin; ++index) {
        Bin &bin = bins.emplace_back(binOf(word));
        bin.index = index;
        bin.region = region;
      }
      index = end;
    }
  }
  return bins;
}

} // namespace ulpscope
