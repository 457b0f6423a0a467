// A build of MLIR, linked or outside, as steps from text to text.
#pragma once

#include "core/cell.h"

#include <optional>

namespace ulpscope {

/// Passes of ulpscope's own, each of which only applies one of MLIR's populate functions.
namespace own {
constexpr const char *polynomial = "ulpscope-polynomial";
constexpr const char *widen = "ulpscope-widen";
constexpr const char *legacy = "ulpscope-legacy";
constexpr const char *simplify = "ulpscope-simplify";
} // namespace own

/// A pass reported an error, and did not crash.
class PassFailure : public CellStop {
public:
  explicit PassFailure(const std::string &diagnostic) : CellStop(Status::Failed, diagnostic) {}
};

/// What a toolchain was given, and the passes that it began, by its own names for them.
struct History {
  std::string source;
  std::vector<std::string> passes;
};

class Toolchain {
public:
  virtual ~Toolchain() = default;

  virtual bool hasPass(std::string_view name) = 0;
  /// Runs a pipeline, named as in the linked library, on `ir`. An empty one only parses and prints.
  virtual void apply(const std::string &pipeline, std::string &ir) = 0;
  /// From the LLVM dialect to LLVM IR.
  virtual std::string translate(const std::string &ir) = 0;
  /// The binary of the `spirv.module` in `ir`.
  virtual std::string serialise(const std::string &ir) = 0;
  /// For LLVM IR that the linked LLVM cannot read, and says `complaint` of: an object file for the host.
  virtual std::string compileTooNew(const std::string &llvmIr, const std::string &complaint,
                                    const CellOptions &options) = 0;

  /// Of the latest cell.
  History history;
};

/// The linked library if `mlirOpt` is empty.
Toolchain &toolchainFor(const std::string &mlirOpt);

/// A whole pipeline from a list of passes, which may be one already.
std::string anchored(const std::string &pipeline);

} // namespace ulpscope
