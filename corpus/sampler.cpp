#include "corpus/sampler.h"

namespace ulpscope {
namespace {

/// log2 within 0.09, and in proportion near 1. It uses no libm function that could differ between machines.
double roughLog2(double x) {
  int exponent = 0;
  const double fraction = std::frexp(x, &exponent);
  return (exponent - 1) + ((2 * fraction) - 1);
}

/// Chooses the exponent so that the power lands in the range of the type, subnormals included.
void aimPower(const std::vector<Domain> &domains, Random &random, Input &input) {
  const Format &type = domains[0].format();
  const Format &exponentType = domains[1].format();
  if (random.oneIn(4))
    input[0] =
        type.nearest(1 + std::ldexp(random.fraction() - 0.5, -static_cast<int>(random.below(type.fractionBits()))));
  const double base = std::abs(type.toDouble(input[0]));
  if (!std::isfinite(base) || base == 0 || base == 1)
    return;
  const double lowest = random.oneIn(2) ? type.unitExponent(INT16_MIN) : std::max(type.minExponent(), -16);
  const double highest = std::min<double>(type.maxExponent(), -lowest);
  double exponent = (lowest + (random.fraction() * (highest - lowest))) / roughLog2(base);
  if (!exponentType.isFloat()) {
    input[1] = exponentType.fromRank(static_cast<int64_t>(std::clamp(exponent, -0x1p30, 0x1p30)));
    return;
  }
  if (type.isNegative(input[0]) && std::abs(exponent) >= 2 && random.oneIn(2))
    exponent = std::trunc(exponent);
  else
    input[0] = type.magnitude(input[0]);
  input[1] = exponentType.nearest(exponent);
}

/// Chooses an addend that overlaps the product, or all but cancels it.
void aimAddend(const Format &type, Random &random, Input &input) {
  const double product = productOf(type.toDouble(input[1]), type.toDouble(input[0]));
  if (random.oneIn(3)) {
    input[2] = (type.nearest(-product) + random.between(-4, 4)) & type.mask();
    return;
  }
  const auto shift = static_cast<int>(random.between(-type.precision, type.precision / 2));
  const double factor = std::ldexp(1 + random.fraction(), shift);
  input[2] = type.nearest(productOf(product, random.oneIn(2) ? factor : -factor));
}

/// Of either sign, and within 16 times of 1.
double drawFactor(Random &random) {
  const double factor = std::ldexp(1 + random.fraction(), static_cast<int>(random.between(-4, 3)));
  return random.oneIn(2) ? factor : -factor;
}

/// Parts that are drawn apart are seldom of one size, on an axis or on the unit circle.
void aimFirstComplex(const Format &type, Random &random, Input &input) {
  if (random.oneIn(256)) {
    input[random.below(2)] &= type.signBit();
  } else if (random.oneIn(4)) {
    // The tangent of half the angle. The circle about -1 is that of log1p.
    const double t = drawFactor(random);
    const double centre = random.oneIn(4) ? -1 : 0;
    input[0] = type.nearest(centre + ((1 - (t * t)) / (1 + (t * t))));
    input[1] = type.nearest(2 * t / (1 + (t * t)));
  } else {
    input[1] = type.nearest(productOf(drawFactor(random), type.toDouble(input[0])));
  }
}

/// Makes the next two operands a multiple of the first two, in an order at which a product or a quotient cancels.
void aimSecondComplex(const Format &type, Random &random, Input &input) {
  const double factor = drawFactor(random);
  const size_t first = random.below(2);
  input[2] = type.nearest(productOf(factor, type.toDouble(input[first])));
  input[3] = type.nearest(productOf(random.oneIn(2) ? factor : -factor, type.toDouble(input[1 - first])));
}

void aimInPlane(const std::vector<Domain> &domains, Random &random, Input &input) {
  const Format &type = domains[0].format();
  aimFirstComplex(type, random, input);
  const bool hasSecond = domains.size() >= 4 && &domains[2].format() == &type && &domains[3].format() == &type;
  if (hasSecond && random.oneIn(2))
    aimSecondComplex(type, random, input);
}

bool isCoupled(const Op &op) {
  return op.trait == Op::Trait::Power || op.trait == Op::Trait::Product || op.trait == Op::Trait::Bounds;
}

/// Moves complex operands, or those of a power, a fused product or a clamp, to where they matter to each other.
void aim(const Op &op, const std::vector<Domain> &domains, Random &random, Input &input) {
  Input aimed = input;
  const Format &type = domains[0].format();
  if (op.trait == Op::Trait::Power)
    aimPower(domains, random, aimed);
  else if (op.trait == Op::Trait::Plane)
    aimInPlane(domains, random, aimed);
  else if (op.trait == Op::Trait::Product)
    aimAddend(type, random, aimed);
  else if (type.rank(aimed[1]) > type.rank(aimed[2]))
    std::swap(aimed[1], aimed[2]);
  for (size_t i = 0; i < domains.size(); ++i)
    if (domains[i].contains(aimed[i]))
      input[i] = aimed[i];
}

/// Part of a round that visits every binade of the first operand.
template <typename Finish>
void drawEverywhere(const std::vector<Domain> &domains, uint64_t seed, uint64_t first, std::span<Input> inputs,
                    Finish finish) {
  // A prime, so that even a part of a round is spread over the whole range.
  constexpr uint64_t prime = 1000003;
  const std::span<const Domain::Piece> binades = domains[0].binades();
  const uint64_t stride = prime % binades.size();
  const size_t arity = domains.size();
  uint64_t binade = first % binades.size() * stride % binades.size();
  for (Input &input : inputs) {
    Random random(seed, first++);
    input = {};
    // Each seed's samples are fixed, and a draw that is not used comes first.
    Domain::skipDraw(random);
    for (size_t i = 1; i < arity; ++i)
      input[i] = domains[i].drawAny(random);
    input[0] = binades[binade].draw(random);
    finish(random, input);
    binade = std::min(binade + stride, binade + stride - binades.size());
  }
}

template <typename Finish>
void drawModerate(const std::vector<Domain> &domains, uint64_t seed, uint64_t first, std::span<Input> inputs,
                  Finish finish) {
  const size_t arity = domains.size();
  for (Input &input : inputs) {
    Random random(seed, first++);
    input = {};
    for (size_t i = 0; i < arity; ++i)
      input[i] = domains[i].drawModerate(random);
    finish(random, input);
  }
}

} // namespace

double productOf(double a, double b) {
  if (std::isnan(a) || std::isnan(b))
    return std::isnan(a) ? a : b;
  return std::isnan(a * b) ? std::copysign(NAN, -1.0) : a * b;
}

void aimOthers(const Op &op, const std::vector<Domain> &domains, Random &random, Input &input) {
  const bool isInPlane = op.trait == Op::Trait::Plane;
  if (isCoupled(op) ? random.oneIn(8) : !isInPlane || random.oneIn(2))
    return;
  const Format &type = domains[0].format();
  if (isInPlane && random.oneIn(4)) {
    const double real = type.toDouble(input[0]) + (random.oneIn(4) ? 1 : 0);
    const Bits onCircle = type.withSign(type.nearest(std::sqrt(1 - (real * real))), random.oneIn(2));
    if (std::abs(real) < 1 && domains[1].contains(onCircle)) {
      input[1] = onCircle;
      return;
    }
  }
  // An aim that needs another first operand is of no use here.
  for (int tries = 0; tries < 4; ++tries) {
    Input aimed = input;
    aim(op, domains, random, aimed);
    if (aimed[0] == input[0]) {
      input = aimed;
      return;
    }
  }
}

void drawSamples(const Op &op, const std::vector<Domain> &domains, uint64_t seed, uint64_t first,
                 std::span<Input> inputs) {
  const bool coupled = isCoupled(op);
  // Rounds take turns. One visits every binade of the first operand, and comes first; the others stay near 1.
  const uint64_t roundSize = domains[0].binades().size();
  while (!inputs.empty()) {
    const uint64_t round = first / roundSize;
    const std::span<Input> part = inputs.first(std::min<uint64_t>(inputs.size(), roundSize - (first % roundSize)));
    const bool isAimed = coupled ? round % 8 != 0 : op.trait == Op::Trait::Plane && round % 4 >= 2;
    const auto finish = [&](Random &random, Input &input) {
      if (isAimed)
        aim(op, domains, random, input);
    };
    if ((coupled ? round % 4 : round % 2) == 0)
      drawEverywhere(domains, seed, first, part, finish);
    else
      drawModerate(domains, seed, first, part, finish);
    first += part.size();
    inputs = inputs.subspan(part.size());
  }
}

} // namespace ulpscope
