#include "oracles/reference/complex_reference.h"

#include "oracles/reference/norm.h"

namespace ulpscope {
namespace {

using Both = std::array<Expected, 2>;

/// The second holds the difference of any two doubles.
constexpr mpfr_prec_t usualPrecision = 192;
constexpr mpfr_prec_t wholeRangePrecision = 2304;

int largerUnit(const Both &both) { return std::max(both[0].unitExponent, both[1].unitExponent); }

/// The same, counted in an ulp that is no smaller.
Expected inUnit(const Expected &expected, int unit) {
  // What is scaled further than this is far below any doubt that counts.
  constexpr int farthest = -1000;
  const double factor = powerOfTwo(std::max(expected.unitExponent - unit, farthest));
  const bool isLost = expected.unitExponent - unit < farthest;
  return {.want = expected.want,
          .offset = isLost ? 0 : expected.offset * factor,
          .doubt = (expected.doubt + (isLost ? std::abs(expected.offset) : 0)) * factor,
          .unitExponent = unit};
}

/// Whether |exact| is in the binade above that of its larger part. Nothing if it is too near their border to tell.
std::optional<bool> reachesNextBinade(const Format &format, const Both &both) {
  if (std::ranges::any_of(both, [&](const Expected &part) { return part.isExact() && format.isZero(part.want); }))
    return false;
  const int unit = largerUnit(both);
  double least = 0;
  double most = 0;
  for (const Expected &part : both) {
    const Expected common = inUnit(part, unit);
    const double size = std::abs(scaled(format.toDouble(part.want), -unit) + common.offset);
    const double low = std::max(size - common.doubt, 0.0);
    least += low * low;
    most += (size + common.doubt) * (size + common.doubt);
  }
  // The slack covers the five roundings above.
  const double border = powerOfTwo(2 * format.precision);
  if (most * (1 + 0x1p-49) < border)
    return false;
  return least * (1 - 0x1p-49) > border ? std::optional(true) : std::nullopt;
}

bool areJudgedAndFinite(const Format &format, const Both &both) {
  return std::ranges::all_of(both, [&](const Expected &part) { return !part.skipped && format.isFinite(part.want); });
}

/// It is subnormal if an operand is, or if the result is not zero and has no normal part.
Region regionOf(const Format &format, const Both &both) {
  const auto isNormal = [&](const Expected &part) {
    return part.region == Region::Normal && !format.isZero(part.want);
  };
  return std::ranges::any_of(both, isNormal) ? Region::Normal : std::max(both[0].region, both[1].region);
}

/// The other part is rightly a NaN or an infinity. Beside an infinity, the ulp is the largest that the type has.
Expected ofFinitePart(const Format &format, const Expected &part, Expected norm) {
  const bool isHuge = format.isInfinite(norm.other.want);
  const Expected common = inUnit(part, isHuge ? format.unitExponent(format.maxExponent()) : part.unitExponent);
  norm.offset = common.offset;
  norm.doubt = common.doubt;
  norm.unitExponent = common.unitExponent;
  return norm;
}

/// What a part counts as in the size of a result.
double sizeOf(const Format &format, Bits want) {
  return format.isNaN(want) ? 0 : format.toDouble(std::min(format.magnitude(want), format.largest()));
}

bool isRuledOut(const Expected &part) { return part.skipped && !part.failsGate() && !part.isKink; }

/// A fast-math flag that rules one part out does so for the whole value.
void skipTogether(ComplexSlice &expected, size_t count) {
  for (size_t i = 0; i < count; ++i)
    if (isRuledOut(expected.parts[0].at(i)) || isRuledOut(expected.parts[1].at(i)))
      for (ExpectedSlice &part : expected.parts)
        part.marks[i] = ExpectedSlice::skipped;
}

/// Within three roundings, and with no call of the library that may be under test.
double lengthOf(double a, double b) {
  const double larger = std::max(std::abs(a), std::abs(b));
  if (larger == 0 || std::isinf(larger))
    return larger;
  const double ratio = std::min(std::abs(a), std::abs(b)) / larger;
  return larger * std::sqrt(1 + (ratio * ratio));
}

BigFloat hypotenuse(const std::array<BigFloat, 2> &sides) {
  BigFloat length(std::max(mpfr_get_prec(sides[0].get()), mpfr_get_prec(sides[1].get())));
  length.roundToOdd(mpfr_hypot(length.get(), sides[0].get(), sides[1].get(), MPFR_RNDZ));
  return length;
}

} // namespace

ComplexReference::ComplexReference(const Reference &real, const Reference &imaginary, Reference modulus)
    : parts{real, imaginary}, ofModulus(std::move(modulus)), format(*real.signature().result) {}

void ComplexReference::expect(const InputSlice &inputs, ComplexSlice &expected, bool isForNorm) {
  parts[0].expect(inputs, expected.parts[0]);
  parts[1].expect(inputs, expected.parts[1]);
  if (rulesInputsOut())
    skipTogether(expected, inputs.size());
  if (!isForNorm)
    return;
  std::vector<size_t> places;
  std::vector<Input> doubtful;
  for (size_t i = 0; i < inputs.size(); ++i) {
    expected.moduli[i].reset();
    const Both both{expected.parts[0].at(i), expected.parts[1].at(i)};
    if (areJudgedAndFinite(format, both) && !reachesNextBinade(format, both)) {
      places.push_back(i);
      doubtful.push_back(inputs.inputs[i]);
    }
  }
  std::vector<Expected> moduli(doubtful.size());
  ofModulus.expect(doubtful, moduli);
  for (size_t i = 0; i < places.size(); ++i)
    expected.moduli[places[i]] = moduli[i];
}

ComplexExpected ComplexReference::expect(const Input &input) {
  ComplexExpected expected{{parts[0].expect(input), parts[1].expect(input)}};
  if (std::ranges::any_of(expected.parts, isRuledOut) && rulesInputsOut())
    expected.parts.fill({.skipped = true});
  return expected;
}

Expected ComplexReference::decided(size_t part, const Input &input, const Expected &expected, Number got) {
  const Bits own = got.part(part);
  const bool isInfinity = format.isInfinite(got.real) || format.isInfinite(got.imaginary);
  const auto &takesAnyInfinity = parts[part].op().takesAnyInfinity;
  if (isInfinity && !expected.skipped && !format.isFinite(expected.want) && own != expected.want && takesAnyInfinity &&
      takesAnyInfinity(input))
    return {.want = own, .unitExponent = expected.unitExponent, .region = expected.region};
  return parts[part].dependsOn(expected, own) ? parts[part].decideFor(input, expected, own) : expected;
}

Attempt ComplexReference::attempt(Part part, const Input &input, const ComplexExpected &expected, Number got) {
  const auto ofPart = [&](size_t which) { return decided(which, input, expected.parts[which], got); };
  if (part == Part::Norm)
    return attemptAtNorm(input, {ofPart(0), ofPart(1)}, expected.modulus, got);
  const size_t which = part == Part::Imaginary ? 1 : 0;
  return {got.part(which), ofPart(which)};
}

std::optional<int> ComplexReference::unitOf(const Input &input, const Both &both, std::optional<Expected> modulus) {
  const int unit = largerUnit(both);
  if (const std::optional<bool> isAbove = reachesNextBinade(format, both))
    return *isAbove ? unit + 1 : unit;
  if (both[0].isExact() && both[1].isExact()) {
    std::array<BigFloat, 2> sides;
    sides[0].assign(format, both[0].want);
    sides[1].assign(format, both[1].want);
    return format.unitExponent(static_cast<int>(mpfr_get_exp(hypotenuse(sides).get())) - 1);
  }
  if (!modulus)
    modulus = ofModulus.expect(input);
  if (modulus->skipped)
    return std::nullopt;
  // Beyond the type, the modulus has no unit of its own.
  return modulus->unitExponent == unit ? unit : unit + 1;
}

Attempt ComplexReference::attemptAtNorm(const Input &input, const Both &decided, std::optional<Expected> modulus,
                                        Number got) {
  const LeadingPart leading = leadingPartOf(format, got, {decided[0].want, decided[1].want});
  Expected norm{.want = leading.want,
                .region = regionOf(format, decided),
                .skipped = decided[0].skipped || decided[1].skipped,
                .undecided = decided[0].undecided || decided[1].undecided,
                .isPoison = decided[0].isPoison || decided[1].isPoison,
                .other = leading.other};
  if (norm.skipped || !format.isFinite(leading.got) || !format.isFinite(leading.want))
    return {leading.got, norm};
  if (!format.isFinite(leading.other.want))
    return {leading.got, ofFinitePart(format, decided[leading.other.part == Part::Real ? 1 : 0], norm)};
  const std::optional<int> unit = unitOf(input, decided, modulus);
  if (!unit) {
    norm.skipped = true;
    norm.undecided = true;
    return {leading.got, norm};
  }
  norm.unitExponent = *unit;
  const Both common{inUnit(decided[0], *unit), inUnit(decided[1], *unit)};
  const double error =
      lengthOf(signedError(format, common[0], got.real), signedError(format, common[1], got.imaginary));
  const double ofLeading = signedError(format, norm, leading.got);
  if (std::isfinite(ofLeading)) {
    norm.offset = ofLeading - error;
    // The length, and taking it from the leading part's error and back, each round a few times.
    norm.doubt =
        common[0].doubt + common[1].doubt + (std::min(error, DBL_MAX) * 0x1p-50) + (std::abs(ofLeading) * 0x1p-50);
  }
  return {leading.got, norm};
}

ComplexReference::Distance ComplexReference::distanceAt(const Input &input, Number got, mpfr_prec_t precision) {
  std::array<BigFloat, 2> exact;
  std::array errors{BigFloat(precision), BigFloat(precision)};
  for (size_t part = 0; part < parts.size(); ++part) {
    const Expected expected = decided(part, input, parts[part].expect(input), got);
    if (!format.isFinite(expected.want)) {
      mpfr_set_d(exact[part].get(), sizeOf(format, expected.want), MPFR_RNDN);
      mpfr_set_zero(errors[part].get(), 1);
      continue;
    }
    exact[part] = parts[part].exactValue(input, expected, precision);
    errors[part].roundToOdd(
        mpfr_sub_d(errors[part].get(), exact[part].get(), format.toDouble(got.part(part)), MPFR_RNDZ));
  }
  return {hypotenuse(errors), hypotenuse(exact)};
}

ComplexReference::Distance ComplexReference::distanceOf(const Input &input, const Expected &norm, Bits got) {
  const Number whole = norm.other.wholeGot(got);
  const Distance usual = distanceAt(input, whole, usualPrecision);
  const mpfr_exp_t leastKnown = norm.unitExponent + format.precision - usualPrecision + 64;
  const bool showsAllBits = mpfr_zero_p(usual.error.get()) || mpfr_get_exp(usual.error.get()) > leastKnown;
  return showsAllBits ? usual : distanceAt(input, whole, wholeRangePrecision);
}

double ComplexReference::figure(const Input &input, const Expected &norm, Bits got) {
  const FigureBounds bounds = figureBounds(format, norm, got);
  if (bounds.certain())
    return bounds.low;
  try {
    BigFloat error(53);
    const BigFloat distance = distanceAt(input, norm.other.wholeGot(got), usualPrecision).error;
    error.roundToOdd(mpfr_mul_2si(error.get(), distance.get(), -norm.unitExponent, MPFR_RNDZ));
    return keptFigure(mpfr_get_d(error.get(), MPFR_RNDZ));
  } catch (const Undecided &) {
    return bounds.high;
  }
}

double ComplexReference::absoluteError(const Input &input, const Expected &norm, Bits got) {
  try {
    return std::min(mpfr_get_d(distanceOf(input, norm, got).error.get(), MPFR_RNDN), DBL_MAX);
  } catch (const Undecided &) {
    return absoluteBounds(format, norm, got).high;
  }
}

bool ComplexReference::isClose(const Input &input, const Expected &norm, Bits got, double absolute, double relative) {
  // Each part of `want` is within an ulp of its exact value.
  const double size = lengthOf(sizeOf(format, norm.want) / 2, sizeOf(format, norm.other.want) / 2);
  const double spread = scaled(1, norm.unitExponent + 2);
  const Interval error = absoluteBounds(format, norm, got);
  const bool isKnown = std::isfinite(roughError(format, norm, got));
  if (isKnown && error.high != 0 && error.high <= absolute + (2 * relative * std::max(size - spread, 0.0)))
    return true;
  if (error.low > (absolute + (2 * relative * (size + spread))) * (1 + 0x1p-50))
    return false;
  try {
    Distance distance = distanceOf(input, norm, got);
    mpfr_mul_d(distance.size.get(), distance.size.get(), relative, MPFR_RNDZ);
    mpfr_add_d(distance.size.get(), distance.size.get(), absolute, MPFR_RNDZ);
    return mpfr_lessequal_p(distance.error.get(), distance.size.get()) != 0;
  } catch (const Undecided &) {
    return error.high <= absolute + (2 * relative * size);
  }
}

// The members of `Reference` that serve a complex result.

Reference::Reference(const std::shared_ptr<ComplexReference> &whole, Part part) : Reference(whole->of(part)) {
  complexParts = whole;
  entry = part;
}

Attempt Reference::attempt(const Input &input, Number got) {
  if (!complexParts)
    return {got.real, expect(input)};
  return complexParts->attempt(entry, input, complexParts->expect(input), got);
}

std::vector<Attempt> Reference::attempts(std::span<const Input> inputs, std::span<const Number> results) {
  std::vector<Attempt> all(inputs.size());
  if (!complexParts) {
    std::vector<Expected> expected(inputs.size());
    expect(inputs, expected);
    for (size_t i = 0; i < all.size(); ++i)
      all[i] = {results[i].real, expected[i]};
    return all;
  }
  const auto slice = std::make_unique<InputSlice>();
  const auto expected = std::make_unique<ComplexSlice>();
  for (size_t done = 0; done < inputs.size(); done += sliceSize) {
    slice->load(inputs.subspan(done, std::min(sliceSize, inputs.size() - done)), formats.arity());
    complexParts->expect(*slice, *expected, entry == Part::Norm);
    for (size_t i = 0; i < slice->size(); ++i)
      all[done + i] = complexParts->attempt(entry, inputs[done + i], expected->at(i), results[done + i]);
  }
  return all;
}

} // namespace ulpscope
