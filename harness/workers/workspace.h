// What a worker keeps between requests: its compiler, and the kernels that it used last.
#pragma once

#include "drivers/compile/compiler.h"

#include <list>

namespace ulpscope {

struct Compiled {
  Outcome outcome;
  /// Null unless the cell can be measured.
  std::shared_ptr<Kernel> kernel;

  /// Throws `CellStop` if there is none.
  Kernel &require() const {
    if (!kernel)
      throw CellStop(outcome.status, outcome.reason);
    return *kernel;
  }
};

class Workspace {
public:
  Workspace(Activity activity, size_t keptKernels) : activity(activity), compiler(activity), capacity(keptKernels) {}

  /// The entries of a complex result share their code.
  Compiled compiled(const Cell &entry);

  Activity activity;
  Compiler compiler;

private:
  size_t capacity;
  /// The most recently used first.
  std::list<std::pair<Cell, Compiled>> kernels;
};

} // namespace ulpscope
