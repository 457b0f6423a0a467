// Puts a loop program together, beside the steps that it reads.
#pragma once

#include "core/error.h"
#include "core/loop_program.h"
#include "drivers/kernels/step_reader.h"
#include "oracles/ops/step_ops.h"

#include <map>

namespace ulpscope {

/// Each function that gives a number gives the register that holds its value.
class LoopWriter : public StepReader {
public:
  using Kind = Instruction::Kind;

  static const Format &indexType() { return findFormat("index"); }

  /// For instructions to fill.
  size_t fresh(const Format &type) { return append({.kind = Step::Kind::Argument, .type = &type}, {}); }
  size_t constant(const Format &type, Bits bits) {
    return append({.kind = Step::Kind::Constant, .type = &type, .constant = bits & type.mask()}, {});
  }
  size_t index(int64_t value) { return constant(indexType(), value); }

  /// For an op whose result has the type of its operands.
  size_t apply(std::string_view op, const Places &operands) {
    return append({.op = stepOpNamed(op), .type = program[operands[0]].type}, operands);
  }
  /// Of signed integers.
  size_t compare(Predicate predicate, size_t a, size_t b) {
    return append({.kind = Step::Kind::Comparison,
                   .type = &booleanFormat(),
                   .predicate = predicate,
                   .signedness = Signedness::Signed},
                  {a, b});
  }
  size_t select(size_t condition, size_t ifTrue, size_t ifFalse) {
    return append({.kind = Step::Kind::Selection, .type = program[ifTrue].type}, {condition, ifTrue, ifFalse});
  }

  /// The number that the next instruction will have, after those for the steps that have been added.
  size_t here() {
    for (; computed < program.size(); ++computed)
      if (!program[computed].operands.empty())
        code.push_back({.to = {computed}, .number = variant, .place = place});
    return code.size();
  }

  /// Returns its number.
  size_t emit(Kind kind, Places from, Places to = {}, size_t number = 0) {
    const size_t own = here();
    code.push_back({kind, std::move(from), std::move(to), number, place});
    return own;
  }

  /// What `write` adds is done only if the condition holds.
  template <typename Write> void onlyIf(size_t condition, Write write) {
    const size_t jump = emit(Kind::JumpUnless, {condition});
    write();
    const size_t end = here();
    code[jump].number = end;
  }

  std::vector<Instruction> code;
  // Of the op that is being read.
  size_t place = 0;
  size_t variant = 0;

private:
  size_t computed = 0;
};

} // namespace ulpscope
