// All that is kept of a cell's results. Tallies merge, in any order, to the same answer.
#pragma once

#include "core/random.h"
#include "oracles/reference/measure.h"

#include <memory>
#include <string>

namespace ulpscope {

struct Witness {
  Input input{};
  Bits got = 0;
  Bits want = 0;
  OtherPart other;

  /// With all NaNs alike.
  static Witness of(const Format &format, const Input &input, const Expected &expected, Bits got) {
    return {input, canonical(format, got), canonical(format, expected.want), expected.other};
  }
  auto operator<=>(const Witness &) const = default;
};

/// The largest error seen, and the lowest input that has it. A wrong boolean or integer counts as an error of 1.
struct Worst {
  double ulp = -1;
  Witness at;

  bool exists() const { return ulp >= 0; }
  bool yieldsTo(double otherUlp, const Input &input) const {
    return otherUlp > ulp || (otherUlp == ulp && input < at.input);
  }
  void merge(const Worst &other) {
    if (other.ulp > ulp || (other.ulp == ulp && other.at < at))
      *this = other;
  }
  bool operator==(const Worst &) const = default;
};

/// How often something happened, and the lowest input where it did.
struct Occurrences {
  uint64_t count = 0;
  Witness example;

  void merge(const Occurrences &other) {
    if (other.count != 0 && (count == 0 || other.example < example))
      example = other.example;
    count += other.count;
  }
  bool operator==(const Occurrences &) const = default;
};

/// The largest absolute error, and the lowest input that has it.
struct WorstAbsolute {
  double error = 0;
  /// What inputs are ordered by, as `AbsoluteSearch` has it. Negative if no input is known.
  double rank = -1;
  Witness at;

  bool hasWitness() const { return rank >= 0; }
  void merge(const WorstAbsolute &other) {
    if (!hasWitness() && !other.hasWitness())
      error = std::max(error, other.error);
    else if (other.rank > rank || (other.rank == rank && other.at < at))
      *this = other;
  }
  bool operator==(const WorstAbsolute &other) const { return error == other.error && at == other.at; }
};

struct Figures {
  Worst worst;
  uint64_t wrong = 0;
  uint64_t maxSteps = 0;
  WorstAbsolute absolute;

  void merge(const Figures &other);
  bool operator==(const Figures &) const = default;
};

constexpr uint64_t placeOfBin(uint64_t index, Region region) {
  return (index * regionNames.size()) + static_cast<uint64_t>(region);
}

constexpr uint64_t indexOfPlace(uint64_t place) { return place / regionNames.size(); }
constexpr Region regionOfPlace(uint64_t place) { return allRegions[place % regionNames.size()]; }

/// The inputs of one region in one place of a `Grid`. Skipped inputs are in no bin.
struct Bin {
  uint64_t index = 0;
  uint64_t count = 0;
  uint64_t wrong = 0;
  uint64_t digest = 0;
  Worst worst;
  std::array<uint64_t, specialKinds> special{};
  /// The lowest input with a special mismatch, if there is one.
  Witness firstSpecial;
  Region region = Region::Normal;

  /// Orders a profile.
  uint64_t place() const { return placeOfBin(index, region); }
  uint64_t specialCount() const;
  void merge(const Bin &other);
  bool operator==(const Bin &) const = default;
};

/// The bins that hold an input, in order. They are kept compressed: as they are, they would be most of a run's memory.
class Profile {
public:
  Profile() = default;
  Profile(const std::vector<Bin> &bins);

  std::vector<Bin> bins() const;
  size_t size() const { return count; }
  bool empty() const { return count == 0; }
  bool operator==(const Profile &other) const { return bins() == other.bins(); }

private:
  struct Packed;
  std::shared_ptr<const Packed> packed;
  size_t count = 0;
};

/// Bar N of a histogram counts the figures above edge N-1, up to and including edge N.
constexpr std::array histogramEdges{0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 256.0, 65536.0};

inline size_t histogramBar(double figure) {
  size_t bar = 0;
  while (bar < histogramEdges.size() && figure > histogramEdges[bar])
    ++bar;
  return bar;
}

constexpr std::array<uint32_t, 3> digestFactors{0x9e3779b1, 0x85ebca6b, 0xc2b2ae35};

constexpr uint64_t wideDigestTerm(uint64_t key, Bits result) { return mixBits(~(std::rotl(key, 32) ^ result)); }

/// Narrow values need only 32-bit multiplies, which every vector unit has. Another result always gives another term.
constexpr uint64_t narrowDigestTerm(uint64_t key, Bits result) {
  const uint32_t spread = static_cast<uint32_t>(key) * digestFactors[0];
  uint32_t mixed = (static_cast<uint32_t>(result) ^ ~spread) * digestFactors[1];
  mixed = (mixed ^ (mixed >> 15)) * digestFactors[2];
  return uint64_t{mixed ^ (mixed >> 16)} * (spread | 1);
}

/// What one result adds to a digest. `key` stands for the operands, and `result` is canonical.
constexpr uint64_t digestTerm(uint64_t key, Bits result) {
  return (key | result) >> 32 != 0 ? wideDigestTerm(key, result) : narrowDigestTerm(key, result);
}

constexpr uint64_t extendDigestKey(uint64_t key, Bits operand) { return mixBits(key) + operand; }

inline uint64_t digestKey(const Input &input, size_t arity) {
  uint64_t key = input[0];
  for (size_t i = 1; i < arity; ++i)
    key = extendDigestKey(key, input[i]);
  return key;
}

/// That of a norm has both parts of the result, in their own order.
inline uint64_t digestTermOf(const Witness &witness, size_t arity) {
  const uint64_t key = digestKey(witness.input, arity);
  const Number got = witness.other.wholeGot(witness.got);
  return digestTerm(witness.other.exists() ? extendDigestKey(key, got.imaginary) : key, got.real);
}

/// The evaluations of inputs that had been tried already.
struct Repeats {
  uint64_t inputs = 0;
  uint64_t skipped = 0;
  uint64_t undecided = 0;
  uint64_t declined = 0;
  Profile profile;

  void merge(const Repeats &other);
  bool operator==(const Repeats &) const = default;
};

struct Tally {
  /// All the distinct inputs that were tried, skipped ones too.
  uint64_t inputs = 0;
  uint64_t skipped = 0;
  /// Of the skipped: those where the reference could not be certain, and those for which the lowering gave no result.
  uint64_t undecided = 0;
  uint64_t declined = 0;
  /// Also of the skipped: those that make a step of the kernel's own poison.
  uint64_t poison = 0;
  /// The places of the `Grid` that hold a skipped input, in order.
  std::vector<uint32_t> binsWithSkipped;
  std::array<Figures, 2> regions;
  std::array<Occurrences, specialKinds> special;
  /// The wrong results of an op that must be correctly rounded. Its worst error need not be one: a tie may go the wrong
  /// way.
  Occurrences misrounded;
  std::array<uint64_t, histogramEdges.size() + 1> histogram{};
  Profile profile;
  Repeats repeats;

  bool hasSkippedIn(uint64_t bin) const { return std::ranges::binary_search(binsWithSkipped, bin); }
  /// The profile with both regions of a place in one bin.
  std::vector<Bin> binades() const;
  /// Once all parts are merged: counts a fault that an input showed only when it was repeated, as in another lane.
  void countFaultsOfRepeats(const Format &result);

  Figures &in(Region region) { return regions[static_cast<size_t>(region)]; }
  const Figures &in(Region region) const { return regions[static_cast<size_t>(region)]; }
  /// Both regions together.
  Figures overall() const;
  /// Of all its bins. For rows, that is the largest scaled error.
  Worst worstOfProfile() const;
  uint64_t specialCount() const;
  uint64_t digest() const;
  void merge(const Tally &other);
  bool operator==(const Tally &) const = default;
};

} // namespace ulpscope
