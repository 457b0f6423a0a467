#include "harness/plan/read_request.h"

#include "core/limits.h"
#include "core/secrets.h"
#include "core/text.h"
#include "drivers/host/vector_libraries.h"
#include "drivers/lowerings.h"
#include "harness/plan/complex_cells.h"
#include "harness/plan/flags.h"
#include "harness/plan/selection.h"
#include "harness/plan/symbols.h"
#include "reports/model/run.h"

#include <sched.h>

namespace ulpscope {
namespace {

Cell readOptions(const Settings &settings) {
  Cell common;
  for (const CellOption &option : allCellOptions())
    if (settings.has(option.name) && !option.selects)
      option.set(common, settings.all(option.name));
  const Code &code = common.code;
  if (!code.vectorLibrary.empty())
    findNamed(vectorLibraries, "vector library", code.vectorLibrary);
  if (!code.libdevice.empty() && !std::filesystem::is_regular_file(code.libdevice))
    throw UserError("--libdevice {}: no such file", code.libdevice);
  return common;
}

/// The name of a formula or of a user's function may hold commas and spaces.
std::vector<std::string> readOps(const Settings &settings) {
  std::vector<std::string> given = settings.all("op");
  if (settings.has("spec") && given.size() == 1 && namesOwnMeaning(given[0]))
    return given;
  const bool hasMeaning = !given.empty() || settings.has("spec") || settings.has("kernel");
  return hasMeaning ? settings.list("op") : opsOfSymbols(settings.all("symbol"));
}

std::vector<std::string> readDevices(const Settings &settings) {
  if (!settings.has("name"))
    return settings.list("device");
  const std::string name = settings.text("name");
  if (settings.has("device"))
    throw UserError("--name {0} is the device {1}{0}, so it takes no --device", name, namedOutside);
  if (words(name, ", \t\r\n") != std::vector{name} || contains(namesOf(allLowerings()), name))
    throw UserError("--name {}: a name has no space or comma, and is not that of a lowering", name);
  return {std::string(namedOutside) + name};
}

/// The flags of one `--cells`.
Settings flagsOfPart(const std::string &text) {
  const std::vector<std::string> allowed{"--op",   "--spec", "--derivative", "--type",
                                         "--part", "--to",   "--rounding",   "--name"};
  const std::vector<std::string> parts = splitCommand(text);
  Settings own;
  for (size_t i = 0; i < parts.size(); ++i) {
    const size_t equals = parts[i].find('=');
    const std::string flag = parts[i].substr(0, equals);
    requireKnown("flag of --cells", flag, allowed);
    if (equals == std::string::npos && i + 1 == parts.size())
      throw UserError("--cells: {} needs a value", flag);
    own.values[flag.substr(2)].push_back(equals == std::string::npos ? parts[++i] : parts[i].substr(equals + 1));
  }
  return own;
}

/// For each `--cells`, the settings with its flags in place of their own.
std::vector<Settings> settingsOfParts(Settings shared) {
  std::vector<Settings> parts;
  std::ranges::transform(shared.all("cells"), std::back_inserter(parts), flagsOfPart);
  shared.values.erase("cells");
  for (const auto &entry : shared.values) {
    const auto hasItsOwn = [&](const Settings &part) { return part.has(entry.first); };
    if (!parts.empty() && std::ranges::all_of(parts, hasItsOwn))
      throw UserError("--{0} {1} would not be measured, since every --cells has its own --{0}", entry.first,
                      joined(entry.second, ","));
  }
  for (Settings &part : parts)
    part.values.insert(shared.values.begin(), shared.values.end());
  return parts;
}

Selection readSelection(const Settings &settings) {
  Selection selection{.ops = readOps(settings),
                      .types = settings.list("type"),
                      .lowerings = settings.list("lowering"),
                      .devices = readDevices(settings),
                      .to = settings.list("to"),
                      .roundings = settings.list("rounding"),
                      .common = readOptions(settings),
                      .ranges = settings.all("range"),
                      .symbols = settings.all("symbol"),
                      .inputFiles = settings.all("inputs-file")};
  for (const Settings &part : settingsOfParts(settings))
    selection.parts.emplace_back(readSelection(part)).isPart = true;
  std::ranges::transform(selection.ops, selection.ops.begin(), withoutDialect);
  std::ranges::transform(settings.list("part"), std::back_inserter(selection.entries), parsePart);
  readComplexTypes(selection);
  requireKnownNames(selection);
  return selection;
}

InputRequest readInputs(const Settings &settings) {
  InputRequest request;
  const std::string kind = settings.text("inputs", inputKindName(request.kind));
  std::vector<std::string> kinds(inputKindNames.begin(), inputKindNames.end());
  std::erase(kinds, inputKindName(InputKind::File));
  requireKnown("kind of inputs", kind, kinds);
  request.kind = parseInputKind(kind);
  request.samples = settings.count("samples", request.samples, 1, limits::samples);
  request.seed = settings.count("seed", request.seed, 0, UINT64_MAX);
  request.ranges = settings.all("range");
  request.hasSamples = settings.has("samples");
  for (const std::string &length : settings.list("length"))
    request.lengths.push_back(parseCount("--length", length, 1, limits::rowLength));
  std::ranges::transform(settings.list("family"), std::back_inserter(request.families), parseRowFamily);
  if (settings.has("results") && (!settings.has("inputs-file") || !request.ranges.empty() || settings.has("constant")))
    throw UserError("--results needs --inputs-file, and is for all of its inputs: give no --range or --constant");
  if (!settings.has("inputs-file"))
    return request;
  if (settings.has("results"))
    request.results = InputsFile::read({settings.text("results")});
  if (request.kind != InputKind::Auto)
    throw UserError("--inputs {} and --inputs-file each choose the inputs: give one", kind);
  request.file = InputsFile::read(settings.all("inputs-file"));
  return request;
}

/// Ops of other dialects than math are never selected unasked, and a section of an inputs file asks.
void addOpsOfSections(const InputsFile &file, Selection &selection) {
  if (!selection.ops.empty() || selection.common.namesKernel() || !selection.common.meaning.spec.text.empty())
    return;
  std::set<std::string> groups;
  for (const std::string &name : file.namedOps())
    if (const Op *op = opNamed(name); op != nullptr && !op->isNamedFunction())
      groups.insert(op->isMath() ? Selection::all : op->dialect);
  if (groups.size() > groups.count(Selection::all))
    selection.ops.assign(groups.begin(), groups.end());
}

Shard readShard(const Settings &settings) {
  const std::vector<std::string> parts = split(settings.text("shard", "0/1"), "/");
  if (parts.size() != 2)
    throw UserError("--shard {}: write I/N, with I from 0", settings.text("shard"));
  const size_t count = parseCount("the N of --shard I/N", parts[1], 1, limits::shards);
  return {.index = parseCount("the I of --shard I/N", parts[0], 0, count - 1), .count = count};
}

PoolOptions readPool(const Settings &settings) {
  cpu_set_t allowed;
  const int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  // Each worker starts a program of its own, which may hold a device.
  PoolOptions options;
  options.jobs = settings.count("jobs", settings.has("command") ? 1 : cores, 1, limits::jobs);
  options.command = settings.text("command");
  options.timeout = settings.amount("timeout", options.timeout);
  if (options.timeout == 0)
    throw UserError("--timeout must be above 0");
  return options;
}

FlagValues recordOf(const Settings &settings) {
  FlagValues flags;
  for (const Flag &flag : without(selectionFlags(), {"config"}))
    if (settings.has(flag.name))
      flags.emplace_back(flag.name, settings.all(flag.name));
  hideCommandValues(flags);
  return flags;
}

} // namespace

Request readRequest(const Settings &settings) {
  Request request{.selection = readSelection(settings),
                  .inputs = readInputs(settings),
                  .oracle =
                      parseName<OracleMode>(std::array{"auto", "mpfr"}, "oracle", settings.text("oracle", "auto")),
                  .shard = readShard(settings),
                  .pool = readPool(settings),
                  .reuses = settings.isOn("reuse"),
                  .label = settings.text("label"),
                  .flags = recordOf(settings)};
  if (request.inputs.file)
    addOpsOfSections(*request.inputs.file, request.selection);
  return request;
}

FlagBudget readLimits(const Settings &settings) {
  FlagBudget budget{.maxUlp = settings.optionalAmount("max-ulp"),
                    .maxScaled = settings.optionalAmount("max-scaled"),
                    .atol = settings.optionalAmount("atol"),
                    .rtol = settings.optionalAmount("rtol")};
  for (const std::string &kind : settings.list("allow"))
    budget.allowed.set(parseName<size_t>(specialNames, "special kind", kind));
  if (budget.allowed.any() && !budget.exists())
    throw UserError("--allow needs --max-ulp, --max-scaled, --atol or --rtol");
  return budget;
}

} // namespace ulpscope
