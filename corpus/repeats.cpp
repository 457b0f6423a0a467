#include "corpus/repeats.h"

#include "oracles/score/tally.h"

namespace ulpscope {
namespace {

/// With four bits for each, under one input in 100 is suspected wrongly.
constexpr size_t inputsInWord = 4;
constexpr int quickBits = 19;

size_t quickHashOf(const Input &input) { return input[0] * 0x9e3779b97f4a7c15 >> (64 - quickBits); }

} // namespace

uint64_t RepeatFinder::hashOf(const Input &input) const { return mixBits(digestKey(input, inputs.domains().size())); }

template <typename Visit> void RepeatFinder::forEachChunk(uint64_t from, uint64_t to, Visit visit) {
  std::array<Input, sliceSize> chunk{};
  std::array<uint64_t, sliceSize> hashes{};
  for (; from < to; from += sliceSize) {
    const size_t count = std::min<uint64_t>(sliceSize, to - from);
    inputs.fill(from, std::span(chunk).first(count));
    for (size_t i = 0; i < count; ++i)
      hashes[i] = hashOf(chunk[i]);
    visit(std::span(hashes).first(count));
    activity.beat();
  }
}

template <typename Visit> void RepeatFinder::probe(uint64_t from, uint64_t to, Visit visit) {
  const auto wordOf = [words = std::span(filter)](uint64_t hash) -> uint64_t & {
    return words[(hash >> 24) & (words.size() - 1)];
  };
  forEachChunk(from, to, [&](std::span<const uint64_t> hashes) {
    for (const uint64_t hash : hashes)
      __builtin_prefetch(&wordOf(hash));
    for (const uint64_t hash : hashes) {
      uint64_t bits = 0;
      for (const int shift : {0, 6, 12, 18})
        bits |= uint64_t{1} << (hash >> shift & 63);
      visit(hash, wordOf(hash), bits);
    }
  });
}

RepeatFinder::RepeatFinder(const InputSet &inputs, uint64_t begin, uint64_t end, Activity activity)
    : inputs(inputs), begin(begin), end(end), activity(activity) {
  if (!inputs.mayRepeat() || begin == end)
    return;
  if (inputs.hasDistinctSamples()) {
    suspectEdgeCases();
    return;
  }
  filter.resize(std::bit_ceil((end - begin) / inputsInWord));
  probe(begin, end, [&](uint64_t hash, uint64_t &word, uint64_t bits) {
    if ((word & bits) == bits)
      suspects.try_emplace(hash, false);
    word |= bits;
  });
  size_t mostSuspects = suspects.size() + ((end - begin) / 2);
  probe(0, begin, [&](uint64_t hash, uint64_t word, uint64_t bits) {
    if ((word & bits) != bits)
      return;
    suspects[hash] = true;
    if (suspects.size() > mostSuspects) {
      dropFalseSuspects();
      mostSuspects = suspects.size() + ((end - begin) / 2);
    }
  });
  filter = std::vector<uint64_t>();
  fillShortlist();
}

void RepeatFinder::suspectEdgeCases() {
  std::vector<Input> listed(inputs.listedCount());
  inputs.fill(0, listed);
  firstOperands.resize(size_t{1} << quickBits);
  for (uint64_t index = 0; index < listed.size(); ++index) {
    suspects[hashOf(listed[index])] |= index < begin;
    firstOperands[quickHashOf(listed[index])] = true;
  }
  fillShortlist();
}

void RepeatFinder::dropFalseSuspects() {
  absl::flat_hash_map<uint64_t, bool> kept;
  forEachChunk(begin, end, [&](std::span<const uint64_t> hashes) {
    for (const uint64_t hash : hashes)
      if (const auto found = suspects.find(hash); found != suspects.end())
        kept.insert(*found);
  });
  suspects = std::move(kept);
}

void RepeatFinder::fillShortlist() {
  constexpr size_t bitsForEach = 32;
  shortlist.resize(std::bit_ceil(suspects.size() * bitsForEach));
  for (const auto &[hash, hasCome] : suspects)
    shortlist[hash & (shortlist.size() - 1)] = true;
}

std::span<const uint8_t> RepeatFinder::mark(std::span<const Input> next) {
  if (suspects.empty())
    return {};
  marks.assign(next.size(), 0);
  const size_t mask = shortlist.size() - 1;
  for (size_t i = 0; i < next.size(); ++i) {
    if (!firstOperands.empty() && !firstOperands[quickHashOf(next[i])])
      continue;
    const uint64_t hash = hashOf(next[i]);
    if (!shortlist[hash & mask])
      continue;
    if (const auto found = suspects.find(hash); found != suspects.end())
      marks[i] = std::exchange(found->second, true) ? 1 : 0;
  }
  return marks;
}

} // namespace ulpscope
