#include "oracles/meaning/stepwise_meaning.h"

#include "oracles/meaning/step_interpreter.h"

namespace ulpscope {
namespace {

/// Throws `NoAnswer`.
Bits resultFor(StepInterpreter &interpreter, const Signature &signature, const Input &input) {
  const StepValue value = interpreter.valueFor(input);
  if (value.state == StepValue::State::Undefined)
    throw NoAnswer();
  // Where an operand or the result is not finite, the flags rule the input out, as they do for one op.
  if (value.state == StepValue::State::Poison || (value.breaksPromise && signature.isAllFinite(input, value.bits)))
    throw Poison();
  return value.bits;
}

Input inputOf(const Signature &signature, const BigFloat *operands) {
  Input input{};
  for (size_t i = 0; i < signature.arity(); ++i) {
    const Format &format = *signature.operands[i];
    input[i] = format.isFloat() ? operands[i].nearest(format) : operands[i].integerBits(format);
  }
  return input;
}

/// Whether the roundings before this step can decide if it is poison.
bool mayBePoisoned(const Program &program, const Step &step) {
  if (step.op == nullptr || !step.op->isPoisonWhereUndefined)
    return false;
  // Constant bounds, or a constant shift, are poison or not whatever is rounded.
  const auto isConstant = [&](size_t operand) { return program[operand].kind == Step::Kind::Constant; };
  return step.operands.size() == 1 || !std::ranges::all_of(std::span(step.operands).subspan(1), isConstant);
}

/// The same steps, each by its own fast references.
decltype(Op::estimate) quickSteps(const Program &program, const Signature &signature) {
  if (!std::ranges::all_of(signature.operands, &Format::isFloat))
    return {};
  const auto interpreter = std::make_shared<StepInterpreter>(program, OracleMode::Auto);
  return [interpreter, signature](const OperandSlices &x, size_t count, Estimates &out) {
    for (size_t i = 0; i < count; ++i) {
      Input input{};
      for (size_t operand = 0; operand < signature.arity(); ++operand)
        input[operand] = signature.operands[operand]->nearest(x[operand][i]);
      const StepValue result = interpreter->valueFor(input);
      const bool isPlain = result.state == StepValue::State::Defined && !result.breaksPromise;
      out.set(i, isPlain ? Estimate::exactly(signature.result->toDouble(result.bits)) : noEstimate);
    }
  };
}

} // namespace

Op stepwiseMeaning(const Program &program, const Signature &signature) {
  const auto interpreter = std::make_shared<StepInterpreter>(program, OracleMode::Mpfr);
  Op meaning;
  if (!signature.result->isFloat()) {
    meaning.discrete = [interpreter](const Signature &formats, const Input &input) {
      return resultFor(*interpreter, formats, input);
    };
    return meaning;
  }
  meaning.exact = [interpreter, signature](mpfr_ptr out, const BigFloat *operands) {
    BigFloat result;
    result.assign(*signature.result, resultFor(*interpreter, signature, inputOf(signature, operands)));
    return mpfr_set(out, result.get(), MPFR_RNDZ);
  };
  meaning.estimate = quickSteps(program, signature);
  return meaning;
}

void addPoisonOfSteps(const Program &program, const Signature &signature, Op &meaning) {
  if (std::ranges::none_of(program, std::bind_front(mayBePoisoned, std::cref(program))))
    return;
  const auto interpreter = std::make_shared<StepInterpreter>(program, OracleMode::Auto);
  const auto requireNoPoison = [interpreter](const Input &input) {
    if (interpreter->valueFor(input).state == StepValue::State::Poison)
      throw Poison();
  };
  if (meaning.discrete) {
    meaning.discrete = [requireNoPoison, own = meaning.discrete](const Signature &formats, const Input &input) {
      requireNoPoison(input);
      return own(formats, input);
    };
    return;
  }
  meaning.exact = [requireNoPoison, signature, own = meaning.exact](mpfr_ptr out, const BigFloat *operands) {
    requireNoPoison(inputOf(signature, operands));
    return own(out, operands);
  };
  meaning.estimate = {};
  meaning.curve = nullptr;
}

} // namespace ulpscope
