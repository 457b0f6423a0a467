#include "drivers/spirv/shader_devices.h"

#include "core/process.h"
#include "core/text.h"
#include "drivers/host/fingerprint.h"
#include "drivers/spirv/spirv.h"

#include <fmt/format.h>
#include <vulkan/vulkan_raii.hpp>

namespace ulpscope {
namespace {

/// Has the loader use one driver, for the length of a scope.
class DriverChoice {
public:
  explicit DriverChoice(const std::string &manifest) { choose(manifest); }
  DriverChoice(const DriverChoice &) = delete;
  DriverChoice &operator=(const DriverChoice &) = delete;
  ~DriverChoice() { choose(usersChoice); }

private:
  static constexpr const char *variable = "VK_DRIVER_FILES";

  static void choose(const std::string &files) {
    if (files.empty())
      unsetenv(variable);
    else
      setenv(variable, files.c_str(), 1);
  }

  std::string usersChoice = environmentVariable(variable);
};

vk::raii::Context openLoader() {
  try {
    return {};
  } catch (const std::runtime_error &) {
    throw CellStop(Status::Unavailable, "Vulkan's loader (libvulkan.so.1) is not installed: run `apt install "
                                        "libvulkan1`, or install conda-forge's libvulkan-loader");
  }
}

vk::raii::Instance makeInstance() {
  static const vk::raii::Context context = openLoader();
  const vk::ApplicationInfo application("ulpscope", 1, nullptr, 0, VK_API_VERSION_1_2);
  return {context, vk::InstanceCreateInfo({}, &application)};
}

auto featuresOf(const vk::raii::PhysicalDevice &physical) {
  return physical.getFeatures2<vk::PhysicalDeviceFeatures2, vk::PhysicalDeviceVulkan11Features,
                               vk::PhysicalDeviceVulkan12Features>();
}

ShaderDevice describe(const vk::raii::PhysicalDevice &physical) {
  const auto properties = physical.getProperties2<vk::PhysicalDeviceProperties2, vk::PhysicalDeviceDriverProperties>();
  const auto &general = properties.get().properties;
  const auto &driver = properties.get<vk::PhysicalDeviceDriverProperties>();
  ShaderDevice device{fmt::format("{}; {} {} ({:#x})", general.deviceName.data(), driver.driverName.data(),
                                  driver.driverInfo.data(), general.driverVersion),
                      {"f32", "i32"},
                      "vulkan:" + deviceSlug(general.deviceName.data())};
  device.isHardware = general.deviceType != vk::PhysicalDeviceType::eCpu;
  const auto features = featuresOf(physical);
  const auto &base = features.get().features;
  const auto &newer = features.get<vk::PhysicalDeviceVulkan12Features>();
  const vk::Bool32 halfWords = features.get<vk::PhysicalDeviceVulkan11Features>().storageBuffer16BitAccess;
  for (const auto &[type, present] : {std::pair{"f16", newer.shaderFloat16 & halfWords},
                                      {"f64", base.shaderFloat64},
                                      {"i8", newer.shaderInt8 & newer.storageBuffer8BitAccess},
                                      {"i16", base.shaderInt16 & halfWords},
                                      {"i64", base.shaderInt64}})
    if (present != 0)
      device.types.emplace_back(type);
  return device;
}

vk::raii::Instance instanceFor(const Device &row) {
  if (row.findDriver == nullptr)
    return makeInstance();
  const auto manifest = row.findDriver();
  if (!manifest)
    throw CellStop(Status::Unavailable, row.whenMissing);
  const DriverChoice choice(*manifest);
  return makeInstance();
}

} // namespace

struct VulkanGpu {
  vk::raii::Instance instance;
  vk::raii::PhysicalDevice physical = nullptr;
  vk::raii::Device device = nullptr;
  uint32_t family = 0;

  explicit VulkanGpu(const std::string &name) : instance(instanceFor(findDevice(name))) {
    for (vk::raii::PhysicalDevice &candidate : vk::raii::PhysicalDevices(instance))
      if (!*physical && describe(candidate).answersTo(name))
        physical = std::move(candidate);
    if (!*physical)
      throw CellStop(Status::Unavailable, "there is no Vulkan device " + name + "; see `ulpscope list devices`");
    const auto families = physical.getQueueFamilyProperties();
    while (!(families.at(family).queueFlags & vk::QueueFlagBits::eCompute))
      ++family;
    const float priority = 1;
    const vk::DeviceQueueCreateInfo queue({}, family, 1, &priority);
    auto features = featuresOf(physical);
    features.get().features.robustBufferAccess = VK_FALSE;
    device = vk::raii::Device(physical, vk::DeviceCreateInfo({}, queue, {}, {}, nullptr, &features.get()));
  }

  uint32_t sharedMemoryType(uint32_t allowed) const {
    using enum vk::MemoryPropertyFlagBits;
    const auto memory = physical.getMemoryProperties();
    for (const vk::MemoryPropertyFlags wanted :
         {eHostVisible | eHostCoherent | eHostCached, eHostVisible | eHostCoherent})
      for (uint32_t type = 0; type < memory.memoryTypeCount; ++type)
        if ((allowed >> type & 1) != 0 && (memory.memoryTypes[type].propertyFlags & wanted) == wanted)
          return type;
    throw CellStop(Status::Unavailable, "the device has no memory that the host can see");
  }
};

namespace {

std::shared_ptr<VulkanGpu> openGpu(Compiler &compiler, const std::string &name) {
  try {
    return compiler.vulkanGpus.get(name, [&] { return std::make_shared<VulkanGpu>(name); });
  } catch (const vk::SystemError &error) {
    throw CellStop(Status::Unavailable, fmt::format("the Vulkan driver of {} does not start: {}", name, error.what()));
  }
}

/// A driver's error is the failure of the cell, and no fault of ours.
template <typename Work> auto blamingDriver(Work work) {
  try {
    return work();
  } catch (const vk::SystemError &error) {
    throw CellStop(Status::Failed, error.what());
  }
}

class VulkanKernel : public ShaderKernel {
public:
  VulkanKernel(std::shared_ptr<VulkanGpu> opened, const Shader &compiled)
      : ShaderKernel(compiled), gpu(std::move(opened)) {
    const vk::raii::Device &device = gpu->device;
    const auto count = static_cast<uint32_t>(shader.signature.arity() + 1);
    std::vector<vk::DescriptorSetLayoutBinding> bindings(count);
    for (uint32_t i = 0; i < count; ++i)
      bindings[i] = {i, storage, 1, vk::ShaderStageFlagBits::eCompute};
    setLayout = device.createDescriptorSetLayout({{}, bindings});
    layout = device.createPipelineLayout({{}, *setLayout});
    const vk::raii::ShaderModule module = device.createShaderModule({{}, shader.binary});
    pipeline =
        device.createComputePipeline(nullptr, {{}, {{}, vk::ShaderStageFlagBits::eCompute, *module, "sweep"}, *layout});
    const vk::DescriptorPoolSize size(storage, count);
    descriptors = device.createDescriptorPool({vk::DescriptorPoolCreateFlagBits::eFreeDescriptorSet, 1, size});
    set = std::move(device.allocateDescriptorSets({*descriptors, *setLayout})[0]);
    for (uint32_t i = 0; i < count; ++i)
      addBuffer(i);
    pool = device.createCommandPool({vk::CommandPoolCreateFlagBits::eResetCommandBuffer, gpu->family});
    commands = std::move(device.allocateCommandBuffers({*pool, vk::CommandBufferLevel::ePrimary, 1})[0]);
  }

  void dispatch(size_t workgroups) override {
    blamingDriver([&] { submit(workgroups); });
  }

private:
  static constexpr vk::DescriptorType storage = vk::DescriptorType::eStorageBuffer;

  void submit(size_t workgroups) {
    if (std::exchange(recorded, workgroups) != workgroups) {
      commands.begin({});
      commands.bindPipeline(vk::PipelineBindPoint::eCompute, *pipeline);
      commands.bindDescriptorSets(vk::PipelineBindPoint::eCompute, *layout, 0, *set, {});
      commands.dispatch(workgroups, 1, 1);
      commands.pipelineBarrier(vk::PipelineStageFlagBits::eComputeShader, vk::PipelineStageFlagBits::eHost, {},
                               vk::MemoryBarrier(vk::AccessFlagBits::eShaderWrite, vk::AccessFlagBits::eHostRead), {},
                               {});
      commands.end();
    }
    const vk::raii::Queue queue = gpu->device.getQueue(gpu->family, 0);
    queue.submit(vk::SubmitInfo({}, {}, *commands));
    queue.waitIdle();
  }

  void addBuffer(uint32_t binding) {
    const vk::raii::Buffer &buffer = storageBuffers.emplace_back(
        gpu->device, vk::BufferCreateInfo({}, shader.bufferBytes(binding), vk::BufferUsageFlagBits::eStorageBuffer));
    const vk::MemoryRequirements needs = buffer.getMemoryRequirements();
    const vk::raii::DeviceMemory &memory = memories.emplace_back(
        gpu->device, vk::MemoryAllocateInfo(needs.size, gpu->sharedMemoryType(needs.memoryTypeBits)));
    buffer.bindMemory(*memory, 0);
    buffers.push_back(memory.mapMemory(0, VK_WHOLE_SIZE));
    const vk::DescriptorBufferInfo whole(*buffer, 0, VK_WHOLE_SIZE);
    gpu->device.updateDescriptorSets(vk::WriteDescriptorSet(*set, binding, 0, storage, {}, whole), {});
  }

  std::shared_ptr<VulkanGpu> gpu;
  std::vector<vk::raii::DeviceMemory> memories;
  std::vector<vk::raii::Buffer> storageBuffers;
  vk::raii::DescriptorSetLayout setLayout = nullptr;
  vk::raii::PipelineLayout layout = nullptr;
  vk::raii::Pipeline pipeline = nullptr;
  vk::raii::DescriptorPool descriptors = nullptr;
  vk::raii::DescriptorSet set = nullptr;
  vk::raii::CommandPool pool = nullptr;
  vk::raii::CommandBuffer commands = nullptr;
  size_t recorded = 0;
};

} // namespace

std::unique_ptr<Kernel> compileForVulkan(Build &build) {
  build.activity().enter("starting " + build.cell.device.name);
  const std::shared_ptr<VulkanGpu> gpu = openGpu(build.compiler, build.cell.device.name);
  const Shader shader = vulkanShader(build, describe(gpu->physical));
  std::unique_ptr<Kernel> kernel = blamingDriver([&] { return std::make_unique<VulkanKernel>(gpu, shader); });
  Fingerprint fingerprint(build.compiler);
  fingerprint.add({reinterpret_cast<const char *>(shader.binary.data()), shader.binary.size() * sizeof(uint32_t)});
  fingerprint.add(describe(gpu->physical).description);
  fingerprint.addDriverFunction(reinterpret_cast<const void *>(gpu->device.getProcAddr("vkCmdDispatch")));
  kernel->outcome.fingerprint = fingerprint.text();
  return kernel;
}

DeviceFacts describeVulkan(Compiler &compiler, const Cell &cell) {
  return describe(openGpu(compiler, cell.device.name)->physical).factsAs(cell.device);
}

std::vector<DeviceState> vulkanDevices(Compiler & /*compiler*/) {
  std::vector<DeviceState> devices;
  try {
    const vk::raii::Instance instance = makeInstance();
    for (const vk::raii::PhysicalDevice &physical : vk::raii::PhysicalDevices(instance))
      devices.push_back(describe(physical).state());
  } catch (const vk::SystemError &) {
    return {};
  }
  return devices;
}

} // namespace ulpscope
