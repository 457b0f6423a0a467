#include "core/error.h"
#include "harness/cli/output.h"
#include "harness/cli/questions.h"

namespace ulpscope {
namespace {

int perform(const Arguments &arguments) {
  const Question question(arguments, arguments.positional, {"llvm"});
  Workbench workbench(arguments.pool());
  const Json answer = workbench.explain(question.oneCell(workbench), question.values);
  if (answer["status"] == "unsupported" || answer["status"] == "unavailable")
    throw UserError("{}choose another with --lowering", explanationText(answer));
  writeOutputs(arguments,
               {{"", [&] { return explanationText(answer); }}, {"json", [&] { return jsonText(answer, 1) + "\n"; }}});
  return 0;
}

} // namespace

Command explainCommand() {
  return {"explain",
          "OP VALUE...",
          "Follow a CPU lowering (llvm by default) step by step, and name the cause of its error",
          "ulpscope explain sinh 11.5 --type f16 --lowering expand",
          questionFlags() + outputFlags({"json"}),
          1,
          4,
          perform};
}

} // namespace ulpscope
