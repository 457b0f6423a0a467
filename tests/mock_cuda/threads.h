// Runs the threads of a PTX entry on the CPU, for the mock driver.
#pragma once

#include "drivers/compile/kernel.h"

namespace ulpscope {

/// It knows nothing of the entry's operands: each thread finds its data by its own index, as on a card.
class Threads {
public:
  Threads(const std::string &ptx, const std::string &entry);

  /// The values that `cuLaunchKernel`'s pointers lead to, each as wide as the entry declares it.
  std::vector<uint64_t> read(void **parameters) const;
  void launch(uint32_t blocks, uint32_t inBlock, const std::vector<uint64_t> &parameters);

private:
  /// The code reads these by their addresses.
  std::array<uint64_t, maxOperands + 2> values{};
  uint32_t blockSize = 0;
  std::vector<size_t> widths;
  std::unique_ptr<Kernel> kernel;
};

} // namespace ulpscope
