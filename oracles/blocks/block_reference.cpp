#include "oracles/blocks/block_reference.h"

#include "core/error.h"
#include "oracles/blocks/sketch.h"
#include "oracles/ops/batch_math.h"
#include "oracles/reference/rounded_estimate.h"

namespace ulpscope {
namespace {

constexpr uint32_t binadeSize = 1U << 23;
/// Angle addition serves for values between this and its reciprocal.
constexpr double periodicSpan = 1024;

double valueOf(Bits bits) { return std::bit_cast<float>(static_cast<uint32_t>(bits)); }

/// The signed distance to the next float of the same binade.
double stepAt(uint32_t bits) { return valueOf(bits | 1) - valueOf(bits & ~1U); }

bool sameStretch(const Format &format, const Expected &a, const Expected &b) {
  if (a.skipped != b.skipped || a.region != b.region)
    return false;
  if (!format.isFloat() || !format.isFinite(a.want) || !format.isFinite(b.want))
    return canonical(format, a.want) == canonical(format, b.want);
  return a.unitExponent == b.unitExponent && format.isNegative(a.want) == format.isNegative(b.want);
}

} // namespace

std::array<double, 4> nodesOf(uint32_t first, size_t count) {
  // With the block scaled to [-1, 1], they are ±1 and ±1/2.
  const double start = valueOf(first);
  const double radius = static_cast<double>(count - 1) / 2 * stepAt(first);
  return {start, start + (radius / 2), start + (1.5 * radius), start + (2 * radius)};
}

double remainderOfCubic(double fourthDerivative, double radius) {
  // It is f''''/4! times (t² - 1)(t² - 1/4) radius⁴, and that product is at most 1/4.
  return fourthDerivative * ((radius * radius) * (radius * radius) / 96);
}

bool BlockReference::serves(const Reference &reference) {
  const Op &op = reference.op();
  const Signature &signature = reference.signature();
  const Format *single = &findFormat("f32");
  if (reference.mode() != OracleMode::Auto || signature.operands != std::vector{single} || signature.givesComplex)
    return false;
  if (!reference.roundsToNearestEven())
    return false;
  if (op.estimate)
    return op.curve && signature.result == single;
  if (op.monotony == Op::Monotony::Unknown)
    return false;
  return (signature.result->isBoolean() && op.shape == Op::Shape::Classification) ||
         (signature.result == single && op.batch != nullptr);
}

BlockReference::BlockReference(Reference &reference) : reference(reference) {
  ensure(serves(reference), "blocks serve this op and signature");
  if (reference.op().estimate)
    sketch = std::make_unique<Sketch>(reference);
  block.source = this;
}

BlockReference::~BlockReference() = default;

const Block &BlockReference::next(uint32_t first, uint64_t limit) {
  const bool isNewStretch = first < stretchBegin || first >= stretchEnd;
  if (isNewStretch && sketch)
    isJudgedSingly = !findStretchOfCurve(first);
  else if (isNewStretch)
    findStretch(first);
  block.stretch = stretchBegin;
  block.first = first;
  block.singles = std::min({limit, stretchEnd - first, uint64_t{blockSize - (sketch ? first % blockSize : 0)}});
  block.count = isJudgedSingly ? 0 : block.singles / loops::granule * loops::granule;
  block.wants = wants.data();
  block.ramp = {static_cast<uint32_t>(block.shared.want), 0};
  block.steadyError.reset();
  block.cubic.reset();
  block.rotation.reset();
  block.filler = this;
  const Format &format = *reference.signature().result;
  if (block.count != 0 && !block.shared.skipped && format.isFloat() && format.isFinite(block.shared.want)) {
    block.ramp.reset();
    if (periodic)
      describePeriodic();
    else if (!sketch)
      describeMonotonic();
    else if (!describeCurve())
      block.count = 0;
  }
  return block;
}

void Block::fill() const {
  if (filler != nullptr)
    filler->fill();
}

Gap Block::errorOfWant(double floor) const { return source->errorOfWant(floor); }

void BlockReference::fill() {
  block.filler = nullptr;
  if (block.ramp)
    loops::fillRamp(block.ramp->first, block.ramp->step, wants.data(), block.count);
  if (block.ramp && !block.steadyError)
    return;
  if (periodic)
    fillPeriodic();
  else
    fillMonotonic();
}

void BlockReference::findStretch(uint32_t first) {
  const double x = valueOf(first);
  block.shared = reference.expect(Input{first});
  periodic = reference.op().monotony == Op::Monotony::Periodic && std::isfinite(x) && std::abs(x) >= 1;
  stretchBegin = first;
  stretchEnd = uint64_t{first | (binadeSize - 1)} + 1;
  if (!periodic) {
    bisectStretch();
    checkMonotony();
  }
  if (const auto bound = reference.op().fourthDerivative; bound != nullptr)
    fourthDerivative = std::max(bound(x), bound(valueOf(stretchEnd - 1)));
}

void BlockReference::bisectStretch() {
  // The meaning is monotonic here, so what holds at both ends of a stretch holds between them.
  for (uint64_t inside = stretchBegin, middle = stretchEnd - 1; inside + 1 < stretchEnd;
       middle = (inside + stretchEnd) / 2) {
    if (sameStretch(*reference.signature().result, block.shared, reference.expect(Input{middle})))
      inside = middle;
    else
      stretchEnd = middle;
  }
}

bool BlockReference::findStretchOfCurve(uint32_t first) {
  const Format &format = *reference.signature().result;
  const auto [shape, end] = sketch->reachFrom(first);
  stretchBegin = first;
  stretchEnd = end;
  isFlat = shape.kind == Sketch::Shape::Kind::Flat;
  endOfKnownError = 0;
  reachOfError = binadeSize;
  if (shape.kind == Sketch::Shape::Kind::Unknown)
    return false;
  if (shape.isTentative()) {
    block.shared = {.want = shape.want,
                    .unitExponent = format.unitExponent(std::ilogb(valueOf(shape.want))),
                    .region = format.isSubnormal(first) ? Region::Subnormal : Region::Normal,
                    .isTentative = true};
    return true;
  }
  block.shared = reference.expect(Input{first});
  const Expected &shared = block.shared;
  if (shared.failsGate() || shared.isKink) {
    stretchEnd = std::min<uint64_t>(end, uint64_t{first} + sliceSize);
    return false;
  }
  if (!isFlat)
    bisectStretch();
  // Whether a step's flags rule such a result out may change within the stretch.
  return !reference.op().isRuledOut || format.isFinite(shared.want) || format.isNaN(first);
}

void BlockReference::checkMonotony() {
  constexpr uint64_t parts = 8;
  const Format &format = *reference.signature().result;
  std::array<int64_t, parts + 1> ranks{};
  bool isOneStretch = true;
  for (uint64_t part = 0; part <= parts; ++part) {
    const Input input{stretchBegin + ((stretchEnd - 1 - stretchBegin) * part / parts)};
    const Expected expected = reference.expect(input);
    isOneStretch &= sameStretch(format, block.shared, expected);
    ranks[part] = format.rank(canonical(format, expected.want));
  }
  const bool isInOrder = std::ranges::is_sorted(ranks) || std::ranges::is_sorted(ranks, std::greater());
  ensure(isOneStretch && isInOrder, "an op is as monotonic as its row says");
}

void BlockReference::describeMonotonic() {
  const Op &op = reference.op();
  block.reference = {values.data(), nullptr, powerOfTwo(-block.shared.unitExponent)};
  // A value is below 2^24 ulp.
  block.doubt = op.isExact ? 0 : batchError * 0x1p24;
  const double remainder = op.fourthDerivative != nullptr ? remainderOfOp() : NAN;
  if (!(remainder <= 0x1p-24))
    return;
  const std::array<double, 4> nodes = nodesOf(block.first, block.count);
  std::array<double, 4> y{};
  op.batch(nodes.data(), nodes.data(), y.data(), y.size());
  interpolate(y, remainder);
  // Over a whole block, a small error from a steady `want` is the first term of a series, or that of a plateau.
  constexpr double tiny = 0x1p-10;
  block.hasMonotonicError = block.count == blockSize;
  block.peaksAtAnEnd =
      block.ramp && (block.ramp->step == 0 || (block.ramp->first == block.first && std::abs(nodes[0]) < tiny));
}

bool BlockReference::describeCurve() {
  // Beyond this, too many inputs are in doubt.
  constexpr double mostDoubt = 0x1p-14;
  const double scale = powerOfTwo(-block.shared.unitExponent);
  block.reference = {values.data(), nullptr, scale};
  if (isFlat) {
    block.cubic = loops::Cubic{valueOf(block.shared.want)};
    block.doubt = closeToHead * 0x1p24;
    block.ramp = {static_cast<uint32_t>(block.shared.want), 0};
    block.steadyError = 0;
  } else {
    // The nodes' Lebesgue constant is 5/3.
    const Sketch::Samples samples = sketch->samplesOf(block.first, block.count);
    const double doubt = (sketch->remainderOf(block.first, block.count) + (samples.error * 5 / 3)) * scale;
    if (!(doubt <= mostDoubt))
      return false;
    interpolate(samples.values, doubt);
  }
  if (block.ramp) {
    const double rise = block.ramp->step * std::copysign(1 / scale, valueOf(block.shared.want));
    block.hasMonotonicError = sketch->leavesLineSteadily(block.first, rise / stepAt(block.first));
    const bool hasNoFigure = FigureBounds::around(block.steadyError.value_or(1), block.doubt).high == 0;
    block.peaksAtAnEnd = block.ramp->step == 0 || block.hasMonotonicError || hasNoFigure;
    return true;
  }
  // An input near a tie may be undecided, and that must be known before any is counted.
  hasOpenInput = false;
  fill();
  return !hasOpenInput;
}

Gap BlockReference::errorOfWant(double floor) {
  if (!sketch || block.hasMonotonicError)
    return {.isMonotonic = block.hasMonotonicError};
  const uint64_t end = uint64_t{block.first} + block.count;
  const auto willDo = [&] { return knownError.isMonotonic || knownError.isBelow(floor); };
  if (end <= endOfKnownError && willDo())
    return knownError;
  // A long range is no dearer than a block, but its bounds are wider.
  constexpr uint64_t growth = 8;
  for (;; reachOfError /= growth) {
    endOfKnownError = std::clamp(block.first + reachOfError, end, stretchEnd);
    knownError = reference.errorOver(block.first, endOfKnownError - 1);
    if (willDo() || endOfKnownError == end)
      break;
  }
  reachOfError = std::min<uint64_t>(reachOfError * 2, binadeSize);
  return knownError;
}

void BlockReference::fillMonotonic() {
  if (block.cubic) {
    loops::evaluateCubic(*block.cubic, values.data(), block.count);
  } else {
    loops::fillSteps(valueOf(block.first), stepAt(block.first), scales.data(), block.count);
    reference.op().batch(scales.data(), scales.data(), values.data(), block.count);
  }
  if (block.ramp)
    return;
  const auto sign = static_cast<float>(valueOf(block.shared.want));
  settle(loops::roundUniform(block.reference, sign, block.doubt, wants.data(), doubtful.data(), block.count));
}

double BlockReference::remainderOfOp() const {
  const double first = valueOf(block.first);
  const double last = valueOf(block.first + block.count - 1);
  const double factor = remainderOfCubic(block.reference.scale, (last - first) / 2);
  constexpr double negligible = 0x1p-28;
  if (fourthDerivative * factor < negligible)
    return fourthDerivative * factor;
  return std::max(reference.op().fourthDerivative(first), reference.op().fourthDerivative(last)) * factor;
}

void BlockReference::interpolate(const std::array<double, 4> &y, double doubt) {
  const double half = static_cast<double>(block.count - 1) / 2;
  const double even = (y[3] + y[0]) / 2;
  const double odd = (y[3] - y[0]) / 2;
  const double square = (even - ((y[2] + y[1]) / 2)) * 4 / 3;
  const double cube = (odd - (y[2] - y[1])) * 4 / 3;
  block.cubic = {even - square, (odd - cube) / half, square / (half * half), cube / (half * half * half)};
  // Of values below 2^24 ulp: the seeds' 2^-51, times the nodes' Lebesgue constant of 5/3, and under 25 roundings of
  // 2^-53 each, make less than 2^-48.
  block.doubt = 0x1p-24 + doubt;
  // The cubic leaves its chord by square · (t² - 1) + cube · (t³ - t).
  findSteadyRamp(y[0], y[3], std::abs(square) + std::abs(cube));
}

void BlockReference::findSteadyRamp(double first, double last, double bend) {
  const auto nearest = [&](double value) {
    return std::copysign(static_cast<float>(value), static_cast<float>(valueOf(block.shared.want)));
  };
  const auto from = std::bit_cast<uint32_t>(nearest(first));
  const uint32_t rise = std::bit_cast<uint32_t>(nearest(last)) - from;
  const double error =
      (std::max(std::abs(first - nearest(first)), std::abs(last - nearest(last))) + bend) * block.reference.scale;
  if ((rise != 0 && rise != block.count - 1) || error + block.doubt >= 0.5)
    return;
  block.steadyError = error;
  block.ramp = {from, rise != 0 ? 1U : 0U};
}

/// The angle-addition formulas, from the block's first input and a table of multiples of its step.
void BlockReference::describePeriodic() {
  const Op &op = reference.op();
  ensure(op.isPeriodic(), "a periodic op says whether it is a sine, a cosine or a tangent");
  const double step = stepAt(block.first);
  const uint32_t distance = block.first - firstSeeded;
  seed = distance / blockSize;
  if (step != tableStep || distance % blockSize != 0 || seed >= seedSines.size()) {
    firstSeeded = block.first;
    seed = 0;
    loops::fillSteps(valueOf(block.first), step * blockSize, values.data(), loops::granule);
    batch::sin(values.data(), values.data(), seedSines.data(), seedSines.size());
    batch::cos(values.data(), values.data(), seedCosines.data(), seedCosines.size());
  }
  if (step != tableStep) {
    tableStep = step;
    loops::fillSteps(0, step, values.data(), blockSize);
    batch::sin(values.data(), values.data(), sines.data(), blockSize);
    batch::cos(values.data(), values.data(), cosines.data(), blockSize);
  }
  // Each sum is within 2^-49: the terms' magnitudes add to at most 1, and each has two factors of 2^-51 and two
  // roundings. So a quotient t is within 2^-49 (1 + |t|)². Within `periodicSpan`, both are below 2^-14 ulp.
  block.doubt = 0x1p-14 * 1.01;
  block.reference = {values.data(), scales.data(), 0};
  if (op.trait != Op::Trait::Tangent)
    block.rotation = op.trait == Op::Trait::Sine ? sineRotation() : cosineRotation();
}

loops::Rotation BlockReference::sineRotation() const {
  return {seedSines[seed], cosines.data(), seedCosines[seed], sines.data()};
}

loops::Rotation BlockReference::cosineRotation() const {
  return {seedCosines[seed], cosines.data(), -seedSines[seed], sines.data()};
}

void BlockReference::fillPeriodic() {
  loops::combine(block.rotation.value_or(sineRotation()), values.data(), block.count);
  if (!block.rotation) {
    // A tangent's divisors wait in `scales`.
    loops::combine(cosineRotation(), scales.data(), block.count);
    loops::divide(values.data(), scales.data(), block.count);
  }
  settle(loops::roundVarying(values.data(), periodicSpan, block.doubt, scales.data(), wants.data(), doubtful.data(),
                             block.count));
}

void BlockReference::settle(size_t doubtfulCount) {
  if (doubtfulCount == 0)
    return;
  doubtfulInputs.resize(doubtfulCount);
  settled.resize(doubtfulCount);
  for (size_t i = 0; i < doubtfulCount; ++i)
    doubtfulInputs[i] = {Bits{block.first} + doubtful[i]};
  reference.expect(doubtfulInputs, settled);
  for (size_t i = 0; i < doubtfulCount; ++i) {
    const Expected &expected = settled[i];
    wants[doubtful[i]] = static_cast<uint32_t>(expected.want);
    hasOpenInput |= expected.skipped;
    if (periodic) {
      values[doubtful[i]] = valueOf(expected.want) + (expected.offset * powerOfTwo(expected.unitExponent));
      scales[doubtful[i]] = powerOfTwo(-expected.unitExponent);
    }
  }
}

} // namespace ulpscope
