// Finds which inputs of a set have come before, without a table of them all.
#pragma once

#include "core/activity.h"
#include "corpus/input_set.h"

#include <absl/container/flat_hash_map.h>

namespace ulpscope {

/// A Bloom filter clears nearly every input at the cost of one word of memory. Only the rest are looked at exactly.
class RepeatFinder {
public:
  /// For the inputs from `begin` up to `end`. Only theirs are held, so memory does not grow with the count of samples.
  RepeatFinder(const InputSet &inputs, uint64_t begin, uint64_t end, Activity activity = {});

  /// Give it those inputs in order. It returns a mark for each, or none if no input can be a repeat.
  std::span<const uint8_t> mark(std::span<const Input> next);

private:
  /// Calls `visit` with the hashes of each chunk of these inputs.
  template <typename Visit> void forEachChunk(uint64_t from, uint64_t to, Visit visit);
  /// The same with each hash, its word of the filter, and its bits of that.
  template <typename Visit> void probe(uint64_t from, uint64_t to, Visit visit);
  uint64_t hashOf(const Input &input) const;
  void suspectEdgeCases();
  void dropFalseSuspects();
  void fillShortlist();

  const InputSet &inputs;
  uint64_t begin;
  uint64_t end;
  Activity activity;
  std::vector<uint64_t> filter;
  /// By hash, with whether it has come before.
  absl::flat_hash_map<uint64_t, bool> suspects;
  /// A bit for each suspect, in a table so small that it spares most inputs the lookup.
  std::vector<bool> shortlist;
  /// If only edge cases are suspects: a mark for the first operand of each, which is quicker still.
  std::vector<bool> firstOperands;
  std::vector<uint8_t> marks;
};

} // namespace ulpscope
