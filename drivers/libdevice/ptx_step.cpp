#include "drivers/libdevice/ptx_step.h"

#include "core/text.h"
#include "drivers/llvm/float_formulas.h"

#include <ranges>

namespace ulpscope {

PtxStep::PtxStep(PtxVariables &variables, HostNeeds &needs, const PtxStatement &statement)
    : variables(variables), needs(needs), statement(statement), operation(statement.name) {
  const std::vector<std::string> parts = split(statement.name, ".");
  stem = parts.front();
  for (const std::string &part : parts | std::views::drop(1)) {
    if (const std::optional<PtxType> type = findPtxType(variables.builder.getContext(), part))
      types.push_back(*type);
    else
      modifiers[part] = false;
  }
}

const PtxType &PtxStep::type() const {
  const size_t expected = stem == "cvt" ? 2 : 1;
  if (types.size() != expected)
    fail();
  return types.back();
}

const PtxType &PtxStep::resultType() const { return types.size() == 2 ? types.front() : type(); }

bool PtxStep::has(const std::string &modifier) {
  if (!modifiers.contains(modifier))
    return false;
  modifiers[modifier] = true;
  return true;
}

void PtxStep::require(const std::string &modifier) {
  if (!has(modifier))
    fail();
}

PtxRounding PtxStep::rounding() {
  using enum PtxRounding;
  if (resultType().width() == 16) {
    has("rn");
    return ToOdd;
  }
  return choice<PtxRounding>({{"rn", Nearest}, {"rz", TowardZero}, {"rm", Down}, {"rp", Up}}).value_or(Nearest);
}

const PtxOperand &PtxStep::operand(size_t place) const {
  if (place >= statement.operands.size() || statement.operands[place].names.empty())
    fail();
  return statement.operands[place];
}

/// In a conversion, `.ftz` is for f32 alone.
bool PtxStep::flushes(llvm::Type *of) { return (of->isFloatTy() || (of->isHalfTy() && stem != "cvt")) && has("ftz"); }

Expr PtxStep::source(size_t place, llvm::Type *as) {
  const std::string &name = operand(place + 1).names.front();
  const bool isShifted = type().isPacked && isHighHalf;
  PtxValue read = variables.read(name, isShifted ? variables.builder.getInt32Ty() : as);
  if (isShifted)
    read = {.value = (read.value >> 16).as(as), .place = read.place.after(2)};
  sourcesRead.insert_or_assign(place, read);
  const Expr value = flushes(as) ? flushed(read.value) : read.value;
  return value.isFloat() && value.width() == 16 ? widened(value) : value;
}

Expr PtxStep::finished(Expr result) {
  if (!result.isFloat())
    return result;
  if (has("sat"))
    result = saturated(result);
  if (has("relu"))
    result = result.apply(llvm::Intrinsic::maximum, {result.like(0)});
  if (resultType().width() != 16)
    return flushesResult() ? flushed(result) : result;
  const Expr narrow = narrowed(result, resultType().scalar);
  return flushesResult() ? flushedIfTiny(narrow, narrowed(result * 2, narrow.type())) : narrow;
}

void PtxStep::requireModifiersUsed() const {
  for (const auto &[modifier, isUsed] : modifiers)
    if (!isUsed)
      failOnPtx("modifier ." + modifier + " in " + statement.name);
}

void PtxStep::fail() const { failOnPtx("instruction " + statement.name); }

} // namespace ulpscope
