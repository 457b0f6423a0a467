#include "oracles/blocks/block_results.h"

#include "core/error.h"

namespace ulpscope {

void BlockResults::open(Reference &source, const Block &inputs, const void *results) {
  reference = &source;
  block = &inputs;
  got = static_cast<const uint32_t *>(results);
  isMeasured = false;
  near.clear();
}

loops::ErrorSpread BlockResults::measureAll(bool anySpecial) {
  block->fill();
  isMeasured = true;
  return loops::measureErrors(block->reference, got, anySpecial ? block->wants : nullptr, block->doubt + 0x1p-20,
                              measured.data(), block->count);
}

double BlockResults::valueAt(size_t index) const {
  if (const std::optional<loops::Rotation> &rotation = block->rotation)
    return (rotation->a * rotation->x[index]) + (rotation->b * rotation->y[index]);
  if (!block->cubic)
    throw InternalError("a block has neither a rotation nor a cubic");
  const loops::Cubic &cubic = *block->cubic;
  const double u = static_cast<double>(index) - (static_cast<double>(block->count - 1) / 2);
  return cubic[0] + (u * (cubic[1] + (u * (cubic[2] + (u * cubic[3])))));
}

double BlockResults::unitAt(size_t index) const {
  if (block->reference.scales == nullptr)
    return 1 / block->reference.scale;
  if (isMeasured)
    return 1 / block->reference.scales[index];
  return powerOfTwo(std::ilogb(valueAt(index)) - reference->signature().result->fractionBits());
}

FigureBounds BlockResults::boundsAt(size_t index) const {
  if (isMeasured)
    return FigureBounds::around(measured[index], block->doubt);
  const double unit = unitAt(index);
  const double error = std::abs(std::bit_cast<float>(got[index]) - valueAt(index)) / unit;
  return FigureBounds::around(error, block->rotation ? loops::Rotation::error / unit : block->doubt);
}

double BlockResults::figureAt(size_t index) {
  if (const FigureBounds figure = boundsAt(index); figure.certain())
    return figure.low;
  return reference->figure({block->first + index}, expectedAt(index), got[index]);
}

Witness BlockResults::witnessAt(size_t index) {
  const Format &format = *reference->signature().result;
  const Bits want = block->ramp || block->filler == nullptr ? block->wantAt(index) : expectedAt(index).want;
  return {{block->first + index}, canonical(format, got[index]), canonical(format, want)};
}

Expected &BlockResults::expectedAt(size_t index, bool isInTurn) {
  if (index < firstNear || index >= firstNear + near.size()) {
    firstNear = index;
    std::vector<Input> inputs(std::min(isInTurn ? sliceSize : 8, block->count - index));
    for (size_t i = 0; i < inputs.size(); ++i)
      inputs[i] = {block->first + index + i};
    near.resize(inputs.size());
    reference->expect(inputs, near);
  }
  return near[index - firstNear];
}

} // namespace ulpscope
