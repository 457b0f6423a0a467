#include "drivers/spirv/shader_devices.h"

#include "core/process.h"
#include "core/text.h"
#include "drivers/spirv/opencl_process.h"
#include "drivers/spirv/spirv.h"
#include "drivers/toolchain/installation.h"
#include "oracles/rules/contracts.h"

#include <fmt/format.h>

namespace ulpscope {
using ProcessHolder = std::unique_ptr<OpenClProcess>;

/// The helper, and the devices that it sees.
struct OpenClHelper {
  std::vector<std::string> command;
  std::vector<ShaderDevice> devices;
  /// That of the newest kernel. A driver takes over a second to read its library, so the next kernel takes it over.
  std::shared_ptr<ProcessHolder> newest = std::make_shared<ProcessHolder>();

  size_t placeOf(const std::string &device) const {
    std::string reason = "there is no OpenCL device " + device + "; see `ulpscope list devices`";
    for (size_t place = 0; place < devices.size(); ++place) {
      if (!devices[place].answersTo(device))
        continue;
      if (devices[place].obstacle.empty())
        return place;
      reason = devices[place].obstacle;
    }
    const Device &row = findDevice(device);
    throw CellStop(Status::Unavailable, row.isFamily() ? reason : row.whenMissing);
  }
};

namespace {

ShaderDevice deviceOf(const OpenClListing &listing) {
  ShaderDevice device{.description = fmt::format("{}; {} {}", listing.name, listing.platform, listing.driver),
                      .types = {"f32", "i8", "i16", "i32", "i64"},
                      .name = "opencl:" + deviceSlug(listing.name),
                      .flushedTypes = listing.flushedTypes};
  if (!listing.takesSpirv)
    device.obstacle = "its driver takes no SPIR-V, which is all that MLIR writes for OpenCL: " + device.description;
  for (const auto &[extension, type] : {std::pair{"cl_khr_fp16", "f16"}, {"cl_khr_fp64", "f64"}})
    if (contains(words(listing.extensions), extension))
      device.types.emplace_back(type);
  return device;
}

/// With this folder of drivers, or else the system's.
std::shared_ptr<OpenClHelper> askHelper(const std::optional<std::filesystem::path> &vendors) {
  auto helper = std::make_shared<OpenClHelper>();
  if (vendors)
    helper->command = {"env", "OCL_ICD_VENDORS=" + vendors->string()};
  helper->command.push_back(openClHelper());
  const ProgramResult answer = runProgram(helper->command);
  if (!answer.succeeded())
    throw CellStop(Status::Unavailable,
                   fmt::format("ulpscope-opencl {}: {}", describeExit(answer.waitStatus), trimmed(answer.errors)));
  for (const OpenClListing &listing : decodeMessage<std::vector<OpenClListing>>(answer.output))
    helper->devices.push_back(deviceOf(listing));
  return helper;
}

std::shared_ptr<OpenClHelper> helperFor(Compiler &compiler, const std::string &device) {
  const Device &row = findDevice(device);
  return compiler.openClHelpers.get(
      row.name, [&] { return askHelper(row.findDriver != nullptr ? row.findDriver() : std::nullopt); });
}

class OpenClKernel : public ShaderKernel {
public:
  OpenClKernel(OpenClHelper &helper, size_t device, const Shader &compiled, bool flushes)
      : ShaderKernel(compiled), command(helper.command), request{.device = device,
                                                                 .flushes = flushes,
                                                                 .binary = shader.binary,
                                                                 .workgroup = Shader::workgroup,
                                                                 .slot = slot} {
    for (size_t i = 0; i <= shader.signature.arity(); ++i)
      request.groupBytes.push_back(shader.bufferBytes(i) / Shader::bufferLength * granule);
    *process = std::move(*std::exchange(helper.newest, process));
    load();
  }

  void run(const OperandBuffers &operands, void *results, size_t count) override {
    // A newer kernel has taken the process.
    if (!*process)
      load();
    ShaderKernel::run(operands, results, count);
  }

  void dispatch(size_t workgroups) override { (*process)->dispatch(workgroups); }

private:
  static constexpr size_t slot = Shader::bufferLength * sizeof(Bits);

  void load() {
    if (!*process || !(*process)->isAlive())
      *process = std::make_unique<OpenClProcess>(command, (maxOperands + 1) * slot);
    buffers.clear();
    for (size_t i = 0; i < request.groupBytes.size(); ++i)
      buffers.push_back((*process)->memory() + (i * slot));
    (*process)->build(request);
  }

  std::vector<std::string> command;
  OpenClRequest request;
  std::shared_ptr<ProcessHolder> process = std::make_shared<ProcessHolder>();
};

} // namespace

std::unique_ptr<Kernel> compileForOpenCl(Build &build) {
  const Cell &cell = build.cell;
  build.activity().enter("starting " + cell.device.name);
  const std::shared_ptr<OpenClHelper> helper = helperFor(build.compiler, cell.device.name);
  const size_t place = helper->placeOf(cell.device.name);
  const Shader shader = openClShader(build, helper->devices[place]);
  auto kernel = std::make_unique<OpenClKernel>(*helper, place, shader, cell.code.ftz);
  kernel->outcome.lacksSubnormals = contains(helper->devices[place].flushedTypes, narrowestFloatOf(cell.signature));
  return kernel;
}

DeviceFacts describeOpenCl(Compiler &compiler, const Cell &cell) {
  const std::shared_ptr<OpenClHelper> helper = helperFor(compiler, cell.device.name);
  return helper->devices[helper->placeOf(cell.device.name)].factsAs(cell.device);
}

std::vector<DeviceState> openClDevices(Compiler & /*compiler*/) {
  const std::shared_ptr<OpenClHelper> helper = askHelper(std::nullopt);
  std::vector<DeviceState> devices;
  for (const ShaderDevice &device : helper->devices)
    devices.push_back(device.state());
  return devices;
}

} // namespace ulpscope
