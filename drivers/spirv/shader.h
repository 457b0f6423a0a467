// A SPIR-V module as devices see it: an entry point `sweep` over one buffer for each operand, then one for results.
#pragma once

#include "drivers/compile/kernel.h"

#include <cstring>

namespace ulpscope {

struct Shader {
  static constexpr size_t workgroup = 64;
  /// How many values each buffer holds.
  static constexpr size_t bufferLength = size_t{1} << 18;

  std::vector<uint32_t> binary;
  Signature signature;
  /// How many inputs each invocation takes.
  size_t lanes = 1;

  /// A truth value is an i32 in its buffer, since a device need not have bytes.
  bool givesTruth() const { return signature.result->isBoolean(); }
  size_t bufferBytes(size_t index) const {
    if (index < signature.arity())
      return bufferLength * signature.operands[index]->bytes();
    return bufferLength * (givesTruth() ? sizeof(int32_t) : signature.resultBytes());
  }
};

/// Moves values through buffers that the host and the device share, and that last as long as the kernel.
class ShaderKernel : public Kernel {
public:
  explicit ShaderKernel(Shader compiled) : shader(std::move(compiled)) {
    granule = Shader::workgroup * shader.lanes;
    preferredBatch = Shader::bufferLength / granule * granule;
  }

  void run(const OperandBuffers &operands, void *results, size_t count) override {
    const Signature &signature = shader.signature;
    for (size_t done = 0; done < count; done += preferredBatch) {
      const size_t batch = std::min(preferredBatch, count - done);
      for (size_t i = 0; i < signature.arity(); ++i) {
        const size_t bytes = signature.operands[i]->bytes();
        std::memcpy(buffers[i], static_cast<const char *>(operands[i]) + (done * bytes), batch * bytes);
      }
      const auto start = std::chrono::steady_clock::now();
      dispatch(batch / granule);
      deviceTime += std::chrono::steady_clock::now() - start;
      char *out = static_cast<char *>(results) + (done * signature.resultBytes());
      if (shader.givesTruth())
        std::copy_n(static_cast<const int32_t *>(buffers.back()), batch, out);
      else
        std::memcpy(out, buffers.back(), batch * signature.resultBytes());
    }
  }

  /// Returns when the results are in the last buffer.
  virtual void dispatch(size_t workgroups) = 0;

protected:
  Shader shader;
  std::vector<void *> buffers;
};

} // namespace ulpscope
