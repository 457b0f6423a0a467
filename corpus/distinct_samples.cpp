#include "corpus/distinct_samples.h"

#include "core/limits.h"
#include "corpus/sampler.h"

#include <numbers>
#include <numeric>

namespace ulpscope {
namespace {

/// So many neighbouring samples come from one binade, which is quicker to judge. The runs are shuffled.
constexpr uint64_t runLength = 4096;

uint64_t dividedUp(uint64_t a, uint64_t b) { return (a + b - 1) / b; }

/// A seeded order of the numbers from 0 to `last`.
class Shuffle {
public:
  Shuffle(uint64_t last, Random random)
      : last(last), mask(last == 0 ? 0 : UINT64_MAX >> std::countl_zero(last)), half((std::bit_width(last) / 2) + 1),
        keys{random.next(), random.next()} {}

  uint64_t at(uint64_t place) const {
    // Each step maps the numbers under the mask one to one, so going on from one that is too large does too.
    do {
      for (const uint64_t key : keys) {
        place = ((place + key) * 0x9e3779b97f4a7c15) & mask;
        place ^= place >> half;
      }
    } while (place > last);
    return place;
  }

private:
  uint64_t last;
  uint64_t mask;
  uint64_t half;
  std::array<uint64_t, 2> keys;
};

/// A power's base matters most near 1, so the binades there are cut ever finer towards it.
std::vector<Domain::Piece> cutNearOne(const Format &format, Domain::Piece binade) {
  const Bits one = format.withSign(format.nearest(1), format.isNegative(binade.first));
  std::vector<Bits> starts{binade.first};
  for (int bits = 4; bits < format.fractionBits(); bits += 4)
    for (const Bits start : {one - (Bits{1} << bits), one + (Bits{1} << bits)})
      if (start > binade.first && start <= binade.last)
        starts.push_back(start);
  std::ranges::sort(starts);
  std::vector<Domain::Piece> pieces(starts.size());
  for (size_t i = 0; i < starts.size(); ++i)
    pieces[i] = {starts[i], i + 1 < starts.size() ? starts[i + 1] - 1 : binade.last};
  return pieces;
}

} // namespace

DistinctSamples::DistinctSamples(Op meaning, std::vector<Domain> given, uint64_t seed, uint64_t wanted)
    : op(std::move(meaning)), domains(std::move(given)), seed(seed) {
  const Domain &first = domains[0];
  for (const Domain::Piece &binade : first.binades())
    for (const Domain::Piece &piece :
         op.trait == Op::Trait::Power ? cutNearOne(first.format(), binade) : std::vector{binade})
      shares.push_back({.values = piece, .isModerate = first.isModerate(piece.first)});
  divide(wanted);
  // Steps of the golden section spread any stretch of the runs evenly.
  const uint64_t runs = count / runLength;
  stride = static_cast<uint64_t>(static_cast<double>(runs) / std::numbers::phi);
  while (runs != 0 && std::gcd(stride, runs) != 1)
    ++stride;
}

void DistinctSamples::divide(uint64_t wanted) {
  // As in a small set, half go to all binades alike, and half to those near 1.
  const uint64_t moderate = std::ranges::count_if(shares, &Share::isModerate);
  const auto weightOf = [&](const Share &share) {
    // Most powers of a negative base are NaN.
    const bool isOfUse = op.trait != Op::Trait::Power || !domains[0].format().isNegative(share.values.first);
    return (isOfUse ? 6 : 1) * (std::max<uint64_t>(moderate, 1) + (share.isModerate ? shares.size() : 0));
  };
  double others = 1;
  for (const Domain &domain : std::span(domains).subspan(1))
    others *= domain.size();
  const auto roomIn = [&](const Share &share) {
    const double values = static_cast<double>(share.values.last - share.values.first) + 1;
    return static_cast<uint64_t>(std::min<double>(values * others, limits::samples));
  };
  // The fullest first, since the others take what it has no room for.
  std::ranges::stable_sort(
      shares, [&](const Share &a, const Share &b) { return roomIn(a) * weightOf(b) < roomIn(b) * weightOf(a); });
  uint64_t weightLeft = 0;
  for (const Share &share : shares)
    weightLeft += weightOf(share);
  for (Share &share : shares) {
    share.begin = count;
    share.count = std::min(roomIn(share), dividedUp((wanted - count) * weightOf(share), weightLeft));
    count += share.count;
    weightLeft -= weightOf(share);
  }
}

void DistinctSamples::draw(uint64_t first, std::span<Input> inputs) const {
  const uint64_t runs = count / runLength;
  while (!inputs.empty()) {
    const uint64_t run = first / runLength;
    const uint64_t shuffled = run < runs ? run * stride % runs : run;
    const uint64_t place = (shuffled * runLength) + (first % runLength);
    const Share &share = *std::prev(std::ranges::upper_bound(shares, place, {}, &Share::begin));
    const uint64_t size = std::min({inputs.size(), runLength - (first % runLength), share.begin + share.count - place});
    drawFrom(share, place - share.begin, inputs.first(size));
    first += size;
    inputs = inputs.subspan(size);
  }
}

void DistinctSamples::drawFrom(const Share &share, uint64_t first, std::span<Input> inputs) const {
  const uint64_t last = share.values.last - share.values.first;
  const Shuffle shuffle(last, Random(seed, ~share.values.first));
  uint64_t place = first % (last + 1);
  for (Input &input : inputs) {
    input = {share.values.first + shuffle.at(place)};
    place = place == last ? 0 : place + 1;
  }
  for (size_t i = 0; domains.size() > 1 && i < inputs.size(); ++i)
    drawOthers(share, first + i, inputs[i]);
}

void DistinctSamples::drawOthers(const Share &share, uint64_t number, Input &input) const {
  Random random(seed, share.begin + number);
  const bool staysModerate = share.isModerate && !random.oneIn(16);
  for (size_t i = 1; i < domains.size(); ++i)
    input[i] = staysModerate ? domains[i].drawModerate(random) : domains[i].drawAny(random);
  const uint64_t values = share.values.last - share.values.first + 1;
  const uint64_t rounds = dividedUp(share.count, values);
  // Before too, so that an addend is aimed at the product that it will meet.
  markRound(number / values, rounds, input);
  aimOthers(op, domains, random, input);
  markRound(number / values, rounds, input);
}

void DistinctSamples::markRound(uint64_t round, uint64_t rounds, Input &input) const {
  // Each operand takes a digit of the round, as the remainder of its place among its values.
  for (size_t i = 1; rounds > 1; ++i) {
    const Domain &domain = domains.at(i);
    const auto base = static_cast<uint64_t>(std::min(static_cast<double>(rounds), domain.size()));
    const uint64_t digit = (round + (mixBits(input[0]) % base)) % base;
    const uint64_t start = domain.indexOf(input[i]) / base * base;
    const uint64_t lastIndex = domain.lastIndex();
    input[i] = domain.from(digit <= lastIndex - start ? start + digit : start - base + digit).first;
    round /= base;
    rounds = dividedUp(rounds, base);
  }
}

} // namespace ulpscope
