#include "oracles/score/tally_codec.h"

#include "core/error.h"

#include <cstring>

namespace ulpscope {
namespace {

static_assert(std::endian::native == std::endian::little, "stored tallies are little-endian");

using Word = uint64_t;

/// The upper half of the first word of any version after 1, whose lower half is the version. Version 1 begins with its
/// count of inputs, which is far smaller.
constexpr Word versionMark = 0x554c5053;
/// Version 4 adds the other part of a norm's witnesses, and is written only for those.
constexpr int usualVersion = 3;
constexpr int newestVersion = 4;

struct Layout {
  int version = usualVersion;
  /// How many of a witness are kept. The others are 0.
  size_t operands = 1;
};

// These give `visit` each field in its stored order, for reading and for writing alike.

void visitFields(Witness &witness, int version, auto &visit) {
  visit(witness.input);
  visit(witness.got);
  visit(witness.want);
  if (version > 3) {
    visit(witness.other.part);
    visit(witness.other.got);
    visit(witness.other.want);
  }
}

void visitFields(Bin &bin, int version, auto &visit) {
  visit(bin.index);
  visit(bin.count);
  visit(bin.wrong);
  visit(bin.digest);
  visit(bin.worst.ulp);
  visitFields(bin.worst.at, version, visit);
  for (uint64_t &count : bin.special)
    visit(count);
  visitFields(bin.firstSpecial, version, visit);
  if (version > 1)
    visit(bin.region);
}

void visitCounts(auto &counts, auto &visit) {
  visit(counts.inputs);
  visit(counts.skipped);
  visit(counts.undecided);
  visit(counts.declined);
}

void visitHead(Tally &tally, int version, auto &visit) {
  visitCounts(tally, visit);
  for (Figures &figures : tally.regions) {
    visit(figures.worst.ulp);
    visitFields(figures.worst.at, version, visit);
    visit(figures.wrong);
    visit(figures.maxSteps);
    visit(figures.absolute.error);
    if (version > 1) {
      visit(figures.absolute.rank);
      visitFields(figures.absolute.at, version, visit);
    }
  }
  for (Occurrences &kind : tally.special) {
    visit(kind.count);
    visitFields(kind.example, version, visit);
  }
  for (uint64_t &bar : tally.histogram)
    visit(bar);
  if (version > 1) {
    visitCounts(tally.repeats, visit);
    visit(tally.misrounded.count);
    visitFields(tally.misrounded.example, version, visit);
  }
  if (version > 2) {
    visit(tally.poison);
    visit(tally.binsWithSkipped);
  }
}

[[noreturn]] void refuseDamage() { throw UserError("a stored tally is damaged"); }

/// Widens a layout to the witnesses that it is shown.
struct Fitter {
  Layout layout;

  void operator()(const auto & /*field*/) {}
  void operator()(Part part) { layout.version = part == Part::Whole ? layout.version : newestVersion; }
  void operator()(const Input &input) { layout.operands = std::max(layout.operands, placesInUse(input)); }
};

struct Writer {
  size_t operands;
  std::string bytes;

  void operator()(Word word) { bytes.append(reinterpret_cast<const char *>(&word), sizeof word); }
  void operator()(double value) { (*this)(std::bit_cast<Word>(value)); }
  void operator()(Region region) { (*this)(static_cast<Word>(region)); }
  void operator()(Part part) { (*this)(static_cast<Word>(part)); }
  void operator()(const Input &input) { std::for_each_n(input.begin(), operands, std::ref(*this)); }
  void operator()(const std::vector<uint32_t> &list) {
    (*this)(Word{list.size()});
    for (const uint32_t item : list)
      (*this)(Word{item});
  }
};

struct Reader {
  std::string_view bytes;
  size_t operands = 0;

  Word next() {
    Word word = 0;
    if (bytes.size() < sizeof word)
      refuseDamage();
    std::memcpy(&word, bytes.data(), sizeof word);
    bytes.remove_prefix(sizeof word);
    return word;
  }
  void operator()(Word &word) { word = next(); }
  void operator()(double &value) { value = std::bit_cast<double>(next()); }
  void operator()(Region &region) { region = next() == 0 ? Region::Normal : Region::Subnormal; }
  void operator()(Part &part) { part = static_cast<Part>(std::min(next(), static_cast<Word>(Part::Imaginary))); }
  void operator()(Input &input) { std::for_each_n(input.begin(), operands, std::ref(*this)); }
  void operator()(std::vector<uint32_t> &list) {
    for (Word left = next(); left != 0; --left)
      list.push_back(next());
  }
};

size_t bytesInBin(const Layout &layout) {
  Bin bin;
  Writer writer{layout.operands};
  visitFields(bin, layout.version, writer);
  return writer.bytes.size();
}

/// Byte N of every bin together, since most such columns are nearly constant and so compress well.
std::string transposed(std::string_view from, size_t rows, size_t columns) {
  std::string to(from.size(), '\0');
  for (size_t row = 0; row < rows; ++row)
    for (size_t column = 0; column < columns; ++column)
      to[(column * rows) + row] = from[(row * columns) + column];
  return to;
}

/// Its own inverse. `got` and `want` mostly differ in a few low bits, or not at all.
void foldWant(Bin &bin) { bin.worst.at.want ^= bin.worst.at.got; }

std::string encodeBins(const std::vector<Bin> &bins, const Layout &layout) {
  Writer writer{layout.operands};
  for (Bin bin : bins) {
    foldWant(bin);
    visitFields(bin, layout.version, writer);
  }
  return transposed(writer.bytes, bins.size(), bytesInBin(layout));
}

std::vector<Bin> decodeBins(std::string_view bytes, const Layout &layout) {
  const size_t binBytes = bytesInBin(layout);
  if (bytes.size() % binBytes != 0)
    refuseDamage();
  std::vector<Bin> bins(bytes.size() / binBytes);
  const std::string rows = transposed(bytes, binBytes, bins.size());
  Reader reader{rows, layout.operands};
  for (Bin &bin : bins) {
    visitFields(bin, layout.version, reader);
    foldWant(bin);
  }
  return bins;
}

/// Takes the words that give the layout, if there are any.
Layout readLayout(Reader &reader) {
  if (Reader(reader).next() >> 32 != versionMark)
    return {.version = 1, .operands = 3};
  Layout layout;
  layout.version = static_cast<int>(reader.next() & UINT32_MAX);
  layout.operands = reader.next();
  if (layout.version < 2 || layout.version > newestVersion || layout.operands > maxOperands)
    throw UserError("a stored tally of version {} with {} operands needs a newer ulpscope", layout.version,
                    layout.operands);
  return layout;
}

} // namespace

std::string encodeTally(Tally tally) {
  std::array profiles{tally.profile.bins(), tally.repeats.profile.bins()};
  Fitter fitter;
  visitHead(tally, newestVersion, fitter);
  for (std::vector<Bin> &bins : profiles)
    for (Bin &bin : bins)
      visitFields(bin, newestVersion, fitter);
  const Layout layout = fitter.layout;
  Writer writer{layout.operands};
  for (const Word word : {(versionMark << 32) + layout.version, Word{layout.operands}, Word{tally.profile.size()}})
    writer(word);
  visitHead(tally, layout.version, writer);
  return writer.bytes + encodeBins(profiles[0], layout) + encodeBins(profiles[1], layout);
}

Tally decodeTally(std::string_view bytes) {
  Reader reader{bytes};
  const Layout layout = readLayout(reader);
  reader.operands = layout.operands;
  const Word bins = layout.version > 1 ? reader.next() : 0;
  Tally tally;
  visitHead(tally, layout.version, reader);
  if (bins > reader.bytes.size() / bytesInBin(layout))
    refuseDamage();
  const size_t profileBytes = layout.version > 1 ? bins * bytesInBin(layout) : reader.bytes.size();
  tally.profile = decodeBins(reader.bytes.substr(0, profileBytes), layout);
  tally.repeats.profile = decodeBins(reader.bytes.substr(profileBytes), layout);
  return tally;
}

} // namespace ulpscope
