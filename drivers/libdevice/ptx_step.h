// One PTX instruction as its definition sees it: its modifiers, its types and its operands.
#pragma once

#include "drivers/libdevice/ptx_formulas.h"
#include "drivers/libdevice/ptx_variables.h"
#include "drivers/llvm/assembly.h"

namespace ulpscope {

/// The register that holds the carry of `add.cc` and its like.
constexpr const char *ptxCarry = "CC.CF";

class PtxStep {
public:
  PtxStep(PtxVariables &variables, HostNeeds &needs, const PtxStatement &statement);

  /// The sources' type, and the result's. They differ only in a conversion.
  const PtxType &type() const;
  const PtxType &resultType() const;

  /// Whether the instruction has this modifier, which then counts as used.
  bool has(const std::string &modifier);
  void require(const std::string &modifier);
  /// The value of whichever of these modifiers it has.
  template <typename Value> std::optional<Value> choice(const std::map<std::string, Value> &choices) {
    for (const auto &[modifier, value] : choices)
      if (has(modifier))
        return value;
    return std::nullopt;
  }
  /// How a definition is to round. It works out a 16-bit result in f32, rounded to odd, and `finished` narrows that.
  PtxRounding rounding();

  /// The destination is operand 0.
  const PtxOperand &operand(size_t place) const;
  /// The sources, from 0. A float is flushed if the instruction says so, and one of 16 bits is widened to f32.
  Expr operator[](size_t place) { return source(place, type().scalar); }
  Expr source(size_t place, llvm::Type *as);
  Expr word(size_t place) { return source(place, variables.builder.getInt32Ty()); }
  bool flushesResult() { return flushes(resultType().scalar); }
  /// What a definition gave, in the result's type and with the result's modifiers applied.
  Expr finished(Expr result);

  /// Fails the cell if a modifier has had no say in the result.
  void requireModifiersUsed() const;
  [[noreturn]] void fail() const;

  PtxVariables &variables;
  HostNeeds &needs;
  const PtxStatement &statement;
  /// "fma" for `fma.rn.f32`.
  std::string stem;
  /// What a trace calls the step: MLIR's name for it, if it has one.
  std::string operation;
  /// Which half of a packed result is being worked out.
  bool isHighHalf = false;
  /// Each source as it lay in its register, by its place.
  std::map<size_t, PtxValue> sourcesRead;

private:
  bool flushes(llvm::Type *of);

  std::vector<PtxType> types;
  /// Whether each has been used.
  std::map<std::string, bool> modifiers;
};

} // namespace ulpscope
