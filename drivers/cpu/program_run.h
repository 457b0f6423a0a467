// Compiles a whole program under a lowering, and runs it in this process.
#pragma once

#include "core/cell.h"

#include <functional>

namespace ulpscope {

class Compiler;

/// A probed program calls it with the number of a probe, and then with the bits of each of that op's values. It gives
/// its word back.
constexpr const char *reportFunction = "ulpscope_report";

struct ProgramRun {
  std::vector<Bits> printed;
  /// As in `Outcome`.
  std::vector<std::string> addedPasses;
};

/// `cell` gives the lowering and its options, and `text` the module. Throws `CellStop`.
ProgramRun runWholeProgram(Compiler &compiler, Cell cell, const std::string &text);
/// The same for a probed one, which the lowering need not change. `report` gets each word that it reports, and
/// ends the program by giving false.
ProgramRun runProbedProgram(Compiler &compiler, Cell cell, const std::string &text,
                            const std::function<bool(Bits)> &report);

} // namespace ulpscope
