// The devices that run SPIR-V. Each function throws `CellStop`.
#pragma once

#include "drivers/devices.h"
#include "drivers/spirv/shader.h"

namespace ulpscope {

struct ShaderDevice {
  /// The hardware, and the driver with its version.
  std::string description;
  /// The types that it can compute with and keep in a buffer.
  std::vector<std::string> types;
  /// `vulkan:NAME` or `opencl:NAME`. Any part of NAME selects the device.
  std::string name;
  /// Those of `types` in which it says that it has no subnormals.
  std::vector<std::string> flushedTypes;
  /// Why it cannot be used; empty if it can.
  std::string obstacle;
  bool isHardware = false;

  /// Whether the user's name for a device, with its row, means this one of a driver's devices.
  bool answersTo(const std::string &device) const;
  DeviceFacts factsAs(const DeviceChoice &device) const;
  DeviceState state() const;
};

std::unique_ptr<Kernel> compileForVulkan(Build &build);
DeviceFacts describeVulkan(Compiler &compiler, const Cell &cell);
std::vector<DeviceState> vulkanDevices(Compiler &compiler);

std::unique_ptr<Kernel> compileForOpenCl(Build &build);
DeviceFacts describeOpenCl(Compiler &compiler, const Cell &cell);
std::vector<DeviceState> openClDevices(Compiler &compiler);

/// "Intel(R) Arc A770" becomes "intel-r-arc-a770".
std::string deviceSlug(std::string_view name);

} // namespace ulpscope
