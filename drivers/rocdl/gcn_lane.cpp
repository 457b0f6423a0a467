#include "drivers/rocdl/gcn_lane.h"

#include "core/text.h"
#include "drivers/llvm/float_formulas.h"

namespace ulpscope {
namespace {

/// `v[4:5]` is v4 and v5.
std::vector<std::string> registersOf(const std::string &name) {
  std::vector<std::string> parts = words(name, "[:]");
  if (parts.size() == 1)
    return parts;
  if (parts.size() != 3 || std::stoi(parts[2]) != std::stoi(parts[1]) + 1)
    failOnGcn("operand " + name);
  return {parts[0] + parts[1], parts[0] + parts[2]};
}

bool strip(std::string &text, std::string_view before, std::string_view after) {
  if (!text.starts_with(before) || !text.ends_with(after))
    return false;
  text = text.substr(before.size(), text.size() - before.size() - after.size());
  return true;
}

bool isNumber(const std::string &text) { return std::isdigit(text.at(text.starts_with('-') ? 1 : 0)) != 0; }

struct Field {
  unsigned shift = 0;
  unsigned width = 32;
};

/// As in `BYTE_2`, `WORD_1` or `DWORD`.
Field partNamed(const std::string &name) {
  if (name.empty() || name == "DWORD")
    return {};
  const unsigned width = name.starts_with("BYTE") ? 8 : 16;
  return {.shift = width * (name.back() - '0'), .width = width};
}

} // namespace

GcnLane::GcnLane(llvm::IRBuilder<> &builder, bool flushesF32) : builder(builder), flushesF32(flushesF32) {
  builder.CreateStore(builder.getInt32(1), slotOf("exec_lo"));
}

llvm::AllocaInst *GcnLane::slotOf(const std::string &name) {
  llvm::AllocaInst *&slot = slots[name];
  if (slot == nullptr)
    slot = newSlot(builder, builder.getInt32Ty());
  return slot;
}

Expr GcnLane::read(const std::string &name) {
  const std::vector<std::string> names = registersOf(name);
  const Expr low(builder, builder.CreateLoad(builder.getInt32Ty(), slotOf(names[0])));
  return names.size() == 1 ? low : low.resized(64) | (read(names[1]).resized(64) << 32);
}

void GcnLane::write(const std::string &name, Expr value) {
  if (name == "null")
    return;
  Expr bits = value.resized(64);
  for (const std::string &each : registersOf(name)) {
    const bool isOfLane = each.starts_with('v') && !each.starts_with("vcc");
    const Expr word = isOfLane ? choose(isActive(), bits.resized(32), read(each)) : bits.resized(32);
    builder.CreateStore(word.get(), slotOf(each));
    bits = bits >> 32;
  }
}

std::string GcnStep::modifier(const std::string &name) {
  used.insert(name);
  return statement.modifiers.contains(name) ? statement.modifiers.at(name) : "";
}

bool GcnStep::has(const std::string &name) { return !modifier(name).empty(); }

bool GcnStep::selects(const std::string &name, size_t place, bool otherwise) {
  const std::vector<std::string> list = words(modifier(name), ",");
  return place < list.size() ? list[place] == "1" : otherwise;
}

void GcnStep::requireModifiersUsed() const {
  for (const auto &[name, value] : statement.modifiers)
    if (!used.contains(name))
      failOnGcn("modifier " + name + " of " + statement.mnemonic);
}

Expr GcnStep::literal(const std::string &text, llvm::Type *as) const {
  llvm::IRBuilder<> &builder = lane.builder;
  const unsigned width = std::max(as->getScalarSizeInBits(), 32U);
  if (mentions(text, ".")) {
    llvm::Type *ofInteger = width == 64 ? builder.getDoubleTy() : builder.getFloatTy();
    return Expr(builder, llvm::ConstantFP::get(as->isFloatingPointTy() ? as : ofInteger, text)).resized(width);
  }
  const Expr bits(builder, builder.getInt64(text.starts_with('-') ? std::stoll(text) : std::stoull(text, nullptr, 0)));
  // A literal has 32 bits, which for a double are the upper ones.
  const bool isUpperWord = as->isDoubleTy() && text.starts_with("0x") && text.size() <= 10;
  return isUpperWord ? bits << 32 : bits.resized(width);
}

Expr GcnStep::selectedPart(Expr bits, size_t place, bool extendsSign) {
  if (const Field part = partNamed(modifier("src" + std::to_string(place) + "_sel")); part.width != 32) {
    const Expr value = (bits >> part.shift).resized(part.width);
    return extendsSign ? value.signExtended(32) : value.resized(32);
  }
  const bool isHigh = half == Half::High ? selects("op_sel_hi", place, true) : selects("op_sel", place);
  return isHigh ? bits >> 16 : bits;
}

Expr GcnStep::bitsOfSource(size_t place, llvm::Type *as) {
  std::string text = statement.operands.at(firstSource + place);
  const bool extendsSign = strip(text, "sext(", ")");
  bool isNegated = strip(text, "neg(", ")") || (!isNumber(text) && strip(text, "-", ""));
  bool isAbsolute = strip(text, "|", "|");
  if (mentions(text, "@"))
    failOnGcn("operand " + text);
  if (half != Half::None)
    isNegated = selects(half == Half::High ? "neg_hi" : "neg_lo", place);
  const Expr whole = isNumber(text) ? literal(text, as) : lane.read(text);
  Expr bits = selectedPart(whole, place, extendsSign).resized(as->getScalarSizeInBits());
  const Expr sign = bits.like(1) << (bits.width() - 1);
  if (isAbsolute)
    bits = bits & ~sign;
  if (isNegated)
    bits = bits ^ sign;
  const Expr value = bits.as(as);
  sourcesRead.insert_or_assign(place, std::pair(text, value));
  return value;
}

Expr GcnStep::source(size_t place, llvm::Type *as) {
  const Expr value = bitsOfSource(place, as);
  return as->isFloatTy() && lane.flushesF32 ? flushed(value) : value;
}

Expr GcnStep::destination() {
  const Expr value = lane.read(statement.operands.at(0)).as(type);
  return type->isFloatTy() && lane.flushesF32 ? flushed(value) : value;
}

Expr GcnStep::finished(Expr result) {
  if (result.isFloat() && has("clamp"))
    result = saturated(result);
  return result.type()->isFloatTy() && lane.flushesF32 ? flushed(result) : result;
}

void GcnStep::store(Expr result, bool isToHighHalf) {
  const std::string &name = statement.operands.at(0);
  const Expr bits = finished(result).bits();
  const std::string unused = modifier("dst_unused");
  if (unused == "UNUSED_SEXT")
    failOnGcn("modifier " + unused);
  Field part = partNamed(modifier("dst_sel"));
  bool keepsRest = unused == "UNUSED_PRESERVE";
  if (unused.empty() && bits.width() == 16) {
    const bool isHigh = isToHighHalf || selects("op_sel", statement.operands.size() - firstSource);
    part = {.shift = isHigh ? 16U : 0U, .width = 16};
    keepsRest = true;
  }
  if (part.width == 32) {
    lane.write(name, bits);
    return;
  }
  const Expr placed = bits.resized(part.width).resized(32) << part.shift;
  const Expr mask = placed.like((1 << part.width) - 1) << part.shift;
  lane.write(name, keepsRest ? placed | (lane.read(name) & ~mask) : placed);
}

} // namespace ulpscope
