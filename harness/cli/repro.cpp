#include "core/text.h"
#include "drivers/lowerings.h"
#include "harness/cli/output.h"
#include "harness/cli/questions.h"

#include <iostream>

namespace ulpscope {
namespace {

int perform(const Arguments &arguments) {
  checkOutputs(arguments);
  const Request request = readRequest(arguments);
  const Question question(request.selection, arguments.positional, {plainestLowering().name});
  Workbench workbench(request.pool);
  const Cell &cell = question.oneCell(workbench);
  const Reproducer answer =
      workbench.reproduce(cell, {inputFor(cell, question.values)}, 0, arguments.optionalAmount("max-ulp"));
  writeText(arguments.text("output", "-"), answer.text);
  if (cell.part() == Part::Norm)
    std::cerr << "The test checks only the part that is further off, in that part's own ulp.\n";
  if (!answer.checks)
    std::cerr << "Stock tools cannot run this as it was observed, so the test checks nothing about the result.\n";
  else if (!answer.fails)
    std::cerr << "The result is right at this input, so the test passes today.\n";
  return 0;
}

} // namespace

Command reproCommand() {
  return {.name = "repro",
          .usage = "OP VALUE...",
          .summary = "Write a lit test that needs only stock tools, and fails while the fault exists",
          .example = "ulpscope repro ceil -0.25 --lowering expand -o ceil.mlir",
          .flags =
              questionFlags() +
              Flags{{"max-ulp", "N", "let a result this close pass; by default only the correctly rounded one does"},
                    {"output", "FILE", "also -o; by default standard output"}},

          .mostWords = 1 + maxOperands,
          .perform = perform};
}

} // namespace ulpscope
