// A program with loops, calls and memory, all on scalars: what MLIR's own passes leave of a function on tensors.
#pragma once

#include "core/program.h"

#include <string>
#include <vector>

namespace ulpscope {

/// It works on registers, of which there is one for each step. A register holds a scalar, or a view of memory.
struct Instruction {
  enum class Kind : uint8_t {
    /// Takes the step of the register `to`.
    Compute,
    Move,
    /// A view of new memory with the sizes `from`, and `number` scalars in each element.
    Allocate,
    /// A view of the global with this `number`.
    Global,
    /// From a view, an offset, sizes and strides.
    Reinterpret,
    /// The reverse of that.
    Describe,
    /// From a view and one of its dimensions.
    Size,
    /// From a view and indices: the scalars of that element.
    Load,
    /// The same, which `to` then holds.
    Store,
    /// From the first view to the second.
    Copy,
    /// Scalars.
    Print,
    /// Each element of a view. Its scalars have the type of the register `to`.
    PrintMemory,
    Assert,
    /// To the instruction with this `number`.
    Jump,
    JumpUnless,
    /// The function with this `number`.
    Call,
    Return,
  };

  Kind kind = Kind::Compute;
  std::vector<size_t> from;
  std::vector<size_t> to;
  size_t number = 0;
  /// One of the program's `places`.
  size_t place = 0;

  auto operator<=>(const Instruction &) const = default;
};

struct LoopProgram {
  struct Function {
    /// Its first instruction.
    size_t start = 0;
    std::vector<size_t> parameters;
    /// Its registers begin here, and end before the other.
    size_t firstRegister = 0;
    size_t endRegister = 0;

    auto operator<=>(const Function &) const = default;
  };

  struct Global {
    std::vector<int64_t> shape;
    size_t scalarsInElement = 1;
    /// Those of one element if all are alike, and none if it has no initial value.
    std::vector<Bits> values;

    auto operator<=>(const Global &) const = default;
  };

  /// A step of the kind `Argument` only stands for a register that instructions fill.
  Program steps;
  std::vector<Instruction> code;
  /// It begins with the first.
  std::vector<Function> functions;
  std::vector<Global> globals;
  /// "softmax.mlir:12:10".
  std::vector<std::string> places;

  auto operator<=>(const LoopProgram &) const = default;
};

} // namespace ulpscope
