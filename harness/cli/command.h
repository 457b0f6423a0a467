// A command: its flags, its help, and the function that does it. Each has a file of its own.
#pragma once

#include "harness/plan/flags.h"
#include "harness/plan/read_request.h"
#include "harness/plan/settings.h"

namespace ulpscope {

struct Arguments : Settings {
  std::vector<std::string> positional;
};

struct Command {
  std::string name;
  /// The words that follow its name, as in "OP VALUE...".
  std::string usage;
  std::string summary;
  std::string example;
  Flags flags;
  size_t leastWords = 0;
  size_t mostWords = 0;
  /// Returns the exit status.
  int (*perform)(const Arguments &) = nullptr;
};

Command runCommand();
Command evalCommand();
Command checkCommand();
Command listCommand();
Command doctorCommand();
Command reportCommand();
Command compareCommand();
Command gateCommand();
Command qualifyCommand();
Command acceptCommand();
Command mergeCommand();
Command diffCommand();
Command fuzzCommand();
Command reproCommand();
Command inputsCommand();
Command explainCommand();
Command adviseCommand();
Command serveCommand();
Command shellCommand();

/// The words after the command's name, and then its `--config`.
Arguments parseArguments(const Command &command, const std::vector<std::string> &words);

std::string helpText(const std::vector<Command> &commands);
std::string helpText(const Command &command);
std::string manualPage(const std::vector<Command> &commands);

} // namespace ulpscope
