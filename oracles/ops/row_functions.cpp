#include "oracles/ops/row_functions.h"

namespace ulpscope {
namespace {

using enum Op::Shape;

// clang-format off
std::vector<Op> rows() {
  return {
    {.name = "sum", .shape = RowToNumber, .definition = "the sum of the row", .reducesBy = "addf"},
    {.name = "mean", .shape = RowToNumber, .definition = "sum(x) / n", .formula = "sum(x) / length(x)"},
    {.name = "variance", .shape = RowToNumber, .definition = "mean((x - mean(x))**2)",
     .formula = "mean((x - mean(x))**2)"},
    {.name = "dot", .arity = 2, .shape = RowToNumber, .definition = "sum(x * y)", .formula = "sum(x * y)"},
    {.name = "max", .shape = RowToNumber, .definition = "the largest value; NaN if any is", .reducesBy = "maximumf"},
    {.name = "min", .shape = RowToNumber, .definition = "the least value; NaN if any is", .reducesBy = "minimumf"},
    {.name = "logsumexp", .shape = RowToNumber, .definition = "log(sum(exp(x)))",
     .formula = "where(isinf(max(x)), max(x), max(x) + log(sum(exp(x - max(x)))))"},
    {.name = "softmax", .shape = RowToRow, .definition = "exp(x) / sum(exp(x))",
     .formula = "exp(x - max(x)) / sum(exp(x - max(x)))"},
    {.name = "log_softmax", .shape = RowToRow, .definition = "x - logsumexp(x)",
     .formula = "x - max(x) - log(sum(exp(x - max(x))))"},
    {.name = "rms_norm", .shape = RowToRow, .definition = "x / sqrt(mean(x**2) + epsilon)",
     .formula = "x / sqrt(mean(x**2) + epsilon(x))", .mostWeights = 1},
    {.name = "layer_norm", .shape = RowToRow, .definition = "(x - mean(x)) / sqrt(variance(x) + epsilon)",
     .formula = "(x - mean(x)) / sqrt(variance(x) + epsilon(x))", .mostWeights = 2},
  };
}
// clang-format on

} // namespace

const std::vector<Op> &rowFunctions() {
  static const std::vector<Op> all = [] {
    std::vector<Op> functions = rows();
    for (Op &function : functions)
      function.dialect.clear();
    return functions;
  }();
  return all;
}

std::vector<Op> rowSteps() {
  return {{.name = "length", .dialect = "", .shape = RowToNumber},
          {.name = "epsilon", .dialect = "", .shape = RowToNumber}};
}

} // namespace ulpscope
