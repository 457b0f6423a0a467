// What a worker is doing, kept where its parent can read it after a crash and can see that it is still alive.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string_view>

namespace ulpscope {

struct Activity {
  /// Grows whenever the worker makes progress.
  std::atomic<uint64_t> beats = 0;
  /// The cell to blame, by its place in the request; -1 for none.
  std::atomic<int> cell = -1;
  std::array<char, 256> stage{};

  void beat() { beats.store(beats.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed); }
  void blame(int index) {
    cell.store(index, std::memory_order_relaxed);
    beat();
  }
  /// `text` completes "crashed while ...".
  void enter(std::string_view text) {
    stage[text.copy(stage.data(), stage.size() - 1)] = '\0';
    beat();
  }
};

/// A worker points this at memory that it shares with its parent.
inline Activity *&activity() {
  static Activity unshared;
  static Activity *current = &unshared;
  return current;
}

} // namespace ulpscope
