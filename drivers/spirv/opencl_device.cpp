#include "drivers/spirv/shader_devices.h"

#include "core/text.h"
#include "drivers/installation.h"

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>
#include <fmt/format.h>

namespace ulpscope {
namespace {

/// Those that take SPIR-V. The loader reads its folder of drivers once, so a process sees either PoCL or the system's.
std::vector<cl::Device> findDevices() {
  std::vector<cl::Platform> platforms;
  std::vector<cl::Device> found;
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) == CL_SUCCESS && count != 0)
    cl::Platform::get(&platforms);
  for (const cl::Platform &platform : platforms) {
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    std::ranges::copy_if(devices, std::back_inserter(found), [](const cl::Device &device) {
      std::array<char, 1024> languages{};
      clGetDeviceInfo(device(), CL_DEVICE_IL_VERSION, languages.size() - 1, languages.data(), nullptr);
      return mentions(languages.data(), "SPIR-V");
    });
  }
  return found;
}

ShaderDevice describe(const cl::Device &device) {
  const std::string name = device.getInfo<CL_DEVICE_NAME>();
  ShaderDevice described{fmt::format("{}; {} {}", name, cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>(), device.getInfo<CL_DRIVER_VERSION>()),
                         {"f32", "i8", "i16", "i32", "i64"}, "opencl:" + deviceSlug(name)};
  for (const auto &[extension, type] : {std::pair{"cl_khr_fp16", "f16"}, {"cl_khr_fp64", "f64"}})
    if (contains(words(device.getInfo<CL_DEVICE_EXTENSIONS>()), extension))
      described.types.emplace_back(type);
  return described;
}

cl::Device openDevice(const std::string &name) {
  if (const auto vendors = findPoclVendors(); vendors && name == "pocl")
    setenv("OCL_ICD_VENDORS", vendors->c_str(), 1);
  for (const cl::Device &device : findDevices()) {
    const ShaderDevice described = describe(device);
    if (name == "pocl" ? mentions(described.description, "Portable Computing Language") : mentions(described.name, deviceSlug(name.substr(7))))
      return device;
  }
  throw CellStop(Status::Unavailable, name == "pocl" ? "no PoCL that takes SPIR-V was found: install conda-forge's pocl-cpu, and activate its prefix or set ULPSCOPE_PREFIX"
                                                     : "there is no OpenCL device " + name + " that takes SPIR-V; see `ulpscope list devices`");
}

class OpenClKernel : public ShaderKernel {
public:
  OpenClKernel(const cl::Device &device, const Shader &compiled, bool flushes) : ShaderKernel(compiled), context(device), queue(context, device) {
    cl_int error = CL_SUCCESS;
    const cl::Program program(clCreateProgramWithIL(context(), shader.binary.data(), shader.binary.size() * 4, &error));
    if (error != CL_SUCCESS)
      throw cl::Error(error, "clCreateProgramWithIL");
    program.build(device, flushes ? "-cl-denorms-are-zero" : "");
    kernel = cl::Kernel(program, "sweep");
    for (size_t i = 0; i <= shader.signature.arity(); ++i) {
      buffers.push_back(staging.emplace_back(shader.bufferBytes(i)).data());
      kernel.setArg(i, onDevice.emplace_back(context, CL_MEM_READ_WRITE, shader.bufferBytes(i)));
    }
  }

protected:
  void dispatch(size_t workgroups) override {
    const auto bytes = [&](size_t i) { return shader.bufferBytes(i) / Shader::bufferLength * workgroups * granule; };
    const size_t last = shader.signature.arity();
    for (size_t i = 0; i < last; ++i)
      queue.enqueueWriteBuffer(onDevice[i], CL_FALSE, 0, bytes(i), buffers[i]);
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, workgroups * Shader::workgroup, Shader::workgroup);
    queue.enqueueReadBuffer(onDevice[last], CL_TRUE, 0, bytes(last), buffers[last]);
  }

private:
  cl::Context context;
  cl::CommandQueue queue;
  cl::Kernel kernel;
  std::vector<std::vector<char>> staging;
  std::vector<cl::Buffer> onDevice;
};

} // namespace

ShaderDevice describeOpenCl(const std::string &device) { return describe(openDevice(device)); }

std::unique_ptr<Kernel> loadOnOpenCl(const std::string &device, const Shader &shader, bool flushes) {
  try {
    return std::make_unique<OpenClKernel>(openDevice(device), shader, flushes);
  } catch (const cl::BuildError &error) {
    const cl::BuildLogType logs = error.getBuildLog();
    throw CellStop(Status::Failed, "the driver cannot build the kernel: " + (logs.empty() ? "" : trimmed(logs[0].second)));
  } catch (const cl::Error &error) {
    throw CellStop(Status::Failed, fmt::format("{} gave error {}", error.what(), error.err()));
  }
}

std::vector<ShaderDevice> openClDevices() {
  std::vector<ShaderDevice> devices;
  std::ranges::transform(findDevices(), std::back_inserter(devices), describe);
  return devices;
}

} // namespace ulpscope
