#include "harness/inspect/op_watcher.h"

#include "core/limits.h"
#include "core/value.h"

namespace ulpscope {
namespace {

/// The op alone, as `eval` would be asked for it.
Cell cellFor(const Probe &probe, const Step &step, const Signature &ofStep, Cell cell) {
  const Op &op = findOp(probe.op);
  cell.meaning = {.op = op.name, .to = op.isConversion() ? ofStep.result : nullptr};
  if (step.rounding != Rounding::NearestEven)
    cell.meaning.rounding = step.rounding;
  cell.signature = op.isComplex() ? op.signature(*ofStep.operands[0]) : ofStep;
  cell.code.source = Code::BareOp();
  cell.code.fastmath = probe.fastmath;
  cell.code.vector = probe.vector;
  cell.code.expandsComplex = op.isComplex() && cell.code.expandsComplex;
  if (probe.callsLibm)
    cell.code = {.lowering = "libm"};
  return cell;
}

} // namespace

OpWatcher::OpWatcher(const WholeProgram &program, const Cell &cell, std::optional<double> maxUlp, Activity activity)
    : program(program), cell(cell), maxUlp(maxUlp), activity(activity), watchedAs(program.loops.steps.size()),
      registers(program.loops.steps.size()), observed(program.loops.steps.size()) {
  const Program &steps = program.loops.steps;
  std::map<Program, std::shared_ptr<Reference>> references;
  for (const Probe &probe : program.probes) {
    for (const size_t result : probe.results) {
      const Step &step = steps[result];
      std::shared_ptr<Reference> &reference = references[stepAlone(steps, result)];
      if (!reference)
        reference = std::make_shared<Reference>(*step.op, signatureOf(steps, step), OracleMode::Auto, step.rounding,
                                                step.promises);
      if (watched.empty() || watched.back().probe != &probe || watched.back().reference != reference)
        watched.push_back({&probe, result, reference});
      watchedAs[result] = watched.size() - 1;
    }
  }
}

bool OpWatcher::take(Bits word) {
  words.push_back(word);
  const Probe &probe = program.probes.at(words[0]);
  if (words.size() < 1 + probe.operands.size() + probe.results.size())
    return true;
  note(words[0]);
  words.clear();
  return !(stopsAtFault && hasFault);
}

void OpWatcher::note(size_t probe) {
  const Probe &own = program.probes[probe];
  auto word = words.begin() + 1;
  for (const size_t operand : own.operands)
    registers[operand] = *word++;
  // Wrong results can keep a loop going that should end, and then the worker must be seen to stall.
  if (time > 2 * limits::programSteps)
    return;
  for (const size_t result : own.results) {
    Watched &each = watched[watchedAs[result]];
    Input &input = each.inputs.emplace_back();
    std::ranges::transform(program.loops.steps[result].operands, input.begin(),
                           [&](size_t at) { return registers[at]; });
    each.got.push_back(*word);
    each.times.push_back(time++);
    observed[result].push_back({ObservedStep::digestOf(input), *word++});
    if (stopsAtFault || each.inputs.size() == sliceSize)
      judgeWaiting(each);
  }
}

void OpWatcher::judgeWaiting(Watched &watched) {
  activity.beat();
  Reference &reference = *watched.reference;
  const Format &format = *reference.signature().result;
  const double limit = maxUlp.value_or(halfOfBits(format));
  // A cast that names its mode has no other task.
  const bool mustRoundRightly =
      !format.isFloat() || (!maxUlp && program.loops.steps[watched.result].rounding != Rounding::NearestEven);
  const bool zerosAreAlike = program.loops.steps[watched.result].promises.noSignedZeros;
  std::vector<Expected> expected(watched.inputs.size());
  reference.expect(watched.inputs, expected);
  for (size_t i = 0; i < expected.size(); ++i) {
    const Bits got = watched.got[i];
    if (got == expected[i].want && !expected[i].skipped && limit >= 0.5)
      continue;
    const Verdict verdict = reference.judge(watched.inputs[i], expected[i], got);
    const bool isMismatch = verdict.special && !(zerosAreAlike && verdict.special == Special::ZeroSign);
    anyMisrounded |= verdict.wrong || isMismatch || verdict.skipped;
    worstUlp = std::max(worstUlp, verdict.ulp.value_or(0));
    if (!isMismatch && (mustRoundRightly ? !verdict.wrong : verdict.ulp.value_or(0) <= limit))
      continue;
    hasFault = true;
    if (watched.finding.count++ == 0) {
      watched.firstWrong = watched.times[i];
      describe(watched, watched.inputs[i], got, verdict);
    }
  }
  watched.finding.results += expected.size();
  watched.inputs.clear();
  watched.got.clear();
  watched.times.clear();
}

void OpWatcher::describe(Watched &watched, const Input &input, Bits got, const Verdict &verdict) const {
  const Probe &probe = *watched.probe;
  const Program &steps = program.loops.steps;
  const Step &step = steps[watched.result];
  Cell alone = cellFor(probe, step, watched.reference->signature(), cell);
  OpFinding &finding = watched.finding;
  finding.op = probe.op;
  finding.place = probe.place;
  finding.operands = operandTexts(alone.signature, input);
  finding.decimals = operandTexts(alone.signature, input, decimalText);
  finding.type = step.type;
  finding.got = got;
  finding.verdict = verdict;
  // A lowering may take another way for a literal, as for the exponent of a power.
  const auto isLiteral = [&](size_t place) { return steps[place].kind == Step::Kind::Constant; };
  const bool hasLiterals = !alone.signature.hasComplex() && !std::ranges::all_of(step.operands, isLiteral);
  for (size_t i = 0; hasLiterals && i < step.operands.size(); ++i)
    if (isLiteral(step.operands[i]))
      alone.code.constants[i] = finding.operands[i];
  finding.command = alone.command("eval", finding.operands);
}

void OpWatcher::conclude(CheckedRun &run) {
  std::map<uint64_t, OpFinding> inOrder;
  for (Watched &each : watched) {
    judgeWaiting(each);
    if (each.finding.count != 0)
      inOrder[each.firstWrong] = each.finding;
  }
  for (const auto &[when, finding] : inOrder)
    run.findings.push_back(finding);
  run.worstUlp = worstUlp;
  run.isCorrectlyRounded = !anyMisrounded;
}

} // namespace ulpscope
