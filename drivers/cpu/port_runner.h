// Calls a user's function on tensors, memrefs or vectors, with a buffer for each of its ports.
#pragma once

#include "core/columns.h"
#include "drivers/compile/build.h"

namespace ulpscope {

class Arena;

/// The elements that one call has given. They last until the next.
struct PortResult {
  const Port *port = nullptr;
  const char *data = nullptr;
  uint64_t count = 0;

  Number at(uint64_t place) const;
};

class PortRunner {
public:
  /// `llvmIr` defines the build's written kernel. Throws `CellStop`.
  PortRunner(Build &build, const std::string &llvmIr);

  const std::vector<Port> &ports() const { return described; }
  Column &buffer(size_t port) { return buffers[port]; }
  const Outcome &outcome() const { return code->outcome; }
  PortResult call();

private:
  std::vector<Port> described;
  std::vector<Column> buffers;
  std::vector<void *> addresses;
  std::shared_ptr<Arena> arena;
  std::unique_ptr<Kernel> code;
};

} // namespace ulpscope
