// What passes between ulpscope and ulpscope-opencl.
#pragma once

#include "core/message.h"

namespace ulpscope {

/// With no argument, the helper writes one of these for each device.
struct OpenClListing {
  std::string name;
  std::string platform;
  std::string driver;
  std::string extensions;
  bool takesSpirv = false;
  /// The types in which it has no subnormals.
  std::vector<std::string> flushedTypes;
};
ULPSCOPE_MESSAGE(OpenClListing, name, platform, driver, extensions, takesSpirv, flushedTypes)

/// With the argument `run`, standard input is a socket, on which each number of workgroups is answered when they are
/// done. At the number `newKernel` it reads this from `requestDescriptor`, and answers once that kernel is built.
struct OpenClRequest {
  static constexpr int memoryDescriptor = 3;
  static constexpr int requestDescriptor = 4;
  static constexpr size_t newKernel = SIZE_MAX;

  /// Its place in the list.
  size_t device = 0;
  bool flushes = false;
  std::vector<uint32_t> binary;
  size_t workgroup = 0;
  /// The shared memory has a slot of this size for each buffer.
  size_t slot = 0;
  /// How much of each buffer one workgroup uses.
  std::vector<size_t> groupBytes;
};
ULPSCOPE_MESSAGE(OpenClRequest, device, flushes, binary, workgroup, slot, groupBytes)

} // namespace ulpscope
