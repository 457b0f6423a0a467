#include "harness/plan/complex_cells.h"

#include "core/error.h"
#include "core/text.h"
#include "oracles/ops/complex_ops.h"

namespace ulpscope {
namespace {

UserError notComplex(const Cell &cell) {
  const std::string twin = std::string(complexPrefix) + cell.meaning.op;
  return UserError("{} has no complex operand or result, so it has no type {}{}", cell.meaning.op,
                   complexTypeName(*cell.signature.operands[0]),
                   opNamed(twin) != nullptr ? "; did you mean " + twin + "?" : "");
}

void requireFlagsUsed(const std::vector<Cell> &cells, const Selection &selection) {
  const Code &given = selection.common.code;
  if (!selection.entries.empty() &&
      std::ranges::all_of(cells, [](const Cell &cell) { return cell.part() == Part::Whole; }))
    throw UserError("--part is for a complex result, and no selected cell has one");
  if (given.expandsComplex && std::ranges::none_of(cells, [](const Cell &cell) { return cell.code.expandsComplex; }))
    throw UserError(
        "--expand-complex is for complex ops under a lowering other than {}, such as --lowering polynomial; "
        "none is selected",
        plainestForComplex().name);
  if (!given.complexRange.empty() &&
      std::ranges::all_of(cells, [](const Cell &cell) { return cell.code.complexRange.empty(); }))
    throw UserError(
        "--complex-range is for complex ops under standard or llvm, or with --expand-complex; none is selected");
}

} // namespace

void readComplexTypes(Selection &selection) {
  const std::vector<std::string> given = selection.types;
  for (std::string &name : selection.types) {
    const std::optional<std::string> part = partTypeOf(name);
    if (!part)
      continue;
    if (!suitsComplex(findFormat(*part)))
      throw UserError("--type {}: the parts of a complex number are f16, bf16, f32 or f64", name);
    name = *part;
    if (!contains(given, name))
      selection.complexTypes.push_back(name);
  }
}

bool hasComplexOps(const Cell &cell) {
  if (cell.namesKernel())
    return cell.kernelFile().content.usesComplex;
  return cell.signature.hasComplex();
}

std::vector<Cell> fittingComplexFlags(std::vector<Cell> subjects, const Selection &selection) {
  const auto isUnwanted = [&](const Cell &cell) {
    return !cell.signature.hasComplex() && contains(selection.complexTypes, cell.type());
  };
  for (const Cell &cell : subjects) {
    const auto staysOfOp = [&](const Cell &other) { return other.meaning.op == cell.meaning.op && !isUnwanted(other); };
    if (isUnwanted(cell) && std::ranges::none_of(subjects, staysOfOp))
      throw notComplex(cell);
    if (cell.signature.hasComplex() && cell.meaning.derivative)
      throw UserError("--derivative is for real functions, and {} is complex", cell.meaning.op);
  }
  std::erase_if(subjects, isUnwanted);
  return subjects;
}

std::vector<Cell> withComplexEntries(const std::vector<Cell> &cells, const Selection &selection) {
  std::vector<Cell> entries;
  for (auto first = cells.begin(); first != cells.end();) {
    const auto isOther = [&](const Cell &cell) {
      return cell.opLabel() != first->opLabel() || cell.signature != first->signature;
    };
    const std::span alike(first, std::find_if(first, cells.end(), isOther));
    if (!first->signature.givesComplex)
      entries.insert(entries.end(), alike.begin(), alike.end());
    for (const Part part : complexEntries)
      if (first->signature.givesComplex && (selection.entries.empty() || contains(selection.entries, part)))
        std::ranges::transform(alike, std::back_inserter(entries), [&](const Cell &cell) { return cell.entry(part); });
    first += std::ssize(alike);
  }
  requireFlagsUsed(entries, selection);
  return entries;
}

} // namespace ulpscope
