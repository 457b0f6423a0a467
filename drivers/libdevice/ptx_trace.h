// Records the steps that PTX takes for one input.
#pragma once

#include "drivers/compile/kernel_source.h"
#include "drivers/libdevice/ptx_step.h"
#include "oracles/diagnosis/recording.h"

namespace ulpscope {

/// PTX moves values through untyped registers and memory, whole or in parts. So this follows each byte, by its address.
class PtxTracer {
public:
  PtxTracer(const KernelSource &source, const Input &input);

  // These add code that records what the code before them has done.

  /// The buffer of an operand, each lane of which holds the input.
  void watchOperand(llvm::IRBuilder<> &builder, size_t operand, llvm::Value *buffer);
  void watchMove(const PtxValue &from, const PtxPlace &to);
  void watch(const PtxStep &step, const PtxValue &result);
  void watchResults(llvm::IRBuilder<> &builder, llvm::Value *buffer);

  /// Once the kernel has run: the operands, and the steps that the result of the first lane comes of.
  Recording finish(Bits got, size_t part);

  Recording steps;

private:
  using Address = uint64_t;

  struct Origin {
    size_t step = 0;
    /// Which of that step's bytes it is.
    size_t byte = 0;
  };

  struct Site {
    RecordedStep instruction;
    std::vector<const Format *> sourceTypes;
  };

  void recordOperand(size_t operand, Address buffer);
  void recordMove(Address to, Address from, size_t bytes);
  void recordSource(size_t site, Address address, Bits bits);
  void recordStep(size_t site, Address address, Bits bits);
  void recordResults(Address buffer) { results = buffer; }
  template <auto Record, typename... Words> void call(llvm::IRBuilder<> &builder, Words... words);

  void hold(Address address, size_t step);
  /// The step that has this value, which is added if it is a number, or is read in another type than it was made in.
  size_t stepFor(Address address, const Format &type, Bits bits);
  void makeSelection(RecordedStep &step);
  size_t add(RecordedStep step);

  Signature signature;
  size_t lanes;
  std::vector<Site> sites;
  std::map<Address, Origin> origins;
  /// Those of the instruction that is being recorded.
  std::vector<size_t> sources;
  Address results = 0;
};

} // namespace ulpscope
