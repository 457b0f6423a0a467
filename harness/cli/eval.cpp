#include "core/limits.h"
#include "corpus/rows/row_source.h"
#include "harness/cli/output.h"
#include "harness/cli/questions.h"
#include "reports/views/answer_report.h"

namespace ulpscope {
namespace {

void requireLength(const Cell &cell, const std::vector<std::string> &values, const std::vector<uint64_t> &lengths) {
  if (lengths.empty())
    return;
  if (!cell.signature.isOfRows())
    throw UserError("--length is for a function of rows, and {} is none", cell.meaning.op);
  const size_t length = RowSource(cell).valuesIn(values)[cell.signature.leadOperand()].size();
  if (lengths != std::vector<uint64_t>{length})
    throw UserError("--length {}: the row has a length of {}", fmt::join(lengths, ","), length);
}

int perform(const Arguments &arguments) {
  const Request request = readRequest(arguments);
  const Question question(request.selection, arguments.positional);
  for (const Cell &cell : question.cells)
    requireLength(cell, question.values, request.inputs.lengths);
  Workbench workbench(request.pool);
  const std::vector<Evaluation> answers = workbench.evaluate(question.cells, question.values);
  Json results = Json::array();
  std::string listings;
  std::vector<std::pair<Cell, Outcome>> outcomes;
  for (const Evaluation &answer : answers) {
    outcomes.emplace_back(answer.cell, answer.outcome);
    results.push_back(answerJson(answer));
    if (!arguments.isOn("show-ir") || answer.outcome.status == Status::Unsupported)
      continue;
    const Listing listing = workbench.lowered(answer.cell);
    results.back()["ir"] = nullIfEmpty(listing.ir);
    listings += listingText(listing) + "\n";
  }
  writeOutputs(arguments,
               {{"", [&] { return listings + evaluationText(answers); }},
                {"json", [&] { return jsonText({{"format", answerFormat}, {"results", results}}, 1) + "\n"; }}});
  requireAvailable(request.selection, outcomes);
  return 0;
}

} // namespace

Command evalCommand() {
  return {.name = "eval",
          .usage = "OP VALUE...",
          .summary = "Show every lowering's answer for one input",
          .example = "ulpscope eval expm1 0x1p-30",
          .flags = questionFlags() + Flags{{"length", "N", "the length that a row must have"}} +
                   Flags{{"show-ir", "", "also show each lowered kernel; for the device cuda, its PTX"}} +
                   outputFlags({"json"}),

          .mostWords = 1 + limits::rowLength,
          .perform = perform};
}

} // namespace ulpscope
