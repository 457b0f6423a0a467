#include "drivers/spirv/shader_devices.h"

#include "core/text.h"
#include "drivers/llvm/jit.h"

namespace ulpscope {

bool ShaderDevice::answersTo(const std::string &device) const {
  const Device &row = findDevice(device);
  if (row.isFamily())
    return mentions(name, deviceSlug(device.substr(row.name.size())));
  return mentions(description, row.platform);
}

DeviceFacts ShaderDevice::factsAs(const DeviceChoice &device) const {
  DeviceFacts facts{.environment = {{"driver." + device.name, description}}, .detail = description};
  // A driver that runs on the CPU compiles for the host's own, whatever --cpu says.
  if (!device.cpu.empty())
    facts.environment["host_features"] = describeCpu("").at("features");
  return facts;
}

DeviceState ShaderDevice::state() const {
  return {name, obstacle.empty(), obstacle.empty() ? description : obstacle, isHardware};
}

std::string deviceSlug(std::string_view name) {
  std::string slug = lowerCase(name);
  std::ranges::replace_if(slug, [](unsigned char letter) { return std::isalnum(letter) == 0; }, ' ');
  return joined(words(slug), "-");
}

} // namespace ulpscope
