// A build of MLIR, linked or outside, as steps from IR to IR.
#pragma once

#include "core/cell.h"
#include "drivers/toolchain/ir.h"

namespace ulpscope {

/// Passes of ulpscope's own, each of which only applies one of MLIR's populate functions.
namespace own {
constexpr const char *polynomial = "ulpscope-polynomial";
constexpr const char *widen = "ulpscope-widen";
constexpr const char *legacy = "ulpscope-legacy";
constexpr const char *simplify = "ulpscope-simplify";
/// Linalg's ops that stand for several, such as `softmax`, as those.
constexpr const char *decompose = "ulpscope-decompose";
/// Products, transposes and slices of vectors, as moves of lanes and plain ops.
constexpr const char *unrollVectors = "ulpscope-unroll-vectors";
/// These two are steps in reading a user's kernel, and no pipeline can name them.
constexpr const char *element = "ulpscope-element";
constexpr const char *liftRunnerTest = "ulpscope-lift-runner-test";
} // namespace own

/// A pass or the parser reported an error, and did not crash.
class PassFailure : public CellStop {
public:
  explicit PassFailure(const std::string &diagnostic, std::optional<OpUse> refused = {})
      : CellStop(Status::Failed, diagnostic), refused(std::move(refused)) {}

  /// The op of the input that it gave up on. None if it went on, and made invalid IR.
  std::optional<OpUse> refused;

  bool refusedMath() const { return refused && refused->isMath(); }
};

class Toolchain {
public:
  virtual ~Toolchain() = default;

  /// The name of its `mlir-opt`. It is empty for the linked library, which alone has ulpscope's own passes.
  virtual std::string program() const = 0;
  virtual bool hasPass(std::string_view name) = 0;
  /// Runs a pipeline on `ir.text`. An empty one only parses and prints. Throws `CellStop`.
  virtual Ir apply(const std::string &pipeline, const Ir &ir) = 0;
  /// From a module in the LLVM dialect to LLVM IR.
  virtual std::string translate(const std::string &text) = 0;
  /// The binary of the `spirv.module` in `ir`.
  virtual std::string serialise(const Ir &ir) = 0;
  /// For LLVM IR that the linked LLVM cannot read, and says `complaint` of: an object file for the host.
  virtual std::string compileTooNew(const std::string &llvmIr, const std::string &complaint, int optLevel,
                                    const std::string &cpu) = 0;

  /// Whether it can build this pipeline. No pass runs.
  bool accepts(const std::string &pipeline);
  /// A list of passes from any spelling that `mlir-opt` takes: a pipeline, or a row of flags.
  std::string passList(const std::string &pipeline);

private:
  std::map<std::string, bool> accepted;
};

/// A whole pipeline from a list of passes, which may be one already.
std::string anchored(const std::string &pipeline);

} // namespace ulpscope
