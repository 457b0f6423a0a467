#include "core/machine_lock.h"

#include <sys/socket.h>
#include <sys/un.h>

namespace ulpscope {
namespace {

Descriptor newSocket() { return Descriptor(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0)); }

/// A lock is a name among Linux's abstract sockets, which begin with a zero byte.
sockaddr_un addressOf(const std::string &name) {
  sockaddr_un address{.sun_family = AF_UNIX};
  ("ulpscope-" + name).copy(&address.sun_path[1], sizeof address.sun_path - 1);
  return address;
}

} // namespace

std::optional<Descriptor> tryToLock(const std::string &name) {
  Descriptor lock = newSocket();
  const sockaddr_un address = addressOf(name);
  // A sandbox may forbid sockets. Then nobody has the lock, and the work goes on without it.
  if (bind(lock.get(), reinterpret_cast<const sockaddr *>(&address), sizeof address) != 0 && errno == EADDRINUSE)
    return std::nullopt;
  return lock;
}

bool isLocked(const std::string &name) {
  const sockaddr_un address = addressOf(name);
  return connect(newSocket().get(), reinterpret_cast<const sockaddr *>(&address), sizeof address) == 0;
}

} // namespace ulpscope
