// The memory that a worker shares with its emulated program. A byte on a socket says whose turn it is.
#pragma once

#include "core/format.h"

namespace ulpscope {

struct Mailbox {
  /// How many inputs a column holds.
  static constexpr size_t capacity = size_t{1} << 16;
  static constexpr size_t mostArguments = 6;
  /// As `asked`: the batch is done.
  static constexpr int64_t nothing = -1;

  /// How many calls of the kernel the worker wants.
  uint64_t calls;
  /// Which of the forwarded functions the program wants called. Its result takes the first argument's place.
  int64_t asked;
  std::array<uint64_t, mostArguments> arguments;
  /// With room for complex ones.
  std::array<Bits, 2 * capacity> results;
  std::array<std::array<Bits, capacity>, maxOperands> operands;
};

} // namespace ulpscope
