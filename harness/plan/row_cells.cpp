#include "harness/plan/row_cells.h"

#include "core/text.h"
#include "oracles/meaning/row_meaning.h"

#include <ranges>

namespace ulpscope {
namespace {

size_t countOf(const Signature &signature, RowRole role) { return std::ranges::count(signature.roles, role); }

bool hasTypesOfKernel(const Cell &cell) { return cell.namesKernel() || cell.meaning.spec.rows.exists(); }

/// Outside code gets as many as the flags give.
void addWeights(Cell &cell) {
  Signature &signature = cell.signature;
  std::vector<std::string> &weights = cell.meaning.rows.weights;
  if (cell.meaning.hasRow()) {
    const size_t most = findOp(cell.meaning.op).mostWeights;
    weights.resize(std::min(weights.size(), most));
    signature.operands.insert(signature.operands.end(), weights.size(), signature.operands[0]);
    signature.roles.insert(signature.roles.end(), weights.size(), RowRole::Weights);
  } else if (weights.size() < signature.arity()) {
    std::fill_n(signature.roles.rbegin(), weights.size(), RowRole::Weights);
  }
}

/// In a kernel of one row, weights have the shape of that row.
void takeLastRowsAsWeights(Cell &cell) {
  RowFunction &function = cell.kernelFile().content.rows;
  if (!function.exists() || function.ports[function.lead].shape.size() != 1)
    return;
  for (Port &port : function.ports | std::views::reverse) {
    const bool lacksWeights = countOf(cell.signature, RowRole::Weights) < cell.meaning.rows.weights.size();
    if (lacksWeights && port.operand && port.role == RowRole::Row && &port != &function.ports[function.lead])
      cell.signature.roles[*port.operand] = port.role = RowRole::Weights;
  }
}

/// Returns whether one has taken the epsilon.
bool giveScalars(Cell &cell) {
  const std::vector<RowRole> &roles = cell.signature.roles;
  std::map<size_t, std::string> &constants = cell.code.constants;
  for (const auto &[operand, value] : constants)
    if (operand >= roles.size() || roles[operand] != RowRole::Scalar)
      throw UserError("--constant {}={}: of a function of rows, only an operand that is a scalar can be one", operand,
                      value);
  const std::string &epsilon = cell.meaning.rows.epsilon;
  const bool isOnlyScalar = countOf(cell.signature, RowRole::Scalar) == 1;
  bool hasEpsilon = false;
  for (size_t operand = 0; operand < roles.size(); ++operand) {
    if (roles[operand] != RowRole::Scalar)
      continue;
    if (!constants.contains(operand) && (epsilon.empty() || !isOnlyScalar))
      throw UserError("operand {0} is a scalar: give its value with --constant {0}=VALUE, or with --epsilon", operand);
    hasEpsilon |= constants.try_emplace(operand, epsilon).first->second == epsilon;
  }
  return hasEpsilon;
}

void requirePlainCode(const Cell &cell, const Selection &selection) {
  const Code &code = cell.code;
  const auto require = [&](bool holds, const char *flag) {
    if (!holds)
      throw UserError("{} is a function of rows, which takes no {}", cell.meaning.op, flag);
  };
  require(!cell.meaning.derivative, "--derivative");
  require(selection.roundings.empty(), "--rounding");
  require(cell.meaning.reading != Reading::Stepwise, "--reference stepwise");
  require(code.vector.empty(), "--vector");
  require(!code.is<Code::Results>(), "--results");
  require(code.as<Code::Command>().batch == 0, "--batch");
}

void fit(Cell &cell, const Selection &selection) {
  requirePlainCode(cell, selection);
  RowOptions &options = cell.meaning.rows;
  if (!options.files.empty() && !selection.inputFiles.empty())
    throw UserError("--rows and --inputs-file each give the rows: give one");
  if (options.files.empty())
    options.files = selection.inputFiles;
  if (hasTypesOfKernel(cell))
    takeLastRowsAsWeights(cell);
  else
    addWeights(cell);
  const size_t weights = countOf(cell.signature, RowRole::Weights);
  if (!options.weights.empty() && options.weights.size() != weights)
    throw UserError("--weights is given {}, and {} has {} that can be weights", counted(options.weights.size(), "time"),
                    cell.meaning.op, counted(weights, "operand"));
  const size_t rows = countOf(cell.signature, RowRole::Row);
  if (!options.files.empty() && options.files.size() != rows)
    throw UserError("{} takes {}, so give a file for each", cell.meaning.op, counted(rows, "row"));
  const Program formula = rowFormulaOf(cell);
  if (!giveScalars(cell) && (formula.empty() || !usesEpsilon(formula)))
    options.epsilon.clear();
}

} // namespace

void requireFitsRowFunction(const UserKernel &kernel, const Op &op) {
  const Signature &signature = kernel.signature;
  const size_t rows = countOf(signature, RowRole::Row);
  const size_t scalars = countOf(signature, RowRole::Scalar);
  const bool takesEpsilon = op.mostWeights != 0;
  const bool hasOperands = rows >= op.arity && signature.arity() - scalars <= op.arity + op.mostWeights &&
                           scalars <= (takesEpsilon ? 1U : 0U);
  const std::vector<std::string> labels = signature.labels();
  if (!hasOperands || signature.givesRow != (op.shape == Op::Shape::RowToRow))
    throw UserError("{}: the kernel is ({}) -> {}, and {} takes {}{} and gives {}", kernel.place,
                    fmt::join(std::span(labels).first(signature.arity()), ", "), labels.back(), op.name,
                    counted(op.arity, "row"), takesEpsilon ? ", any weights and any epsilon," : "",
                    op.shape == Op::Shape::RowToRow ? "a row" : "one value");
}

std::vector<Cell> fittingRowFlags(std::vector<Cell> subjects, const Selection &selection) {
  for (Cell &cell : subjects) {
    if (cell.signature.isOfRows())
      fit(cell, selection);
    else
      cell.meaning.rows = {};
  }
  const RowOptions &given = selection.common.meaning.rows;
  const auto require = [&](auto RowOptions::*option, const char *complaint) {
    const auto keepsIt = [&](const Cell &cell) { return cell.meaning.rows.*option == given.*option; };
    if (!(given.*option).empty() && !subjects.empty() && !selection.isPart && std::ranges::none_of(subjects, keepsIt))
      throw UserError("{}", complaint);
  };
  require(&RowOptions::epsilon,
          "--epsilon is for --op rms_norm or layer_norm, or for a kernel's one scalar; none is selected");
  require(&RowOptions::weights,
          "--weights gives those of rms_norm, and then the bias of layer_norm; nothing that is selected takes so many");
  require(&RowOptions::files, "--rows is for a function of rows, and none is selected");
  return subjects;
}

} // namespace ulpscope
