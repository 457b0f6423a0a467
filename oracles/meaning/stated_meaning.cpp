#include "oracles/meaning/stated_meaning.h"

#include "core/text.h"
#include "oracles/meaning/derivative.h"
#include "oracles/meaning/expansion.h"
#include "oracles/meaning/real_meaning.h"

namespace ulpscope {
namespace {

using enum Step::Kind;

/// Whether each value that the last step can have is a whole number, or no number at all.
bool isWhole(const Program &program, const Signature &signature) {
  std::vector<bool> areWhole;
  for (const Step &step : program) {
    const auto isWholeAt = [&](size_t place) { return areWhole[place]; };
    const double constant = step.type->toDouble(step.constant);
    bool whole = std::ranges::all_of(step.operands, isWholeAt);
    if (step.kind == Argument)
      whole = !signature.operands.at(step.argument)->isFloat();
    else if (step.kind == Constant)
      whole = step.literal.empty() ? constant == std::trunc(constant)
                                   : step.literal.find_first_not_of("0123456789") == std::string::npos;
    else if (step.op != nullptr)
      whole = step.op->trait == Op::Trait::Rounding || (whole && step.op->keepsWhole());
    areWhole.push_back(whole || step.type->isBoolean());
  }
  return areWhole.back();
}

/// An integer of MLIR has no sign, so 200 and -56 both name bits of an i8, whichever way the code makes them.
size_t addCast(ProgramBuilder &steps, size_t whole, const Format &type) {
  const size_t isNegative = steps.compare(Predicate::Below, whole, steps.number(0));
  const size_t withSign = steps.add({.op = &findOp("fptosi"), .type = &signedFormat(type)}, {whole});
  const size_t withoutSign = steps.add({.op = &findOp("fptoui"), .type = &signedFormat(type)}, {whole});
  return steps.select(isNegative, withSign, withoutSign);
}

/// Those of its named functions, and the numbers that it compares with.
std::vector<double> hardPlacesOf(const Program &program) {
  constexpr size_t mostPlaces = 24;
  std::vector<double> places;
  for (const Step &step : program) {
    if (step.op != nullptr)
      std::ranges::copy(step.op->hardPlaces, std::back_inserter(places));
    const bool chooses = step.kind == Comparison || (step.op != nullptr && !step.op->pieces.empty());
    for (size_t operand : chooses ? step.operands : std::vector<size_t>()) {
      // Edge cases have both signs, so -3 and abs(3) serve as 3.
      while (program[operand].operands.size() == 1)
        operand = program[operand].operands[0];
      if (const Step &source = program[operand]; source.kind == Constant && source.type->isFloat())
        places.push_back(source.type->toDouble(source.constant));
    }
  }
  places.resize(std::min(places.size(), mostPlaces));
  return places;
}

/// Outside it the value is NaN, which brackets cannot say.
void addDomain(Interval domain, Op &meaning) {
  if (!meaning.estimate)
    return;
  meaning.estimate = [domain, last = meaning.arity - 1, inside = meaning.estimate](const OperandSlices &x, size_t count,
                                                                                   Estimates &out) {
    inside(x, count, out);
    for (size_t i = 0; i < count; ++i)
      if (x[last][i] < domain.low || x[last][i] > domain.high)
        out.set(i, Estimate::exactly(NAN));
  };
}

/// Gives the meaning the hard inputs of the program. Returns the program's row, if it is one op.
const Op *describe(const Program &program, const Signature &signature, Op &meaning) {
  meaning.arity = signature.arity();
  meaning.hardPlaces = hardPlacesOf(program);
  meaning.hasEitherZero = true;
  const Step *only = onlyStepOf(program);
  if (only == nullptr || only->op->arity != signature.arity())
    return nullptr;
  meaning.domain = only->op->domain;
  if (only->op->signature(*signature.operands[0]) == signature) {
    meaning.trait = only->op->trait;
    meaning.undefined = only->op->undefined;
  }
  return only->op;
}

} // namespace

Program programOf(const Op &op) {
  ProgramBuilder steps;
  std::vector<size_t> operands(op.arity);
  for (size_t i = 0; i < op.arity; ++i)
    operands[i] = steps.argument(i);
  return steps.finish(steps.add({.op = &op, .type = op.signature(findFormat("f64")).result}, operands));
}

Program formulaIn(const Signature &signature, const Program &formula) {
  const Format &result = *signature.result;
  const bool isTruth = formula.back().type->isBoolean();
  if (result.isBoolean() && !isTruth)
    throw UserError("the result is a truth value, and the formula is a number: compare it with something");
  if (result.isBoolean() || (result.isFloat() && !isTruth))
    return formula;
  if (!result.isFloat() && !isWhole(expanded(formula), signature))
    throw UserError(
        "the result is {}, and the formula's value may not be whole: round it with roundeven, floor or trunc",
        result.label());
  ProgramBuilder steps;
  size_t value = addExpanded(steps, formula);
  if (isTruth)
    value = steps.select(value, steps.number(1), steps.number(0));
  if (!result.isFloat())
    value = addCast(steps, value, result);
  return steps.finish(value);
}

Op statedMeaning(const Program &program, const Signature &signature, Rounding rounding) {
  Op meaning = meaningOverReals(expanded(program), signature, rounding);
  const Op *row = describe(program, signature, meaning);
  if (row == nullptr)
    return meaning;
  meaning.hasEitherZero = row->isNamedFunction() && !row->fixesSignOfZero;
  meaning.passesNaN = row->isNamedFunction();
  if (row->domain)
    addDomain(*row->domain, meaning);
  return meaning;
}

Op derivativeMeaning(const Program &program, size_t operand, const Signature &signature, Rounding rounding) {
  if (operand >= signature.arity())
    throw UserError("--derivative {}: there {} {}, counted from 0", operand, signature.arity() == 1 ? "is" : "are",
                    counted(signature.arity(), "operand"));
  if (!signature.operands[operand]->isFloat() || !signature.result->isFloat())
    throw UserError("--derivative {}: that operand and the result must be floats", operand);
  const auto from = [&](Approach approach) {
    return meaningOverReals(derivativeOf(program, operand, approach), signature, rounding);
  };
  Op meaning = from(Approach::Both);
  meaning.exactFromAbove = from(Approach::FromAbove).exact;
  meaning.exactFromBelow = from(Approach::FromBelow).exact;
  describe(program, signature, meaning);
  return meaning;
}

} // namespace ulpscope
