// One cell on its way through a toolchain, with a record of the passes that it met.
#pragma once

#include "drivers/compile/compiler.h"
#include "drivers/compile/kernel_source.h"

namespace ulpscope {

constexpr const char *complexToStandard = "convert-complex-to-standard";

/// What a toolchain was given, and the passes that it began, by its own names for them.
struct History {
  std::string source;
  std::vector<std::string> passes;
  /// For each of ulpscope's own passes, the ops that it rewrote.
  std::map<std::string, std::set<std::string>> rewritten;
};

struct Build {
  /// Throws `CellStop`.
  Build(Compiler &compiler, const Cell &cell);

  /// Begins the history anew.
  Ir parse(const std::string &text);
  void apply(const std::string &pipeline, Ir &ir);
  /// False, with `ir` as it was, if a pass gives up on a math op.
  bool tryApply(const std::string &pipeline, Ir &ir);

  Activity activity() const { return compiler.activity; }
  /// Whether the cell's op is of the arith dialect.
  bool isOfArith() const;
  /// `convert-complex-to-standard`, or another pass that takes the cell's `--complex-range`.
  std::string withComplexRange(const std::string &pass = complexToStandard) const;
  /// Whether it is what the lowering has to lower: any math or complex op, and the cell's own op of arith or those of
  /// its kernel.
  bool isSubject(const OpUse &op) const;
  /// Each with its types, as in "math.exp f32", sorted. A step that leaves these alone has lowered nothing.
  std::vector<std::string> subjectsIn(const Ir &ir) const;

  Compiler &compiler;
  Cell cell;
  KernelSource source;
  Toolchain &toolchain;
  History history;
  /// As in `Outcome`.
  std::vector<std::string> addedPasses;
};

} // namespace ulpscope
