// Reads MLIR's ops on scalars as the steps of a program.
#pragma once

#include "core/program.h"

#include <mlir/IR/Operation.h>

#include <optional>

namespace ulpscope {

/// Of steps. A complex value has two, and a vector has one for each lane.
using Places = std::vector<size_t>;

/// For each lane, if it is a vector. With no operands yet; nothing if the op has no meaning here.
std::optional<Step> stepFor(mlir::OpResult result);

class StepReader {
public:
  /// Returns the first op that has no meaning, or null.
  mlir::Operation *read(mlir::Block &block);
  /// False if it has no meaning.
  bool readStep(mlir::Operation &op);

  /// As the next part of `value`.
  void add(mlir::Value value, Step step, Places operands = {});
  size_t append(Step step, Places operands);
  /// With all parts of each.
  Places placesOf(mlir::ValueRange values) const;

  Program program;
  llvm::DenseMap<mlir::Value, Places> places;

private:
  bool readComplex(mlir::Operation &op);
  void addEquality(mlir::Value result, const Places &x, bool asksForEqual);
  /// False for a type that has no format.
  bool addChoice(mlir::Value result, mlir::Value condition, mlir::Value ifTrue, mlir::Value ifFalse);
  /// As a selection between both sides.
  mlir::Operation *readIf(mlir::Operation &op);
};

} // namespace ulpscope
