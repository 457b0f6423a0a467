#include "oracles/rows/row_scorer.h"

namespace ulpscope {
namespace {

Witness witnessOf(const Input &name, const RowErrors &errors, size_t element) {
  return Witness::of(*errors.format, name, {.want = errors.elements[element].want}, errors.got[element]);
}

/// Whether it is certain, or could not take the place of this record.
bool isSettled(const WorstElement &worst, double record) {
  return worst.figure.certain() || worst.figure.high < record;
}

/// Whether an element with this error in ULP breaks a limit other than the scaled one.
bool breaks(const Rule &rule, const RowErrors &errors, size_t element, double ulp) {
  const Format &format = *errors.format;
  const Bits want = errors.elements[element].want;
  const double absolute = errors.inUnits(element, ulp, 0);
  if (rule.atol && (absolute <= *rule.atol || !rule.hasLimitBesideAtol()))
    return absolute > *rule.atol;
  const bool breaksRtol =
      rule.rtol && absolute > rule.atol.value_or(0) + (*rule.rtol * std::abs(format.toDouble(want)));
  return breaksRtol || ulp > rule.ulpLimit(0) || absolute > rule.maxAbsolute.value_or(INFINITY) ||
         !rule.allowsSteps(stepsBetween(format, errors.got[element], want), 0);
}

} // namespace

struct RowScorer::OfRow {
  explicit OfRow(const RowErrors &errors) {
    const Format &format = *errors.format;
    for (size_t i = 0; i < errors.elements.size(); ++i) {
      const ElementError &error = errors.elements[i];
      const Bits got = errors.got[i];
      isUndecided |= error.undecided;
      isSkipped &= error.skipped;
      digest = mixBits(digest) + (error.skipped ? 0 : canonical(format, got));
      if (error.ulp.high >= 0) {
        ulp.raise(error.ulp, i);
        absolute.raise({errors.inUnits(i, error.ulp.low, 0), errors.inUnits(i, error.ulp.high, 0)}, i);
        steps = std::max(steps, stepsBetween(format, got, error.want));
      } else if (const std::optional<Special> kind = specialMismatch(format, got, error.want); kind && !error.skipped) {
        special.try_emplace(*kind, i);
      }
    }
  }

  WorstElement ulp;
  WorstElement absolute;
  uint64_t steps = 0;
  /// The first element with each.
  std::map<Special, size_t> special;
  uint64_t digest = 0;
  bool isUndecided = false;
  /// No element has an answer.
  bool isSkipped = true;
};

RowScorer::RowScorer(Signature given, std::vector<Rule> rules)
    : signature(std::move(given)), selector(signature, std::move(rules)) {}

void RowScorer::score(const Input &name, RowReference &reference, size_t row, std::span<const Bits> got) {
  ++totals.inputs;
  if (const RowErrors *quick = reference.quickErrors(row, got); quick != nullptr && tryToScore(name, *quick))
    return;
  if (const RowErrors &exact = reference.exactErrors(row, got); !tryToScore(name, exact))
    skip(name, exact, /*isUndecided=*/true);
}

void RowScorer::skip(const Input &name, const RowErrors &errors, bool isUndecided) {
  ++totals.skipped;
  binsWithSkipped.insert(RowName::of(name).bin());
  if (!isUndecided)
    return;
  ++totals.undecided;
  if (selector.select(name, {}))
    judged.undecided.merge({1, {.input = name, .got = canonical(*errors.format, errors.got[0])}});
}

std::optional<WorstElement> RowScorer::breachOf(size_t place, const RowErrors &errors, const OfRow &figures) const {
  const Rule &rule = selector.rule(place);
  for (const auto &[kind, element] : figures.special)
    if (!rule.allowed[static_cast<size_t>(kind)])
      return WorstElement{{DBL_MAX, DBL_MAX}, element};

  WorstElement worst;
  const bool hasOtherLimit = rule.maxUlp || rule.maxSteps || rule.maxAbsolute || rule.atol || rule.rtol;
  for (size_t i = 0; hasOtherLimit && i < errors.elements.size(); ++i) {
    const FigureBounds ulp = errors.elements[i].ulp;
    if (ulp.high < 0 || !breaks(rule, errors, i, ulp.high))
      continue;
    if (!breaks(rule, errors, i, ulp.low))
      return std::nullopt;
    worst.raise(ulp, i);
  }
  if (rule.maxScaled) {
    // Such a rule's figure is the scaled one, whichever of its limits is broken.
    const bool isBroken = worst.figure.high >= 0;
    const std::optional<WorstElement> scaled =
        errors.worstScaled(isBroken ? 0 : *rule.maxScaled, rule.atol.value_or(-1));
    if (!scaled || (scaled->figure.low <= *rule.maxScaled && scaled->figure.high > *rule.maxScaled))
      return std::nullopt;
    if (isBroken || scaled->figure.low > *rule.maxScaled)
      worst = *scaled;
  }
  const auto known = judged.breaches.find(place);
  return isSettled(worst, known != judged.breaches.end() ? known->second.ofOthers.ulp : -1) ? std::optional(worst)
                                                                                            : std::nullopt;
}

bool RowScorer::tryToScore(const Input &name, const RowErrors &errors) {
  const OfRow figures(errors);
  if (figures.isUndecided || figures.isSkipped) {
    skip(name, errors, figures.isUndecided);
    return true;
  }
  const uint32_t index = RowName::of(name).bin();
  const double record = bins.contains(index) ? bins[index].worst.ulp : -1;
  const Figures &all = totals.in(Region::Normal);
  const FigureBounds ulp = figures.ulp.figure;
  if (!isSettled(figures.ulp, all.worst.ulp) || !isSettled(figures.absolute, all.absolute.rank) ||
      histogramBar(ulp.low) != histogramBar(ulp.high))
    return false;
  const std::optional<WorstElement> scaled = errors.worstScaled(record);
  if (!scaled || !isSettled(*scaled, record))
    return false;

  const bool isExempt = !selector.select(name, {});
  const std::vector<size_t> applying = isExempt ? std::vector<size_t>() : selector.applying();
  std::map<size_t, WorstElement> breaches;
  for (const size_t place : applying) {
    const std::optional<WorstElement> breach = breachOf(place, errors, figures);
    if (!breach)
      return false;
    if (breach->figure.high >= 0)
      breaches[place] = *breach;
  }

  keep(name, errors, figures, *scaled);
  RuleStanding standing = figures.special.empty() ? RuleStanding::Kept : RuleStanding::Allowed;
  for (const auto &[place, breach] : breaches) {
    const Witness witness = witnessOf(name, errors, breach.element);
    const std::optional<Special> mismatch = specialMismatch(*errors.format, witness.got, witness.want);
    judged.breaches[place].add(signature, {breach.figure.high, witness}, mismatch, 1);
    standing = RuleStanding::Broken;
  }
  judged.count(selector, placeOfBin(index, Region::Normal), 1, isExempt ? RuleStanding::Exempt : standing);
  return true;
}

void RowScorer::keep(const Input &name, const RowErrors &errors, const OfRow &figures, const WorstElement &scaled) {
  const uint32_t index = RowName::of(name).bin();
  Bin bin{.index = index,
          .count = 1,
          .wrong = figures.steps != 0 ? 1U : 0U,
          .digest = wideDigestTerm(name[0], figures.digest)};
  for (const auto &[kind, element] : figures.special) {
    const Witness witness = witnessOf(name, errors, element);
    bin.firstSpecial = bin.specialCount() == 0 ? witness : bin.firstSpecial;
    bin.special[static_cast<size_t>(kind)] = 1;
    totals.special[static_cast<size_t>(kind)].merge({1, witness});
  }
  if (const double ulp = figures.ulp.figure.high; ulp >= 0) {
    const double absolute = figures.absolute.figure.high;
    bin.worst = {scaled.figure.high, witnessOf(name, errors, scaled.element)};
    totals.in(Region::Normal)
        .merge({.worst = {ulp, witnessOf(name, errors, figures.ulp.element)},
                .wrong = bin.wrong,
                .maxSteps = figures.steps,
                .absolute = {absolute, absolute, witnessOf(name, errors, figures.absolute.element)}});
    ++totals.histogram[histogramBar(ulp)];
  }
  bins.try_emplace(index, Bin{.index = index}).first->second.merge(bin);
}

Tally RowScorer::tally() const {
  Tally tally = totals;
  std::vector<Bin> used;
  used.reserve(bins.size());
  for (const auto &[index, bin] : bins)
    used.push_back(bin);
  tally.profile = used;
  tally.binsWithSkipped.assign(binsWithSkipped.begin(), binsWithSkipped.end());
  return tally;
}

} // namespace ulpscope
