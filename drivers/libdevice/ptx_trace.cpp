#include "drivers/libdevice/ptx_trace.h"

#include "drivers/llvm/host_calls.h"
#include "drivers/llvm/tracer.h"

#include <ranges>
#include <utility>

namespace ulpscope {
namespace {

using enum RecordedStep::Kind;

llvm::Value *addressIn(llvm::IRBuilder<> &builder, const PtxPlace &place) {
  return builder.CreatePtrToInt(place.pointer(builder), builder.getInt64Ty());
}

/// Leaves out the work on addresses, and that of the other lanes.
Recording withoutUnusedSteps(const Recording &trace) {
  std::vector<bool> isUsed(trace.size());
  isUsed.back() = true;
  for (size_t i = trace.size(); i-- > 0;)
    if (isUsed[i])
      for (const size_t operand : trace[i].operands)
        isUsed[operand] = true;
  Recording used;
  std::vector<size_t> places(trace.size());
  for (size_t i = 0; i < trace.size(); ++i) {
    if (!isUsed[i] && trace[i].kind != Argument)
      continue;
    places[i] = used.size();
    for (size_t &operand : used.emplace_back(trace[i]).operands)
      operand = places[operand];
  }
  return used;
}

} // namespace

PtxTracer::PtxTracer(const KernelSource &source, const Input &input)
    : signature(source.signature), lanes(source.lanes()) {
  for (size_t i = 0; i < signature.arity(); ++i)
    add({.kind = Argument, .type = signature.operands[i], .bits = input[i], .text = "operand " + std::to_string(i)});
}

template <auto Record, typename... Words> void PtxTracer::call(llvm::IRBuilder<> &builder, Words... words) {
  const auto record = +[](PtxTracer *tracer, std::conditional_t<true, uint64_t, Words>... values) {
    if (tracer->steps.size() < mostTracedSteps)
      (tracer->*Record)(values...);
  };
  callBack(builder, record, this, {words...});
}

void PtxTracer::watchOperand(llvm::IRBuilder<> &builder, size_t operand, llvm::Value *buffer) {
  call<&PtxTracer::recordOperand>(builder, builder.getInt64(operand), addressIn(builder, {buffer}));
}

void PtxTracer::watchMove(const PtxValue &from, const PtxPlace &to) {
  llvm::IRBuilder<> &builder = from.value.builder();
  if (to.base == nullptr)
    return;
  llvm::Value *bytes = builder.getInt64(formatOf(*from.value.get())->bytes());
  call<&PtxTracer::recordMove>(builder, addressIn(builder, to), addressIn(builder, from.place), bytes);
}

void PtxTracer::watch(const PtxStep &step, const PtxValue &result) {
  llvm::IRBuilder<> &builder = result.value.builder();
  llvm::Value *number = builder.getInt64(sites.size());
  Site &site = sites.emplace_back();
  site.instruction = {.operation = step.operation, .type = formatOf(*result.value.get()), .text = step.statement.text};
  for (const PtxValue &source : std::views::values(step.sourcesRead)) {
    site.sourceTypes.push_back(formatOf(*source.value.get()));
    call<&PtxTracer::recordSource>(builder, number, addressIn(builder, source.place), source.value.resized(64).get());
  }
  call<&PtxTracer::recordStep>(builder, number, addressIn(builder, result.place), result.value.resized(64).get());
}

void PtxTracer::watchResults(llvm::IRBuilder<> &builder, llvm::Value *buffer) {
  call<&PtxTracer::recordResults>(builder, addressIn(builder, {buffer}));
}

void PtxTracer::recordOperand(size_t operand, Address buffer) {
  for (size_t lane = 0; lane < lanes; ++lane)
    hold(buffer + (lane * signature.operands[operand]->bytes()), operand);
}

void PtxTracer::recordMove(Address to, Address from, size_t bytes) {
  for (size_t i = 0; i < bytes; ++i) {
    if (const auto origin = origins.find(from + i); origin != origins.end())
      origins[to + i] = origin->second;
    else
      origins.erase(to + i);
  }
}

void PtxTracer::recordSource(size_t site, Address address, Bits bits) {
  sources.push_back(stepFor(address, *sites[site].sourceTypes[sources.size()], bits));
}

void PtxTracer::recordStep(size_t site, Address address, Bits bits) {
  RecordedStep step = sites[site].instruction;
  step.bits = bits;
  step.operands = std::exchange(sources, {});
  // PTX has the sign first.
  if (step.operation == "copysign")
    std::ranges::reverse(step.operands);
  if (step.operation == "select")
    makeSelection(step);
  hold(address, add(step));
}

void PtxTracer::makeSelection(RecordedStep &step) {
  const std::array choices{step.operands[0], step.operands[1]};
  const size_t condition = step.operands[2];
  step.kind = Selection;
  step.operands = {condition, choices[0], choices[1]};
  // `selp.b32` chooses between floats too, and then a number is a float.
  for (const size_t choice : choices)
    if (steps[choice].type->isFloat())
      step.type = steps[choice].type;
  for (const size_t choice : choices)
    if (steps[choice].kind == Constant)
      steps[choice].type = step.type;
  step.type = steps[steps[condition].bits != 0 ? choices[0] : choices[1]].type;
}

void PtxTracer::hold(Address address, size_t step) {
  if (address == 0)
    return;
  for (size_t byte = 0; byte < steps[step].type->bytes(); ++byte)
    origins[address + byte] = {step, byte};
}

size_t PtxTracer::stepFor(Address address, const Format &type, Bits bits) {
  std::set<size_t> held;
  bool isInOrder = true;
  for (size_t byte = 0; byte < type.bytes(); ++byte) {
    const auto origin = origins.find(address + byte);
    if (origin != origins.end())
      held.insert(origin->second.step);
    isInOrder &= origin != origins.end() && origin->second.byte == byte;
  }
  if (held.empty())
    return add({.kind = Constant, .type = &type, .bits = bits});
  const RecordedStep &earlier = steps[*held.begin()];
  const bool isWhole = held.size() == 1 && isInOrder && earlier.type->bytes() == type.bytes() && earlier.bits == bits;
  if (isWhole && (earlier.type == &type || !type.isFloat()))
    return *held.begin();
  return add({.operation = "bitcast",
              .operands = {held.begin(), held.end()},
              .type = &type,
              .bits = bits,
              .text = "bits, read as " + std::string(type.name)});
}

size_t PtxTracer::add(RecordedStep step) {
  steps.push_back(std::move(step));
  return steps.size() - 1;
}

Recording PtxTracer::finish(Bits got, size_t part) {
  const size_t last = stepFor(results + (part * signature.result->bytes()), *signature.result, got);
  add({.kind = Copy, .operands = {last}, .type = signature.result, .bits = got, .text = "the result"});
  return withoutUnusedSteps(steps);
}

} // namespace ulpscope
