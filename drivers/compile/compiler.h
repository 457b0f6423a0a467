// Turns cells into running code. Use it in a worker: a compiler or a driver may crash.
#pragma once

#include "core/activity.h"
#include "drivers/compile/kernel.h"
#include "drivers/toolchain/toolchain.h"

#include <memory>

namespace ulpscope {

class CudaContext;
class Library;
struct OpenClHelper;
struct VulkanGpu;

/// Things that are slow to open, by name.
template <typename Thing> class Kept {
public:
  /// `open` gives a `std::shared_ptr`, and is called only the first time.
  template <typename Open> std::shared_ptr<Thing> get(const std::string &name, Open open) {
    if (!things.contains(name))
      things.emplace(name, open());
    return things.at(name);
  }

private:
  std::map<std::string, std::shared_ptr<Thing>> things;
};

class Compiler {
public:
  explicit Compiler(Activity activity = {}) : activity(activity) {}

  // These throw `CellStop` unless the cell can be measured.
  std::unique_ptr<Kernel> compile(const Cell &cell);
  /// The kernel after the lowering's own steps, or what its device shows in place of that.
  std::string loweredIr(const Cell &cell);

  /// The linked library if `mlirOpt` is empty.
  Toolchain &toolchain(const std::string &mlirOpt);

  /// Lets go of each device that admits one process at a time. A kernel takes its device again when it next runs.
  void releaseDevices();

  Activity activity;
  /// What `releaseDevices` has to do.
  std::vector<std::function<void()>> releases;
  Kept<Library> libraries;
  Kept<std::string> fileHashes;
  Kept<CudaContext> cudaContexts;
  Kept<OpenClHelper> openClHelpers;
  Kept<VulkanGpu> vulkanGpus;

private:
  Kept<Toolchain> toolchains;
};

} // namespace ulpscope
