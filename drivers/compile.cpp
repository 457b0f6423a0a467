#include "drivers/compile.h"

#include "drivers/cpu/cpu_kernel.h"
#include "drivers/folder.h"
#include "drivers/libdevice/libdevice.h"
#include "drivers/lowerings.h"
#include "drivers/spirv/spirv.h"

namespace ulpscope {
namespace {

struct Backend {
  std::unique_ptr<Kernel> (*compile)(const Cell &, const KernelSource &);
  std::string (*lower)(const Cell &, const KernelSource &);
};

Backend backendOf(const Cell &cell) {
  switch (findLowering(cell.lowering).target) {
  case Lowering::Target::Folder:
    return {compileForFolder, lowerForCpu};
  case Lowering::Target::Nvvm:
    return {compileWithLibdevice, lowerToNvvm};
  case Lowering::Target::Vulkan:
  case Lowering::Target::OpenCl:
    return {compileSpirv, lowerToSpirv};
  default:
    return {compileForCpu, lowerForCpu};
  }
}

} // namespace

std::unique_ptr<Kernel> compile(const Cell &cell) { return backendOf(cell).compile(cell, kernelSource(cell)); }

std::string loweredIr(const Cell &cell) {
  const KernelSource source = kernelSource(cell);
  return cell.device == "cuda" ? ptxFor(cell, source) : backendOf(cell).lower(cell, source);
}

} // namespace ulpscope
