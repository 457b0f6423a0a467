// The table of lowerings: the passes that define each, in the linked library and in any `mlir-opt`.
#pragma once

#include "drivers/compile/backends.h"

namespace ulpscope {

struct Device;

struct Lowering {
  struct Step {
    /// In the linked library.
    std::string pipeline;
    /// If all such steps leave the ops as they were, the lowering does not handle the cell.
    bool isDefining = true;
    /// The same in an `mlir-opt`, where that takes more than running `pipeline`.
    void (*inMlirOpt)(Build &build, Ir &ir) = nullptr;
  };

  std::string name;
  std::string description;
  std::vector<Step> steps;
  /// For the ops of the arith dialect in `ir`. Null, or an empty answer, if the lowering has nothing for those.
  std::string (*arithPasses)(Build &build, const Ir &ir) = nullptr;
  /// The same for those of the complex dialect.
  std::string (*complexPasses)(Build &build, const Ir &ir) = nullptr;
  /// Those take `--complex-range`.
  bool takesComplexRange = false;
  const Backend *backend = &backends::cpu;
  /// Whether `run` measures it unasked.
  bool byDefault = true;
  /// Its one step is `--pipeline`.
  bool takesPipeline = false;
  /// Its place in `plainLowerings`, from 1; or 0.
  int plainness = 0;
  /// It is an old way to ask for what other lowerings do, so where it gives their bits it is never advised.
  bool isSuperseded = false;
  /// The conversion of the math dialect whose patterns it applies, if no step is that pass itself.
  std::string mathConversion;

  /// The default first.
  std::vector<std::string> devices() const;
  bool runsOn(const std::string &device) const;
  /// As its first device is.
  bool isOnRequest() const;
  bool isOnlyForComplex() const { return complexPasses != nullptr && steps.empty(); }
};

const std::vector<Lowering> &allLowerings();
const Lowering &findLowering(std::string_view name);
/// Unless a lowering is named, a user's kernel gets the first of these that takes it.
std::vector<const Lowering *> plainLowerings();
/// The one for a question about one op, unless another is named.
const Lowering &plainestLowering();
/// The same for a complex op, or a kernel that has one.
const Lowering &plainestForComplex();
const Device &deviceOf(const Cell &cell);

/// For each of ulpscope's own passes whose populate function takes a predicate, the name of that function.
const std::map<std::string, std::string> &predicateFunctions();

/// Whether a row says how to have this pipeline from an `mlir-opt` that calls it otherwise.
bool hasStockForm(const std::string &pipeline);

/// The conversions of the math and complex dialects that the linked MLIR has and no row uses, each with the reason.
const std::map<std::string, std::string> &conversionsLeftOut();

/// Parses `text`, which holds the cell's kernel, and applies its lowering's own steps. Throws `CellStop`.
Ir applyLowering(Build &build, const std::string &text);

/// Throws `unsupported` if math or complex ops are left.
void requireLowered(const Ir &ir, const std::string &passes);

} // namespace ulpscope
