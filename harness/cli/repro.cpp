#include "core/text.h"
#include "harness/cli/output.h"
#include "harness/cli/questions.h"

#include <iostream>

namespace ulpscope {
namespace {

int perform(const Arguments &arguments) {
  checkOutputs(arguments);
  const Question question(arguments, arguments.positional, {"llvm"});
  Workbench workbench(arguments.pool());
  const Cell &cell = question.oneCell(workbench);
  const Json answer =
      workbench.reproduce(cell, {inputFor(cell, question.values)}, 0, arguments.optionalAmount("max-ulp"));
  writeText(arguments.text("output", "-"), answer["text"].get<std::string>());
  if (!answer["fails"])
    std::cerr << "The result is right at this input, so the test passes today.\n";
  return 0;
}

} // namespace

Command reproCommand() {
  return {"repro",
          "OP VALUE...",
          "Write a lit test that needs only stock tools, and fails while the fault exists",
          "ulpscope repro ceil -0.25 --lowering expand -o ceil.mlir",
          questionFlags() +
              Flags{{"max-ulp", "N", "let a result this close pass; by default only the correctly rounded one does"},
                    {"output", "FILE", "also -o; by default standard output"}},
          1,
          4,
          perform};
}

} // namespace ulpscope
