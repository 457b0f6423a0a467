#include "harness/gate/failures.h"

#include "core/text.h"
#include "core/value.h"
#include "oracles/reference/norm.h"
#include "reports/model/shift_summary.h"
#include "reports/views/summary.h"

#include <fmt/format.h>

namespace ulpscope {
namespace {

using Shift = Change::Shift;

GateFailure failureOf(const Result &result, const Rule &rule, const Breach &breach) {
  const Format &format = *result.cell.signature.result;
  const Witness &at = breach.worst.at;
  std::string worst =
      format.isFloat() ? figureText(breach.worst.ulp) + (rule.maxScaled ? " scaled" : " ULP") : "a wrong result";
  // Under a directed rounding, or at a tie, the figure alone looks right.
  if (format.isFloat() && at.got != at.want && breach.worst.ulp <= 0.5 && !rule.maxScaled && !at.other.exists())
    worst = "a wrong result, though only " + worst + " off";
  if (const auto special = specialMismatch(format, at.got, at.want))
    worst = specialName(*special);
  // None is counted if only a repeat of an input broke it.
  const char *noun = result.cell.signature.isOfRows() ? "row" : "input";
  const std::string subject =
      counted(std::max<uint64_t>(breach.count, 1), noun) + (breach.count <= 1 ? " breaks" : " break");
  return {.what = fmt::format("{} {} (worst: {})", subject, rule.text, worst), .example = exampleOf(result, at)};
}

GateFailure unjudgedFailure(const Result &result, const Occurrences &inputs, const std::string &why) {
  GateExample example = exampleOf(result, inputs.example);
  example.want.clear();
  example.description = unjudgedText(result.cell.signature, inputs.example);
  return {.what = counted(inputs.count, "input") + " " + why, .example = example};
}

/// A breach keeps only its worst input. Where one budget judged every input, the tally shows each kind that broke it.
std::vector<GateFailure> kindsOfBreach(const Result &result, const Rule &rule, const Breach &breach) {
  std::vector<GateFailure> kinds;
  uint64_t mismatches = 0;
  for (size_t kind = 0; kind < specialKinds; ++kind) {
    const auto [sentence, example] = summariseMismatches(result, static_cast<Special>(kind));
    if (rule.allowed[kind] || !example)
      continue;
    mismatches += result.tally.special[kind].count;
    kinds.push_back({.what = "of those, " + sentence, .example = exampleOf(result, *example)});
  }
  if (mismatches == 0 || mismatches > breach.count)
    return {};
  if (const uint64_t others = breach.count - mismatches; others != 0) {
    const Worst &worst = result.tally.in(Region::Normal).worst;
    GateFailure &failure = kinds.emplace_back(
        GateFailure{.what = fmt::format("of those, {} {} too far off", others, others == 1 ? "is" : "are")});
    // Under a tolerance, the largest error in ULP may pass.
    if (rule.maxUlp && !rule.atol && worst.ulp > *rule.maxUlp) {
      failure.what += fmt::format(", by up to {} ULP on normal numbers", figureText(worst.ulp));
      failure.example = exampleOf(result, worst.at);
    }
  }
  return kinds;
}

/// The new run's bins that a shift speaks of.
std::vector<Bin> binsOf(const Shift &shift, const std::vector<Bin> &profile) {
  std::vector<Bin> bins;
  for (const Bin &bin : profile)
    if (bin.index == shift.bin && shift.region.value_or(bin.region) == bin.region)
      bins.push_back(bin);
  return bins;
}

/// Every input that could have caused it is exempt, or within a budget that a person wrote.
bool isExcused(const Shift &shift, const std::vector<Bin> &profile, const Judgement &judgement) {
  if (shift.kind == Shift::Kind::Lost)
    return false;
  return std::ranges::all_of(binsOf(shift, profile), [&](const Bin &bin) {
    const auto found = judgement.leeway.find(bin.place());
    if (found == judgement.leeway.end())
      return false;
    const Leeway &leeway = found->second;
    return bin.count == (shift.kind == Shift::Kind::Error ? leeway.forErrors : leeway.forMismatches);
  });
}

} // namespace

GateExample exampleOf(const Result &result, const Witness &witness) {
  const std::vector<std::string> operands = operandTexts(result.cell.signature, witness.input);
  return {.operands = operands,
          .got = gotText(*result.cell.signature.result, witness.got, witness.other),
          .want = wantText(*result.cell.signature.result, witness.want, witness.other),
          .description = witnessText(result.cell.signature, witness),
          .command = result.cell.command("eval", operands)};
}

std::vector<GateFailure> breachesOf(const Result &result, const Judgement &judgement, const std::vector<Rule> &rules) {
  std::vector<GateFailure> failures;
  failures.reserve(judgement.breaches.size());
  for (const auto &[place, breach] : judgement.breaches)
    failures.push_back(failureOf(result, rules.at(place), breach));
  const bool hasOneBudget = rules.size() == 1 && rules[0].kind == Rule::Kind::Budget && judgement.uncovered == 0;
  if (hasOneBudget && failures.size() == 1 && !result.cell.code.hasFastmath("nsz")) {
    const std::vector<GateFailure> kinds = kindsOfBreach(result, rules[0], judgement.breaches.begin()->second);
    if (kinds.size() == 1) {
      failures[0].example = kinds[0].example;
    } else if (!kinds.empty()) {
      failures[0].example.reset();
      std::ranges::copy(kinds, std::back_inserter(failures));
    }
  }
  if (judgement.undecided.count != 0)
    failures.push_back(
        unjudgedFailure(result, judgement.undecided,
                        "stayed undecided: the exact value is not certain; name the op with --op, or exempt them"));
  if (judgement.poison.count != 0)
    failures.push_back(unjudgedFailure(result, judgement.poison,
                                       fmt::format("had no answer: {}; mend the kernel, or exempt them", poisonText)));
  return failures;
}

std::vector<GateFailure> regressionsOf(const Change &change, const Judgement &judgement) {
  const bool isBad = change.verdict == Change::Verdict::Regressed || change.verdict == Change::Verdict::Incomparable;
  if (isBad && change.worse.empty())
    return {{.what = fmt::format("{} against the baseline: {}", verdictName(change.verdict), change.note),
             .isRegression = true}};
  const Result &result = *change.now;
  const std::vector<Bin> profile = result.tally.profile.bins();
  std::vector<Shift> shifts = change.worse;
  std::erase_if(shifts, [&](const Shift &shift) { return isExcused(shift, profile, judgement); });
  std::vector<GateFailure> failures;
  for (const auto &[sentence, example] : summarise(shifts, result, Direction::Worse)) {
    GateFailure failure{.what = "regressed: " + sentence, .isRegression = true};
    if (example)
      failure.example = exampleOf(result, *example);
    failures.push_back(failure);
  }
  return failures;
}

std::string excusedText(const Change &change, const Judgement &judgement) {
  constexpr size_t mostShown = 3;
  const std::vector<Bin> profile = change.now->tally.profile.bins();
  std::vector<std::string> texts;
  for (const Shift &shift : change.worse)
    if (isExcused(shift, profile, judgement))
      texts.push_back(shiftText(*change.now, shift));
  if (const size_t count = texts.size(); count > mostShown) {
    texts.resize(mostShown);
    texts.push_back("and in " + counted(count - mostShown, "more way"));
  }
  return texts.empty() ? "" : "excused by the budgets, it regressed " + joined(texts, ", ");
}

} // namespace ulpscope
