#include "harness/plan/plan.h"

#include "core/cell_options.h"
#include "core/error.h"
#include "core/limits.h"
#include "core/text.h"
#include "harness/workers/messages.h"
#include "oracles/meaning/kernel_meaning.h"

namespace ulpscope {
namespace {

bool areEntriesOfOne(const Cell &a, const Cell &b) {
  return a.signature.givesComplex && a.signature == b.signature && a.whole().meaning == b.whole().meaning;
}

/// Each search is a group of its own, since it follows one kernel's errors.
std::vector<Group> groupsOf(const std::vector<Cell> &cells, const InputRequest &request) {
  std::vector<Group> groups;
  for (const Cell &cell : cells) {
    const bool isAlike = !groups.empty() && groups.back().cells[0].opLabel() == cell.opLabel() &&
                         groups.back().cells[0].signature == cell.signature &&
                         groups.back().cells[0].meaning.spec == cell.meaning.spec;
    const bool isNextEntry = !isAlike && !groups.empty() && areEntriesOfOne(groups.back().cells[0], cell);
    if (isNextEntry || (isAlike && request.kind == InputKind::Search)) {
      groups.push_back({groups.back().inputs, groups.back().coverage});
    } else if (!isAlike) {
      const InputSet inputs(cell, request);
      groups.push_back({inputs, {inputs.coverage(), inputs.ranges(), inputs.identity(), inputs.note()}});
    }
    groups.back().cells.push_back(cell);
  }
  return groups;
}

std::shared_ptr<const InputList> resultsFor(const Cell &cell, const InputRequest &request) {
  const Format &format = *cell.signature.result;
  const std::shared_ptr<const InputList> inputs = request.file->inputsFor(cell.meaning.op, cell.signature);
  Signature asOperand;
  asOperand.addOperand(format, cell.signature.givesComplex);
  std::shared_ptr<const InputList> results = request.results->inputsFor(cell.meaning.op, asOperand);
  const std::string name = request.results->name();
  if (!results->otherType.empty())
    throw UserError("{} holds {}, and {} gives {}", name, results->otherType, cell.opLabel(), format.name);
  if (!results->coarseValue.empty())
    throw UserError("{} has too few digits to name the bits of its results: '{}' could be any of several values of {}. "
                    "Save them with numpy.save, or print them as %a or %.{}g does",
                    name, results->coarseValue, format.name, format.width == 64 ? 17 : 9);
  if (inputs->hasGaps || results->hasGaps)
    throw UserError("{}, so the results would be out of step with the inputs",
                    inputs->hasGaps ? inputs->note : results->note);
  if (results->size() != inputs->size())
    throw UserError("{} has {}, and {} has {}", name, counted(results->size(), "result"), request.file->name(),
                    counted(inputs->size(), "input"));
  return results;
}

void takePart(Group &group, Shard shard) {
  const uint64_t size = group.inputs.size();
  if (group.coverage.kind == InputKind::Search) {
    // A search cannot be cut up. Shards take whole ones in an order that spreads each lowering over them all.
    const size_t owner = (group.position + (group.position / shard.count)) % shard.count;
    group.end = owner == shard.index ? size : 0;
  } else {
    group.begin = size * shard.index / shard.count;
    group.end = size * (shard.index + 1) / shard.count;
  }
  if (shard.count > 1)
    group.coverage.inputSet += fmt::format("/{}/{}", shard.index, shard.count);
}

std::string identityOf(const std::vector<Group> &groups) {
  std::string facts;
  for (const Group &group : groups)
    for (const Cell &cell : group.cells)
      facts += encodeMessage(withoutFiles(cell)) + group.coverage.inputSet;
  return contentHash(facts);
}

} // namespace

Plan::Plan(const std::vector<Cell> &selected, InputRequest request, OracleMode oracle, Shard shard)
    : oracle(oracle), shard(shard) {
  request.hasLanes = selected.at(0).code.lanes() > 1;
  const bool hasRows = std::ranges::any_of(selected, [](const Cell &cell) { return cell.signature.isOfRows(); });
  if (!hasRows && (!request.lengths.empty() || !request.families.empty()))
    throw UserError("--length and --family are for a function of rows, and none is selected");
  for (Group &group : groupsOf(selected, request)) {
    if (group.inputs.size() == 0)
      std::ranges::transform(group.cells, std::back_inserter(withoutInputs), &Cell::name);
    else
      groups.push_back(std::move(group));
  }
  if (groups.empty() && request.file)
    throw UserError("{} has no input for the selected ops, types and ranges", request.file->name());
  if (groups.empty())
    throw UserError("--range {} holds no value of the selected types", joined(request.ranges, " --range "));
  if (request.results) {
    for (Group &group : groups)
      group.results = resultsFor(group.cells[0], request);
    resultsHash = request.results->hash();
  }
  identity = identityOf(groups);
  size_t position = 0;
  for (Group &group : groups) {
    group.position = position;
    position += group.cells.size();
    takePart(group, shard);
  }
}

void Plan::joinEntries() {
  for (Group &group : std::exchange(groups, {})) {
    const bool joins = !groups.empty() && group.coverage.kind != InputKind::Search &&
                       areEntriesOfOne(groups.back().cells[0], group.cells[0]);
    if (joins)
      std::ranges::copy(group.cells, std::back_inserter(groups.back().cells));
    else
      groups.push_back(std::move(group));
  }
}

std::vector<Cell> Plan::cells() const {
  std::vector<Cell> all;
  for (const Group &group : groups)
    all.insert(all.end(), group.cells.begin(), group.cells.end());
  return all;
}

Reference Plan::referenceFor(const Group &group) const { return ulpscope::referenceFor(group.cells[0], oracle); }

} // namespace ulpscope
