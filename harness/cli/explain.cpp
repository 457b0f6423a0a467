#include "core/error.h"
#include "drivers/lowerings.h"
#include "harness/cli/output.h"
#include "harness/cli/questions.h"
#include "reports/views/answer_report.h"

namespace ulpscope {
namespace {

int perform(const Arguments &arguments) {
  const Request request = readRequest(arguments);
  const Question question(request.selection, arguments.positional, {plainestLowering().name});
  Workbench workbench(request.pool);
  const Explanation answer = workbench.explain(question.oneCell(workbench), question.values);
  const Status status = answer.evaluation.outcome.status;
  if (status == Status::Unsupported || status == Status::Unavailable)
    throw UserError("{}choose another with --lowering", explanationText(answer));
  // Of an op with several results, the one that is furthest off comes last.
  std::string text;
  Json json = answerJson(answer);
  for (const Cell &cell : question.cells) {
    if (cell == answer.evaluation.cell || cell.part() == Part::Norm)
      continue;
    const Explanation other = workbench.explain(cell, question.values);
    text += explanationText(other) + "\n";
    json["other_results"].push_back(answerJson(other));
  }
  writeOutputs(arguments, {{"", [&] { return text + explanationText(answer); }},
                           {"json", [&] { return jsonText(json, 1) + "\n"; }}});
  return 0;
}

} // namespace

Command explainCommand() {
  return {.name = "explain",
          .usage = "OP VALUE...",
          .summary = "Follow a lowering (llvm by default) step by step, and name the cause of its error",
          .example = "ulpscope explain sinh 11.5 --type f16 --lowering expand",
          .flags = questionFlags() + outputFlags({"json"}),

          .mostWords = 1 + maxOperands,
          .perform = perform};
}

} // namespace ulpscope
