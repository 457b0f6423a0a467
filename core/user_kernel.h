// A user's kernel as plain values.
#pragma once

#include "core/complex_number.h"
#include "core/loop_program.h"
#include "core/program.h"

#include <functional>
#include <numeric>
#include <optional>
#include <string>

namespace ulpscope {

/// What a kernel means. Over the reals no step rounds; stepwise, each rounds correctly into its own type.
enum class Reading : uint8_t { Reals, Stepwise };
constexpr std::array readingNames{"reals", "stepwise"};

inline std::string readingName(Reading reading) { return readingNames.at(static_cast<size_t>(reading)); }

/// An argument or the result of a function as its user wrote it.
struct Port {
  enum class Kind : uint8_t { Scalar, Vector, Tensor, Memref };

  Kind kind = Kind::Scalar;
  /// As MLIR prints it.
  std::string type;
  const Format *format = nullptr;
  /// With a size chosen for each dynamic dimension.
  std::vector<int64_t> shape;
  /// The place in an input of the operand that it holds, if it holds one.
  std::optional<size_t> operand;
  bool holdsResult = false;
  /// Then `format` is that of each part.
  bool isComplex = false;
  /// A bit for each dimension whose size was chosen.
  uint64_t dynamicDimensions = 0;
  /// In a function of rows. A result with one value for each row counts as a scalar.
  RowRole role = RowRole::Scalar;

  size_t partsInElement() const { return isComplex ? 2 : 1; }
  size_t elementBytes() const { return partsInElement() * format->bytes(); }
  std::string elementType() const { return isComplex ? complexTypeName(*format) : std::string(format->name); }

  bool isDynamic(size_t dimension) const { return (dynamicDimensions >> dimension & 1) != 0; }
  bool isInMemory() const { return kind == Kind::Tensor || kind == Kind::Memref; }
  int64_t elements() const { return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies()); }
  auto operator<=>(const Port &) const = default;
};

/// A kernel as its user wrote it, which is what `--pipeline` gets.
struct WrittenKernel {
  /// The module, with the function renamed.
  std::string text;
  /// Its arguments, and then its result if it returns one. None if it is `@kernel`, and is called as any other.
  std::vector<Port> ports;
  bool returnsResult = true;
  /// Each element of the result comes of the operands' elements at the same place, with no broadcast or transpose.
  bool isAligned = true;
  /// Why it cannot be called, if it cannot.
  std::string obstacle;

  /// The function's name, if it has ports.
  static constexpr const char *name = "written_kernel";
  auto operator<=>(const WrittenKernel &) const = default;
};

/// How the code for one element is had from a function on tensors, memrefs or vectors.
struct Lifting {
  /// The module, whose function has the name of a `WrittenKernel`.
  std::string text;
  /// MLIR's passes that take it to Linalg and plain loops. What they make depends on the build of MLIR.
  std::vector<std::string> passes;
  /// The argument that takes the result, if that is not returned.
  std::optional<unsigned> output;
  /// The arguments that are the kernel's operands.
  std::vector<unsigned> operands;

  auto operator<=>(const Lifting &) const = default;
};

/// Where the values of each row lie among the elements of a tensor.
struct RowLayout {
  size_t rows = 0;
  size_t length = 0;
  /// From one value of a row to the next.
  size_t step = 1;

  size_t elementOf(size_t row, size_t position) const {
    return (((row / step * length) + position) * step) + (row % step);
  }
  size_t positionOf(size_t element) const { return element / step % length; }
};

/// A user's function that works along one axis of its tensors.
struct RowFunction {
  /// As in `WrittenKernel`. None if there is no such function.
  std::vector<Port> ports;
  /// The port that has the first operand's rows.
  size_t lead = 0;
  /// Nothing if the whole of a tensor is one row.
  std::optional<size_t> axis;
  /// It has no code if it cannot be followed.
  LoopProgram loops;

  bool exists() const { return !ports.empty(); }
  const Port &result() const { return *std::ranges::find_if(ports, &Port::holdsResult); }
  std::optional<size_t> fixedLength() const;
  /// With their dynamic sizes chosen for rows of this length.
  std::vector<Port> portsAt(size_t length) const;
  RowLayout layoutAt(size_t length) const;

  auto operator<=>(const RowFunction &) const = default;
};

/// What the user has said that a kernel means.
enum class Stated : uint8_t { Nothing, Elements, Rows };

/// StableHLO's own passes, which take a kernel in that dialect to Linalg before ulpscope reads it.
constexpr std::array stableHloPasses{"func.func(chlo-legalize-to-stablehlo)", "stablehlo-legalize-to-linalg"};

/// One result of a function from a user's MLIR file.
struct UserKernel {
  std::string name;
  /// "gelu.mlir:3:1".
  std::string place;
  /// `@kernel`, on scalars or flat vectors, with all that it calls.
  std::string source;
  /// The same, with the place of each op in the user's file.
  std::string placedSource;
  /// What made that from the user's function.
  std::vector<std::string> addedPasses;
  WrittenKernel written;
  Signature signature;
  /// The shape of its vectors; empty if it is scalar.
  std::vector<int> vector;
  /// Empty if it has no meaning of its own; `obstacle` then gives file, line and reason.
  Program program;
  std::string obstacle;
  /// The constants that a runner test applies it to.
  std::vector<Input> ownInputs;
  Lifting lifting;
  /// Those of `nnan`, `ninf`, `nsz` and `afn` that each of its ops has.
  std::vector<std::string> sharedFastmath;
  /// Of a kernel in StableHLO: what ran that dialect's passes.
  std::string converter;
  /// It has an op of the complex dialect that computes.
  bool usesComplex = false;
  /// It has no code for one element, so every lowering gets it as it was written.
  bool runsWhole = false;
  /// Of a kernel on rows, which has no `program`: it has a meaning of its own unless there is an `obstacle`.
  RowFunction rows;

  auto operator<=>(const UserKernel &) const = default;
};

} // namespace ulpscope
