// Printed MLIR, with what MLIR itself says is in it.
#pragma once

#include "core/format.h"

#include <optional>
#include <set>
#include <string>

namespace ulpscope {

/// One op of a module.
struct OpUse {
  /// "math.exp".
  std::string name;
  /// Its operands' distinct types, as in "f32, i32".
  std::string operandTypes;
  /// The symbol that it defines, if any.
  std::string symbol;
  /// Of the elements of its operands, results and block arguments.
  std::set<const Format *> formats;
  /// That of its first operand if that is a float, and otherwise that of its first result.
  const Format *type = nullptr;
  /// How many lanes each of those that are vectors has.
  std::set<int64_t> lanes;
  bool touchesMemory = false;
  bool touchesTensors = false;

  std::string dialect() const { return name.substr(0, name.find('.')); }
  bool isMath() const { return dialect() == "math"; }
  /// Whether it is an op of the complex dialect that does more than join or take parts.
  bool computesComplex() const;
  /// Whether it is an op of arith that does more with floats than move their bits.
  bool isFloatArith() const;
  /// Whether LLVM could only be handed the bits of one of its values.
  bool hasFormatBeyondLlvm() const;

  auto operator<=>(const OpUse &) const = default;
};

struct Ir {
  std::string text;
  std::vector<OpUse> ops;
  /// If the linked library cannot read `text`: the same in the generic form.
  std::string generic;
  /// If one of ulpscope's own passes made it: the ops that its patterns rewrote.
  std::set<std::string> rewritten;

  template <typename Test> bool has(Test test) const { return std::ranges::any_of(ops, test); }
  bool hasDialect(std::string_view dialect) const;
  size_t count(std::string_view name) const;
  /// Each with its types, as in "math.exp f32", sorted. A step that leaves these alone has lowered nothing.
  std::vector<std::string> mathOps() const;
};

} // namespace ulpscope
