// Reads a program with a `@main`, as a test or a bug report has it.
#pragma once

#include "core/code.h"
#include "core/loop_program.h"

namespace ulpscope {

class Compiler;

/// An op whose operands and results a run reports, each time that it is taken.
struct Probe {
  /// "sin", or "complex.sqrt".
  std::string op;
  /// "test.mlir:9:8".
  std::string place;
  /// Registers of the loop program, in the order in which their values are reported.
  std::vector<size_t> operands;
  std::vector<size_t> results;
  std::vector<std::string> fastmath;
  /// The shape of its vectors; empty for scalars.
  std::vector<int> vector;
  bool callsLibm = false;
};

struct WholeProgram {
  /// The module as it was written, but that its function prints what it would return.
  std::string text;
  LoopProgram loops;
  /// Those loops as a module, with a report after each op of `probes`.
  std::string probedText;
  std::vector<Probe> probes;
};

/// Throws `UserError`. Use it in a worker: MLIR may crash on a file.
WholeProgram readWholeProgram(Compiler &compiler, const KernelFile &file);

} // namespace ulpscope
