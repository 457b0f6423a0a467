// A worker's use of one card.
#pragma once

#include "core/process.h"
#include "drivers/compile/compiler.h"
#include "drivers/libdevice/cuda_driver.h"

namespace ulpscope {

/// A card in exclusive mode admits one process, so workers take turns on it, a request each.
class CudaContext {
public:
  CudaContext(Compiler &compiler, cuda::Card card) : compiler(compiler), card(std::move(card)) {}

  /// Makes it the one that the driver's calls go to. What was loaded or allocated in another turn than the one that
  /// it returns is gone.
  uint64_t enter();
  /// Enters it only if that turn has not ended.
  bool enterIfStillIn(uint64_t number) const;

private:
  void awaitTurn();
  void close();

  Compiler &compiler;
  cuda::Card card;
  cuda::Handle context = nullptr;
  uint64_t turn = 0;
  std::optional<Descriptor> lock;
};

} // namespace ulpscope
