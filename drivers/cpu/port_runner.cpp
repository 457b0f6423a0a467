#include "drivers/cpu/port_runner.h"

#include "drivers/llvm/codegen.h"
#include "drivers/llvm/jit.h"
#include "drivers/llvm/port_call.h"

namespace ulpscope {

Number PortResult::at(uint64_t place) const {
  const Format &format = *port->format;
  std::array<Bits, 2> parts{};
  for (size_t part = 0; part < port->partsInElement(); ++part)
    std::memcpy(&parts[part], data + (place * port->elementBytes()) + (part * format.bytes()), format.bytes());
  return {parts[0] & format.mask(), parts[1] & format.mask()};
}

PortRunner::PortRunner(Build &build, const std::string &llvmIr)
    : described(build.cell.code.kernel().written.ports), arena(std::make_shared<Arena>()) {
  llvm::LLVMContext context;
  const auto module = parseLlvm(llvmIr, context);
  addPortCall(*module, build.cell.code.kernel().written, *arena);
  code = compileOwnSweep(build, llvmText(*module));
  // The code holds the arena's address.
  code->outcome.fingerprint.clear();
  for (const Port &port : described)
    buffers.emplace_back(*port.format, port.elements() * port.partsInElement());
  for (Column &buffer : buffers)
    addresses.push_back(buffer.data());
}

PortResult PortRunner::call() {
  const auto output = std::ranges::find_if(described, &Port::holdsResult);
  ReturnedMemory result{addresses[output - described.begin()], static_cast<uint64_t>(output->elements())};
  arena->reset();
  code->run({static_cast<const void *>(addresses.data())}, &result, 1);
  return {&*output, static_cast<const char *>(result.data), result.count};
}

} // namespace ulpscope
