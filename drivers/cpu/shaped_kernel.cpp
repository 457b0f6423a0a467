#include "drivers/cpu/shaped_kernel.h"

#include "core/value.h"
#include "drivers/cpu/port_runner.h"
#include "oracles/reference/measure.h"
#include "oracles/reference/norm.h"

#include <fmt/format.h>

namespace ulpscope {
namespace {

/// A vector loop and its remainder may round differently, but not by half of the bits.
bool areAlike(const Format &format, Bits a, Bits b) {
  if (!format.isFloat())
    return a == b;
  if (format.isNaN(a) || format.isNaN(b))
    return format.isNaN(a) == format.isNaN(b);
  return stepsBetween(format, a, b) <= uint64_t{1} << (format.precision / 2);
}

/// Only the first results are judged. The others are of the same inputs again, and must not hide a fault.
void requireRepeatsAlike(const PortResult &result, size_t inputs) {
  const Format &format = *result.port->format;
  const size_t bytes = result.port->elementBytes();
  if (std::memcmp(result.data, result.data + (inputs * bytes), (result.count - inputs) * bytes) == 0)
    return;
  const auto text = [&](Number number) { return numberText(format, number, result.port->isComplex); };
  for (size_t place = inputs; place < result.count; ++place) {
    const Number first = result.at(place % inputs);
    const Number again = result.at(place);
    if (!areAlike(format, first.real, again.real) || !areAlike(format, first.imaginary, again.imaginary))
      throw CellStop(Status::Failed,
                     fmt::format("for one input, the kernel gives {} at element {} and {} at element {}", text(first),
                                 place % inputs, text(again), place));
  }
}

class ShapedKernel : public Kernel {
public:
  ShapedKernel(Build &build, const std::string &llvmIr) : runner(build, llvmIr) {
    outcome = runner.outcome();
    if (build.cell.code.kernel().written.isAligned)
      inputsInCall = std::ranges::find_if(runner.ports(), &Port::holdsResult)->elements();
    preferredBatch = std::max(preferredBatch, inputsInCall);
  }

  void run(const OperandBuffers &operands, void *results, size_t count) override {
    const std::vector<Port> &ports = runner.ports();
    for (size_t done = 0; done < count; done += inputsInCall) {
      const size_t inputs = std::min(inputsInCall, count - done);
      for (size_t i = 0; i < ports.size(); ++i)
        if (const std::optional<size_t> operand = ports[i].operand)
          load(i, std::span(operands).subspan(*operand), done, inputs);
      const PortResult result = runner.call();
      if (result.count < inputs)
        throw CellStop(Status::Failed, fmt::format("the kernel gives {} results for {} inputs", result.count, inputs));
      requireRepeatsAlike(result, inputs);
      const size_t bytes = result.port->elementBytes();
      std::memcpy(static_cast<char *>(results) + (done * bytes), result.data, inputs * bytes);
    }
  }

private:
  /// `columns` begin with the port's own.
  void load(size_t port, std::span<const void *const> columns, size_t first, size_t count) {
    const Port &own = runner.ports()[port];
    const auto start = [&](size_t part) {
      return static_cast<const char *>(columns[part]) + (first * own.format->bytes());
    };
    if (own.isComplex)
      fill(port, interleaved(*own.format, start(0), start(1), count).data(), count);
    else
      fill(port, start(0), count);
  }

  /// With these values, over and over.
  void fill(size_t port, const char *values, size_t count) {
    const size_t bytes = runner.ports()[port].elementBytes();
    const size_t size = runner.ports()[port].elements() * bytes;
    char *buffer = static_cast<char *>(runner.buffer(port).data());
    std::memcpy(buffer, values, count * bytes);
    for (size_t filled = count * bytes; filled < size; filled *= 2)
      std::memcpy(buffer + filled, buffer, std::min(filled, size - filled));
  }

  PortRunner runner;
  /// One where operands are broadcast or transposed: it then stands in every element.
  size_t inputsInCall = 1;
};

} // namespace

std::unique_ptr<Kernel> compileShaped(Build &build, const std::string &llvmIr) {
  return std::make_unique<ShapedKernel>(build, llvmIr);
}

} // namespace ulpscope
