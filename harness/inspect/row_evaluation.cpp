#include "harness/inspect/row_evaluation.h"

#include "harness/measure/row_sweep.h"

namespace ulpscope {
namespace {

/// It is about the first special mismatch, or else the element with the largest scaled error.
Evaluation evaluationOf(const RowErrors &errors) {
  const Format &format = *errors.format;
  const std::optional<WorstElement> scaled = errors.worstScaled(0);
  Evaluation answer{.verdict = {.skipped = true}, .undecided = !scaled};
  RowAnswer &row = answer.row;
  row.got.assign(errors.got.begin(), errors.got.end());
  row.element = scaled ? scaled->element : 0;
  if (scaled && scaled->figure.high >= 0)
    row.scaled = scaled->figure.high;
  for (size_t i = 0; i < errors.elements.size(); ++i) {
    const ElementError &error = errors.elements[i];
    answer.undecided |= error.undecided;
    row.want.push_back(error.skipped ? std::nullopt : std::optional(error.want));
    if (error.skipped)
      continue;
    Verdict &verdict = answer.verdict;
    verdict.skipped = false;
    if (const std::optional<Special> special = specialMismatch(format, errors.got[i], error.want);
        special && !verdict.special) {
      verdict.special = special;
      row.element = i;
    }
    if (error.ulp.high < 0)
      continue;
    verdict.ulp = std::max(verdict.ulp.value_or(0), error.ulp.high);
    verdict.steps = std::max(verdict.steps, stepsBetween(format, errors.got[i], error.want));
    verdict.wrong = verdict.steps != 0;
  }
  answer.verdict.skipped |= answer.undecided;
  answer.got = errors.got[row.element];
  answer.verdict.want = errors.elements[row.element].want;
  return answer;
}

} // namespace

Evaluation evaluateRow(const Cell &cell, const RowValues &row, Workspace &workspace) {
  const Compiled code = workspace.compiled(cell);
  Kernel &kernel = code.require();
  std::vector<std::vector<Bits>> results = resultsInEveryRow(kernel, cell.signature, row, workspace.activity);
  results.erase(std::ranges::unique(results).begin(), results.end());
  RowReference reference(cell, OracleMode::Mpfr, workspace.activity);
  reference.load({&row, 1});
  std::vector<Evaluation> answers;
  answers.reserve(results.size());
  for (const std::vector<Bits> &got : results)
    answers.push_back(evaluationOf(reference.exactErrors(0, got)));
  Evaluation worst = std::ranges::max(answers, {}, [](const Evaluation &answer) {
    return std::pair(answer.verdict.special.has_value(), answer.row.scaled);
  });
  worst.cell = cell;
  worst.outcome = code.outcome;
  return worst;
}

} // namespace ulpscope
