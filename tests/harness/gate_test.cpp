// The verdict, as a function of results, rules and a baseline.
#include "core/text.h"
#include "tests/fake_gate.h"

#include <gmock/gmock.h>

namespace ulpscope {
namespace {

using enum GateCase::State;

const Format &f16() { return findFormat("f16"); }

/// Gives `got` from 4 up to 8.
FakeKernel::Function fromFourToEight(const std::function<Bits(Bits want)> &got) {
  return [got](const Input &input, Bits want) { return input[0] >= 0x4400 && input[0] < 0x4800 ? got(want) : want; };
}

FakeKernel::Function threeStepsOff() {
  return fromFourToEight([](Bits want) { return want + 3; });
}
FakeKernel::Function givesNaN() {
  return fromFourToEight([](Bits) { return f16().quietNaN(); });
}

/// Of a square root, against a baseline in which it was right.
GateCase::State againstBaseline(const std::string &budgets, const FakeKernel::Function &kernel) {
  const Gate gate = gateWith(budgets);
  const FakeCell subject("sqrt");
  const FakeRun now = subject.measure(gate, kernel);
  return assess(gate, now.run, now.judgements, Baseline{subject.measure(gate, rightResult).run}).cases.at(0).state;
}

TEST(Gate, ABudgetThatAPersonWroteExcusesAnErrorThatKeepsIt) {
  EXPECT_EQ(againstBaseline("", threeStepsOff()), Failed);
  EXPECT_EQ(againstBaseline("[[budget]]\nmax_ulp = 4", threeStepsOff()), Passed);
  EXPECT_EQ(againstBaseline("[[budget]]\nmax_ulp = 4\nrange = '4:6'", threeStepsOff()), Failed);
  EXPECT_EQ(againstBaseline("[[budget]]\nmax_ulp = 4\ndrafted = true", threeStepsOff()), Failed);
}

TEST(Gate, TheVerdictListsWhatABudgetExcusesAndAFlagExcusesNothing) {
  const FakeCell subject("sqrt");
  const auto caseUnder = [&](const Gate &gate) {
    const FakeRun now = subject.measure(gate, threeStepsOff());
    return assess(gate, now.run, now.judgements, Baseline{subject.measure(gate, rightResult).run}).cases.at(0);
  };
  EXPECT_TRUE(mentions(caseUnder(gateWith("[[budget]]\nmax_ulp = 4")).note, "it regressed in 0x1p+2:0x1.ffcp+2: ULP"));
  Gate withFlag = gateWith("");
  withFlag.terms.limits.maxUlp = 4;
  EXPECT_EQ(caseUnder(withFlag).state, Failed);
}

TEST(Gate, OnlyAnExemptionExcusesMoreMismatches) {
  const std::string budget = "[[budget]]\nmax_ulp = 4\n";
  EXPECT_EQ(againstBaseline(budget + "allow = ['spurious_nan']", givesNaN()), Failed);
  EXPECT_EQ(againstBaseline(budget + "[[known_mismatch]]\nkind = 'spurious_nan'\nrange = '4:8'", givesNaN()), Failed);
  EXPECT_EQ(againstBaseline(budget + "[[known_failure]]\nreason = 'r'", givesNaN()), Failed);
  EXPECT_EQ(againstBaseline(budget + "[[exempt]]\nreason = 'r'\nrange = '4:8'", givesNaN()), Passed);
}

GateCase::State alone(const std::string &budgets, const FakeKernel::Function &kernel, bool isStrict = false) {
  Gate gate = gateWith(budgets);
  gate.terms.isStrict = isStrict;
  const FakeRun now = FakeCell("sqrt").measure(gate, kernel);
  return assess(gate, now.run, now.judgements, std::nullopt).cases.at(0).state;
}

TEST(Gate, AKnownMismatchPassesOnlyInItsRange) {
  const std::string known = "[[budget]]\nmax_ulp = 1\n[[known_mismatch]]\n";
  EXPECT_EQ(alone(known + "kind = 'spurious_nan'\nwhere = ['4:6', '6:8']", givesNaN()), Passed);
  EXPECT_EQ(alone(known + "kind = 'spurious_nan'\nwhere = ['4:6', '7:8']", givesNaN()), Failed);
  EXPECT_EQ(alone(known + "kind = 'spurious_inf'\nrange = '4:8'", givesNaN()), Failed);
  EXPECT_EQ(alone(known + "kind = 'spurious_nan'\nrange = '4:8'", threeStepsOff()), Failed);
}

TEST(Gate, ADraftedKnownFailureExcusesNoWrongResult) {
  const std::string known = "[[budget]]\nmax_ulp = 1\n[[known_failure]]\nreason = 'r'\n";
  EXPECT_EQ(alone(known, givesNaN()), Known);
  EXPECT_EQ(alone(known + "drafted = true", givesNaN()), Failed);
  EXPECT_EQ(alone(known, rightResult), NowPasses);
}

TEST(Gate, StrictFailsWhatIsNotJudged) {
  const std::string elsewhere = "[[budget]]\nop = 'exp'\nmax_ulp = 1";
  EXPECT_EQ(alone(elsewhere, givesNaN()), NotCovered);
  EXPECT_EQ(alone(elsewhere, rightResult, true), Failed);
}

TEST(Gate, EverySelectedCellHasOneState) {
  Gate gate = gateWith("", "opencl");
  gate.terms.withoutInputs = {FakeCell("exp").cell.name()};
  FakeRun now = FakeCell("sqrt").measure(gate, rightResult);
  FakeCell("isnan").measureInto(now, gate, rightResult);
  for (const Status status : {Status::Unsupported, Status::Unavailable, Status::Failed})
    now.add({.cell = FakeCell("log").cell, .outcome = {.status = status}});
  std::vector<GateCase::State> states;
  for (const GateCase &gateCase : assess(gate, now.run, now.judgements, std::nullopt).cases)
    states.push_back(gateCase.state);
  EXPECT_EQ(states, (std::vector{Passed, NotCovered, Unsupported, Failed, Failed, NotCovered}));
}

TEST(Gate, ABaselineThatSharesNoCellFailsIt) {
  const Gate gate = gateWith("", "opencl");
  const FakeRun now = FakeCell("sqrt").measure(gate, rightResult);
  const GateVerdict verdict =
      assess(gate, now.run, now.judgements, Baseline{FakeCell("exp").measure(gate, rightResult).run});
  ASSERT_EQ(verdict.faults.size(), 1U);
  EXPECT_TRUE(mentions(verdict.faults[0], "none of these cells"));
}

TEST(Gate, AFaultThatShowsOnlyInARepeatCounts) {
  const Gate gate = gateWith("");
  const FakeCell subject("sqrt", "f32", {.kind = InputKind::Sampled, .samples = 1 << 14});
  int zeros = 0;
  FakeRun now = subject.measure(gate, [&](const Input &input, Bits want) {
    return input[0] == 0 && ++zeros == 3 ? subject.type().quietNaN() : want;
  });
  Tally &tally = now.run.results[0].tally;
  tally.countFaultsOfRepeats(subject.type());
  EXPECT_EQ(tally.specialCount(), 1U);
  EXPECT_FALSE(assess(gate, now.run, now.judgements, Baseline{subject.measure(gate, rightResult).run}).passed());
}

Revision revised(const std::string &budgets, const FakeKernel::Function &kernel, const RevisionOptions &options) {
  const Gate gate = gateWith(budgets);
  return reviseBudgets(gate, {FakeCell("sqrt").survey(gate, kernel)}, options);
}

TEST(Draft, ConfinesAMismatchToTheInputsThatHaveIt) {
  EXPECT_TRUE(
      mentions(revised("", givesNaN(), {}).text,
               "kind = \"spurious_nan\"\nmax_count = 1024\nregion = \"normal\"\nwhere = [\"0x1p+2:0x1.ffcp+2\"]"));
}

TEST(Draft, ListsAFewMismatchesOfABinadeSingly) {
  const auto atBothEnds = [](const Input &input, Bits want) {
    return input[0] == 0x4400 || input[0] == 0x47ff ? f16().quietNaN() : want;
  };
  const std::string draft = revised("", atBothEnds, {}).text;
  EXPECT_EQ(alone(draft, atBothEnds), Passed);
  EXPECT_EQ(alone(draft, givesNaN()), Failed);
}

/// NaN at the first `count` inputs from 4, and at the last one below 8.
FakeKernel::Function nanAtBothEnds(Bits count) {
  return [count](const Input &input, Bits want) {
    const bool isBad = (input[0] >= 0x4400 && input[0] < 0x4400 + count) || input[0] == 0x47ff;
    return isBad ? f16().quietNaN() : want;
  };
}

TEST(Draft, CountsAMismatchThatHasRightResultsBetween) {
  const std::string draft = revised("", nanAtBothEnds(21), {}).text;
  EXPECT_TRUE(mentions(draft, "max_count = 22\nregion")) << draft;
  EXPECT_EQ(alone(draft, nanAtBothEnds(21)), Passed);
  EXPECT_EQ(alone(draft, nanAtBothEnds(22)), Failed);
}

TEST(Draft, RevisesACountOnlyWhenAsked) {
  const auto draftOf = [](Bits count) { return revised("", nanAtBothEnds(count), {}).text; };
  EXPECT_EQ(revised(draftOf(21), nanAtBothEnds(30), {.loosens = true}).text, draftOf(30));
  EXPECT_EQ(revised(draftOf(21), nanAtBothEnds(30), {.tightens = true}).text, draftOf(21));
  EXPECT_EQ(revised(draftOf(21), nanAtBothEnds(20), {.tightens = true}).text, draftOf(20));
  EXPECT_EQ(revised(draftOf(21), nanAtBothEnds(20), {.loosens = true}).text, draftOf(21));
}

TEST(Draft, TighteningKeepsAMismatchThatWasPartlyMendedFromComingBack) {
  const std::string draft = revised("", givesNaN(), {}).text;
  const std::string tightened = revised(draft, nanAtBothEnds(1), {.tightens = true}).text;
  EXPECT_EQ(alone(tightened, nanAtBothEnds(1)), Passed);
  EXPECT_EQ(alone(tightened, nanAtBothEnds(2)), Failed);
}

TEST(Draft, TightensNothingFromASurveyThatACrashCutShort) {
  const Gate gate = gateWith(revised("", givesNaN(), {}).text);
  SurveyedCell surveyed = FakeCell("sqrt").survey(gate, rightResult);
  surveyed.fartherFailure = "crash";
  EXPECT_EQ(reviseBudgets(gate, {surveyed}, {.tightens = true}).text, gate.terms.budgetsText);
}

TEST(Gate, ACountHoldsOnlyWhereNothingElseExcusesTheMismatch) {
  const std::string budget = "[[budget]]\nmax_ulp = 1\n";
  const std::string known = "[[known_mismatch]]\nkind = 'spurious_nan'\n";
  const std::string counted = known + "range = '4:8'\nmax_count = 512\n";
  EXPECT_EQ(alone(budget + counted, givesNaN()), Failed);
  EXPECT_EQ(alone(budget + counted + counted, givesNaN()), Failed);
  EXPECT_EQ(alone(budget + "allow = ['spurious_nan']\n" + counted, givesNaN()), Passed);
  EXPECT_EQ(alone(budget + counted + known + "range = '6:8'", givesNaN()), Passed);
  EXPECT_EQ(alone(budget + counted + known + "range = '6.01:8'", givesNaN()), Failed);
  EXPECT_EQ(revised(budget + counted, givesNaN(), {.loosens = true}).text, budget + counted);
  const std::string drafted = "drafted = true\n";
  EXPECT_EQ(alone(budget + drafted + counted + known + drafted + "range = '4:8'", givesNaN()), Failed);
}

TEST(Draft, ChangesALimitInPlace) {
  const auto file = [](const std::string &limit, const std::string &marks = "") {
    return "# é\r\nbudget = [ {op = 'sqrt', type = 'f16', reason = 'é ü', lowering = 'llvm'" + marks +
           ", max_ulp = " + limit + "} ] # why\r\n";
  };
  const std::string overrides = "overrides = [\"lowering = llvm, max_ulp = 1, op = sqrt, type = f16\"]";
  EXPECT_EQ(revised(file("1"), threeStepsOff(), {}).text, file("1"));
  EXPECT_EQ(revised(file("1"), threeStepsOff(), {.loosens = true}).text, file("3.5", ", drafted = true, " + overrides));
  const std::string table = "[[budget]]\nop = 'sqrt'\ntype = 'f16'\nlowering = 'llvm' # which\n";
  EXPECT_EQ(revised(table + "max_ulp = 1 # why", threeStepsOff(), {.loosens = true}).text,
            table + "drafted = true\n" + overrides + "\nmax_ulp = 3.5 # why\n");
  EXPECT_EQ(revised(file("100"), threeStepsOff(), {.loosens = true}).text, file("100"));
  EXPECT_TRUE(mentions(revised(file("100"), threeStepsOff(), {}).notes.at(0), "--tighten makes it 3.5"));
  EXPECT_EQ(revised(file("100"), threeStepsOff(), {.tightens = true}).text, file("3.5"));
  EXPECT_EQ(revised(file("1"), threeStepsOff(), {.tightens = true}).text, file("1"));
}

TEST(Draft, LeavesASharedLimitToTheOtherCells) {
  const std::string text = revised("budget = [ {max_ulp = 1} ]", threeStepsOff(), {.loosens = true}).text;
  EXPECT_TRUE(text.starts_with("budget = [ {max_ulp = 1},\n"));
  EXPECT_EQ(alone(text, threeStepsOff()), Passed);
}

TEST(Draft, ALoosenedLimitStillOverridesALessSpecificOneWhereverThatStands) {
  const std::string own = "[[budget]]\nop = 'sqrt'\ntype = 'f16'\nlowering = 'llvm'\nmax_ulp = 2\n";
  const std::string shared = "[[budget]]\nmax_ulp = 1\n";
  for (const std::string &text : {own + shared, shared + own}) {
    EXPECT_EQ(alone(text, threeStepsOff()), Failed);
    EXPECT_EQ(alone(revised(text, threeStepsOff(), {.loosens = true}).text, threeStepsOff()), Passed);
  }
}

TEST(Draft, ALoosenedEntryOverridesNoLimitThatIsWrittenOrChangedLater) {
  for (const std::string scope : {"", "range = '1:9'\n", "op = 'sqrt'\ntype = 'f16'\nlowering = 'llvm'\n"}) {
    const std::string broken = "[[budget]]\n" + scope + "max_ulp = 1\n";
    const std::string loosened = revised(broken, threeStepsOff(), {.loosens = true}).text;
    EXPECT_EQ(alone(loosened, threeStepsOff()), Passed);
    const std::string later = "[[budget]]\n" + scope;
    EXPECT_EQ(alone(loosened + later + "max_ulp = 2\n", threeStepsOff()), Failed) << loosened;
    EXPECT_EQ(alone(loosened + "[[budget]]\nop = 'sqrt'\nmax_ulp = 1\n", threeStepsOff()), Failed) << loosened;
  }
}

TEST(Draft, LooseningALimitRevivesNoOlderDraft) {
  const FakeKernel::Function farOff = fromFourToEight([](Bits want) { return want + 60; });
  const std::string inFull = "op = 'sqrt'\ntype = 'f16'\nlowering = 'llvm'\ndevice = 'cpu'\n";
  for (const FakeKernel::Function &oldFault : {farOff, givesNaN()}) {
    for (const std::string &scope : {std::string(), inFull}) {
      const std::string written = revised("", oldFault, {}).text + "[[budget]]\n" + scope + "max_ulp = 1\n";
      const std::string loosened = revised(written, threeStepsOff(), {.loosens = true}).text;
      EXPECT_EQ(alone(loosened, threeStepsOff()), Passed) << loosened;
      EXPECT_EQ(alone(loosened, oldFault), Failed) << loosened;
    }
  }
}

TEST(Draft, ACrashIsExcusedUnderAPersonsBoundOnlyAfterLoosening) {
  const SurveyedCell crashed{.cell = FakeCell("sqrt").cell, .outcome = {.status = Status::Failed, .reason = "crash"}};
  const auto stateUnder = [&](const Gate &gate) {
    FakeRun now;
    now.add({.cell = crashed.cell, .outcome = crashed.outcome});
    return assess(gate, now.run, now.judgements, std::nullopt).cases.at(0).state;
  };
  const std::string draft = reviseBudgets(gateWith(""), {crashed}, {}).text;
  EXPECT_EQ(stateUnder(gateWith(draft)), Known);
  EXPECT_EQ(stateUnder(gateWith(draft, "opencl")), Failed);
  Gate withFlag = gateWith(draft);
  withFlag.terms.limits.maxUlp = 1;
  EXPECT_EQ(stateUnder(withFlag), Failed);
  const Gate written = gateWith(draft + "[[budget]]\nmax_ulp = 1\n");
  EXPECT_EQ(stateUnder(written), Failed);
  const Revision loosened = reviseBudgets(written, {crashed}, {.loosens = true});
  EXPECT_EQ(stateUnder(gateWith(loosened.text)), Known);
  EXPECT_TRUE(mentions(loosened.notes.at(0), "now listed as a known failure"));
}

TEST(Draft, TighteningKeepsTheCommentsInAList) {
  const auto file = [](const std::string &allow, const std::string &where) {
    return "[[budget]]\nmax_ulp = 0.5\nallow = " + allow +
           "\n[[known_mismatch]]\nop = 'sqrt'\ntype = 'f16'\nlowering = 'llvm'\ndevice = 'cpu'\n"
           "kind = 'spurious_nan'\nwhere = " +
           where + "\n";
  };
  const std::string before =
      file("[ # a, b]\n  'zero_sign' # c, d]\n]", "[\n  '1:2', # e\n  '2:3',\n  '4:8', # f\n  '64:99']");
  EXPECT_EQ(revised(before, givesNaN(), {.tightens = true}).text,
            file("[ # a, b]\n   # c, d]\n]", "[\n  # e\n  '4:8', # f\n  ]"));
}

TEST(Gate, AMismatchUnderSeveralDraftsIsOneFaultAndCountsOnce) {
  const std::string entry = "[[budget]]\ndrafted = true\nmax_ulp = 1\n";
  const Gate gate = gateWith(entry + "range = '5:8'\n" + entry + "range = '4:6'\n");
  const FakeRun now = FakeCell("sqrt").measure(gate, givesNaN());
  const std::vector<GateFailure> failures = assess(gate, now.run, now.judgements, std::nullopt).cases.at(0).failures;
  ASSERT_EQ(failures.size(), 1U);
  EXPECT_THAT(failures[0].what, testing::StartsWith("1024 inputs break 2 drafted budgets"));
}

TEST(Draft, AListedMismatchIsNotExcusedUnderALaterLimit) {
  const std::string loosened = revised("[[budget]]\nmax_ulp = 1\n", givesNaN(), {.loosens = true}).text;
  EXPECT_EQ(alone(loosened, givesNaN()), Passed);
  EXPECT_EQ(alone(loosened + "[[budget]]\nmax_ulp = 2\n", givesNaN()), Failed);
  Gate withFlag = gateWith(loosened);
  withFlag.terms.limits.maxUlp = 1;
  const FakeRun now = FakeCell("sqrt").measure(withFlag, givesNaN());
  EXPECT_FALSE(assess(withFlag, now.run, now.judgements, std::nullopt).passed());
}

TEST(Draft, AnOverrideFollowsTheBudgetThatIsTightened) {
  const std::string loosened = revised("[[budget]]\nmax_ulp = 100\n", givesNaN(), {.loosens = true}).text;
  const std::string tightened = revised(loosened, givesNaN(), {.tightens = true}).text;
  EXPECT_FALSE(mentions(tightened, "100")) << tightened;
  EXPECT_EQ(alone(tightened, givesNaN()), Passed);
}

TEST(Draft, RefusesAnOverrideThatNamesNothing) {
  for (const std::string value : {"true", "[true]"})
    EXPECT_THAT([&] { gateWith("[[budget]]\nmax_ulp = 1\ndrafted = true\noverrides = " + value); },
                testing::ThrowsMessage<UserError>(testing::HasSubstr("overrides is a list")));
}

TEST(Draft, SaysWhatIsWrongWithAFormatInQuotes) {
  EXPECT_THAT([] { revised("format = '1'", rightResult, {}); },
              testing::ThrowsMessage<UserError>(testing::HasSubstr("with no quotes")));
}

TEST(Draft, TighteningDropsAMismatchThatWasMended) {
  const std::string draft = revised("", givesNaN(), {}).text;
  EXPECT_EQ(alone(draft, givesNaN()), Passed);
  EXPECT_EQ(alone(revised(draft, rightResult, {.tightens = true}).text, givesNaN()), Failed);
  EXPECT_EQ(revised(draft, givesNaN(), {.loosens = true, .tightens = true}).text, draft);
}

} // namespace
} // namespace ulpscope
