#include "harness/cli/output.h"

#include "core/database_file.h"
#include "core/error.h"
#include "core/secrets.h"
#include "core/text.h"
#include "drivers/lowerings.h"
#include "harness/plan/symbols.h"
#include "reports/files/baseline_file.h"

#include <unistd.h>

#include <cstring>
#include <iostream>

namespace ulpscope {
namespace {

constexpr std::array outputs{"json",  "html",   "markdown",      "csv",           "profile",
                             "junit", "output", "write-budgets", "write-baseline"};

std::vector<std::string> filesRead(const Arguments &arguments) {
  std::vector<std::string> files = arguments.positional;
  files.push_back(arguments.store());
  for (const char *flag : {"budgets", "config", "inputs-file", "baseline"})
    std::ranges::copy(arguments.all(flag), std::back_inserter(files));
  for (const CellOption &option : allCellOptions())
    if (option.identity != CellOption::Identity::Value && option.name != "spec")
      std::ranges::copy(arguments.all(option.name), std::back_inserter(files));
  files.push_back(Spec{arguments.text("spec")}.file().path);
  for (const std::string &part : arguments.all("cells"))
    for (const std::string &word : splitCommand(part))
      files.push_back(Spec{word.starts_with("--spec=") ? word.substr(word.find('=') + 1) : word}.file().path);
  for (const std::string &word : splitCommand(arguments.text("command")))
    if (std::error_code unusable; std::filesystem::is_regular_file(word, unusable))
      files.push_back(word);
  return files;
}

void requireWritable(const std::filesystem::path &path) {
  if (path == "-")
    return;
  if (is_directory(path))
    throw UserError("cannot write {}: it is a folder", path.string());
  requireNoDatabase(path);
  const auto require = [&](const std::filesystem::path &part) {
    if (access(part.c_str(), W_OK) != 0)
      throw UserError("cannot write {}: {}", part == path ? path.string() : path.string() + " in its folder",
                      std::strerror(errno));
  };
  if (exists(path))
    require(path);
  // The new file is made beside the old one.
  if (!isStream(path))
    require(weakly_canonical(absolute(path)).parent_path());
}

} // namespace

Flags outputFlags(const std::vector<std::string> &forms) {
  static const std::map<std::string, std::string> names{{"json", "JSON"},
                                                        {"html", "an HTML page"},
                                                        {"markdown", "Markdown"},
                                                        {"csv", "CSV"},
                                                        {"profile", "each cell's profile as CSV"},
                                                        {"junit", "JUnit XML"}};
  Flags flags(forms.size());
  std::ranges::transform(forms, flags.begin(), [](const std::string &form) {
    return Flag{form, "FILE", "write " + names.at(form) + "; - is standard output"};
  });
  return flags;
}

std::vector<std::string> filesNamed(const Arguments &arguments) {
  std::vector<std::string> files = filesRead(arguments);
  for (const char *flag : outputs)
    files.push_back(arguments.text(flag));
  return files;
}

void checkOutputs(const Arguments &arguments) {
  std::vector<std::string> taken = filesRead(arguments);
  for (const std::string flag : outputs) {
    const std::string path = arguments.text(flag);
    if (path.empty())
      continue;
    // These two bring the file that they read up to date.
    const bool isUpdate = (flag == "write-budgets" && isSameFile(path, arguments.text("budgets"))) ||
                          (flag == "write-baseline" && isSameFile(path, arguments.text("baseline")));
    const long others = std::ranges::count_if(taken, [&](const std::string &other) { return isSameFile(path, other); });
    if (others > (isUpdate ? 1 : 0) && !std::filesystem::is_character_file(path))
      throw UserError("--{} {}: this command already reads or writes that file", flag, path);
    if (flag != "write-baseline" && !isStream(path) && isBaselineFile(path))
      throw UserError("--{} {}: that is a baseline file, which only --write-baseline changes", flag, path);
    requireWritable(path);
    taken.push_back(path);
  }
}

void writeOutputs(const Arguments &arguments, const Forms &forms) {
  checkOutputs(arguments);
  bool printed = false;
  for (const auto &[form, content] : forms) {
    if (arguments.has(form))
      writeTextBy(arguments.text(form), content.write);
    printed |= arguments.text(form) == "-";
  }
  if (!printed)
    writeTextBy("-", forms.at("").write);
}

std::string commandOnRun(const Arguments &arguments, const std::string &verb, const Run &run,
                         std::vector<std::string> flags) {
  flags.insert(flags.begin(), {"ulpscope", verb, std::to_string(run.id)});
  if (arguments.has("db"))
    flags.insert(flags.end(), {"--db", arguments.store()});
  return shellCommand(flags);
}

void warn(const std::string &message) { std::cerr << "ulpscope: " << message << '\n'; }

void warnIfGiven(const Settings &settings, const std::string &flag, const std::string &reason) {
  if (settings.has(flag))
    warn(fmt::format("--{} has no effect: {}", flag, reason));
}

void warnOfIdleFlags(const Settings &settings, const Plan &plan) {
  const auto drawsSamples = [](const Group &group) { return followsSeed(group.coverage.kind); };
  if (std::ranges::none_of(plan.groups, drawsSamples))
    for (const char *flag : {"samples", "seed"})
      warnIfGiven(settings, flag, "no selected cell is sampled");
  const auto usesLibdevice = [](const Cell &cell) { return findLowering(cell.code.lowering).backend->usesLibdevice; };
  if (std::ranges::none_of(plan.cells(), usesLibdevice))
    warnIfGiven(settings, "libdevice", "the lowering libdevice is not selected");
  if (std::ranges::all_of(plan.cells(), [](const Cell &cell) { return cell.code.vectorLibrary.empty(); }))
    warnIfGiven(settings, "veclib", "no CPU lowering is selected");
  for (const std::string &symbol : settings.all("symbol"))
    for (const std::string &op : opsOfSymbols({symbol}))
      if (std::ranges::none_of(plan.cells(), [&](const Cell &cell) { return cell.meaning.op == op; }))
        warn(fmt::format("--symbol {} has no effect: {} is not selected", symbol, op));
}

void warnOfCellsWithoutInputs(const Plan &plan) {
  constexpr size_t mostShown = 8;
  std::vector<std::string> names;
  for (const CellName &cell : plan.withoutInputs)
    if (const std::string name = cell.opLabel() + " " + cell.typeLabel(); !contains(names, name))
      names.push_back(name);
  if (const size_t count = names.size(); count > mostShown) {
    names.resize(mostShown);
    names.push_back(fmt::format("and {} more", count - mostShown));
  }
  if (!names.empty())
    warn("not measured, as the inputs file or the ranges hold no input for them: " + joined(names, ", "));
}

} // namespace ulpscope
