#include "harness/workers/workspace.h"

namespace ulpscope {

Compiled Workspace::compiled(const Cell &entry) {
  const Cell cell = entry.whole();
  const auto found = std::ranges::find(kernels, cell, &std::pair<Cell, Compiled>::first);
  if (found != kernels.end()) {
    kernels.splice(kernels.begin(), kernels, found);
    return found->second;
  }
  Compiled code;
  try {
    code.kernel = compiler.compile(cell);
    code.outcome = code.kernel->outcome;
  } catch (const CellStop &stop) {
    code.outcome = {stop.status, stop.what()};
  }
  kernels.emplace_front(cell, code);
  if (kernels.size() > capacity)
    kernels.pop_back();
  return code;
}

} // namespace ulpscope
