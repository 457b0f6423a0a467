#include "core/error.h"
#include "core/process.h"
#include "core/text.h"
#include "drivers/lowerings.h"
#include "harness/cli/shell_session.h"

#include <editline/readline.h>
#include <unistd.h>

#include <iostream>

namespace ulpscope {
namespace {

/// Gives the next word that begins with `start`, for the caller to free; `again` is 0 on the first call.
char *nextCompletion(const char *start, int again) {
  static std::vector<std::string> left;
  if (again == 0)
    for (const auto &names : {ShellSession::verbs(), namesOf(allOps()), namesOf(allFormats()), namesOf(allLowerings())})
      std::ranges::copy_if(names, std::back_inserter(left),
                           [&](const std::string &name) { return name.starts_with(start); });
  if (left.empty())
    return nullptr;
  char *word = strdup(left.back().c_str());
  left.pop_back();
  return word;
}

std::optional<std::string> readLine(bool interactive, const std::string &prompt) {
  std::string line;
  if (!interactive)
    return std::getline(std::cin, line) ? std::optional(line) : std::nullopt;
  const std::unique_ptr<char, void (*)(void *)> typed(readline(prompt.c_str()), std::free);
  if (!typed)
    return WorkerPool::interrupted != 0 ? std::optional("") : std::nullopt;
  if (*typed != '\0')
    add_history(typed.get());
  return typed.get();
}

int perform(const Arguments &arguments) {
  const bool interactive = isatty(STDIN_FILENO) != 0;
  const std::string history = environmentVariable("HOME") + "/.ulpscope_history";
  if (interactive) {
    rl_completion_entry_function = nextCompletion;
    read_history(history.c_str());
    std::signal(SIGINT, [](int) { WorkerPool::interrupted = 1; });
    std::cout << "Try `tanh 0.5`, or `help`.\n";
  }
  ShellSession session(arguments);
  while (const std::optional<std::string> line = readLine(interactive, session.prompt())) {
    WorkerPool::interrupted = 0;
    if (contains(std::array{"quit", "exit"}, trimmed(*line)))
      break;
    try {
      std::cout << session.respond(*line) << std::flush;
    } catch (const std::exception &error) {
      std::cerr << "error: " << error.what() << '\n';
    }
  }
  if (interactive)
    write_history(history.c_str());
  return 0;
}

} // namespace

Command shellCommand() {
  return {"shell",
          "",
          "A prompt that keeps kernels compiled; it also reads a script from a pipe",
          R"(printf 'tanh 0.5\nsweep 0:1\nworst\nexplain\n' | ulpscope shell)",
          questionFlags(),
          0,
          0,
          perform};
}

} // namespace ulpscope
