// ulpscope-opencl talks to OpenCL drivers for ulpscope. It is a program of its own because a driver's Clang would bind
// to parts of ulpscope's LLVM, which is another release, and crash.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>
#include <sys/mman.h>
#include <unistd.h>

#include "core/process.h"
#include "drivers/opencl_helper/protocol.h"
#include <algorithm>
#include <iostream>
#include <map>

namespace {

using namespace ulpscope;

std::vector<cl::Device> allDevices() {
  std::vector<cl::Platform> platforms;
  std::vector<cl::Device> found;
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) == CL_SUCCESS && count != 0)
    cl::Platform::get(&platforms);
  for (const cl::Platform &platform : platforms) {
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    std::ranges::copy(devices, std::back_inserter(found));
  }
  return found;
}

bool takesSpirv(const cl::Device &device) {
  std::array<char, 1024> languages{};
  clGetDeviceInfo(device(), CL_DEVICE_IL_VERSION, languages.size() - 1, languages.data(), nullptr);
  return std::string_view(languages.data()).starts_with("SPIR-V");
}

std::vector<std::string> typesWithoutSubnormals(const cl::Device &device) {
  std::vector<std::string> types;
  for (const auto &[query, type] : {std::pair{CL_DEVICE_HALF_FP_CONFIG, "f16"}, {CL_DEVICE_SINGLE_FP_CONFIG, "f32"}}) {
    cl_device_fp_config config = 0;
    clGetDeviceInfo(device(), query, sizeof config, &config, nullptr);
    if ((config & CL_FP_DENORM) == 0)
      types.emplace_back(type);
  }
  return types;
}

void listDevices() {
  std::vector<OpenClListing> list;
  for (const cl::Device &device : allDevices())
    list.push_back({.name = device.getInfo<CL_DEVICE_NAME>(),
                    .platform = cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>(),
                    .driver = device.getInfo<CL_DRIVER_VERSION>(),
                    .extensions = device.getInfo<CL_DEVICE_EXTENSIONS>(),
                    .takesSpirv = takesSpirv(device),
                    .flushedTypes = typesWithoutSubnormals(device)});
  std::cout << encodeMessage(list);
}

cl::Kernel buildKernel(const cl::Context &context, const OpenClRequest &request) {
  const cl::Device device = allDevices().at(request.device);
  const std::vector<uint32_t> &binary = request.binary;
  cl_int error = CL_SUCCESS;
  const cl::Program program(clCreateProgramWithIL(context(), binary.data(), binary.size() * sizeof(uint32_t), &error));
  if (error != CL_SUCCESS)
    throw cl::Error(error, "clCreateProgramWithIL");
  const char *options = request.flushes ? "-cl-denorms-are-zero" : "";
  if (clBuildProgram(program(), 1, &device(), options, nullptr, nullptr) != CL_SUCCESS)
    throw std::runtime_error("the driver cannot build the kernel: " +
                             program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device));
  return {program, "sweep"};
}

/// 0 at the end of the input.
size_t nextNumber() {
  size_t number = 0;
  return read(STDIN_FILENO, &number, sizeof number) == sizeof number ? number : 0;
}

/// Answers the last number, and gives the next.
size_t answer(size_t number) { return write(STDIN_FILENO, &number, sizeof number) < 0 ? 0 : nextNumber(); }

/// Returns whether another kernel follows.
bool runKernel(const cl::Context &context, const OpenClRequest &request, char *shared) {
  const auto &[place, flushes, binary, workgroup, slot, groupBytes] = request;
  const cl::CommandQueue queue(context, allDevices().at(place));
  cl::Kernel kernel = buildKernel(context, request);
  std::vector<cl::Buffer> buffers;
  for (size_t i = 0; i < groupBytes.size(); ++i)
    kernel.setArg(i, buffers.emplace_back(context, CL_MEM_READ_WRITE, slot));
  const size_t last = buffers.size() - 1;
  size_t groups = answer(OpenClRequest::newKernel);
  for (; groups != 0 && groups != OpenClRequest::newKernel; groups = answer(groups)) {
    for (size_t i = 0; i < last; ++i)
      queue.enqueueWriteBuffer(buffers[i], CL_FALSE, 0, groups * groupBytes[i], shared + (slot * i));
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, groups * workgroup, workgroup);
    queue.enqueueReadBuffer(buffers[last], CL_TRUE, 0, groups * groupBytes[last], shared + (slot * last));
  }
  return groups != 0;
}

void runKernels() {
  const Descriptor requests(OpenClRequest::requestDescriptor);
  const off_t bytes = lseek(OpenClRequest::memoryDescriptor, 0, SEEK_END);
  void *shared = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, OpenClRequest::memoryDescriptor, 0);
  // A driver keeps what it has read of its library only while a context lives.
  std::map<size_t, cl::Context> contexts;
  for (bool goesOn = nextNumber() != 0; goesOn;) {
    const auto request = decodeMessage<OpenClRequest>(contentOf(requests));
    const auto context = contexts.try_emplace(request.device, allDevices().at(request.device)).first;
    goesOn = runKernel(context->second, request, static_cast<char *>(shared));
  }
}

} // namespace

int main(int count, char ** /*words*/) {
  try {
    if (count == 1)
      listDevices();
    else
      runKernels();
    return 0;
  } catch (const cl::Error &error) {
    std::cerr << error.what() << " gave error " << error.err();
  } catch (const std::exception &error) {
    std::cerr << error.what();
  }
  return 1;
}
