#include "drivers/spirv/spirv.h"

#include "core/activity.h"
#include "core/text.h"
#include "drivers/spirv/shader_devices.h"

#include <fmt/format.h>
#include <spirv-tools/libspirv.hpp>

namespace ulpscope {
namespace {

bool isVulkan(const Cell &cell) { return findLowering(cell.lowering).target == Lowering::Target::Vulkan; }

/// The body of the entry point: gathers the lanes, calls the kernel, and scatters its result.
std::string entryBody(const KernelSource &source, const std::vector<std::string> &memrefs) {
  const Signature &signature = source.signature;
  std::string body =
      fmt::format("%id = gpu.global_id x\n%lanes = arith.constant {} : index\n%at = arith.muli %id, %lanes : index\n",
                  source.lanes());
  for (size_t lane = 0; lane < source.lanes(); ++lane)
    body += fmt::format("%c{0} = arith.constant {0} : index\n%at{0} = arith.addi %at, %c{0} : index\n", lane);
  for (size_t i = 0; i < signature.arity(); ++i) {
    const Format &format = *signature.operands[i];
    if (source.width == 0) {
      body += fmt::format("%x{0} = memref.load %b{0}[%at0] : {1}\n", i, memrefs[i]);
      continue;
    }
    body += fmt::format("%v{}_0 = {}\n", i, constantOp({static_cast<int>(source.width)}, format, 0));
    for (size_t lane = 0; lane < source.width; ++lane)
      body += fmt::format(
          "%e{0}_{1} = memref.load %b{0}[%at{1}] : {2}\n{3} = vector.insert %e{0}_{1}, %v{0}_{1}[{1}] : {4} into {5}\n",
          i, lane, memrefs[i], lane + 1 == source.width ? fmt::format("%x{}", i) : fmt::format("%v{}_{}", i, lane + 1),
          format.name, source.typeOf(format));
  }
  body += source.call() + "\n";
  for (size_t lane = 0; lane < source.lanes(); ++lane) {
    std::string value = source.resultName();
    if (source.width != 0) {
      body += fmt::format("%r{0} = vector.extract {1}[{0}] : {2} from {3}\n", lane, value, signature.result->name,
                          source.typeOf(*signature.result));
      value = fmt::format("%r{}", lane);
    }
    if (signature.result->kind == Format::Kind::Boolean) {
      body += fmt::format("%t{} = arith.extui {} : i1 to i32\n", lane, value);
      value = fmt::format("%t{}", lane);
    }
    body += fmt::format("memref.store {}, %b{}[%at{}] : {}\n", value, signature.arity(), lane, memrefs.back());
  }
  return body;
}

std::string moduleText(const KernelSource &source, bool vulkan) {
  std::vector<const Format *> formats = source.signature.operands;
  formats.push_back(source.signature.result);
  std::vector<std::string> memrefs;
  std::vector<std::string> arguments;
  for (const Format *format : formats) {
    // MLIR would quietly compute in another type.
    if (contains(std::array{"bf16", "index"}, format->name) || format->name.starts_with("f8"))
      throw CellStop(Status::Unsupported, fmt::format("this SPIR-V target has no {}", format->name));
    memrefs.push_back(fmt::format("memref<{}x{}, #spirv.storage_class<{}>>", Shader::bufferLength,
                                  format->kind == Format::Kind::Boolean ? "i32" : format->name,
                                  vulkan ? "StorageBuffer" : "CrossWorkgroup"));
    arguments.push_back(fmt::format("%b{}: {}", arguments.size(), memrefs.back()));
  }
  const char *target =
      vulkan
          ? "v1.3, [Shader, Float16, Float64, Int8, Int16, Int64, StorageBuffer16BitAccess, StorageBuffer8BitAccess], "
            "[SPV_KHR_storage_buffer_storage_class, SPV_KHR_16bit_storage, SPV_KHR_8bit_storage]"
          : "v1.0, [Kernel, Addresses, Float16, Float16Buffer, Float64, Int8, Int16, Int64, Vector16], []";
  return fmt::format("module attributes {{gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<{}>, "
                     "#spirv.resource_limits<>>}} {{\n"
                     "gpu.module @kernels {{\n{}gpu.func @sweep({}) kernel attributes {{spirv.entry_point_abi = "
                     "#spirv.entry_point_abi<workgroup_size = [{}, 1, 1]>}} {{\n"
                     "{}gpu.return\n}}\n}}\n}}\n",
                     target, source.text, joined(arguments, ", "), Shader::workgroup, entryBody(source, memrefs));
}

void validate(const std::vector<uint32_t> &binary, bool vulkan) {
  spvtools::SpirvTools tools(vulkan ? SPV_ENV_VULKAN_1_2 : SPV_ENV_OPENCL_2_2);
  std::string complaint;
  tools.SetMessageConsumer(
      [&](spv_message_level_t, const char *, const spv_position_t &, const char *message) { complaint += message; });
  if (!tools.Validate(binary))
    throw CellStop(Status::Failed, "invalid SPIR-V: " + trimmed(complaint));
}

} // namespace

std::string deviceSlug(std::string_view name) {
  std::string slug = lowerCase(name);
  std::ranges::replace_if(slug, [](unsigned char letter) { return std::isalnum(letter) == 0; }, ' ');
  return joined(words(slug), "-");
}

std::string lowerToSpirv(const Cell &cell, const KernelSource &source) {
  const bool vulkan = isVulkan(cell);
  if (vulkan && cell.options.ftz)
    throw CellStop(Status::Unsupported, "MLIR sets no denormal mode for a shader: the driver chooses");
  std::string ir = applyLowering(cell, source, moduleText(source, vulkan));
  requireNoMathOps(ir, "convert-math-to-spirv");
  Toolchain &toolchain = toolchainFor(cell.options.mlirOpt);
  // SPIR-V makes a vector of one lane a scalar, and the GPU conversion rejects the casts that this leaves.
  if (mentions(ir, "vector<1x"))
    toolchain.apply("gpu.module(func.func(convert-arith-to-spirv)),convert-func-to-spirv,convert-vector-to-spirv,"
                    "reconcile-unrealized-casts",
                    ir);
  toolchain.apply(
      vulkan ? "convert-func-to-spirv,convert-gpu-to-spirv,spirv.module(spirv-lower-abi-attrs,spirv-update-vce)"
             : "convert-func-to-spirv,convert-gpu-to-spirv{use-64bit-index=true},gpu.module(spirv.module(spirv-"
               "lower-abi-attrs,spirv-update-vce)),"
               "spirv.module(spirv-lower-abi-attrs,spirv-update-vce)",
      ir);
  return ir;
}

std::unique_ptr<Kernel> compileSpirv(const Cell &cell, const KernelSource &source) {
  const bool vulkan = isVulkan(cell);
  activity()->enter("starting " + cell.device);
  const ShaderDevice device = vulkan ? describeVulkan(cell.device) : describeOpenCl(cell.device);
  for (const Format *format : source.signature.operands)
    if (!contains(device.types, format->name))
      throw CellStop(Status::Unsupported, fmt::format("{} has no {}", cell.device, format->name));
  const std::string bytes = toolchainFor(cell.options.mlirOpt).serialise(lowerToSpirv(cell, source));
  Shader shader{std::vector<uint32_t>(bytes.size() / 4), source.signature, source.lanes()};
  std::memcpy(shader.binary.data(), bytes.data(), shader.binary.size() * 4);
  validate(shader.binary, vulkan);
  activity()->enter("loading the kernel on " + cell.device);
  return vulkan ? loadOnVulkan(cell.device, shader) : loadOnOpenCl(cell.device, shader, cell.options.ftz);
}

} // namespace ulpscope
