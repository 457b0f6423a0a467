// Inputs packed for kernels to run on.
#pragma once

#include "core/activity.h"
#include "core/columns.h"
#include "drivers/compile/kernel.h"
#include "oracles/reference/reference.h"

namespace ulpscope {

class Batch {
public:
  /// At least any kernel's granule.
  static constexpr size_t padding = 1024;

  /// For the op and signature of a reference that outlives it.
  Batch(const Reference &reference, size_t capacity, Activity activity = {});

  /// For kernels whose granule is at most this.
  void load(std::span<const Input> inputs, size_t granule = padding);
  /// For one f32 operand. The batches that follow will go on in order up to `end`.
  void loadConsecutive(uint32_t first, size_t count, uint64_t end = 0);
  Column makeResults() const { return {*signature.result, (capacity + padding) * signature.resultParts()}; }
  void run(Kernel &kernel, Column &results);

private:
  struct Consecutive {
    uint32_t first = 0;
    uint64_t end = 0;
    /// They are written out only for a kernel that does not make them itself.
    bool isWritten = false;
  };

  const Op &meaning;
  const Signature &signature;
  Activity activity;
  size_t capacity;
  size_t loaded = 0;
  std::vector<Column> columns;
  std::optional<Consecutive> consecutive;
};

/// Nothing for an input that the kernel declined.
std::vector<std::optional<Number>> resultsOf(Kernel &kernel, const Reference &reference, std::span<const Input> inputs,
                                             Activity activity);
/// What is judged of each of those. For an input that was declined, that of zero.
std::vector<Attempt> attemptsAt(Reference &reference, std::span<const Input> inputs,
                                std::span<const std::optional<Number>> results);

} // namespace ulpscope
