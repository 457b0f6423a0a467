#include "harness/plan/spec_cell.h"

#include "core/text.h"
#include "harness/plan/kernel_cell.h"
#include "oracles/meaning/formula.h"
#include "oracles/meaning/kernel_meaning.h"
#include "oracles/meaning/row_meaning.h"
#include "oracles/meaning/stated_meaning.h"
#include "oracles/ops/signs.h"

#include <fmt/ranges.h>
#include <regex>

namespace ulpscope {
namespace {

/// "@x*sigmoid(x)". Cells pair up by it, so a long one ends in a hash of the whole.
std::string nameOfFormula(const std::string &formula) {
  constexpr size_t longest = 40;
  static const std::regex besideSign(R"( ?([^\w. ]) ?)");
  const std::string packed = std::regex_replace(joined(words(formula), " "), besideSign, "$1");
  return "@" +
         (packed.size() <= longest ? packed : packed.substr(0, longest - 9) + "#" + contentHash(packed).substr(0, 8));
}

size_t operandsOf(const Program &program) {
  size_t count = 0;
  for (const Step &step : program)
    if (step.kind == Step::Kind::Argument)
      count = std::max(count, step.argument + 1);
  return count;
}

std::string signatureText(const Signature &signature) {
  const std::vector<std::string> labels = signature.allSigned().labels();
  return fmt::format("({}) -> {}", fmt::join(std::span(labels).first(labels.size() - 1), ", "), labels.back());
}

Stated statedFor(const Signature &spec) { return spec.isOfRows() ? Stated::Rows : Stated::Elements; }

Program readFormula(const std::string &text) {
  std::error_code unusable;
  try {
    return parseFormula(text, Author::User);
  } catch (const UserError &error) {
    if (std::filesystem::is_regular_file(text, unusable))
      throw UserError("--spec {}: a kernel's file must end in .mlir, and a formula is given as text", text);
    throw UserError("--spec: {}", error.what());
  }
}

/// Cells that have only their signature, one for each of these types.
std::vector<Cell> cellsInTypes(const Selection &selection, const std::vector<std::string> &types,
                               const Signature &like) {
  std::vector<Cell> cells;
  for (const Format &type : allFormats()) {
    if (!contains(selection.types, type.name) &&
        !(type.isFloat() && (contains(types, type.name) || contains(types, Selection::all))))
      continue;
    if (like.hasComplex() && !suitsComplex(type) && contains(selection.types, type.name))
      throw UserError("--type {}: the spec is complex, and its parts can be f16, bf16, f32 or f64", type.name);
    if (like.hasComplex() && !suitsComplex(type))
      continue;
    Cell &cell = cells.emplace_back(selection.common);
    cell.signature = like;
    std::ranges::replace(cell.signature.operands, like.operands[0], &type);
    if (like.result == like.operands[0])
      cell.signature.result = &type;
  }
  return cells;
}

std::vector<Cell> formulaCells(const Selection &selection, const std::vector<std::string> &types) {
  const Meaning &given = selection.common.meaning;
  if (given.reading)
    throw UserError("--reference says how a kernel is read, and a formula is always over the reals");
  const Program formula = readFormula(given.spec.text);
  const size_t arity = std::max<size_t>(operandsOf(formula), 1);
  Signature plain{std::vector(arity, &findFormat("f64")), formula.back().type};
  if (isOfRows(formula)) {
    if (!plain.result->isFloat())
      throw UserError("--spec: a formula of rows gives numbers, and this one gives truth values");
    plain.roles.assign(arity, RowRole::Row);
    plain.givesRow = givesRow(formula);
  }
  std::vector<Cell> cells = selection.common.namesKernel() ? cellsOfKernel(selection, statedFor(plain))
                                                           : cellsInTypes(selection, types, plain);
  for (Cell &cell : cells) {
    const UserKernel &kernel = cell.meaning.kernel.content;
    if (cell.signature.hasComplex())
      throw UserError("{}: the kernel is complex, and a formula is over the reals: give --op, or a spec in MLIR",
                      kernel.place);
    if (cell.namesKernel() && cells.size() > 1)
      throw UserError("{}: the kernel gives {} results, and a formula has one", kernel.place, cells.size());
    if (arity > cell.signature.arity())
      throw UserError("{}: the kernel has {}, and the formula uses {}", kernel.place,
                      counted(cell.signature.arity(), "operand"), "xyzw"[arity - 1]);
    if (plain.givesRow != cell.signature.givesRow)
      throw UserError("{}: the kernel gives {}, and the formula does not", kernel.place,
                      plain.givesRow ? "one value for a row" : "a row");
    // How the code reads its integers is under test.
    cell.signature.operands = cell.signature.allSigned().operands;
    cell.meaning.op = nameOfFormula(given.spec.text);
    cell.meaning.spec.program = formulaIn(cell.signature, formula);
  }
  return cells;
}

/// Over the reals, one float type stands for another.
bool fits(const Signature &spec, const Signature &code, Reading reading) {
  const auto serves = [&](const Format *own, const Format *other) {
    return own->name == other->name || (reading == Reading::Reals && own->isFloat() && other->isFloat());
  };
  const bool hasSameParts = spec.complexPlaces == code.complexPlaces && spec.givesComplex == code.givesComplex;
  const bool hasSameRows = spec.roles == code.roles && spec.givesRow == code.givesRow;
  return hasSameParts && hasSameRows && std::ranges::equal(spec.operands, code.operands, serves) &&
         serves(spec.result, code.result);
}

Cell judgedAgainst(const UserKernel &spec, Reading reading, Cell cell) {
  requireMeaning(spec, reading, "give the spec as a formula");
  if (!fits(spec.signature, cell.signature, reading))
    throw UserError("{}: the spec, read as {}, is {}, and the code is {}", spec.place, readingName(reading),
                    signatureText(spec.signature), signatureText(cell.signature));
  cell.signature = withSigns(spec.program, cell.signature.allSigned());
  // JAX calls every function `main`.
  const std::filesystem::path file = cell.meaning.spec.file().path;
  cell.meaning.op = "@" + (spec.name == "main" ? file.stem().string() : spec.name);
  cell.meaning.spec.program = spec.program;
  cell.meaning.spec.rows = spec.rows;
  cell.meaning.reading = reading;
  return cell;
}

std::vector<Cell> kernelSpecCells(const Selection &selection) {
  const Meaning &given = selection.common.meaning;
  const std::vector<UserKernel> specs = readKernels(given.spec.file(), {});
  const Reading reading = given.reading.value_or(given.derivative ? Reading::Reals : defaultReadingOf(specs));
  const std::vector<Cell> ofKernel =
      selection.common.namesKernel() ? cellsOfKernel(selection, statedFor(specs[0].signature)) : std::vector<Cell>();
  if (!ofKernel.empty() && ofKernel.size() != specs.size())
    throw UserError("{}: the spec gives {}, and the kernel gives {}", specs[0].place, counted(specs.size(), "result"),
                    ofKernel.size());
  Selection typed = selection;
  if (typed.types.empty())
    typed.types = {std::string(specs[0].signature.operands[0]->name)};
  std::vector<Cell> cells;
  for (size_t result = 0; result < specs.size(); ++result) {
    const UserKernel &spec = specs[result];
    for (const Cell &cell :
         ofKernel.empty() ? cellsInTypes(typed, typed.types, spec.signature) : std::vector{ofKernel[result]}) {
      cells.push_back(judgedAgainst(spec, reading, cell));
      cells.back().meaning.result = specs.size() > 1 ? std::to_string(result) : "";
    }
  }
  return cells;
}

} // namespace

std::vector<Cell> specCells(const Selection &selection, const std::vector<std::string> &types) {
  const bool isFormula = selection.common.meaning.spec.file().path.empty();
  std::vector<Cell> cells = isFormula ? formulaCells(selection, types) : kernelSpecCells(selection);
  const Cell &first = cells.at(0);
  // The page and the shell name the cell that they mean.
  if (!selection.ops.empty() && joined(selection.ops, ",") != first.meaning.op)
    throw UserError("--op and --spec each say what should come out: give one");
  const auto &constants = first.code.constants;
  const size_t operands = first.signature.wholeOperands().size();
  const bool fixesAll = !constants.empty() && (constants.rbegin()->first >= operands || constants.size() == operands);
  if (selection.ranges.size() > first.signature.arity() || fixesAll)
    throw UserError(
        "the spec has {}: --range is given once for each, and --constant counts them from 0 and must leave one free",
        counted(operands, "operand"));
  return cells;
}

void requireDerivative(const Cell &cell) {
  const Meaning &meaning = cell.meaning;
  if (meaning.isOwn())
    throw UserError("--derivative needs the function that the code is the derivative of: give --op or --spec");
  if (meaning.reading == Reading::Stepwise)
    throw UserError("a derivative is over the reals, so --derivative takes no --reference stepwise");
  if (meaning.to != nullptr)
    throw UserError("{} is a conversion, which has no derivative", meaning.op);
  meaningOf(cell);
}

} // namespace ulpscope
