#include "core/error.h"
#include "core/text.h"
#include "drivers/toolchain/installation.h"
#include "harness/cli/command.h"

#include <csignal>
#include <iostream>

namespace ulpscope {
namespace {

int dispatch(std::vector<std::string> words) {
  const std::vector<Command> commands{runCommand(),     evalCommand(),   checkCommand(),   listCommand(),
                                      doctorCommand(),  reportCommand(), compareCommand(), gateCommand(),
                                      qualifyCommand(), acceptCommand(), mergeCommand(),   diffCommand(),
                                      fuzzCommand(),    reproCommand(),  inputsCommand(),  explainCommand(),
                                      adviseCommand(),  serveCommand(),  shellCommand()};
  if (words.empty())
    throw UserError("give a command\n\n{}", helpText(commands));
  if (words[0] == "help" && words.size() == 2)
    words = {words[1], "--help"};
  const std::map<std::string, std::string> notices{
      {"--version", fmt::format("ulpscope {} (MLIR {})\n", ULPSCOPE_VERSION, linkedMlirVersion())},
      {"--help", helpText(commands)},
      {"-h", helpText(commands)},
      {"help", helpText(commands)},
      {"--man", manualPage(commands)}};
  if (notices.contains(words[0])) {
    writeText("-", notices.at(words[0]));
    return 0;
  }
  const Command &command = findNamed(commands, "command", words[0]);
  if (contains(words, "--help") || contains(words, "-h")) {
    writeText("-", helpText(command));
    return 0;
  }
  return command.perform(parseArguments(command, {words.begin() + 1, words.end()}));
}

} // namespace
} // namespace ulpscope

extern "C" int ulpscopeMain(int count, char **words) { // NOLINT(misc-use-internal-linkage): the launcher calls it.
  // A file-size limit is then an error to report, like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return ulpscope::dispatch({words + 1, words + count});
  } catch (const std::exception &error) {
    std::cerr << "ulpscope: " << error.what() << '\n';
    return 2;
  }
}
