#include "harness/workers/progress.h"
#include "core/process.h"

#include <fmt/format.h>
#include <unistd.h>

#include <iostream>

namespace ulpscope {

void Progress::announce(int64_t run) {
  if (!environmentVariable(whenWatched).empty())
    std::cerr << fmt::format("{}{}\n", runPrefix, run);
}

Progress::Progress(double total)
    : total(total), terminal(isatty(STDERR_FILENO) != 0),
      interval(terminal || !environmentVariable(whenWatched).empty() ? 0.1 : 5) {}

Progress::~Progress() {
  if (terminal)
    std::cerr << "\r\033[K";
}

void Progress::advance(double amount, const std::string &doing) {
  done += amount;
  const double now = seconds();
  if (done <= 0 || now - shownAt < interval)
    return;
  shownAt = now;
  const auto left = static_cast<long>(now * std::max(total - done, 0.0) / done);
  const std::string line =
      fmt::format("{:3.0f}%  about {}:{:02} left  {}", 100 * std::min(done / total, 1.0), left / 60, left % 60, doing);
  std::cerr << (terminal ? "\r\033[K" + line.substr(0, 79) : line + "\n");
}

} // namespace ulpscope
