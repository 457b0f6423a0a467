#include "drivers/cpu/row_kernel.h"

#include "drivers/cpu/port_runner.h"
#include "oracles/meaning/loop_runner.h"
#include "oracles/meaning/unrolling.h"

#include <cstring>

namespace ulpscope {
namespace {

class RowKernel : public Kernel {
public:
  RowKernel(const Build &build, std::string llvmIr)
      : build(build), function(build.cell.code.kernel().rows), llvmIr(std::move(llvmIr)) {
    outcome = runnerFor(function.fixedLength().value_or(1)).outcome();
  }

  size_t rowsInCall(size_t length) const override { return function.layoutAt(length).rows; }

  void runRows(const OperandBuffers &operands, void *results, size_t rows, size_t length) override {
    requireWithinBuffers(length);
    PortRunner &runner = runnerFor(length);
    const RowLayout layout = function.layoutAt(length);
    const bool givesRow = build.cell.signature.givesRow;
    const size_t inRow = givesRow ? length : 1;
    const size_t bytes = build.cell.signature.result->bytes();
    for (size_t first = 0; first < rows; first += layout.rows) {
      for (size_t port = 0; port < runner.ports().size(); ++port)
        load(runner, port, operands, first, layout);
      const PortResult result = runner.call();
      if (result.count != layout.rows * inRow)
        throw CellStop(Status::Failed,
                       fmt::format("the kernel gives {} results for {} rows of {}", result.count, layout.rows, length));
      for (size_t row = 0; row < layout.rows; ++row)
        for (size_t i = 0; i < inRow; ++i)
          std::memcpy(static_cast<char *>(results) + ((((first + row) * inRow) + i) * bytes),
                      result.data + ((givesRow ? layout.elementOf(row, i) : row) * bytes), bytes);
    }
  }

private:
  /// The sizes are constants of the code that calls the kernel.
  PortRunner &runnerFor(size_t length) {
    if (!latest || latestLength != length) {
      build.cell.kernelFile().content.written.ports = function.portsAt(length);
      latest = std::make_unique<PortRunner>(build, llvmIr);
      latestLength = length;
      build.activity().enter("running the kernel");
    }
    return *latest;
  }

  /// A kernel that counts on whole tiles would spoil this process's memory. One of a fixed length was tried when it was
  /// read.
  void requireWithinBuffers(size_t length) {
    if (function.loops.code.empty() || function.fixedLength() || safeLength == length)
      return;
    try {
      unroll(function.loops, function.portsAt(length));
    } catch (const CannotRun &stop) {
      if (stop.isFault)
        throw CellStop(Status::Failed, fmt::format("{}, for rows of {}; --length chooses others", stop.what(), length));
    }
    safeLength = length;
  }

  static void load(PortRunner &runner, size_t place, const OperandBuffers &operands, size_t first,
                   const RowLayout &layout) {
    const Port &port = runner.ports()[place];
    Column &buffer = runner.buffer(place);
    // So that an element that is never written shows.
    if (!port.operand && port.holdsResult)
      buffer.fill(port.elements(), [&](size_t) { return port.format->quietNaN(); });
    if (!port.operand)
      return;
    const size_t bytes = port.format->bytes();
    const auto *values = static_cast<const char *>(operands[*port.operand]);
    auto *elements = static_cast<char *>(buffer.data());
    if (port.role != RowRole::Row) {
      std::memcpy(elements, values, port.elements() * bytes);
      return;
    }
    for (size_t row = 0; row < layout.rows; ++row)
      for (size_t i = 0; i < layout.length; ++i)
        std::memcpy(elements + (layout.elementOf(row, i) * bytes),
                    values + ((((first + row) * layout.length) + i) * bytes), bytes);
  }

  Build build;
  RowFunction function;
  std::string llvmIr;
  std::unique_ptr<PortRunner> latest;
  size_t latestLength = 0;
  size_t safeLength = 0;
};

} // namespace

std::unique_ptr<Kernel> compileRows(Build &build, const std::string &llvmIr) {
  return std::make_unique<RowKernel>(build, llvmIr);
}

} // namespace ulpscope
