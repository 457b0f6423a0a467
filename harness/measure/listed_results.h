// Results that were computed elsewhere, as a kernel.
#pragma once

#include "core/error.h"
#include "corpus/files/input_list.h"
#include "drivers/compile/kernel.h"

#include <cstring>
#include <memory>

namespace ulpscope {

class ListedResults : public Kernel {
public:
  ListedResults(std::shared_ptr<const InputList> list, const Signature &signature)
      : list(std::move(list)), bytes(signature.result->bytes()), parts(signature.resultParts()) {}

  void seek(uint64_t input) override { next = input; }
  void run(const OperandBuffers & /*operands*/, void *results, size_t count) override {
    ensure(next + count <= list->size(), "each input has a result");
    for (size_t i = 0; i < count; ++i) {
      const Input result = list->at(next + i);
      for (size_t part = 0; part < parts; ++part)
        std::memcpy(static_cast<char *>(results) + (((i * parts) + part) * bytes), &result[part], bytes);
    }
  }

private:
  std::shared_ptr<const InputList> list;
  size_t bytes;
  size_t parts;
  uint64_t next = 0;
};

} // namespace ulpscope
