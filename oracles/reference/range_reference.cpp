// The part of the reference that settles whole ranges of one operand at once.
#include "oracles/ops/curve.h"
#include "oracles/reference/reference.h"

namespace ulpscope {
namespace {

/// A range costs as much as several inputs, so it is tried only after so many have gone to MPFR.
constexpr uint64_t triesBeforeFlat = 8;
/// Those that ask for a bound have needed MPFR at its most bits.
constexpr uint64_t triesBeforeBound = 2;

constexpr Bits partsOfBinade = 64;

Interval rangeOf(const Format &format, Bits first, Bits last) {
  const double a = format.toDouble(first);
  const double b = format.toDouble(last);
  return {std::min(a, b), std::max(a, b)};
}

/// The first and last input of its binade. Subnormals have one for each leading bit.
std::array<Bits, 2> binadeOf(const Format &format, Bits bits) {
  const Bits size = std::min(std::bit_floor(format.magnitude(bits)), format.fractionMask() + 1);
  return {bits & ~(size - 1), bits | (size - 1)};
}

bool isRegular(const Format &format, Bits bits) { return format.isFinite(bits) && !format.isZero(bits); }

} // namespace

struct Reference::Binades {
  struct Facts {
    uint64_t askedIfFlat = 0;
    std::optional<Expected> flat;
    uint64_t askedForBound = 0;
    double errorBound = INFINITY;
  };

  /// By the first input.
  std::map<Bits, Facts> all;
  std::map<Bits, Facts> parts;
  /// By sign and exponent field. Empty if there is none.
  std::vector<uint64_t> nearlyExactMarks;
};

Reference::Binades *Reference::binades() {
  const bool isPlain = formats.result->hasInfinity() && formats.operands[0]->hasInfinity() && roundsToNearestEven();
  if (!ofBinades && meaning.curve && oracle == OracleMode::Auto && isPlain)
    ofBinades = std::make_shared<Binades>();
  return ofBinades.get();
}

std::optional<Expected> Reference::flatOver(Bits first, Bits last) {
  try {
    const Estimate flat = meaning.curve->flatOver(rangeOf(*formats.operands[0], first, last));
    if (std::isnan(flat.low))
      return std::nullopt;
    return flat.head == 0 ? vanishing(flat.head) : exactly(flat.head);
  } catch (const NoAnswer &) {
    return Expected{.skipped = true};
  }
}

std::optional<Expected> Reference::fromBinade(const Input &input) {
  const Format &format = *formats.operands[0];
  if (binades() == nullptr || !isRegular(format, input[0]))
    return std::nullopt;
  const auto [first, last] = binadeOf(format, input[0]);
  Binades::Facts &facts = binades()->all[first];
  if (++facts.askedIfFlat == triesBeforeFlat)
    facts.flat = flatOver(first, last);
  return facts.flat;
}

Gap Reference::errorOver(Bits first, Bits last) {
  const Format &operand = *formats.operands[0];
  const Format &result = *formats.result;
  const Bits firstWant = expect(Input{first}).want;
  const double from = result.toDouble(firstWant);
  const double to = result.toDouble(expect(Input{last}).want);
  if (!std::isfinite(from) || !std::isfinite(to))
    return {};
  if (from == to)
    return meaning.curve->gapFromLine(rangeOf(operand, first, last), 0, from);
  // The type must hold each value of the line. Then `want` is at least as near.
  const double slope = to / operand.toDouble(last);
  const bool isPowerOfTwo = std::isnormal(slope) && std::abs(slope) == powerOfTwo(std::ilogb(slope));
  const bool keepsBits = result.precision >= operand.precision &&
                         (result.isNormal(firstWant) || (&result == &operand && std::abs(slope) >= 1));
  if (!isPowerOfTwo || !keepsBits || slope * operand.toDouble(first) != from || slope * operand.toDouble(last) != to)
    return {};
  return meaning.curve->gapFromLine(rangeOf(operand, first, last), slope, 0);
}

double Reference::errorBoundInBinade(const Input &input) {
  const Format &format = *formats.operands[0];
  if (binades() == nullptr || !isRegular(format, input[0]))
    return INFINITY;
  const auto [first, last] = binadeOf(format, input[0]);
  Binades::Facts &whole = binades()->all[first];
  if (++whole.askedForBound == triesBeforeBound) {
    whole.errorBound = errorOver(first, last).bound;
    if (whole.errorBound == 0 && format.isNormal(first)) {
      binades()->nearlyExactMarks.resize(size_t{1} << (format.width - format.fractionBits()));
      binades()->nearlyExactMarks[first >> format.fractionBits()] = ExpectedSlice::nearlyExact;
    }
  }
  // An error may fall steeply within a binade, as e^-x does.
  const Bits inPart = (last - first) / partsOfBinade;
  if (whole.errorBound == 0 || std::isinf(whole.errorBound) || inPart == 0)
    return whole.errorBound;
  Binades::Facts &part = binades()->parts[input[0] & ~inPart];
  if (++part.askedForBound == triesBeforeBound)
    part.errorBound = errorOver(input[0] & ~inPart, input[0] | inPart).bound;
  return std::min(whole.errorBound, part.errorBound);
}

void Reference::markNearlyExact(const InputSlice &inputs, ExpectedSlice &expected) {
  if (!ofBinades || ofBinades->nearlyExactMarks.empty())
    return;
  const int fractionBits = formats.operands[0]->fractionBits();
  for (size_t i = 0; i < inputs.size(); ++i)
    expected.marks[i] |= ofBinades->nearlyExactMarks[inputs.operands[0][i] >> fractionBits];
}

} // namespace ulpscope
