#include "harness/gate/cell_survey.h"

#include "core/limits.h"
#include "core/text.h"
#include "drivers/devices.h"
#include "harness/measure/measurement.h"
#include "harness/measure/scheduler.h"

namespace ulpscope {

namespace {

/// As multiples of the gate's own samples.
constexpr uint64_t moreSamples = 8;
constexpr uint64_t searchEffort = 2;
/// With fewer samples, most bins of several operands are sparse, and what is found in one is allowed in all of them.
constexpr uint64_t leastOfSeveralOperands = uint64_t{1} << 18;
/// A space this small is tried whole, on any device.
constexpr double smallSpace = 0x1p24;

void surveyPlan(const Plan &plan, const Budgets &budgets, const PoolOptions &options, Survey SurveyedCell::*into,
                std::map<Cell, SurveyedCell> &surveyed) {
  const std::vector<Cell> cells = plan.cells();
  PieceWork<Survey> work;
  work.perform = [&](Piece &piece) {
    for (CompiledCell &cell : piece.cells)
      cell.rules = budgets.rulesFor(piece.group.cells[cell.place]);
    Reference reference = plan.referenceFor(piece.group);
    Sweep sweep(reference, piece.cells, piece.activity, Sweep::Purpose::Survey);
    sweepPiece(sweep, reference, piece);
    std::vector<Survey> parts(piece.cells.size());
    for (size_t i = 0; i < parts.size(); ++i)
      parts[i] = sweep.survey(i);
    return parts;
  };
  work.collect = [&](size_t position, const Survey &part) { (surveyed.at(cells[position]).*into).merge(part); };
  work.finish = [&](const Group &group, const std::vector<Outcome> &outcomes) {
    for (size_t i = 0; i < outcomes.size(); ++i)
      if (Outcome &outcome = surveyed.at(group.cells[i]).outcome; outcome.measured())
        outcome = outcomes[i];
  };
  runPlan(plan, work, options);
}

bool hasMismatches(const Survey &survey) {
  return std::ranges::any_of(survey.bins, [](const auto &bin) { return bin.second.errors.mismatches.any(); });
}

void surveySamples(const Plan &plan, InputRequest request, const Budgets &budgets, const PoolOptions &options,
                   std::map<Cell, SurveyedCell> &surveyed) {
  // A file that a nightly sweep has drafted may serve a quick gate too.
  if (request.kind == InputKind::Exhaustive)
    request.kind = InputKind::Auto;
  std::vector<Cell> sampled;
  for (const Group &group : plan.groups) {
    for (const Cell &cell : group.cells) {
      SurveyedCell &each = surveyed.at(cell);
      each.gateInputs = {group.coverage, request.samples};
      if (!hasMismatches(each.survey))
        continue;
      const InputSet inputs(cell, request);
      if (!followsSeed(inputs.coverage()))
        continue;
      each.samples = GateInputs({.kind = inputs.coverage(), .ranges = inputs.ranges()}, request.samples);
      sampled.push_back(cell);
    }
  }
  if (!sampled.empty())
    surveyPlan(Plan(sampled, request, plan.oracle), budgets, options, &SurveyedCell::ofSamples, surveyed);
}

} // namespace

std::vector<SurveyedCell> surveyCells(const Plan &plan, const InputRequest &request, bool maySweep,
                                      const Budgets &budgets, const PoolOptions &options) {
  std::map<Cell, SurveyedCell> surveyed;
  std::vector<Cell> asPlanned;
  std::vector<Cell> swept;
  std::vector<Cell> sampled;
  std::vector<Cell> sampledDensely;
  for (const Group &group : plan.groups) {
    const bool isSeeded = followsSeed(group.coverage.kind);
    // Blocks may serve only a part of the inputs of a program.
    const Reference reference = plan.referenceFor(group);
    const bool hasBlocks = Sweep::isQuickFor(reference) && !reference.op().estimate;
    for (const Cell &cell : group.cells) {
      const bool isAffordable =
          group.inputs.spaceSize() <= smallSpace || (maySweep && hasBlocks && findDevice(cell.device.name).isNative);
      if (!isSeeded)
        asPlanned.push_back(cell);
      else if (isAffordable)
        swept.push_back(cell);
      else
        (cell.signature.arity() > 1 ? sampledDensely : sampled).push_back(cell);
      surveyed[cell] = {.cell = cell, .isComplete = !isSeeded || isAffordable};
    }
  }
  const auto survey = [&](const std::vector<Cell> &cells, InputKind kind, uint64_t samples) {
    InputRequest deeper = request;
    deeper.kind = kind;
    deeper.samples = std::min(samples, limits::samples);
    if (!cells.empty())
      surveyPlan(Plan(cells, deeper, plan.oracle), budgets, options, &SurveyedCell::survey, surveyed);
  };
  survey(asPlanned, request.kind, request.samples);
  survey(swept, InputKind::Exhaustive, request.samples);
  const auto sampleAndSearch = [&](const std::vector<Cell> &cells, uint64_t samples) {
    survey(cells, InputKind::Auto, moreSamples * samples);
    survey(cells, InputKind::Search, searchEffort * samples);
  };
  sampleAndSearch(sampled, request.samples);
  sampleAndSearch(sampledDensely, std::max(request.samples, leastOfSeveralOperands));

  // A known failure would leave such a cell with no limit in a gate that measures it.
  std::vector<Cell> failed;
  for (auto &[cell, each] : surveyed) {
    if (each.outcome.status != Status::Failed || contains(asPlanned, cell))
      continue;
    each = {.cell = cell, .fartherFailure = firstLine(each.outcome.reason)};
    failed.push_back(cell);
  }
  survey(failed, request.kind, request.samples);
  surveySamples(plan, request, budgets, options, surveyed);

  std::vector<SurveyedCell> inOrder;
  for (const Cell &cell : plan.cells())
    inOrder.push_back(std::move(surveyed.at(cell)));
  return inOrder;
}

} // namespace ulpscope
