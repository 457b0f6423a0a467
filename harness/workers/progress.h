// Progress on standard error: one line with an estimate on a terminal, and plain lines elsewhere.
#pragma once

#include <chrono>
#include <string>

namespace ulpscope {

class Progress {
public:
  /// If this variable is set, plain lines come as often as on a terminal.
  static constexpr const char *whenWatched = "ULPSCOPE_WATCHED";

  /// What the line begins with in which a watched command names its run.
  static constexpr std::string_view runPrefix = "measuring run ";
  static void announce(int64_t run);

  explicit Progress(double total);
  Progress(const Progress &) = delete;
  Progress &operator=(const Progress &) = delete;
  ~Progress();

  void advance(double amount, const std::string &doing);
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(); }

private:
  double total;
  double done = 0;
  bool terminal;
  double interval;
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  double shownAt = 0;
};

} // namespace ulpscope
