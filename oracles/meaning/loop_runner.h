// Runs a loop program. It works out indices and branches itself, and leaves each other step to a machine.
#pragma once

#include "core/error.h"
#include "core/limits.h"
#include "core/loop_program.h"
#include "core/strides.h"
#include "oracles/ops/step_ops.h"

#include <memory>
#include <span>
#include <utility>
#include <variant>

namespace ulpscope {

/// The program cannot be followed: it is too long, leaves its memory, or branches on what is not known.
struct CannotRun : UserError {
  CannotRun(const std::string &place, const std::string &why, bool isFault = false)
      : UserError("{}: {}", place, why), isFault(isFault) {}

  /// It would not be safe to run as machine code either.
  bool isFault;
};

/// `known` gives the bits of a value that is no float, if it can tell them.
template <typename Machine>
concept StepMachine = requires(Machine machine, const Format &type, const Machine::Value &value,
                               std::span<const typename Machine::Value> operands, const Instruction &instruction) {
  { machine.constant(type, Bits{0}) } -> std::same_as<typename Machine::Value>;
  { machine.compute(instruction, operands) } -> std::same_as<typename Machine::Value>;
  { machine.known(type, value) } -> std::same_as<std::optional<Bits>>;
};

template <StepMachine Machine> class LoopRunner {
public:
  using Value = Machine::Value;

  struct Known {
    Bits bits = 0;
  };
  /// It has nothing where memory was never written, and where a step is poison.
  using Scalar = std::variant<std::monostate, Known, Value>;

  struct Buffer {
    std::vector<Scalar> scalars;
    size_t scalarsInElement = 1;
    bool wasWritten = false;
  };

  struct View {
    std::shared_ptr<Buffer> buffer;
    Strides layout;
  };

  struct Register {
    Scalar scalar;
    std::shared_ptr<const View> view;
  };

  LoopRunner(const LoopProgram &program, Machine &machine)
      : program(program), machine(machine), registers(program.steps.size()), activeCalls(program.functions.size()) {
    for (size_t place = 0; place < program.steps.size(); ++place) {
      const Step &step = program.steps[place];
      signatures.push_back(signatureOf(program.steps, step));
      if (step.kind == Step::Kind::Constant)
        registers[place].scalar = Known{step.constant};
    }
    globals.resize(program.globals.size());
  }

  /// Calls the first function, and gives what it returns. Throws `CannotRun`.
  std::vector<Register> run(std::vector<Register> arguments) {
    passed = std::move(arguments);
    enter(0);
    for (uint64_t done = 0; !frames.empty(); ++done) {
      current = &program.code[next++];
      if (done == limits::programInstructions)
        refuseLength();
      execute(*current);
    }
    return passed;
  }

  /// Of new memory.
  std::shared_ptr<const View> allocate(const std::vector<int64_t> &sizes, size_t scalarsInElement) {
    const double count = Strides{.sizes = sizes}.elements() * static_cast<double>(scalarsInElement);
    if (std::ranges::any_of(sizes, [](int64_t size) { return size < 0; }))
      refuse("it asks for memory of a negative size");
    if (static_cast<double>(*allocated) + count > limits::programScalars)
      refuse(fmt::format("the program holds over {} values in memory, which is the limit", limits::programScalars));
    const auto release = [total = allocated](const Buffer *buffer) {
      *total -= buffer->scalars.size();
      delete buffer;
    };
    const std::shared_ptr<Buffer> buffer(new Buffer{std::vector<Scalar>(count), scalarsInElement}, release);
    *allocated += buffer->scalars.size();
    return std::make_shared<View>(View{buffer, Strides::plain(sizes)});
  }

  /// Gives `visit` each scalar of the view, in order.
  template <typename Visit> void forEachScalar(const View &view, Visit visit) {
    const double elements = view.layout.elements();
    if (elements > limits::programScalars)
      refuseLength();
    for (int64_t element = 0; element < static_cast<int64_t>(elements); ++element)
      std::ranges::for_each(elementAt(view, view.layout.placeOf(element)), std::ref(visit));
  }

  /// Nothing if it has none.
  std::optional<Value> valueOf(const Scalar &scalar, const Format &type) {
    if (const Known *known = std::get_if<Known>(&scalar))
      return machine.constant(type, known->bits);
    const Value *value = std::get_if<Value>(&scalar);
    return value != nullptr ? std::optional(*value) : std::nullopt;
  }

  /// It gets each value that the program prints.
  std::function<void(const Instruction &, const Format &, const std::optional<Value> &)> printer;

private:
  struct Frame {
    size_t function = 0;
    const Instruction *call = nullptr;
    size_t returnTo = 0;
    /// The function's registers, if an earlier call of it is still under way.
    std::vector<Register> saved;
  };

  [[noreturn]] void refuse(const std::string &why, bool isFault = false) const {
    throw CannotRun(program.places.at(current != nullptr ? current->place : 0), why, isFault);
  }

  [[noreturn]] void refuseLength() const {
    refuse(fmt::format("the program is still running after {} steps on its data or {} on indices, which is the limit",
                       limits::programSteps, limits::programInstructions));
  }

  int64_t integerIn(size_t place) const {
    const Scalar &scalar = registers[place].scalar;
    if (std::holds_alternative<std::monostate>(scalar))
      refuse("a branch or an index depends on poison, or on memory that was never written");
    if (!std::holds_alternative<Known>(scalar))
      refuse("a branch or an index depends on the data, in a way that ulpscope cannot follow");
    return program.steps[place].type->toInteger(std::get<Known>(scalar).bits);
  }

  std::vector<int64_t> integersIn(std::span<const size_t> places) const {
    std::vector<int64_t> integers(places.size());
    std::ranges::transform(places, integers.begin(), [&](size_t place) { return integerIn(place); });
    return integers;
  }

  const View &viewIn(size_t place) const {
    if (!registers[place].view)
      refuse("it uses a memref that is poison");
    return *registers[place].view;
  }

  std::span<Scalar> elementAt(const View &view, int64_t place) const {
    Buffer &buffer = *view.buffer;
    if (place < 0 || std::cmp_greater_equal(place, buffer.scalars.size() / buffer.scalarsInElement))
      refuse("it reads or writes outside its buffer", /*isFault=*/true);
    return std::span(buffer.scalars).subspan(place * buffer.scalarsInElement, buffer.scalarsInElement);
  }

  /// That of a load or a store.
  std::span<Scalar> elementOf(const Instruction &access) const {
    const View &view = viewIn(access.from[0]);
    if (access.from.size() != view.layout.sizes.size() + 1 || access.to.size() != view.buffer->scalarsInElement)
      refuse("it uses a memref as one of another rank or type");
    Bits place = view.layout.offset;
    for (size_t i = 1; i < access.from.size(); ++i)
      place += static_cast<Bits>(integerIn(access.from[i])) * static_cast<Bits>(view.layout.strides[i - 1]);
    return elementAt(view, static_cast<int64_t>(place));
  }

  /// Indices and conditions need no machine.
  bool computeIfKnown(size_t place) {
    const Step &step = program.steps[place];
    if (step.kind == Step::Kind::Selection) {
      const Known *condition = std::get_if<Known>(&registers[step.operands[0]].scalar);
      if (condition != nullptr)
        registers[place] = registers[step.operands[condition->bits != 0 ? 1 : 2]];
      return condition != nullptr;
    }
    const bool isOfBits = step.kind == Step::Kind::Comparison || (step.op->discrete && !step.op->isMath());
    if (!isOfBits || signatures[place].operands[0]->isFloat())
      return false;
    Input operands{};
    for (size_t i = 0; i < step.operands.size(); ++i) {
      const Known *known = std::get_if<Known>(&registers[step.operands[i]].scalar);
      if (known == nullptr)
        return false;
      operands[i] = known->bits;
    }
    const StepBits result = stepOnBits(step, signatures[place], operands);
    registers[place].scalar = result.state == StepBits::State::Defined ? Scalar(Known{result.bits}) : Scalar();
    return true;
  }

  void compute(const Instruction &instruction) {
    const size_t place = instruction.to[0];
    if (computeIfKnown(place))
      return;
    if (++stepsTaken > limits::programSteps)
      refuseLength();
    const Step &step = program.steps[place];
    registers[place] = {};
    operands.clear();
    for (const size_t operand : step.operands) {
      std::optional<Value> value = valueOf(registers[operand].scalar, *program.steps[operand].type);
      if (!value)
        return;
      operands.push_back(std::move(*value));
    }
    Value value = machine.compute(instruction, operands);
    const std::optional<Bits> bits = step.type->isFloat() ? std::nullopt : machine.known(*step.type, value);
    registers[place].scalar = bits ? Scalar(Known{*bits}) : Scalar(std::move(value));
  }

  std::shared_ptr<const View> globalNumbered(size_t number) {
    const LoopProgram::Global &global = program.globals[number];
    if (globals[number])
      return globals[number];
    globals[number] = allocate(global.shape, global.scalarsInElement);
    std::vector<Scalar> &scalars = globals[number]->buffer->scalars;
    for (size_t i = 0; i < scalars.size() && !global.values.empty(); ++i)
      scalars[i] = Known{global.values[i % global.values.size()]};
    return globals[number];
  }

  void reinterpret(const Instruction &instruction) {
    const std::span from(instruction.from);
    const size_t rank = (from.size() - 2) / 2;
    const Strides layout{integerIn(from[1]), integersIn(from.subspan(2, rank)), integersIn(from.last(rank))};
    registers[instruction.to[0]].view = std::make_shared<View>(View{viewIn(from[0]).buffer, layout});
  }

  void describe(const Instruction &instruction) {
    const View &view = viewIn(instruction.from[0]);
    std::vector<int64_t> numbers{view.layout.offset};
    numbers.insert(numbers.end(), view.layout.sizes.begin(), view.layout.sizes.end());
    numbers.insert(numbers.end(), view.layout.strides.begin(), view.layout.strides.end());
    if (numbers.size() + 1 != instruction.to.size())
      refuse("it uses a memref as one of another rank");
    registers[instruction.to[0]].view = std::make_shared<View>(View{.buffer = view.buffer});
    for (size_t i = 0; i < numbers.size(); ++i)
      registers[instruction.to[i + 1]].scalar = Known{static_cast<Bits>(numbers[i])};
  }

  void measure(const Instruction &instruction) {
    const std::vector<int64_t> &sizes = viewIn(instruction.from[0]).layout.sizes;
    const auto dimension = static_cast<size_t>(integerIn(instruction.from[1]));
    if (dimension >= sizes.size())
      refuse("it asks for a dimension that the memref lacks");
    registers[instruction.to[0]].scalar = Known{static_cast<Bits>(sizes[dimension])};
  }

  void load(const Instruction &instruction) {
    const std::span<Scalar> element = elementOf(instruction);
    for (size_t i = 0; i < element.size(); ++i)
      registers[instruction.to[i]].scalar = element[i];
  }

  void store(const Instruction &instruction) {
    const std::span<Scalar> element = elementOf(instruction);
    for (size_t i = 0; i < element.size(); ++i)
      element[i] = registers[instruction.to[i]].scalar;
    viewIn(instruction.from[0]).buffer->wasWritten = true;
  }

  void copy(const View &source, const View &target) {
    if (source.layout.sizes != target.layout.sizes)
      refuse("it copies between memrefs of different shapes");
    std::vector<Scalar> scalars;
    forEachScalar(source, [&](const Scalar &scalar) { scalars.push_back(scalar); });
    auto each = scalars.begin();
    forEachScalar(target, [&](Scalar &scalar) { scalar = std::move(*each++); });
    target.buffer->wasWritten = true;
    countBulk(scalars.size());
  }

  /// So that a loop of large copies or prints ends as soon as any other.
  void countBulk(size_t scalars) {
    moved += scalars;
    if (moved > limits::programInstructions)
      refuseLength();
  }

  void print(const Scalar &scalar, size_t typedAs) {
    const Format &type = *program.steps[typedAs].type;
    if (++printed > limits::printedValues)
      refuse(fmt::format("the program prints over {} values, which is the limit", limits::printedValues));
    if (printer)
      printer(*current, type, valueOf(scalar, type));
  }

  void take(const std::vector<size_t> &places) {
    passed.clear();
    for (const size_t place : places)
      passed.push_back(registers[place]);
  }

  void put(const std::vector<size_t> &places) {
    for (size_t i = 0; i < places.size(); ++i)
      registers[places[i]] = std::move(passed[i]);
  }

  void enter(size_t number) {
    const LoopProgram::Function &function = program.functions[number];
    if (frames.size() == limits::callDepth)
      refuse(fmt::format("the program's calls go {} deep, which is the limit", limits::callDepth));
    Frame &frame = frames.emplace_back(Frame{number, current, next});
    if (activeCalls[number]++ != 0)
      frame.saved.assign(registers.begin() + function.firstRegister, registers.begin() + function.endRegister);
    put(function.parameters);
    next = function.start;
  }

  void leave() {
    Frame &frame = frames.back();
    std::ranges::move(frame.saved, registers.begin() + program.functions[frame.function].firstRegister);
    --activeCalls[frame.function];
    if (frame.call != nullptr)
      put(frame.call->to);
    next = frame.returnTo;
    frames.pop_back();
  }

  void execute(const Instruction &instruction) {
    using enum Instruction::Kind;
    const auto &[kind, from, to, number, place] = instruction;
    switch (kind) {
    case Compute:
      compute(instruction);
      break;
    case Move:
      take(from);
      put(to);
      break;
    case Allocate:
      registers[to[0]].view = nullptr;
      registers[to[0]].view = allocate(integersIn(from), number);
      countBulk(registers[to[0]].view->buffer->scalars.size());
      break;
    case Global:
      registers[to[0]].view = globalNumbered(number);
      break;
    case Reinterpret:
      reinterpret(instruction);
      break;
    case Describe:
      describe(instruction);
      break;
    case Size:
      measure(instruction);
      break;
    case Load:
      load(instruction);
      break;
    case Store:
      store(instruction);
      break;
    case Copy:
      copy(viewIn(from[0]), viewIn(from[1]));
      break;
    case Print:
      for (const size_t each : from)
        print(registers[each].scalar, each);
      break;
    case PrintMemory:
      forEachScalar(viewIn(from[0]), [&](const Scalar &scalar) { print(scalar, instruction.to[0]); });
      break;
    case Assert:
      if (const Known *holds = std::get_if<Known>(&registers[from[0]].scalar); holds != nullptr && holds->bits == 0)
        refuse("its assertion fails", /*isFault=*/true);
      break;
    case Jump:
      next = number;
      break;
    case JumpUnless:
      next = integerIn(from[0]) == 0 ? number : next;
      break;
    case Call:
      take(from);
      enter(number);
      break;
    case Return:
      take(from);
      leave();
      break;
    }
  }

  const LoopProgram &program;
  Machine &machine;
  std::vector<Signature> signatures;
  std::vector<Register> registers;
  std::vector<std::shared_ptr<const View>> globals;
  std::vector<Frame> frames;
  std::vector<size_t> activeCalls;
  /// What a move, a call or a return has in hand.
  std::vector<Register> passed;
  std::vector<Value> operands;
  const Instruction *current = nullptr;
  size_t next = 0;
  /// A buffer may outlive the runner.
  std::shared_ptr<uint64_t> allocated = std::make_shared<uint64_t>();
  uint64_t stepsTaken = 0;
  uint64_t moved = 0;
  uint64_t printed = 0;
};

} // namespace ulpscope
