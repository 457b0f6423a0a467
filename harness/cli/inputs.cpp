#include "core/limits.h"
#include "core/text.h"
#include "corpus/files/npy.h"
#include "drivers/lowerings.h"
#include "harness/cli/command.h"
#include "harness/cli/output.h"
#include "harness/plan/read_request.h"
#include "harness/plan/selection.h"
#include "oracles/meaning/kernel_meaning.h"

namespace ulpscope {
namespace {

template <typename Visit> void forEachInput(const Group &group, Visit visit) {
  std::vector<Input> chunk;
  for (uint64_t first = group.begin; first < group.end; first += chunk.size()) {
    chunk.resize(std::min<uint64_t>(group.end - first, 4096));
    group.inputs.fill(first, chunk);
    std::ranges::for_each(chunk, visit);
  }
}

std::string fileOf(const Group &group, bool isNpy) {
  const Signature &signature = group.cells[0].signature;
  std::string bytes = isNpy ? npyHeader(signature.wholeOperands(), group.end - group.begin) : "";
  const auto add = [&](const Input &input) {
    for (size_t i = 0; isNpy && i < signature.arity(); ++i)
      bytes.append(reinterpret_cast<const char *>(&input[i]), signature.operands[i]->bytes());
    if (!isNpy)
      bytes += joined(operandTexts(signature, input), " ") + "\n";
    if (bytes.size() > limits::inputsFileBytes)
      throw UserError("these {} inputs are more than the {} MiB that --inputs-file reads: take parts with --shard, or "
                      "use --command",
                      group.end - group.begin, limits::inputsFileBytes >> 20);
  };
  forEachInput(group, add);
  return bytes;
}

int perform(const Arguments &arguments) {
  checkOutputs(arguments);
  const Request request = readRequest(arguments);
  if (request.inputs.kind == InputKind::Search)
    throw UserError("a search chooses its inputs from the results, so they cannot be written beforehand");
  Defaults defaults = oneTypeDefaults({plainestLowering().name});
  defaults.runsCode = false;
  const Plan plan(selectCells(request.selection, defaults), request);
  const Group &group = plan.groups[0];
  requireNoRows(group.cells[0]);
  const auto isOther = [&](const Group &other) { return other.coverage.inputSet != group.coverage.inputSet; };
  if (std::ranges::any_of(plan.groups, isOther))
    throw UserError("inputs are those of one cell: give --op and --type, and for a conversion --to");
  warnOfIdleFlags(arguments, plan);
  if (!group.coverage.note.empty())
    warn(group.coverage.note);
  const std::string path = arguments.text("output", "-");
  writeText(path, fileOf(group, lowerCase(path).ends_with(".npy")));
  return 0;
}

} // namespace

Command inputsCommand() {
  const Flags own{{"output", "FILE", "also -o; .npy, or else text; by default standard output"},
                  {"shard", "I/N", "only part I of N, from 0"}};
  return {.name = "inputs",
          .summary = "Write a cell's inputs, bit for bit, so that its results can be computed elsewhere",
          .example = "ulpscope inputs --op tanh --type f32 -o x.npy",
          .flags = selectionFlags() + own,
          .perform = perform};
}

} // namespace ulpscope
