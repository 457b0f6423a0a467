#include "core/error.h"
#include "core/text.h"
#include "drivers/lowerings.h"
#include "harness/cli/output.h"
#include "harness/plan/environment.h"
#include "oracles/ops/complex_ops.h"
#include "oracles/ops/named_functions.h"
#include "oracles/ops/row_functions.h"
#include "reports/files/table.h"
#include "reports/store/store.h"

namespace ulpscope {
namespace {

Table ops(const Arguments & /*arguments*/) {
  Table table({"op", "operands", "kind", "dialect", "definition"});
  // By `Op::Shape`.
  constexpr std::array kinds{"float",
                             "float and integer",
                             "classification",
                             "integer",
                             "complex",
                             "complex and integer",
                             "complex to float",
                             "row to value",
                             "row to row",
                             "narrowing",
                             "widening",
                             "float to integer",
                             "integer to float",
                             "narrowing, scaled",
                             "widening, scaled"};
  for (const std::string &name : opNames()) {
    const Op &op = findOp(name);
    table.add({name, std::to_string(op.wholeArity()),
               op.isNamedFunction() && !op.isOfRow() ? "named function" : kinds.at(static_cast<size_t>(op.shape)),
               op.dialect, op.definition});
  }
  return table;
}

Table functions(const Arguments & /*arguments*/) {
  Table table({"function", "definition", "domain"});
  for (const Op &op : namedFunctions()) {
    const char last = op.arity == 1 ? 'x' : 'y';
    table.add({op.name + (op.arity == 1 ? "(x)" : "(x, y)"), op.definition,
               op.domain ? fmt::format("{} <= {} <= {}", op.domain->low, last, op.domain->high) : ""});
  }
  for (const Op &op : complexOps())
    if (op.isNamedFunction())
      table.add({op.name + "(z)", op.definition, ""});
  for (const Op &op : rowFunctions())
    table.add({op.name + (op.arity == 1 ? "(x)" : "(x, y)"), op.definition, "rows of n values"});
  return table;
}

Table types(const Arguments & /*arguments*/) {
  Table table({"type", "bits", "precision"});
  for (const Format &format : allFormats())
    table.add({std::string(format.name), std::to_string(format.width),
               format.isFloat() ? std::to_string(format.precision) : ""});
  return table;
}

Table lowerings(const Arguments & /*arguments*/) {
  Table table({"lowering", "devices", "description"});
  for (const Lowering &lowering : allLowerings())
    table.add({lowering.name, joined(lowering.devices(), ", "), lowering.description});
  return table;
}

Table devices(const Arguments & /*arguments*/) {
  Table table({"device", "state", "detail"});
  for (const DeviceState &device : probeDevices({}))
    table.add({device.name, device.available ? "available" : "unavailable", device.detail});
  return table;
}

std::string stateOf(const Run &run) {
  if (!run.complete)
    return "incomplete";
  if (!run.accepted.empty())
    return "accepted";
  if (!run.passed.has_value())
    return "complete";
  return *run.passed ? "passed" : "failed";
}

Table runs(const Arguments &arguments) {
  Table table({"id", "started", "command", "cells", "state", "mlir", "label"});
  for (Run &run : Store(arguments.store(), Store::Access::Read).runs())
    table.add({std::to_string(run.id), run.started,
               runKindName(run.kind) + (run.shards > 1 ? fmt::format(" {}/{}", run.shard, run.shards) : ""),
               std::to_string(run.planned), stateOf(run), run.environment["mlir"], run.label});
  return table;
}

/// The one that does all that the config asks for.
Table command(const Arguments &arguments) {
  if (!arguments.has("config"))
    throw UserError("`list command` needs --config");
  const Arguments config = parseArguments(gateCommand(), {"--config", arguments.text("config")});
  const std::vector<std::string> ofRun = namesOf(runCommand().flags);
  const bool isRun =
      std::ranges::all_of(config.values, [&](const auto &setting) { return contains(ofRun, setting.first); });
  Table table({"command"});
  table.add({isRun ? "run" : "gate"});
  return table;
}

int perform(const Arguments &arguments) {
  struct Listing {
    std::string name;
    Table (*make)(const Arguments &);
  };
  const std::array<Listing, 7> listings{{{"ops", ops},
                                         {"functions", functions},
                                         {"types", types},
                                         {"lowerings", lowerings},
                                         {"devices", devices},
                                         {"runs", runs},
                                         {"command", command}}};
  const Table table = findNamed(listings, "list", arguments.positional[0]).make(arguments);
  writeOutputs(arguments, {{"", [&] { return table.text(); }}, {"csv", [&] { return table.csv(); }}});
  return 0;
}

} // namespace

Command listCommand() {
  return {.name = "list",
          .usage = "ops|functions|types|lowerings|devices|runs|command",
          .summary = "List what can be measured, the stored runs, or the command that a config is for",
          .example = "ulpscope list lowerings",
          .flags = storeFlags() + Flags{{"config", "FILE", "for `list command`: the config"}} + outputFlags({"csv"}),
          .leastWords = 1,
          .mostWords = 1,
          .perform = perform};
}

} // namespace ulpscope
