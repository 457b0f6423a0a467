#include "harness/cli/command.h"

#include "core/limits.h"
#include "core/secrets.h"
#include "core/settings_file.h"
#include "core/text.h"
#include "harness/plan/selection.h"
#include "reports/files/baseline_file.h"

#include <boost/program_options.hpp>

namespace ulpscope {
namespace {

namespace options = boost::program_options;

std::vector<options::option> parseWords(const Command &command, std::vector<std::string> words) {
  options::options_description known;
  std::vector<std::string> names;
  for (const Flag &flag : command.flags) {
    names.push_back("--" + flag.name);
    if (flag.value.empty())
      known.add_options()(flag.name.c_str(), "");
    else
      known.add_options()(flag.name.c_str(), options::value<std::string>());
  }
  // There are no other short flags, so that -1 and -inf are values.
  std::ranges::replace(words, std::string("-o"), std::string("--output"));
  std::ranges::replace(words, std::string("-j"), std::string("--jobs"));
  namespace style = options::command_line_style;
  try {
    return options::command_line_parser(words)
        .options(known)
        .style(style::allow_long | style::long_allow_adjacent | style::long_allow_next)
        .run()
        .options;
  } catch (const options::unknown_option &error) {
    throw unknownName("flag of " + command.name, split(error.get_option_name(), "=")[0], names,
                      "see `ulpscope " + command.name + " --help`");
  }
}

/// Whether what stands for a flag's value is the next flag. A pipeline may be a row of `mlir-opt`'s own.
bool isFlag(const Command &command, const std::string &flag, const std::string &value) {
  if (flag == "cells")
    return false;
  return value.starts_with("--") && (flag != "pipeline" || contains(namesOf(command.flags), value.substr(2)));
}

/// The flags of a `--cells`, with the path of a spec taken from this folder.
std::string withSpecIn(const std::filesystem::path &folder, const std::string &flags) {
  std::vector<std::string> parts = splitCommand(flags);
  for (std::string &part : parts) {
    const size_t start = part.starts_with("--") ? part.find('=') + 1 : 0;
    if (!Spec{part.substr(start)}.file().path.empty())
      part = part.substr(0, start) + (folder / part.substr(start)).string();
  }
  return shellCommand(parts);
}

/// A config's value, with any path in it taken from the config's folder.
std::string seenFrom(const std::filesystem::path &folder, const Flag &flag, const std::string &text) {
  if (flag.name == "cells")
    return withSpecIn(folder, text);
  if (flag.value == "COMMAND" && text.starts_with('.') && !folder.empty())
    return shellQuoted(folder) + "/" + text;
  const bool isFile = flag.value == "FILE" && text != "-" && (flag.name != "weights" || text != RowOptions::drawn);
  const bool isSpec = flag.name == "spec" && !Spec{text}.file().path.empty();
  const bool isCode = (flag.value == "PROGRAM" || flag.value == "LIBRARY") && mentions(text, "/");
  const bool isRun = flag.value == "RUN" && (text.ends_with(".json") || isBaselineFile(folder / text));
  return isFile || isSpec || isCode || isRun ? (folder / text).string() : text;
}

/// One config serves `run` and `gate` alike, so a key that this command lacks is passed over.
void addConfig(const Command &command, const std::filesystem::path &path, Settings &settings) {
  const Flags keys = without(gateCommand().flags, {"config", "write-budgets", "loosen", "tighten"});
  const Settings given = settings;
  const toml::table file = parseSettings(path, readText(path, limits::settingsFileBytes));
  for (const auto &entry : file) {
    atPlaceOf(entry.second, [&] {
      const Flag &flag = findNamed(keys, "key", joined(split(entry.first.str(), "_"), "-"));
      std::vector<std::string> texts = textsOf(entry.second);
      if (flag.value.empty() && !entry.second.is_boolean())
        throw UserError("{} is true or false", flag.name);
      for (std::string &text : texts)
        text = seenFrom(path.parent_path(), flag, text);
      if (given.has(flag.name) || !contains(namesOf(command.flags), flag.name))
        return;
      // Here the error still has the file and line. An inputs file is left alone, since a pipe can be read only once.
      if (flag.name != "inputs-file" && flag.name != "results")
        readRequest({{{flag.name, texts}}});
      settings.values[flag.name] = texts;
    });
  }
}

} // namespace

Arguments parseArguments(const Command &command, const std::vector<std::string> &words) {
  Arguments arguments;
  for (const options::option &option : parseWords(command, words)) {
    const std::string value = option.value.empty() ? "true" : option.value[0];
    if (option.string_key.empty())
      arguments.positional.push_back(value);
    else if (value.empty() || (isFlag(command, option.string_key, value) && option.original_tokens.size() > 1))
      throw UserError("--{} needs a value", option.string_key);
    else
      arguments.values[option.string_key].push_back(value);
  }
  if (arguments.positional.size() > command.mostWords)
    throw UserError("unexpected '{}'; usage: ulpscope {} {}", withoutValue(arguments.positional[command.mostWords]),
                    command.name, trimmed(command.usage + " [flags]"));
  if (arguments.positional.size() < command.leastWords)
    throw UserError("usage: ulpscope {} {}\nfor example: {}", command.name, command.usage, command.example);
  if (arguments.has("config"))
    addConfig(command, arguments.text("config"), arguments);
  return arguments;
}

} // namespace ulpscope
