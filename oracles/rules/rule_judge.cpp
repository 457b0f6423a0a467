#include "oracles/rules/rule_judge.h"

#include "oracles/rules/acceptance.h"
#include "oracles/score/oddness.h"

#include <utility>

namespace ulpscope {
namespace {

void mergeSpecial(Breach &breach, size_t kind, const Occurrences &other, double oddness) {
  Occurrences &own = breach.special.at(kind);
  const bool isPlainer = std::tie(oddness, other.example) < std::tie(breach.oddness[kind], own.example);
  if (other.count != 0 && (own.count == 0 || isPlainer)) {
    own.example = other.example;
    breach.oddness[kind] = oddness;
  }
  own.count += other.count;
}

} // namespace

void Breach::add(const Signature &signature, const Worst &error, std::optional<Special> mismatch, uint64_t weight) {
  count += weight;
  worst.merge(error);
  if (mismatch)
    mergeSpecial(*this, static_cast<size_t>(*mismatch), {weight, error.at}, oddnessOf(signature, error.at));
  else
    ofOthers.merge(error);
}

void Breach::merge(const Breach &other) {
  count += other.count;
  worst.merge(other.worst);
  for (size_t kind = 0; kind < specialKinds; ++kind)
    mergeSpecial(*this, kind, other.special[kind], other.oddness[kind]);
  ofOthers.merge(other.ofOthers);
}

uint64_t Breach::specialCount() const {
  uint64_t sum = 0;
  for (const Occurrences &ofKind : special)
    sum += ofKind.count;
  return sum;
}

void Judgement::merge(const Judgement &other) {
  judged += other.judged;
  uncovered += other.uncovered;
  exempt += other.exempt;
  undecided.merge(other.undecided);
  poison.merge(other.poison);
  for (const auto &[rule, breach] : other.breaches)
    breaches[rule].merge(breach);
  for (const auto &[rule, charge] : other.charges)
    charges[rule].merge(charge);
  for (const auto &[place, inputs] : other.leeway) {
    leeway[place].forErrors += inputs.forErrors;
    leeway[place].forMismatches += inputs.forMismatches;
  }
}

RuleJudge::RuleJudge(Reference &reference, std::vector<Rule> rules)
    : reference(reference), format(*reference.signature().result), grid(reference.signature()),
      selector(reference.signature(), std::move(rules)) {}

void Judgement::count(const RuleSelector &selector, uint64_t bin, uint64_t inputs, RuleStanding standing) {
  if (standing == RuleStanding::Exempt)
    exempt += inputs;
  else if (selector.applying().empty())
    uncovered += inputs;
  else
    judged += inputs;

  const bool hasOwnBudget =
      std::ranges::any_of(selector.applying(), [&](size_t place) { return selector.rule(place).isWrittenBudget(); });
  if (standing == RuleStanding::Broken || (standing != RuleStanding::Exempt && !hasOwnBudget))
    return;
  Leeway &own = leeway[bin];
  own.forErrors += inputs;
  if (standing != RuleStanding::Allowed)
    own.forMismatches += inputs;
}

void RuleJudge::count(const Input &input, Region region, uint64_t inputs, Standing standing) {
  totals.count(selector, placeOfBin(grid.binOf(input), region), inputs, standing);
}

void RuleJudge::judge(const Input &input, Expected &expected, Bits got, bool isRepeat) {
  if (expected.skipped && !expected.failsGate())
    return;
  const uint64_t weight = isRepeat ? 0 : 1;
  const bool isExempt = !selector.select(input, expected);
  if (expected.failsGate()) {
    Occurrences &unjudged = expected.undecided ? totals.undecided : totals.poison;
    if (!isExempt)
      unjudged.merge({weight, {.input = input, .got = canonical(format, got), .other = expected.other}});
    return;
  }
  const Standing standing = isExempt ? Standing::Exempt : applyRules(input, expected, got, weight);
  if (!isRepeat)
    count(input, expected.region, 1, standing);
}

RuleJudge::Standing RuleJudge::applyRules(const Input &input, Expected &expected, Bits got, uint64_t weight) {
  Standing standing = Standing::Kept;
  bool isCountedInDrafts = false;
  for (const size_t place : selector.applying()) {
    const Rule &rule = selector.rule(place);
    if (keepsRule(reference, rule, input, expected, got))
      continue;
    if (allows(rule, input, expected, got)) {
      standing = std::max(standing, Standing::Allowed);
      continue;
    }
    if (rule.kind == Rule::Kind::Budget)
      standing = Standing::Broken;
    const Verdict verdict = reference.judge(input, expected, got);
    if (rule.isDrafted && verdict.special && std::exchange(isCountedInDrafts, true))
      continue;
    const Witness witness = Witness::of(format, input, expected, got);
    totals.breaches[place].add(reference.signature(), {verdict.special ? DBL_MAX : verdict.ulp.value_or(1), witness},
                               verdict.special, weight);
  }
  if (standing == Standing::Allowed)
    charge(input, expected, got, weight);
  return standing;
}

bool RuleJudge::allows(const Rule &rule, const Input &input, const Expected &expected, Bits got) {
  const std::optional<size_t> kind = mismatchOf(format, got, expected.want);
  if (!kind || rule.kind != Rule::Kind::Budget)
    return false;
  return selector.allowsMismatch(rule, *kind, input, expected);
}

void RuleJudge::charge(const Input &input, const Expected &expected, Bits got, uint64_t weight) {
  const size_t kind = mismatchOf(format, got, expected.want).value_or(wrongKind);
  const auto special = kind == wrongKind ? std::nullopt : std::optional(static_cast<Special>(kind));
  for (const size_t place : selector.chargedFor(kind, input, expected))
    totals.charges[place].add(reference.signature(), {DBL_MAX, Witness::of(format, input, expected, got)}, special,
                              weight);
}

bool RuleJudge::keeps(const Rule &rule, const Block &block, const BlockBounds &bounds) const {
  if (bounds.anySpecial)
    return false;
  if (!format.isFloat())
    return bounds.wrong == 0;
  if (rule.atol && bounds.absolute <= *rule.atol)
    return true;
  // A normal value is at least 2^fractionBits ulps.
  const double relative = block.shared.region == Region::Normal
                              ? scaled(bounds.ulp + (0x1p-19 * (1 + bounds.ulp)), -format.fractionBits())
                              : INFINITY;
  const bool keepsRtol = !rule.rtol || bounds.absolute == 0 || relative <= *rule.rtol;
  if (!rule.hasLimitBesideAtol() || !keepsRtol)
    return false;
  if (rule.isFaithful && bounds.wrong != 0)
    return false;
  // A block's magnitudes ascend, so its first input has the tightest limit.
  const double operand = reference.signature().operands[0]->toDouble(block.first);
  const double limit = rule.ulpLimit(operand);
  if (!rule.allowsSteps(bounds.steps, operand) || bounds.absolute > rule.maxAbsolute.value_or(INFINITY))
    return false;
  if (!rule.conventions.smallerGap || 2 * bounds.ulp <= limit)
    return bounds.ulp <= limit;
  block.fill();
  const auto isPowerOfTwo = [&](uint32_t want) { return (want & format.fractionMask()) == 0; };
  return bounds.ulp <= limit && std::none_of(block.wants, block.wants + block.count, isPowerOfTwo);
}

bool RuleJudge::clear(const Block &block, const BlockBounds &bounds) {
  if (block.shared.skipped)
    return true;
  if (!selector.isUniform(block.first, block.count))
    return false;
  const Input first{block.first};
  const bool isExempt = !selector.select(first, block.shared);
  const auto isKept = [&](size_t place) { return keeps(selector.rule(place), block, bounds); };
  if (!isExempt && !std::ranges::all_of(selector.applying(), isKept))
    return false;
  count(first, block.shared.region, block.count, isExempt ? Standing::Exempt : Standing::Kept);
  return true;
}

bool RuleJudge::clear(ResultRun &run) {
  const Input &first = run.ends[0].input;
  if (run.expected[0].skipped)
    return true;
  if (!selector.isUniform(first[0], run.count))
    return false;
  const bool isExempt = !selector.select(first, run.expected[0]);
  // The inputs at which one result keeps a rule have no gap.
  const auto isKept = [&](size_t place) {
    const auto keepsAt = [&](size_t end) {
      return keepsRule(reference, selector.rule(place), run.ends[end].input, run.expected[end], run.ends[end].got);
    };
    return keepsAt(0) && keepsAt(1);
  };
  if (!isExempt && !std::ranges::all_of(selector.applying(), isKept))
    return false;
  count(first, run.expected[0].region, run.count, isExempt ? Standing::Exempt : Standing::Kept);
  return true;
}

} // namespace ulpscope
