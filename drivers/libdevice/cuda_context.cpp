#include "drivers/libdevice/cuda_context.h"

#include "core/machine_lock.h"

#include <unistd.h>

namespace ulpscope {

uint64_t CudaContext::enter() {
  if (context == nullptr) {
    if (card.isExclusive) {
      awaitTurn();
      compiler.releases.emplace_back([this] { close(); });
    }
    cuda::Handle retained = nullptr;
    cuda::require("cuDevicePrimaryCtxRetain", &retained, card.device);
    context = retained;
    ++turn;
  }
  cuda::call("cuCtxSetCurrent", context);
  return turn;
}

bool CudaContext::enterIfStillIn(uint64_t number) const {
  return context != nullptr && turn == number && cuda::tryCall("cuCtxSetCurrent", context) == 0;
}

void CudaContext::awaitTurn() {
  close();
  while (!(lock = tryToLock("cuda-" + card.bus))) {
    // Two workers that each kept a card would wait for each other.
    compiler.releaseDevices();
    compiler.activity.enter("waiting for the GPU");
    usleep(1000);
  }
}

void CudaContext::close() {
  if (context != nullptr) {
    cuda::tryCall("cuCtxSetCurrent", context);
    // A copy may still be on its way into this process's memory.
    cuda::tryCall("cuCtxSynchronize");
    cuda::tryCall("cuDevicePrimaryCtxRelease_v2", card.device);
  }
  context = nullptr;
  lock.reset();
}

} // namespace ulpscope
