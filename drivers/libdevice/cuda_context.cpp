#include "drivers/libdevice/cuda_context.h"

#include <cstring>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

namespace ulpscope {
namespace {

/// The lock is a name among Linux's abstract sockets. It needs no file, all users see it, and it is free again when
/// its holder dies. Returns false if another process has it.
bool tryToLock(const Descriptor &socket, const std::string &name) {
  sockaddr_un address{.sun_family = AF_UNIX};
  name.copy(&address.sun_path[1], sizeof address.sun_path - 1);
  if (bind(socket.get(), reinterpret_cast<const sockaddr *>(&address), sizeof address) == 0)
    return true;
  if (errno != EADDRINUSE)
    throw CellStop(Status::Unavailable, std::string("workers cannot take turns on the card: ") + std::strerror(errno));
  return false;
}

} // namespace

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
  Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  while (!tryToLock(socket, "ulpscope-cuda-" + card.bus)) {
    // Two workers that each kept a card would wait for each other.
    compiler.releaseDevices();
    compiler.activity.enter("waiting for the GPU");
    usleep(1000);
  }
  lock = std::move(socket);
}

void CudaContext::close() {
  if (context != nullptr) {
    cuda::tryCall("cuCtxSetCurrent", context);
    // A copy may still be on its way into this process's memory.
    cuda::tryCall("cuCtxSynchronize");
    cuda::tryCall("cuDevicePrimaryCtxRelease_v2", card.device);
  }
  context = nullptr;
  lock = Descriptor();
}

} // namespace ulpscope
