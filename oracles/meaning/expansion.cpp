#include "oracles/meaning/expansion.h"

#include "oracles/meaning/formula.h"
#include "oracles/meaning/walker.h"
#include "oracles/ops/ops.h"

namespace ulpscope {
namespace {

/// The kind of value: a place in the new program.
struct Copier {
  using Value = size_t;
  using X = const StepOn<Value> &;

  Value argument(X x) const { return arguments.empty() ? steps.add(x.step()) : arguments.at(x.step().argument); }
  Value constant(X x) const { return steps.add(x.step()); }
  static Value copy(X x) { return x[0]; }
  Value compare(X x) const { return operate(x); }
  Value select(X x) const { return operate(x); }

  Value operate(X x) const {
    std::vector<size_t> operands(x.size());
    for (size_t i = 0; i < x.size(); ++i)
      operands[i] = x[i];
    return addExpanded(steps, x.step(), operands);
  }

  ProgramBuilder &steps;
  const std::vector<size_t> &arguments;
};

} // namespace

size_t addExpanded(ProgramBuilder &steps, const Step &step, const std::vector<size_t> &operands) {
  if (step.op == nullptr || step.op->formula.empty())
    return steps.add(step, operands);
  return addExpanded(steps, parseFormula(step.op->formula), operands);
}

size_t addExpanded(ProgramBuilder &steps, const Program &program, const std::vector<size_t> &arguments) {
  Copier kind{steps, arguments};
  std::vector<size_t> places;
  return walk(program, kind, places);
}

Program expanded(const Program &program) {
  ProgramBuilder steps;
  return steps.finish(addExpanded(steps, program));
}

} // namespace ulpscope
