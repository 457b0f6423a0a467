// Finds the function that is meant in a user's MLIR file.
#pragma once

#include "drivers/toolchain/context.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace ulpscope {

/// A function in a module that it owns.
struct OwnedFunction {
  mlir::OwningOpRef<mlir::ModuleOp> module;
  mlir::func::FuncOp function;

  OwnedFunction clone() const;
  /// Drops every symbol that the function does not need.
  void prune();
  void rename(const std::string &name);
};

/// In the text of the file at `path`. `name` is empty, `NAME` or `NAME:LINE`. Throws `UserError`, with file, line and
/// reason.
OwnedFunction findFunction(Context &context, const std::string &text, const std::string &path, const std::string &name);

/// The same for a whole program, whose function takes no operands. By default it is `@main`, or else `@entry`.
OwnedFunction findEntry(Context &context, const std::string &text, const std::string &path, const std::string &name);

/// Throws `UserError` for an op of a dialect that is not linked.
void requireLinkedOps(mlir::ModuleOp module);

/// The way forward from an op of a dialect that is not linked.
std::string adviceOnDialect(const std::string &dialect);

} // namespace ulpscope
