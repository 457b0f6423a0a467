#include "oracles/blocks/sketch.h"

#include "oracles/blocks/block_reference.h"
#include "oracles/reference/rounded_estimate.h"
#include <utility>

namespace ulpscope {
namespace {

using Shape = Sketch::Shape;
using enum Shape::Kind;

constexpr uint32_t binadeSize = 1U << 23;

size_t sectionOf(uint32_t input) { return input % binadeSize / Sketch::sectionSize; }
double valueOf(uint32_t bits) { return std::bit_cast<float>(bits); }
Bits bitsOf(double value) { return std::bit_cast<uint32_t>(static_cast<float>(value)); }

/// Of a value that is a zero, overflows, vanishes or hugs a normal float.
std::optional<Shape> flatShapeOf(const Bracket &value) {
  const Estimate estimate = estimateOf(value);
  const double size = std::abs(estimate.head);
  if (std::isnan(estimate.low))
    return std::nullopt;
  if (value.isZero())
    return Shape{.kind = Flat, .want = bitsOf(value.head)};
  if (size >= 0x1p200)
    return Shape{.kind = Flat, .want = bitsOf(estimate.head * INFINITY)};
  if (std::max(-value.least(), value.most()) < 0x1p-149 * vanishingDoubt)
    return Shape{.kind = Flat, .want = bitsOf(estimate.head), .side = 1};
  const bool isFloat = size > FLT_MIN && size <= FLT_MAX && static_cast<float>(size) == size;
  if (!isFloat || std::max(-estimate.low, estimate.high) >= closeToHead)
    return std::nullopt;
  const bool isOnEitherSide = estimate.low < 0 && estimate.high > 0;
  const double side = (estimate.high > 0 ? 1.0 : 0.0) - (estimate.low < 0 ? 1.0 : 0.0);
  return Shape{.kind = Flat, .want = bitsOf(estimate.head), .side = isOnEitherSide ? NAN : side};
}

Shape shapeOf(const Outline &outline) {
  if (!outline.value.isKnown())
    return {};
  if (const std::optional<Shape> flat = flatShapeOf(outline.value))
    return *flat;
  // Where it crosses zero, its sign could not be told from the ends of a stretch.
  if (outline.value.side() == 0)
    return {};
  if (outline.slope.side() < 0)
    return {.kind = Falling};
  return {.kind = outline.slope.side() > 0 || outline.slope.isZero() ? Rising : Unknown};
}

} // namespace

bool Shape::goesOnAs(const Shape &next) const {
  const bool hasSameSide = side == next.side || (isTentative() && next.isTentative());
  return kind == next.kind && want == next.want && isSkipped == next.isSkipped && hasSameSide;
}

Sketch::Reach Sketch::reachFrom(uint32_t first) {
  open(first / binadeSize);
  const size_t section = sectionOf(first);
  size_t end = section + 1;
  while (end < shapes.size() && shapes[end].goesOnAs(shapes[section]))
    ++end;
  return {shapes[section], uint64_t{first - (first % binadeSize)} + (end * sectionSize)};
}

void Sketch::open(uint32_t binade) {
  if (std::exchange(openBinade, binade) == binade)
    return;
  const uint32_t start = binade * binadeSize;
  shapes.fill({});
  outlines.fill({});
  if (std::isfinite(valueOf(start))) {
    outlineFinite(start);
    findFlats(start);
    return;
  }
  // The meaning knows only a quiet NaN and a signalling one. The first section has the infinity.
  const Format &format = *reference.signature().result;
  for (const size_t half : {0, 1}) {
    const Expected expected = reference.expect(Input{start + (half * binadeSize / 2) + 1});
    if (expected.skipped || format.isNaN(expected.want))
      std::fill_n(&shapes[half * sliceSize / 2], sliceSize / 2, Shape{.kind = Flat, .isSkipped = expected.skipped});
  }
  shapes[0] = {};
}

void Sketch::outlineFinite(uint32_t start) {
  // Each reaches to the first input of the next, so that two with one shape join smoothly.
  std::array<Interval, sliceSize> ranges;
  for (uint32_t i = 0; i < ranges.size(); ++i) {
    const double near = valueOf(start + (i * sectionSize));
    const double far = valueOf(start + std::min((i + 1) * sectionSize, binadeSize - 1));
    ranges[i] = {std::min(near, far), std::max(near, far)};
  }
  // Zero has no neighbours that are like it.
  const std::span open = std::span(shapes).subspan(valueOf(start) == 0 ? 1 : 0);
  std::array<Outline, sliceSize> tried;
  for (size_t form = 0; std::ranges::count(open, Unknown, &Shape::kind) != 0 && form < curve.forms(); ++form) {
    curve.outline(form, ranges, tried);
    for (size_t i = shapes.size() - open.size(); i < shapes.size(); ++i) {
      // The sign of an exact zero may depend on the form.
      if (shapes[i].kind != Unknown || (form != 0 && tried[i].value.isZero()))
        continue;
      outlines[i] = tried[i];
      shapes[i] = shapeOf(tried[i]);
    }
  }
}

void Sketch::findFlats(uint32_t start) {
  const Format &format = *reference.signature().result;
  // Halves of the sections that have no bracket, and halves of those. Few ranges are flat only in small parts.
  constexpr size_t leastSections = 8;
  std::vector<std::array<size_t, 2>> open{{valueOf(start) == 0 ? 1U : 0U, sliceSize}};
  while (!open.empty()) {
    const auto [begin, end] = open.back();
    open.pop_back();
    const auto hasBracket = [](const Outline &outline) { return outline.value.isKnown(); };
    const size_t known = std::count_if(&outlines[begin], outlines.data() + end, hasBracket);
    const Bits first = start + (begin * sectionSize);
    const Bits last = start + (end * sectionSize) - 1;
    if (const std::optional<Expected> flat = known == 0 ? reference.flatOver(first, last) : std::nullopt) {
      const double side = flat->doubt != 0 ? 1 : 0;
      std::fill(&shapes[begin], shapes.data() + end, Shape{Flat, canonical(format, flat->want), flat->skipped, side});
    } else if (known != end - begin && end - begin > leastSections) {
      open.push_back({begin, (begin + end) / 2});
      open.push_back({(begin + end) / 2, end});
    }
  }
}

Sketch::Samples Sketch::samplesOf(uint32_t first, size_t count) {
  if (count != blockSize || first % blockSize != 0) {
    Samples own;
    sample(first, count, {&own, 1});
    return own;
  }
  const uint32_t start = first - (first % (sampled.size() * blockSize));
  if (std::exchange(firstSampled, start) != start)
    sample(start, blockSize, sampled);
  return sampled[(first - start) / blockSize];
}

void Sketch::sample(uint32_t first, size_t size, std::span<Samples> samples) {
  for (size_t i = 0; i < samples.size(); ++i)
    std::ranges::copy(nodesOf(first + (i * size), size), &operands[0][4 * i]);
  Estimates estimates;
  reference.op().estimate(operands, 4 * samples.size(), estimates);
  for (size_t i = 0; i < samples.size(); ++i) {
    samples[i].error = 0;
    for (size_t node = 0; node < 4; ++node) {
      const auto [head, low, high] = estimates.at((4 * i) + node);
      samples[i].values[node] = head + (head * (low + high) / 2);
      // A sum, so that a NaN stays.
      samples[i].error += std::abs(head) * (high - low) / 2;
    }
  }
}

double Sketch::remainderOf(uint32_t first, size_t count) const {
  const Outline &outline = outlines[sectionOf(first)];
  const double radius = std::abs(valueOf(first + count - 1) - valueOf(first)) / 2;
  // A line is within this of the values, and interpolation makes that at most 1 + 5/3 times as much.
  const double fromLine = radius * (outline.slope.high - outline.slope.low) / 2;
  return std::fmin(remainderOfCubic(outline.fourthDerivative, radius), fromLine * 3);
}

bool Sketch::leavesLineSteadily(uint32_t first, double slope) const {
  const Outline &outline = outlines[sectionOf(first)];
  const Bracket excess = outline.slope - Bracket::exactly(slope);
  return outline.value.isKnown() && (excess.side() != 0 || excess.isZero());
}

} // namespace ulpscope
