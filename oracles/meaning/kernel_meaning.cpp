#include "oracles/meaning/kernel_meaning.h"

#include "core/error.h"
#include "oracles/meaning/complex_meaning.h"
#include "oracles/meaning/derivative.h"
#include "oracles/meaning/expansion.h"
#include "oracles/meaning/program_curve.h"
#include "oracles/meaning/real_meaning.h"
#include "oracles/meaning/stated_meaning.h"
#include "oracles/meaning/step_interpreter.h"
#include "oracles/meaning/stepwise_meaning.h"
#include "oracles/reference/complex_reference.h"

#include <algorithm>

namespace ulpscope {
namespace {

bool isLostOverReals(const Step &step) { return step.op != nullptr && step.op->readsEncoding; }

bool narrowsBelow(const Step &step, const Format &result) {
  if (step.op == nullptr || !step.op->takesRoundingMode)
    return false;
  return step.type->width < result.width || step.type->precision < result.precision;
}

/// What the steps leave open does not depend on the reading, since the code that runs takes them one by one.
void addFreedoms(const Program &program, Op &meaning) {
  const auto steps = std::make_shared<StepInterpreter>(program, OracleMode::Mpfr);
  if (steps->leavesSignsOpen())
    meaning.hasEitherSign = [steps](const Signature &, const Input &input) { return steps->hasEitherSign(input); };
  const auto rulesOut = [](const Step &step) { return step.promises.noNaN || step.promises.noInfinity; };
  if (std::ranges::any_of(program, rulesOut))
    meaning.isRuledOut = [steps](const Input &input) { return steps->valueFor(input).breaksPromise; };
}

const Program &stepsOf(const Meaning &meaning) {
  return meaning.isOwn() ? meaning.kernel.content.program : meaning.spec.program;
}

Rounding roundingOf(const Meaning &meaning) {
  const bool followsSteps = meaning.reading == Reading::Reals && !meaning.derivative;
  return meaning.rounding.value_or(followsSteps ? finalRoundingOf(stepsOf(meaning)) : Rounding::NearestEven);
}

/// Over the reals, a spec that was written for one float type serves any other.
bool hasOwnTypes(const Program &program, const Signature &signature) {
  const auto differs = [&](const Step &step) {
    return step.kind == Step::Kind::Argument && step.type->name != signature.operands.at(step.argument)->name;
  };
  return program.back().type->name == signature.result->name && std::ranges::none_of(program, differs);
}

/// Over the reals, a part of a complex op is its formula.
Program withComplexOpsExpanded(const Program &program) {
  const auto isComplex = [](const Step &step) { return step.op != nullptr && !step.op->formula.empty(); };
  return std::ranges::any_of(program, isComplex) ? expanded(program) : program;
}

/// Beside an infinity, the sign of a zero may follow from that of a part such as sin(π), which has none.
bool chainsComplexOps(const Program &program) {
  const auto isComplex = [&](size_t place) {
    return program[place].op != nullptr && !program[place].op->formula.empty();
  };
  const auto takesComputed = [&](const Step &step) {
    return step.op != nullptr && step.op->absorbsNaN && std::ranges::any_of(step.operands, isComplex);
  };
  return std::ranges::any_of(program, takesComputed);
}

Op meaningOfSteps(const Cell &cell) {
  const Program &program = stepsOf(cell.meaning);
  const bool isStepwise = cell.meaning.reading == Reading::Stepwise;
  Op meaning = isStepwise ? stepwiseMeaning(program, cell.signature)
                          : meaningOverReals(withComplexOpsExpanded(program), cell.signature, roundingOf(cell.meaning));
  meaning.arity = cell.signature.arity();
  if (!isStepwise && cell.meaning.isOwn())
    addPoisonOfSteps(program, cell.signature, meaning);
  if (hasOwnTypes(program, cell.signature))
    addFreedoms(program, meaning);
  else
    meaning.hasEitherZero = StepInterpreter(program, OracleMode::Mpfr).leavesSignsOpen();
  meaning.hasEitherZero |= !isStepwise && chainsComplexOps(program);
  return meaning;
}

/// Poison in a spec is no fault of the code under test: the spec leaves that input open.
template <typename Function> void excusePoison(Function &function) {
  if (!function)
    return;
  function = [own = function](auto &&...arguments) {
    try {
      return own(arguments...);
    } catch (const Poison &) {
      throw NoAnswer();
    }
  };
}

/// An integer division traps where it has no answer.
void addTraps(const Cell &cell, Op &meaning) {
  const auto divides = [](const Step &step) { return step.op != nullptr && step.op->role == Op::Role::Division; };
  const bool isOfIntegers = std::ranges::none_of(cell.signature.operands, &Format::isFloat);
  if (std::ranges::none_of(stepsOf(cell.meaning), divides) && (cell.meaning.isOwn() || !isOfIntegers))
    return;
  const auto reference = std::make_shared<Reference>(meaning, cell.signature);
  meaning.mayTrap = [reference](const Input &input) {
    const Expected expected = reference->expect(input);
    return expected.skipped && !expected.undecided && !expected.isKink;
  };
}

/// Whether the step can make a number of a NaN, as a power does of NaN to the power 0, or 1 to the power NaN.
bool mayAbsorbNaN(const Program &program, const Step &step) {
  if (step.op != nullptr && step.op->absorbsNaN)
    return true;
  if (step.op == nullptr || !step.op->isDefinedWhereRegular)
    return false;
  const auto mayBe = [&](size_t operand, double value) {
    const Step &source = program[step.operands[operand]];
    return source.kind != Step::Kind::Constant || source.type->toDouble(source.constant) == value;
  };
  return mayBe(0, 1) && mayBe(1, 0);
}

/// Libraries differ on whether a step does that to a signalling NaN, and the reals know only one kind.
void excuseSignallingNaNs(const Program &program, const Signature &signature, Op &meaning) {
  if (std::ranges::none_of(program, std::bind_front(mayAbsorbNaN, std::cref(program))))
    return;
  const auto reference = std::make_shared<Reference>(meaning, signature);
  meaning.isRuledOut = [reference, signature, byFlags = meaning.isRuledOut](const Input &input) {
    bool signals = false;
    for (size_t i = 0; i < signature.arity(); ++i)
      signals |= signature.operands[i]->isFloat() && signature.operands[i]->isSignalling(input[i]);
    const Format &result = *signature.result;
    if (signals && !(result.isFloat() && result.isNaN(reference->expect(input).want)))
      return true;
    return byFlags && byFlags(input);
  };
}

/// Null unless the meaning is just one of MLIR's ops, which has its own fast references.
const Op *plainRowOf(const Cell &cell) {
  const Meaning &meaning = cell.meaning;
  if (meaning.derivative || meaning.reading)
    return nullptr;
  if (meaning.hasRow()) {
    const Op &row = findOp(meaning.result.empty() ? meaning.op : meaning.result);
    return row.isNamedFunction() ? nullptr : &row;
  }
  const Step *only = meaning.isOwn() ? nullptr : onlyStepOf(meaning.spec.program);
  if (only == nullptr || only->op->isNamedFunction() || only->op->isConversion())
    return nullptr;
  const Format &type = *cell.signature.operands[0];
  return only->op->takes(type) && only->op->signature(type) == cell.signature ? only->op : nullptr;
}

Op realMeaningOf(const Cell &cell) {
  if (const Op *row = plainRowOf(cell)) {
    Op meaning = *row;
    if (row->shape == Op::Shape::Float && row->exact && !row->isExact)
      meaning.curve = curveOf(programOf(*row), cell.signature);
    return meaning;
  }
  const Meaning &stated = cell.meaning;
  const Program program =
      stated.hasRow() ? programOf(findOp(stated.result.empty() ? stated.op : stated.result)) : stepsOf(stated);
  Op meaning;
  if (stated.derivative)
    meaning = derivativeMeaning(program, *stated.derivative, cell.signature, roundingOf(stated));
  else if (stated.isOwn() || stated.reading)
    meaning = meaningOfSteps(cell);
  else
    meaning = statedMeaning(program, cell.signature, roundingOf(stated));
  meaning.name = stated.op;
  if (!stated.isOwn()) {
    for (auto *function : {&meaning.exact, &meaning.exactFromAbove, &meaning.exactFromBelow})
      excusePoison(*function);
    excusePoison(meaning.discrete);
  }
  if (stated.reading != Reading::Stepwise)
    excuseSignallingNaNs(program, cell.signature, meaning);
  addTraps(cell, meaning);
  return meaning;
}

/// Null unless the meaning is a complex op or function.
const Op *complexRowOf(const Cell &cell) {
  const Op *row = cell.meaning.hasRow() ? &findOp(cell.meaning.op) : nullptr;
  return row != nullptr && row->isComplex() ? row : nullptr;
}

/// One, or two for a complex result.
std::vector<Op> meaningsOfParts(const Cell &cell) {
  requireNoRows(cell);
  if (const Op *row = complexRowOf(cell))
    return partMeaningsOf(*row, cell.signature, roundingOf(cell.meaning));
  if (!cell.signature.givesComplex)
    return {realMeaningOf(cell)};
  std::vector<Op> meanings;
  for (size_t part = 0; part < 2; ++part) {
    Cell ofPart = cell;
    Program &steps = cell.meaning.isOwn() ? ofPart.meaning.kernel.content.program : ofPart.meaning.spec.program;
    steps = partProgramOf(steps, part);
    meanings.push_back(realMeaningOf(ofPart));
  }
  return meanings;
}

Reference modulusReferenceFor(const Cell &cell, OracleMode mode) {
  const Op *row = complexRowOf(cell);
  const Program program = row != nullptr ? modulusProgramOf(*row) : modulusProgramOf(stepsOf(cell.meaning));
  Op meaning = meaningOverReals(program, cell.signature, Rounding::NearestEven);
  meaning.arity = cell.signature.arity();
  return {meaning, cell.signature, mode};
}

} // namespace

Rounding finalRoundingOf(const Program &program) {
  return program.empty() ? Rounding::NearestEven : program[program.back().operands.at(0)].rounding;
}

Reading defaultReading(const Program &program, const Format &result) {
  const auto needsRounding = [&](const Step &step) {
    return narrowsBelow(step, result) || step.rounding != Rounding::NearestEven || isLostOverReals(step);
  };
  return std::ranges::any_of(program, needsRounding) ? Reading::Stepwise : Reading::Reals;
}

void requireMeaning(const UserKernel &kernel, Reading reading, std::string_view otherwise) {
  if (kernel.rows.exists() ? !kernel.obstacle.empty() : kernel.program.empty())
    throw UserError("{}; {}", kernel.obstacle, otherwise);
  const auto lost = std::ranges::find_if(kernel.program, isLostOverReals);
  if (reading == Reading::Reals && lost != kernel.program.end())
    throw UserError("{}: {} has no meaning over the reals; give --reference stepwise, or else {}", kernel.place,
                    lost->op->name, otherwise);
}

void requireNoRows(const Cell &cell) {
  if (cell.signature.isOfRows())
    throw UserError("{} is a function of rows, which only run, eval, gate, diff and fuzz take", cell.meaning.op);
}

Op meaningOf(const Cell &cell) {
  Op meaning = meaningsOfParts(cell)[0];
  if ((cell.signature.complexPlaces & 1) != 0)
    meaning.trait = Op::Trait::Plane;
  return meaning;
}

Reference referenceFor(const Cell &cell, OracleMode mode) {
  const Promises promises{.noNaN = cell.code.hasFastmath("nnan"), .noInfinity = cell.code.hasFastmath("ninf")};
  std::vector<Reference> parts;
  for (const Op &meaning : meaningsOfParts(cell))
    parts.emplace_back(meaning, cell.signature, mode, roundingOf(cell.meaning), promises);
  if (parts.size() == 1)
    return parts[0];
  return {std::make_shared<ComplexReference>(parts[0], parts[1], modulusReferenceFor(cell, mode)), cell.part()};
}

} // namespace ulpscope
