#include "harness/measure/batch.h"

#include "core/activity.h"
#include "core/error.h"
#include "oracles/blocks/block_loops.h"

#include <utility>

namespace ulpscope {
namespace {

/// Code may trap where an integer op is undefined. Such an input is not judged, so a harmless one takes its place.
/// Empty for a meaning that has no such inputs.
std::vector<Input> withoutTraps(const Op &meaning, const Signature &signature, std::span<const Input> inputs) {
  const bool isOfIntegers = meaning.shape == Op::Shape::Integer && meaning.undefined != nullptr;
  if (!isOfIntegers && !meaning.mayTrap)
    return {};
  Input ones{};
  std::ranges::transform(signature.operands, ones.begin(),
                         [](const Format *format) { return format->isFloat() ? format->nearest(1) : 1; });
  const auto traps = [&](const Input &input) {
    return isOfIntegers ? meaning.undefined(signature, input) : meaning.mayTrap(input);
  };
  std::vector<Input> harmless(inputs.size());
  std::ranges::replace_copy_if(inputs, harmless.begin(), traps, ones);
  return harmless;
}

} // namespace

Batch::Batch(const Reference &reference, size_t capacity, Activity activity)
    : meaning(reference.op()), signature(reference.signature()), activity(activity), capacity(capacity) {
  for (const Format *format : signature.operands)
    columns.emplace_back(*format, capacity + padding);
}

void Batch::load(std::span<const Input> inputs, size_t granule) {
  ensure(inputs.size() <= capacity && granule <= padding, "a batch has room for its inputs");
  loaded = inputs.size();
  consecutive.reset();
  const std::vector<Input> replaced = withoutTraps(meaning, signature, inputs);
  if (!replaced.empty())
    inputs = replaced;
  for (size_t operand = 0; operand < columns.size() && loaded != 0; ++operand) {
    columns[operand].fill(loaded, [inputs, operand](size_t i) { return inputs[i][operand]; });
    for (size_t i = loaded; i < loaded + granule; ++i)
      columns[operand].set(i, inputs.back()[operand]);
  }
}

void Batch::loadConsecutive(uint32_t first, size_t count, uint64_t end) {
  loaded = count;
  consecutive = {.first = first, .end = end};
}

void Batch::run(Kernel &kernel, Column &results) {
  activity.enter("running the kernel");
  if (loaded == 0)
    return;
  if (consecutive) {
    if (const void *made = kernel.runConsecutive(consecutive->first, loaded, consecutive->end)) {
      results.borrow(made);
      return;
    }
    if (!std::exchange(consecutive->isWritten, true))
      loops::fillRamp(consecutive->first, 1, static_cast<uint32_t *>(columns[0].data()),
                      (loaded + loops::granule - 1) / loops::granule * loops::granule);
  }
  OperandBuffers buffers{};
  std::ranges::transform(columns, buffers.begin(), [](const Column &column) { return column.at(0); });
  kernel.run(buffers, results.data(), (loaded + kernel.granule - 1) / kernel.granule * kernel.granule);
}

std::vector<std::optional<Number>> resultsOf(Kernel &kernel, const Reference &reference, std::span<const Input> inputs,
                                             Activity activity) {
  Batch batch(reference, inputs.size(), activity);
  Column column = batch.makeResults();
  batch.load(inputs);
  batch.run(kernel, column);
  std::vector<std::optional<Number>> results(inputs.size());
  for (size_t i = 0; i < results.size(); ++i)
    if (!kernel.mayDecline || !kernel.declined[i])
      results[i] = column.numberAt(reference.signature(), i);
  return results;
}

std::vector<Attempt> attemptsAt(Reference &reference, std::span<const Input> inputs,
                                std::span<const std::optional<Number>> results) {
  std::vector<Number> given(results.size());
  std::ranges::transform(results, given.begin(),
                         [](const std::optional<Number> &result) { return result.value_or(Number()); });
  return reference.attempts(inputs, given);
}

} // namespace ulpscope
