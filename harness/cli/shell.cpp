#include "core/error.h"
#include "core/process.h"
#include "core/text.h"
#include "drivers/lowerings.h"
#include "harness/cli/command.h"
#include "harness/cli/shell_session.h"

#include <editline/readline.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

namespace ulpscope {
namespace {

/// Gives word number `index` of those that begin with `start`, for the caller to free.
char *nextCompletion(const char *start, int index) {
  std::vector<std::string> matches;
  for (const auto &names : {ShellSession::verbs(), opNames(), namesOf(allFormats()), namesOf(allLowerings())})
    for (const std::string &name : names)
      if (name.starts_with(start))
        matches.push_back(name);
  return index < std::ssize(matches) ? strdup(matches[index].c_str()) : nullptr;
}

/// While it is blocked, Ctrl-C waits for the pool of workers to take it. `how` is as for `sigprocmask`.
void maskInterrupt(int how) {
  sigset_t interrupt;
  sigemptyset(&interrupt);
  sigaddset(&interrupt, SIGINT);
  sigprocmask(how, &interrupt, nullptr);
}

std::optional<std::string> readLine(bool interactive, const std::string &prompt) {
  std::string line;
  if (!interactive)
    return std::getline(std::cin, line) ? std::optional(line) : std::nullopt;
  maskInterrupt(SIG_UNBLOCK);
  errno = 0;
  const std::unique_ptr<char, void (*)(void *)> typed(readline(prompt.c_str()), std::free);
  const bool wasInterrupted = errno == EINTR;
  maskInterrupt(SIG_BLOCK);
  if (!typed)
    return wasInterrupted ? std::optional("") : std::nullopt;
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
    // At the prompt, Ctrl-C only breaks off the reading.
    std::signal(SIGINT, [](int) {});
    std::cout << "Try `tanh 0.5`, or `help`.\n";
  }
  ShellSession session(arguments);
  while (const std::optional<std::string> line = readLine(interactive, session.prompt())) {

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
  return {.name = "shell",
          .summary = "A prompt that keeps kernels compiled; it also reads a script from a pipe",
          .example = R"(printf 'tanh 0.5\nsweep 0:1\nworst\nexplain\n' | ulpscope shell)",
          .flags = questionFlags(),
          .perform = perform};
}

} // namespace ulpscope
