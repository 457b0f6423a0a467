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

std::string errorText(const Result &result, const Rule &rule, const Worst &worst) {
  const Format &format = *result.cell.signature.result;
  const Witness &at = worst.at;
  if (!format.isFloat())
    return "a wrong result";
  if (const auto special = specialMismatch(format, at.got, at.want))
    return specialName(*special);
  if (rule.maxScaled)
    return figureText(worst.ulp) + " scaled";
  // Under a directed rounding, or at a tie, the figure alone looks right.
  if (at.got != at.want && worst.ulp <= 0.5 && !at.other.exists())
    return "a wrong result, though only " + figureText(worst.ulp) + " ULP off";
  if (at.got == at.want && !at.other.exists())
    return figureText(worst.ulp) + " ULP, though it is correctly rounded";
  return figureText(worst.ulp) + " ULP";
}

GateFailure failureOf(const Result &result, const Rule &rule, const Breach &breach) {
  // The sign of a zero counts as the largest error, but any other fault is the greater news.
  const bool isOnlySign = breach.specialCount() == breach.special[static_cast<size_t>(Special::ZeroSign)].count;
  Worst worst = isOnlySign && breach.ofOthers.exists() ? breach.ofOthers : breach.worst;
  if (!isOnlySign)
    worst.at = std::ranges::find_if(breach.special, &Occurrences::count)->example;
  // None is counted if only a repeat of an input broke it.
  const char *noun = result.cell.signature.isOfRows() ? "row" : "input";
  const std::string subject =
      counted(std::max<uint64_t>(breach.count, 1), noun) + (breach.count <= 1 ? " breaks" : " break");
  return {.what = fmt::format("{} {} (worst: {})", subject, rule.text, errorText(result, rule, worst)),
          .example = exampleOf(result, worst.at)};
}

GateFailure unjudgedFailure(const Result &result, const Occurrences &inputs, const std::string &why) {
  GateExample example = exampleOf(result, inputs.example);
  example.want.clear();
  example.description = unjudgedText(result.cell.signature, inputs.example);
  return {.what = counted(inputs.count, "input") + " " + why, .example = example};
}

/// One for each kind of fault, or none if no input of the breach has a special mismatch.
std::vector<GateFailure> kindsOfBreach(const Result &result, const Rule &rule, const Breach &breach) {
  std::vector<GateFailure> kinds;
  const auto add = [&](const std::string &sentence, const Witness &example) {
    kinds.push_back({.what = "of those, " + sentence, .example = exampleOf(result, example)});
  };
  for (size_t kind = 0; kind < specialKinds; ++kind) {
    if (breach.special[kind].count == 0)
      continue;
    const auto [sentence, example] = summariseMismatches(result, static_cast<Special>(kind), breach.special[kind]);
    add(sentence, example.value_or(breach.special[kind].example));
  }
  if (const uint64_t others = breach.count - breach.specialCount(); others != 0 && !kinds.empty())
    add(fmt::format("{} {} too far off (worst: {})", others, others == 1 ? "is" : "are",
                    errorText(result, rule, breach.ofOthers)),
        breach.ofOthers.at);
  return kinds;
}

/// A draft has an entry for each level of error, but a mismatch is one fault whichever it breaks. Takes those out of
/// `breaches`, if several entries have some.
std::vector<GateFailure> takeMismatchesOfDrafts(const Result &result, const std::vector<Rule> &rules,
                                                std::map<size_t, Breach> &breaches) {
  std::vector<size_t> places;
  for (const auto &[place, breach] : breaches)
    if (rules.at(place).isDrafted && breach.specialCount() != 0)
      places.push_back(place);
  // Each breach of rows gets a shrunken example of its own.
  if (places.size() < 2 || result.cell.signature.isOfRows())
    return {};
  Breach mismatches;
  for (const size_t place : places) {
    Breach &breach = breaches.at(place);
    const uint64_t count = breach.specialCount();
    mismatches.merge({.count = count, .worst = breach.worst, .special = breach.special, .oddness = breach.oddness});
    breach = {.count = breach.count - count, .worst = breach.ofOthers, .ofOthers = breach.ofOthers};
    if (!breach.worst.exists())
      breaches.erase(place);
  }
  const Rule all{.text = fmt::format("{} drafted budgets, such as {}", places.size(), rules.at(places[0]).text)};
  return failuresOfBreach(result, all, mismatches);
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

std::vector<GateFailure> failuresOfBreach(const Result &result, const Rule &rule, const Breach &breach) {
  GateFailure whole = failureOf(result, rule, breach);
  std::vector<GateFailure> failures = kindsOfBreach(result, rule, breach);
  if (failures.size() == 1) {
    whole.example = failures[0].example;
    return {whole};
  }
  if (!failures.empty())
    whole.example.reset();
  failures.insert(failures.begin(), whole);
  return failures;
}

std::vector<GateFailure> breachesOf(const Result &result, const Judgement &judgement, const std::vector<Rule> &rules) {
  std::map<size_t, Breach> breaches = judgement.breaches;
  std::vector<GateFailure> failures = takeMismatchesOfDrafts(result, rules, breaches);
  for (const auto &[place, breach] : breaches)
    std::ranges::copy(failuresOfBreach(result, rules.at(place), breach), std::back_inserter(failures));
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
    texts.push_back("and in " + counted(count - mostShown, "more way") + ", which `ulpscope compare --all` lists");
  }
  return texts.empty() ? "" : "excused by the budgets, it regressed " + joined(texts, ", ");
}

} // namespace ulpscope
