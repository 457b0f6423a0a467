#include "oracles/score/tally.h"
#include "core/error.h"

#include <boost/flyweight.hpp>
#include <numeric>
#include <zstd.h>

namespace ulpscope {
namespace {

std::vector<Bin> mergedProfile(const std::vector<Bin> &a, const std::vector<Bin> &b) {
  std::vector<Bin> both;
  both.reserve(a.size() + b.size());
  std::ranges::merge(a, b, std::back_inserter(both), {}, &Bin::place, &Bin::place);
  std::vector<Bin> merged;
  for (const Bin &bin : both) {
    if (!merged.empty() && merged.back().place() == bin.place())
      merged.back().merge(bin);
    else
      merged.push_back(bin);
  }
  return merged;
}

} // namespace

/// Cells and runs often have equal profiles, which then share their bytes.
struct Profile::Packed {
  boost::flyweight<std::string> bytes;
};

Profile::Profile(const std::vector<Bin> &bins) : count(bins.size()) {
  std::string room(ZSTD_compressBound(count * sizeof(Bin)), '\0');
  const size_t length = ZSTD_compress(room.data(), room.size(), bins.data(), count * sizeof(Bin), 1);
  packed = std::make_shared<Packed>(Packed{boost::flyweight<std::string>(room.data(), length)});
}

std::vector<Bin> Profile::bins() const {
  if (empty())
    return {};
  std::vector<Bin> bins(count);
  const std::string &bytes = packed->bytes;
  ensure(ZSTD_decompress(bins.data(), count * sizeof(Bin), bytes.data(), bytes.size()) == count * sizeof(Bin),
         "a profile unpacks whole");
  return bins;
}

void Figures::merge(const Figures &other) {
  worst.merge(other.worst);
  wrong += other.wrong;
  maxSteps = std::max(maxSteps, other.maxSteps);
  absolute.merge(other.absolute);
}

uint64_t Bin::specialCount() const { return std::reduce(special.begin(), special.end()); }

void Bin::merge(const Bin &other) {
  if (other.specialCount() != 0 && (specialCount() == 0 || other.firstSpecial < firstSpecial))
    firstSpecial = other.firstSpecial;
  count += other.count;
  wrong += other.wrong;
  digest += other.digest;
  worst.merge(other.worst);
  for (size_t kind = 0; kind < specialKinds; ++kind)
    special[kind] += other.special[kind];
}

Figures Tally::overall() const {
  Figures both = regions[0];
  both.merge(regions[1]);
  return both;
}

uint64_t Tally::specialCount() const {
  return std::transform_reduce(special.begin(), special.end(), uint64_t{0}, std::plus(),
                               [](const Occurrences &kind) { return kind.count; });
}

Worst Tally::worstOfProfile() const {
  Worst worst;
  for (const Bin &bin : profile.bins())
    worst.merge(bin.worst);
  return worst;
}

uint64_t Tally::digest() const {
  uint64_t sum = 0;
  for (const Bin &bin : profile.bins())
    sum += bin.digest;
  return sum;
}

void Tally::merge(const Tally &other) {
  inputs += other.inputs;
  skipped += other.skipped;
  undecided += other.undecided;
  declined += other.declined;
  poison += other.poison;
  std::vector<uint32_t> both;
  std::ranges::set_union(binsWithSkipped, other.binsWithSkipped, std::back_inserter(both));
  binsWithSkipped = both;
  for (size_t region = 0; region < regions.size(); ++region)
    regions[region].merge(other.regions[region]);
  for (size_t kind = 0; kind < specialKinds; ++kind)
    special[kind].merge(other.special[kind]);
  misrounded.merge(other.misrounded);
  for (size_t bar = 0; bar < histogram.size(); ++bar)
    histogram[bar] += other.histogram[bar];

  profile = mergedProfile(profile.bins(), other.profile.bins());
  repeats.merge(other.repeats);
}

void Repeats::merge(const Repeats &other) {
  inputs += other.inputs;
  skipped += other.skipped;
  undecided += other.undecided;
  declined += other.declined;
  profile = mergedProfile(profile.bins(), other.profile.bins());
}

std::vector<Bin> Tally::binades() const {
  std::vector<Bin> bins = profile.bins();
  for (Bin &bin : bins)
    bin.region = Region::Normal;
  return mergedProfile(bins, {});
}

void Tally::countFaultsOfRepeats(const Format &result) {
  std::vector<Bin> bins = profile.bins();
  std::vector<Bin> repeatedBins = repeats.profile.bins();
  for (Bin &repeated : repeatedBins) {
    const auto bin = std::ranges::lower_bound(bins, repeated.place(), {}, &Bin::place);
    if (bin == bins.end() || bin->place() != repeated.place())
      continue;
    if (repeated.wrong != 0 && bin->wrong == 0) {
      --repeated.wrong;
      ++bin->wrong;
      ++in(bin->region).wrong;
    }
    if (repeated.specialCount() == 0)
      continue;
    const Witness &example = repeated.firstSpecial;
    const auto kind = static_cast<size_t>(specialMismatch(result, example.got, example.want).value_or(Special()));
    if (bin->special[kind] != 0)
      continue;
    Bin stray{.firstSpecial = example};
    stray.special[kind] = 1;
    --repeated.special[kind];
    bin->merge(stray);
    special[kind].merge({1, example});
  }
  profile = bins;
  repeats.profile = repeatedBins;
}

} // namespace ulpscope
