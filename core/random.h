// Bit mixing, and random numbers that are the same on every machine.
#pragma once

#include <cstdint>
#include <iterator>

namespace ulpscope {

/// A bijection that spreads every bit over the word. Digests and samples depend on it: it must never change.
constexpr uint64_t mixBits(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

/// SplitMix64. Each `stream` of a seed stands alone, so that sample N needs none before it.
class Random {
public:
  explicit Random(uint64_t seed, uint64_t stream = 0) : state(mixBits(mixBits(seed + gamma) + stream)) {}

  uint64_t next() { return mixBits(state += gamma); }
  /// In [0, bound).
  uint64_t below(uint64_t bound) { return static_cast<uint64_t>((static_cast<__uint128_t>(next()) * bound) >> 64); }
  /// In [low, high].
  int64_t between(int64_t low, int64_t high) {
    const uint64_t count = static_cast<uint64_t>(high) - static_cast<uint64_t>(low) + 1;
    return static_cast<int64_t>(static_cast<uint64_t>(low) + (count == 0 ? next() : below(count)));
  }
  /// In [0, 1).
  double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }
  bool oneIn(uint64_t odds) { return below(odds) == 0; }
  template <typename List> const auto &pick(const List &list) { return list[below(std::size(list))]; }

private:
  static constexpr uint64_t gamma = 0x9e3779b97f4a7c15;
  uint64_t state;
};

} // namespace ulpscope
