#include "harness/gate/qualification.h"

#include "core/text.h"
#include "drivers/spirv/spirv.h"
#include "harness/gate/gate.h"
#include "harness/workers/workers.h"

#include <fmt/format.h>

namespace ulpscope {
namespace {

bool failsBeforeDevice(const Result &result) {
  if (result.outcome.status != Status::Failed)
    return false;
  if (result.outcome.reason.starts_with(invalidSpirv))
    return true;
  const auto lowered = isolated([&](Workspace &workspace) { return workspace.compiler.loweredIr(result.cell); });
  return lowered.stop && lowered.stop->reason == result.outcome.reason;
}

const Result *twinOf(const Result &result, const Run &run, const std::string &device) {
  CellName name = result.cell.name();
  name.device = device;
  const auto found = std::ranges::find(run.results, name, [](const Result &each) { return each.cell.name(); });
  return found != run.results.end() ? &*found : nullptr;
}

/// The command that shows the inputs at which the two differ.
std::string diffCommand(const Run &run, const Cell &cell, const std::string &standIn) {
  std::string command = fmt::format("ulpscope diff {0}:{1} {0}:{2} --op {3} --type {4}", cell.code.lowering, standIn,
                                    cell.device.name, cell.meaning.op, cell.type());
  if (cell.meaning.to != nullptr)
    command += fmt::format(" --to {}", cell.meaning.to->name);
  if (cell.code.expandsComplex)
    command += " --expand-complex";
  for (const auto &[flag, values] : run.selection)
    if (contains(words("inputs samples seed range libdevice"), flag))
      command += fmt::format(" --{} {}", flag, shellQuoted(values.at(0)));
  return command;
}

bool isAllCorrect(const Tally &tally) { return tally.overall().wrong == 0 && tally.specialCount() == 0; }

/// The cell counts as judged, even if the contract has no bound for it.
void vouchFor(const Result &result, const std::string &why, GateCase &gateCase, GateVerdict &verdict) {
  gateCase.note += (gateCase.note.empty() ? "" : "; ") + why;
  const uint64_t inputs = result.tally.inputs - result.tally.skipped;
  if (gateCase.state != GateCase::State::NotCovered || inputs == 0)
    return;
  gateCase.state = GateCase::State::Passed;
  verdict.judgedInputs += inputs;
  verdict.leftOutInputs -= inputs;
  std::erase(verdict.faults, judgedNoInput);
}

} // namespace

void excuseInvalidCode(const Run &run, GateVerdict &verdict) {
  for (size_t place = 0; place < run.results.size(); ++place) {
    if (!failsBeforeDevice(run.results[place]))
      continue;
    verdict.cases[place].state = GateCase::State::Known;
    verdict.cases[place].note = "MLIR gives no valid code for it, so no device ran it";
  }
}

size_t requireSameBits(const Run &run, const std::string &card, const std::string &standIn, GateVerdict &verdict) {
  size_t compared = 0;
  for (size_t place = 0; place < run.results.size(); ++place) {
    const Result &result = run.results[place];
    if (result.cell.device.name != card || !result.outcome.measured())
      continue;
    const Result *twin = twinOf(result, run, standIn);
    if (twin == nullptr || !twin->outcome.measured() || !twin->outcome.modelled.empty())
      continue;
    GateCase &gateCase = verdict.cases[place];
    const bool isSame = twin->tally.digest() == result.tally.digest();
    // The stand-in runs the code for one generation of cards, and a newer card may have a better instruction.
    if (!isSame && isAllCorrect(result.tally)) {
      vouchFor(result, fmt::format("it is correctly rounded, which {} is not", standIn), gateCase, verdict);
      continue;
    }
    ++compared;
    if (isSame) {
      vouchFor(result, "it has the bits of " + standIn, gateCase, verdict);
      continue;
    }

    gateCase.state = GateCase::State::Failed;
    gateCase.failures.push_back(
        {.what = fmt::format("its bits differ from those of {}, which has no model here. To see where: {}", standIn,
                             diffCommand(run, result.cell, standIn))});
  }
  return compared;
}

} // namespace ulpscope
