#include "oracles/meaning/printed_values.h"

#include "core/random.h"
#include "oracles/meaning/loop_runner.h"
#include "oracles/meaning/real_values.h"
#include "oracles/meaning/step_interpreter.h"

namespace ulpscope {
namespace {

class StepwiseMachine {
public:
  using Value = StepValue;

  StepwiseMachine(const Program &steps, const StepResults &observed, Activity activity)
      : steps(steps), interpreter(steps, OracleMode::Auto), values(steps.size()), observed(observed),
        taken(steps.size()), activity(activity) {}

  static Value constant(const Format & /*type*/, Bits bits) { return {{bits}}; }

  Value compute(const Instruction &instruction, std::span<const Value> operands) {
    const size_t place = instruction.to[0];
    activity.beat();
    if (const std::optional<Bits> result = nextObserved(place, operands)) {
      Value value{{*result}};
      for (const Value &operand : operands)
        value.state = std::max(value.state, operand.state);
      return value;
    }
    for (size_t i = 0; i < operands.size(); ++i)
      values[steps[place].operands[i]] = operands[i];
    return valueOfStep(interpreter, {steps, values, place});
  }

  static std::optional<Bits> known(const Format & /*type*/, const Value &value) {
    return value.state == StepBits::State::Defined ? std::optional(value.bits) : std::nullopt;
  }

private:
  std::optional<Bits> nextObserved(size_t place, std::span<const Value> operands) {
    if (place >= observed.size() || taken[place] == observed[place].size())
      return std::nullopt;
    Input input{};
    std::ranges::transform(operands, input.begin(), &Value::bits);
    const ObservedStep &next = observed[place][taken[place]++];
    return next.operands == ObservedStep::digestOf(input) ? std::optional(next.result) : std::nullopt;
  }

  const Program &steps;
  StepInterpreter interpreter;
  std::vector<Value> values;
  const StepResults &observed;
  std::vector<size_t> taken;
  Activity activity;
};

class RealMachine {
public:
  using Value = RealStepper::Value;

  RealMachine(const Program &steps, mpfr_prec_t precision) : stepper(precision) {
    for (size_t place = 0; place < steps.size(); ++place)
      alone.push_back(stepAlone(steps, place));
  }

  static Value constant(const Format &type, Bits bits) { return RealStepper::exactly(type, bits); }

  Value compute(const Instruction &instruction, std::span<const Value> operands) {
    ++steps;
    return stepper.take(alone[instruction.to[0]], operands);
  }

  /// Both ends must round alike, but for the sign of a zero.
  std::optional<Bits> known(const Format &type, const Value &value) {
    const Enclosure *enclosure = std::get_if<Enclosure>(value.get());
    if (enclosure == nullptr) {
      isInDoubt |= RealStepper::isUndecided(value);
      return std::nullopt;
    }
    if (!type.isFloat())
      return enclosure->low.integerBits(type);
    const Bits low = enclosure->low.nearest(type);
    const Bits high = enclosure->high.nearest(type);
    if (low == high || (type.isZero(low) && type.isZero(high)))
      return high;
    isInDoubt = true;
    return std::nullopt;
  }

  /// More precision might give a value that it has not had.
  bool isInDoubt = false;
  uint64_t steps = 0;

private:
  RealStepper stepper;
  std::vector<Program> alone;
};

template <typename Machine> std::vector<PrintedValue> printedBy(const LoopProgram &program, Machine &machine) {
  std::vector<PrintedValue> printed;
  LoopRunner runner(program, machine);
  runner.printer = [&](const Instruction &print, const Format &type,
                       const std::optional<typename Machine::Value> &value) {
    printed.push_back({print.place, &type, value ? machine.known(type, *value) : std::nullopt});
  };
  runner.run({});
  return printed;
}

} // namespace

uint64_t ObservedStep::digestOf(const Input &operands) {
  uint64_t digest = 0;
  for (const Bits operand : operands)
    digest = mixBits(digest + operand);
  return digest;
}

std::vector<PrintedValue> printedStepwise(const LoopProgram &program, const StepResults &observed, Activity activity) {
  StepwiseMachine machine(program.steps, observed, activity);
  return printedBy(program, machine);
}

std::optional<std::vector<PrintedValue>> printedOverReals(const LoopProgram &program) {
  // At the last, two values that cannot be told apart are taken for one.
  constexpr std::array<mpfr_prec_t, 3> precisions{128, 512, 4096};
  // More precision is tried only while it costs less than the longest program does at the least.
  constexpr uint64_t mostWork = limits::programSteps * precisions[0];
  const WideExponents wide;
  std::optional<std::vector<PrintedValue>> printed;
  uint64_t steps = 0;
  for (const mpfr_prec_t precision : precisions) {
    if (steps * precision > mostWork)
      break;
    RealMachine machine(program.steps, precision);
    try {
      printed = printedBy(program, machine);
    } catch (const CannotRun &) {
      printed.reset();
    }
    if (!machine.isInDoubt)
      break;
    steps = machine.steps;
  }
  return printed;
}

} // namespace ulpscope
