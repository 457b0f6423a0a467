#include "drivers/toolchain/ir.h"

#include "core/text.h"

namespace ulpscope {

bool OpUse::isFloatArith() const {
  const bool onlyMovesBits = contains(std::array{"arith.bitcast", "arith.constant", "arith.select"}, name);
  return dialect() == "arith" && !onlyMovesBits && std::ranges::any_of(formats, &Format::isFloat);
}

bool OpUse::computesComplex() const {
  const bool onlyMovesParts =
      contains(std::array{"complex.constant", "complex.create", "complex.re", "complex.im"}, name);
  return dialect() == "complex" && !onlyMovesParts;
}

bool OpUse::hasFormatBeyondLlvm() const {
  return std::ranges::any_of(formats, [](const Format *format) { return format->llvmType.empty(); });
}

bool Ir::hasDialect(std::string_view dialect) const {
  return has([&](const OpUse &op) { return op.dialect() == dialect; });
}

size_t Ir::count(std::string_view name) const { return std::ranges::count(ops, name, &OpUse::name); }

std::vector<std::string> Ir::mathOps() const {
  std::vector<std::string> found;
  for (const OpUse &op : ops)
    if (op.isMath())
      found.push_back(op.name + " " + op.operandTypes);
  std::ranges::sort(found);
  return found;
}

} // namespace ulpscope
