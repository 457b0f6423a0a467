#include "drivers/devices.h"

#include "core/error.h"
#include "core/text.h"
#include "drivers/cpu/cpu_kernel.h"
#include "drivers/cpu/cpu_trace.h"
#include "drivers/emulated/emulated.h"
#include "drivers/external/external.h"
#include "drivers/folder/folder.h"
#include "drivers/host/host_libm.h"
#include "drivers/libdevice/libdevice.h"
#include "drivers/llvm/jit.h"
#include "drivers/rocdl/rocdl.h"
#include "drivers/spirv/shader_devices.h"
#include "drivers/toolchain/installation.h"
#include "drivers/toolchain/outside_toolchain.h"

#include <mpfr.h>

namespace ulpscope {
namespace {

// clang-format off
std::vector<Device> makeDevices() {
  return {
    {.name = "cpu", .backend = &backends::cpu, .compile = compileForCpu, .describe = describeNativeCpu,
     .trace = traceOnCpu, .isNative = true},
    {.name = "aarch64", .backend = &backends::cpu, .compile = compileForEmulator, .describe = describeEmulator,
     .isOnRequest = true, .cpuNames = emulatedCpuNames},
    {.name = "riscv64", .backend = &backends::cpu, .compile = compileForEmulator, .describe = describeEmulator,
     .isOnRequest = true, .cpuNames = emulatedCpuNames},
    {.name = "compiler", .backend = &backends::folder, .compile = compileForFolder, .describe = describeFolder,
     .trace = traceFolder},
    {.name = "host", .backend = &backends::nvvm, .compile = compileLibdeviceForHost, .describe = describeLibdeviceHost,
     .listing = ptxForHost, .trace = traceLibdevice},
    {.name = "cuda", .backend = &backends::nvvm, .compile = compileForCuda, .describe = describeCuda, .listing = ptxFor},
    {.name = "cuda:", .backend = &backends::nvvm, .compile = compileForCuda, .describe = describeCuda, .listing = ptxFor,
     .members = cudaCards},
    {.name = "host", .backend = &backends::rocdl, .compile = compileRocdlForHost, .describe = describeRocdlHost,
     .listing = gcnFor, .trace = traceRocdl, .isOnRequest = true, .label = "host (rocdl)"},
    {.name = "swiftshader", .backend = &backends::vulkan, .compile = compileForVulkan, .describe = describeVulkan,
     .findDriver = findSwiftShader,
     .whenMissing = "swiftshader is not installed: install Debian's chromium-common, or Google Chrome"},
    {.name = "lavapipe", .backend = &backends::vulkan, .compile = compileForVulkan, .describe = describeVulkan,
     .findDriver = findLavapipe, .whenMissing = "lavapipe is not installed: run `apt install mesa-vulkan-drivers`"},
    {.name = "vulkan:", .backend = &backends::vulkan, .compile = compileForVulkan, .describe = describeVulkan,
     .members = vulkanDevices},
    {.name = "pocl", .backend = &backends::openCl, .compile = compileForOpenCl, .describe = describeOpenCl,
     .findDriver = findPoclVendors, .platform = "Portable Computing Language",
     .whenMissing = "no PoCL that takes SPIR-V was found: install conda-forge's pocl-cpu, and activate its prefix or "
                    "set ULPSCOPE_PREFIX"},
    {.name = "opencl:", .backend = &backends::openCl, .compile = compileForOpenCl, .describe = describeOpenCl,
     .members = openClDevices},
    {.name = "outside", .backend = &backends::external, .compile = compileExternal, .describe = describeExternal,
     .takesName = true},
  };
}
// clang-format on

} // namespace

const std::vector<Device> &allDevices() {
  static const std::vector<Device> devices = makeDevices();
  return devices;
}

const Device &findDevice(const std::string &name, const Backend *backend) {
  for (const Device &device : allDevices())
    if (device.goesBy(name) && (backend == nullptr || device.backend == backend))
      return device;
  throw unknownName("device", name, deviceNames());
}

std::vector<std::string> deviceNames(const Backend *backend) {
  std::vector<std::string> names;
  for (const Device &device : allDevices())
    if (!device.isFamily() && (backend == nullptr || device.backend == backend) && !contains(names, device.name))
      names.push_back(device.name);
  return names;
}

void requireKnownCpu(const std::string &cpu, const std::vector<std::string> &devices) {
  if (cpu.empty())
    return;
  std::vector<std::string> known;
  for (const std::string &name : devices) {
    const Device &device = findDevice(name);
    std::ranges::copy(device.cpuNames != nullptr ? device.cpuNames(name) : hostCpuNames(), std::back_inserter(known));
  }
  if (contains(known, cpu))
    return;
  for (const Device &device : allDevices())
    if (device.cpuNames != nullptr && contains(device.cpuNames(device.name), cpu))
      throw UserError("--cpu {} needs --device {}", cpu, device.name);
  if (contains(hostCpuNames(), cpu))
    throw UserError("--cpu {} is not a CPU of {}", cpu, joined(devices, " or "));
  throw unknownName("CPU", cpu, known);
}

Environment describeHost(const Cell &cell) {
  Environment environment = cell.code.mlirOpt.empty() ? Environment() : describeMlirOpt(cell.code.mlirOpt);
  environment.merge(describeCpu(cell.device.cpu));
  environment.merge(describeLibm());
  environment.insert({{"mlir", linkedMlirVersion()},
                      {"llvm", linkedMlirVersion()},
                      {"mpfr", mpfr_get_version()},
                      {"ulpscope", ULPSCOPE_VERSION}});
  if (cell.namesKernel())
    environment["kernel_hash"] = fileHash(cell.kernelFile().path);
  if (const std::string &converter = cell.kernelFile().content.converter; !converter.empty())
    environment["stablehlo"] = converter;
  if (const std::string path = cell.meaning.spec.file().path; !path.empty())
    environment["spec_hash"] = fileHash(path);
  return environment;
}

} // namespace ulpscope
