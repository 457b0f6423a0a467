// A cell: a meaning, the code that is set beside it, and a device; and how it ended.
#pragma once

#include "core/code.h"

#include <stdexcept>

namespace ulpscope {

/// What reports and rules call a cell.
struct CellName {
  std::string op;
  /// Which result of an op that has several; otherwise empty.
  std::string result;
  /// That of the first operand.
  std::string type;
  std::string lowering;
  std::string device;
  /// Of a conversion: its result type.
  std::string to;
  std::string rounding;
  /// The operand by which the op is differentiated, if it is.
  std::optional<size_t> derivative;

  /// Which entry of a complex result it is, if it is one.
  Part part() const;
  /// That of outside code which its user has named; otherwise empty.
  std::string givenName() const;
  /// "tanh", "sincos.cos", "truncf.downward" or "gelu.d0".
  std::string opLabel() const;
  /// "f32", or "f32→bf16".
  std::string typeLabel() const;
  /// "tanh f32 polynomial on cpu".
  std::string label() const;

  auto operator<=>(const CellName &) const = default;
};

/// The device of outside code that has a name is this and then the name.
constexpr std::string_view namedOutside = "outside:";

/// `@NAME` stands for the meaning of a user's function, and `@TEXT` for a formula, where an op's name could.
inline bool namesOwnMeaning(std::string_view op) { return op.starts_with('@'); }

/// A meaning that `--spec` gives.
struct Spec {
  /// A formula, or `FILE.mlir[:FUNC]`. Empty if there is none.
  std::string text;
  /// What that held when the cell was selected. It is not stored.
  Program program;
  /// In place of that, for a kernel on rows.
  RowFunction rows;

  /// With an empty path for a formula.
  KernelFile file() const;
  auto operator<=>(const Spec &) const = default;
};

struct RowOptions {
  /// In place of a file of weights.
  static constexpr const char *drawn = "random";

  /// That of the norms, as a decimal. Empty for 0.
  std::string epsilon;
  /// One for each operand that is weights, and one for each that is a row; or none.
  std::vector<std::string> weights;
  std::vector<std::string> files;

  auto operator<=>(const RowOptions &) const = default;
};

/// What should come out.
struct Meaning {
  /// An op, a named function, or `@NAME`.
  std::string op;
  /// Which result, where there are several; otherwise empty.
  std::string result;
  /// Of a conversion: its result type.
  const Format *to = nullptr;
  /// Of a conversion that names one, or of outside code.
  std::optional<Rounding> rounding;
  /// The function that `@NAME` stands for. Beside an op, it only gives outside code its types.
  KernelFile kernel;
  std::optional<Reading> reading;
  Spec spec;
  std::optional<size_t> derivative;
  RowOptions rows;

  /// Whether `op` names a row of a table.
  bool hasRow() const { return !namesOwnMeaning(op); }
  /// Whether it is that of `kernel`.
  bool isOwn() const { return !hasRow() && spec.text.empty(); }
  auto operator<=>(const Meaning &) const = default;
};

/// Where code runs.
struct DeviceChoice {
  std::string name;
  /// What code is generated for; empty for the device's own.
  std::string cpu;

  auto operator<=>(const DeviceChoice &) const = default;
};

struct Cell {
  Meaning meaning;
  /// What the meaning and the code both take and give.
  Signature signature;
  Code code;
  DeviceChoice device;

  /// What `--kernel` gave it, as its code or else for its meaning.
  const KernelFile &kernelFile() const { return code.isKernel() ? code.as<KernelFile>() : meaning.kernel; }
  KernelFile &kernelFile() { return code.isKernel() ? std::get<KernelFile>(code.source) : meaning.kernel; }
  bool namesKernel() const { return !kernelFile().path.empty(); }
  /// The flags give a kernel to the meaning. This makes it the code, unless there is outside code.
  void takeKernelAsCode();

  /// The name of the first operand's format.
  std::string type() const { return std::string(signature.operands.at(0)->name); }
  Part part() const;
  /// What the entries of a complex result have in common. Any other cell is its own.
  Cell whole() const;
  /// One of the entries of a whole cell with a complex result.
  Cell entry(Part part) const;
  CellName name() const;
  std::string opLabel() const { return name().opLabel(); }
  std::string typeLabel() const { return name().typeLabel(); }
  std::string label() const { return name().label(); }
  /// The `ulpscope` command `verb` for this cell at one input.
  std::string command(const std::string &verb, const std::vector<std::string> &operands) const;

  auto operator<=>(const Cell &) const = default;
};

/// `constants` has a value for some whole operands. This has one for each of their places in an input.
std::map<size_t, std::string> constantsByPlace(const Signature &signature,
                                               const std::map<size_t, std::string> &constants);

enum class Status : uint8_t { Measured, Unsupported, Unavailable, Failed };

std::string statusName(Status status);
Status parseStatus(std::string_view name);

/// How a cell ended, apart from its figures.
struct Outcome {
  Status status = Status::Measured;
  std::string reason;
  /// Hardware instructions that a host model stood in for.
  std::vector<std::string> modelled;
  /// Outside functions that the kernel needs.
  std::vector<std::string> calls;
  /// The device says that it has no subnormals in this type.
  bool lacksSubnormals = false;
  /// What ulpscope ran beside the lowering's own passes. Only a kernel, a pipeline and an `arith` op keep these.
  std::vector<std::string> addedPasses;
  /// Those of `calls` that resolved in a library of the user's.
  std::vector<std::string> libraryCalls;
  /// A hash of all that the kernel's results depend on; empty where that cannot be shown.
  std::string fingerprint;
  /// The libraries that `libraryCalls` resolved in, as `--library` and `--veclib` name them.
  std::vector<std::string> usedLibraries;

  bool measured() const { return status == Status::Measured; }
};

/// Carries the end of a cell from deep in a driver to the worker, which makes it an `Outcome`.
class CellStop : public std::runtime_error {
public:
  CellStop(Status status, const std::string &reason) : std::runtime_error(reason), status(status) {}
  Status status;
};

/// All that a figure can depend on, by name.
using Environment = std::map<std::string, std::string>;

} // namespace ulpscope
