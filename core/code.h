// The code that a cell runs, and how it is compiled.
#pragma once

#include "core/user_kernel.h"

#include <map>
#include <variant>

namespace ulpscope {

/// A function of a user's MLIR file.
struct KernelFile {
  /// Empty if there is none.
  std::string path;
  /// Empty unless one was chosen.
  std::string function;
  /// What the file held when the cell was selected. It is not stored.
  UserKernel content;

  auto operator<=>(const KernelFile &) const = default;
};

struct Code {
  /// The cell's op alone.
  using BareOp = std::monostate;
  /// A C function of `libraries`.
  struct Symbol {
    std::string name;
    auto operator<=>(const Symbol &) const = default;
  };
  /// A program that answers batches of inputs.
  struct Command {
    std::string line;
    /// How many inputs each batch has, if that is fixed.
    size_t batch = 0;
    auto operator<=>(const Command &) const = default;
  };
  /// A file of what some code gave elsewhere.
  struct Results {
    std::string path;
    auto operator<=>(const Results &) const = default;
  };

  std::variant<BareOp, KernelFile, Symbol, Command, Results> source;
  std::string lowering;
  std::string pipeline;
  std::string mlirOpt;
  /// The vector's shape; empty for a scalar.
  std::vector<int> vector;
  /// Operands that are literals: index to value.
  std::map<size_t, std::string> constants;
  /// `arith` fast-math flags, sorted.
  std::vector<std::string> fastmath;
  bool ftz = false;
  int optLevel = 2;
  /// Shared libraries in which calls resolve, ahead of libm.
  std::vector<std::string> libraries;
  /// The vector math library that LLVM may call.
  std::string vectorLibrary;
  std::string libdevice;
  /// The option of that name of the complex dialect's passes; empty for each one's default.
  std::string complexRange;
  /// `convert-complex-to-standard` runs first, and the lowering takes the ops that it leaves.
  bool expandsComplex = false;

  template <typename Source> bool is() const { return std::holds_alternative<Source>(source); }
  /// An empty one, if the code is of another kind.
  template <typename Source> const Source &as() const {
    static const Source none;
    return is<Source>() ? std::get<Source>(source) : none;
  }
  bool isKernel() const { return is<KernelFile>(); }
  bool isOutside() const { return !is<BareOp>() && !isKernel(); }
  const UserKernel &kernel() const { return as<KernelFile>().content; }

  size_t lanes() const { return std::accumulate(vector.begin(), vector.end(), size_t{1}, std::multiplies()); }
  bool hasFastmath(std::string_view flag) const {
    return std::ranges::any_of(fastmath, [&](const std::string &own) { return own == flag || own == "fast"; });
  }
  /// Those of `libraries`, and then any vector library.
  std::vector<std::string> libraryNames() const {
    std::vector<std::string> names = libraries;
    if (!vectorLibrary.empty())
      names.push_back(vectorLibrary);
    return names;
  }

  auto operator<=>(const Code &) const = default;
};

} // namespace ulpscope
