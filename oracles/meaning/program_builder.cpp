#include "oracles/meaning/program_builder.h"

#include "oracles/ops/step_ops.h"

namespace ulpscope {
namespace {

using enum Step::Kind;

const Format &real() { return findFormat("f64"); }

} // namespace

size_t ProgramBuilder::add(const Step &step) {
  const auto [entry, isNew] = places.try_emplace(step, program.size());
  if (isNew)
    program.push_back(step);
  return entry->second;
}

size_t ProgramBuilder::add(Step step, std::vector<size_t> operands) {
  step.operands = std::move(operands);
  return add(step);
}

size_t ProgramBuilder::argument(size_t index) { return add({.kind = Argument, .type = &real(), .argument = index}); }

size_t ProgramBuilder::number(double value) {
  return add({.kind = Constant, .type = &real(), .constant = std::bit_cast<Bits>(value)});
}

size_t ProgramBuilder::truth(bool value) {
  return add({.kind = Constant, .type = &booleanFormat(), .constant = value ? 1U : 0U});
}

size_t ProgramBuilder::apply(std::string_view op, std::vector<size_t> operands) {
  const Op *row = stepOpNamed(op);
  ensure(row != nullptr && row->arity == operands.size(), "a step has a row, and that row's operands");
  return add({.op = row, .type = row->signature(real()).result}, std::move(operands));
}

size_t ProgramBuilder::compare(Predicate predicate, size_t a, size_t b) {
  return add({.kind = Comparison, .operands = {a, b}, .type = &booleanFormat(), .predicate = predicate});
}

size_t ProgramBuilder::select(size_t condition, size_t ifTrue, size_t ifFalse) {
  if (ifTrue == ifFalse)
    return ifTrue;
  if (program[condition].kind == Constant)
    return program[condition].constant != 0 ? ifTrue : ifFalse;
  return add({.kind = Selection, .operands = {condition, ifTrue, ifFalse}, .type = program[ifTrue].type});
}

bool ProgramBuilder::isNumber(size_t place, double value) const {
  const Step &step = program[place];
  return step.kind == Constant && step.literal.empty() && step.type->toDouble(step.constant) == value;
}

Program ProgramBuilder::finish(size_t result) const {
  std::vector<bool> isNeeded(result + 1);
  isNeeded[result] = true;
  for (size_t place = result + 1; place-- > 0;)
    for (const size_t operand : program[place].operands)
      isNeeded[operand] = isNeeded[operand] || isNeeded[place];
  Program kept;
  std::vector<size_t> newPlaces(result + 1);
  for (size_t place = 0; place <= result; ++place) {
    if (!isNeeded[place])
      continue;
    newPlaces[place] = kept.size();
    for (size_t &operand : kept.emplace_back(program[place]).operands)
      operand = newPlaces[operand];
  }
  kept.push_back({.kind = Copy, .operands = {kept.size() - 1}, .type = program[result].type});
  return kept;
}

} // namespace ulpscope
