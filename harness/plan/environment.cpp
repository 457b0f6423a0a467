#include "harness/plan/environment.h"

#include "core/text.h"
#include "drivers/devices.h"
#include "drivers/host/library.h"
#include "drivers/lowerings.h"
#include "harness/workers/workers.h"

#include <set>

namespace ulpscope {
namespace {

Reply<DeviceFacts> probe(const Device &row, const Cell &cell) {
  return isolated([&](Workspace &workspace) { return row.describe(workspace.compiler, cell); });
}

/// In a worker, since loading a library runs its code. If that crashes, it does so for each cell too.
Environment librariesIn(const Code &code) {
  if (code.libraries.empty() && code.vectorLibrary.empty())
    return {};
  return isolated([&](Workspace &workspace) { return describeLibraries(workspace.compiler, code); }).value;
}

/// Whether it gave a module back.
Reply<bool> tryOnEmptyModule(const Code &code, const std::string &pipeline) {
  return isolated([&](Workspace &workspace) {
    const std::string before = "module @before {}";
    Toolchain &toolchain = workspace.compiler.toolchain(code.mlirOpt);
    const Ir after = toolchain.apply(toolchain.passList(pipeline), {.text = before});
    return after.has([](const OpUse &op) { return op.symbol == "before"; });
  });
}

void requireUsablePipeline(const Code &code) {
  const auto check = [&](Workspace &workspace) {
    Toolchain &toolchain = workspace.compiler.toolchain(code.mlirOpt);
    return toolchain.accepts(toolchain.passList(code.pipeline));
  };
  // A pass that crashes or fails is the cell's failure, and no mistake of the user's.
  const Reply<bool> accepted = isolated(check);
  if (accepted.stop || accepted.value)
    return;
  const Outcome refusal = tryOnEmptyModule(code, code.pipeline).stop.value_or(Outcome());
  throw UserError("--pipeline {}: {}", code.pipeline, refusal.reason);
}

} // namespace

// NOLINTBEGIN(misc-use-internal-linkage): cereal looks in the namespace of each type.
ULPSCOPE_MESSAGE(DeviceFacts, environment, detail)
ULPSCOPE_MESSAGE(DeviceState, name, available, detail, isHardware)
// NOLINTEND(misc-use-internal-linkage)

void requireUsableBuild(const Code &code) {
  if (code.mlirOpt.empty())
    return;
  const Reply<bool> reply = tryOnEmptyModule(code, "");
  if (!reply.value)
    throw UserError("--mlir-opt {}: it cannot read and print an empty module{}", code.mlirOpt,
                    reply.stop ? ": " + reply.stop->reason : "");
}

void requireUsableOptions(const Cell &cell) {
  requireUsableBuild(cell.code);
  requireKnownCpu(cell.device.cpu, deviceNames());
  if (!cell.code.pipeline.empty() && !hasStockForm(cell.code.pipeline))
    requireUsablePipeline(cell.code);
}

Environment environmentOf(const std::vector<Cell> &cells) {
  requireUsableOptions(cells.at(0));
  Environment environment = describeHost(cells[0]);
  std::set<std::pair<std::string, const Device *>> described;
  for (const Cell &cell : cells) {
    const Device &row = deviceOf(cell);
    if (!described.emplace(cell.device.name, &row).second)
      continue;
    environment.merge(probe(row, cell).value.environment);
    environment.merge(librariesIn(cell.code));
  }
  return environment;
}

std::vector<DeviceState> membersOf(const Device &family) {
  const auto reply = isolated([&](Workspace &workspace) { return family.members(workspace.compiler); });
  if (reply.stop && reply.stop->status == Status::Failed)
    return {{.name = family.name, .detail = reply.stop->reason, .isHardware = true}};
  return reply.value;
}

std::vector<DeviceState> probeDevices(Cell cell) {
  std::vector<DeviceState> states;
  for (const Device &device : allDevices()) {
    if (device.isFamily())
      continue;
    cell.device.name = device.name;
    const Reply<DeviceFacts> reply = probe(device, cell);
    const std::string &name = device.label.empty() ? device.name : device.label;
    states.push_back({name, !reply.stop, reply.stop ? reply.stop->reason : reply.value.detail});
  }
  for (const Device &device : allDevices())
    if (device.isFamily())
      std::ranges::copy(membersOf(device), std::back_inserter(states));
  return states;
}

} // namespace ulpscope
