#include "corpus/rows/row_set.h"

#include "core/limits.h"
#include "core/text.h"
#include "corpus/rows/row_families.h"

#include <numeric>

namespace ulpscope {
namespace {

constexpr uint64_t usualElements = uint64_t{1} << 19;
/// Each family has this many variants.
constexpr uint64_t leastOfEach = 4;
constexpr uint64_t mostOfEach = 256;
/// The numbers of one seed's rows begin this far from the next's.
constexpr uint64_t numbersInSeed = uint64_t{1} << 20;

/// Each rest after a vector of 16, both sides of each usual size of a tile, and a few that lie between.
std::vector<uint64_t> usualLengths() {
  std::vector<uint64_t> lengths(17);
  std::iota(lengths.begin(), lengths.end(), 1);
  lengths.insert(lengths.end(), {24, 110, 768});
  for (uint64_t size = 32; size <= 1024; size *= 2)
    lengths.insert(lengths.end(), {size - 1, size, size + 1});
  std::ranges::sort(lengths);
  return lengths;
}

uint64_t dividedUp(uint64_t a, uint64_t b) { return (a + b - 1) / b; }

} // namespace

RowSet::RowSet(const Cell &cell, const InputRequest &request)
    : source(cell), lengths(request.lengths), families(request.families) {
  if ((request.kind != InputKind::Auto && request.kind != InputKind::Sampled) || !request.ranges.empty())
    throw UserError(
        "rows are drawn from families, so they take no {}: choose them with --family and --length, or give --rows",
        request.ranges.empty() ? "--inputs " + inputKindName(request.kind) : "--range");
  std::ranges::sort(lengths);
  std::ranges::sort(families);
  for (const uint64_t length : lengths)
    source.requireLength(length);
  if (const std::optional<size_t> fixed = source.fixedLength(); fixed || lengths.empty())
    lengths = fixed ? std::vector<uint64_t>{*fixed} : usualLengths();
  if (source.rowsInFile() != 0) {
    if (!families.empty())
      throw UserError("--family and a file each choose the rows: give one");
    families = {RowFamily::File};
    ofEach = source.rowsInFile();
    return;
  }
  if (contains(families, RowFamily::File))
    throw UserError("--family file needs --rows");
  if (families.empty())
    families = usualFamilies();
  const uint64_t elements = families.size() * std::reduce(lengths.begin(), lengths.end());
  ofEach = request.hasSamples ? dividedUp(request.samples, families.size() * lengths.size())
                              : std::clamp(usualElements / elements, leastOfEach, mostOfEach);
  // A fault may lie in any row of a kernel's tensor.
  if (const RowFunction &code = cell.kernelFile().content.rows; code.exists())
    ofEach = std::max(ofEach, dividedUp(code.layoutAt(lengths[0]).rows, families.size()));
  firstNumber = (request.seed - 1) * numbersInSeed;
}

RowName RowSet::at(uint64_t index) const {
  const uint64_t ofLength = families.size() * ofEach;
  const RowName name{families[index % families.size()], lengths[index / ofLength],
                     firstNumber + (index % ofLength / families.size())};
  return RowName::of(name.input());
}

std::string RowSet::identity() const {
  std::string facts = fmt::format("rows {} {} {} {}", fmt::join(lengths, ","), ofEach, firstNumber, source.identity());
  // Some of the values themselves, so that a change to a family shows.
  for (const RowFamily family : families) {
    facts += rowFamilyNames.at(static_cast<size_t>(family));
    for (uint64_t number = 0; number < leastOfEach && family != RowFamily::File; ++number)
      facts += fmt::format(" {}", fmt::join(drawRow(findFormat("f32"), {family, 9, number}), " "));
  }
  return contentHash(facts).substr(0, 16);
}

uint64_t RowSet::rowsInPiece() const {
  const uint64_t ofLength = families.size() * ofEach;
  constexpr uint64_t mostElements = uint64_t{1} << 22;
  constexpr uint64_t leastRows = 8;
  // Each length has code of its own, so a piece takes whole ones where it can.
  return std::min(ofLength, std::max(mostElements / lengths.back(), leastRows));
}

} // namespace ulpscope
