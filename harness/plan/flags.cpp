#include "harness/plan/flags.h"

#include "core/text.h"

namespace ulpscope {

Flags operator+(Flags first, const Flags &second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Flags optionFlags(const std::function<bool(const CellOption &)> &isWanted) {
  Flags flags;
  for (const CellOption &option : allCellOptions())
    if (isWanted(option))
      flags.push_back({option.name, option.value, option.help});
  return flags;
}

Flags cellFlags() {
  return Flags{{"type", "LIST", "number formats, or all"},
               {"part", "LIST", "what is judged of a complex result: re, im or norm (all three)"},
               {"lowering", "LIST", "lowerings, or all"},
               {"device", "LIST", "devices, or all; by default each lowering's first"},
               {"name", "NAME", "a name for outside code, which heads its column"}} +
         optionFlags([](const CellOption &) { return true; });
}

Flags selectionFlags() {
  return Flags{{"op", "LIST", "ops and named functions; or all (of math), unary, classification, arith or complex"}} +
         cellFlags() +
         Flags{{"cells", "FLAGS", "one set of the run's cells, such as '--op gelu --derivative 0'; repeatable"},
               {"inputs", "KIND", "auto, edge, sampled, exhaustive or search (auto)"},
               {"samples", "N", "samples for each cell, or a search's evaluations (2^18)"},
               {"seed", "N", "the seed of the samples (1)"},
               {"range", "LO:HI", "restrict an operand, ends included; once for each operand"},
               {"length", "LIST", "the lengths of rows, where the code leaves them open (many from 1 to 1025)"},
               {"family", "LIST", "the families that rows are drawn from, such as normal,masked"},
               {"inputs-file", "FILE", "take the inputs from text or a .npy file, or from one for each operand"},
               {"oracle", "MODE", "auto, or mpfr to send every input to MPFR (auto)"},
               {"config", "FILE", "read flags from a TOML file; the command line wins"}};
}

Flags workerFlags() {
  return {{"jobs", "N", "worker processes (one for each core)"},
          {"timeout", "SECONDS", "fail a cell that makes no progress for this long (60)"}};
}

Flags storeFlags() { return {{"db", "FILE", "the store (ulpscope.db)"}}; }

Flags runFlags() {
  return Flags{{"label", "TEXT", "a name for the run"},
               {"shard", "I/N", "do part I of N, from 0; `merge` joins them"},
               {"reuse", "", "take a cell's figures from the store if nothing that they depend on has changed"}} +
         storeFlags() + workerFlags();
}

Flags questionFlags() {
  return Flags{{"op", "OP", "the op, if it is not the first word"}} + cellFlags() + workerFlags();
}

Flags comparisonFlags() {
  return {{"tolerance", "ULP", "how much a binade's worst error may grow (0.5)"},
          {"against", "LOWERING", "pair each new cell with the old run's cell of this lowering, or of this --name"}};
}

Flags baselineOutputFlags() {
  return {{"write-baseline", "FILE", "write or update a compact baseline for git; it is a RUN"}};
}

Flags without(Flags flags, const std::vector<std::string> &names) {
  std::erase_if(flags, [&](const Flag &flag) { return contains(names, flag.name); });
  return flags;
}

Flags limitFlags() {
  return {{"max-ulp", "N", "a limit on each error"},
          {"max-scaled", "N", "for rows: a limit on each error in ulps of its scale"},
          {"atol", "A", "an error of at most this passes"},
          {"rtol", "R", "a limit of atol + rtol * |exact| on each error, as in NumPy"},
          {"allow", "LIST", "special mismatches that break none of these, such as zero_sign"}};
}

} // namespace ulpscope
