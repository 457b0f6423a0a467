// A gate of one cell whose kernel is a function, with no compiler and no store.
#pragma once

#include "harness/gate/budget_revision.h"
#include "tests/fake_kernel.h"

namespace ulpscope {

/// What a sweep gives the gate.
struct FakeRun {
  Run run{.complete = true};
  std::vector<Judgement> judgements;

  void add(const Result &result, const Judgement &judgement = {}) {
    run.results.push_back(result);
    judgements.push_back(judgement);
    ++run.planned;
  }
};

struct FakeCell {
  Cell cell;
  InputRequest request;

  explicit FakeCell(const std::string &op, const std::string &type = "f16", InputRequest request = {})
      : cell(cellOf(op, type)), request(std::move(request)) {}

  const Op &op() const { return findOp(cell.meaning.op); }
  const Format &type() const { return *cell.signature.operands[0]; }

  void measureInto(FakeRun &fake, const Gate &gate, const FakeKernel::Function &function) const {
    FakeKernel kernel(op(), type(), function);
    Reference reference(op(), type());
    const InputSet inputs(op(), type(), request);
    Sweep sweep(reference, {{.kernel = &kernel, .rules = gate.rulesFor(cell, {})}});
    sweep.run(inputs, 0, inputs.size());
    const Coverage coverage{.kind = inputs.coverage(), .inputSet = inputs.identity()};
    fake.add({.cell = cell, .coverage = coverage, .tally = sweep.tally(0)}, sweep.judgement(0));
  }

  FakeRun measure(const Gate &gate, const FakeKernel::Function &function) const {
    FakeRun fake;
    measureInto(fake, gate, function);
    return fake;
  }

  SurveyedCell survey(const Gate &gate, const FakeKernel::Function &function) const {
    FakeKernel kernel(op(), type(), function);
    Reference reference(op(), type());
    const InputSet inputs(op(), type(), request);
    Sweep sweep(reference, {{.kernel = &kernel, .rules = gate.budgets.rulesFor(cell)}}, {}, Sweep::Purpose::Survey);
    sweep.run(inputs, 0, inputs.size());
    return {.cell = cell,
            .survey = sweep.survey(0),
            .isComplete = true,

            .gateInputs = {{.kind = inputs.coverage()}, request.samples}};
  }
};

inline Gate gateWith(const std::string &budgets, const std::string &contract = "") {
  return Gate({.contract = contract, .budgetsPath = "b.toml", .budgetsText = budgets});
}

inline Bits rightResult(const Input & /*input*/, Bits want) { return want; }

} // namespace ulpscope
