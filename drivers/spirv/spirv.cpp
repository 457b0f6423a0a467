#include "drivers/spirv/spirv.h"

#include "core/activity.h"
#include "core/text.h"
#include "drivers/lowerings.h"
#include "drivers/spirv/shader_devices.h"
#include "drivers/toolchain/inspection.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <spirv-tools/libspirv.hpp>

namespace ulpscope {
namespace {

struct Target {
  const char *storageClass;
  /// Version, capabilities and extensions.
  const char *environment;
  /// What follows the math conversion.
  const char *passes;
  spv_target_env validation;
};

constexpr Target vulkan{
    .storageClass = "StorageBuffer",
    .environment =
        "v1.3, [Shader, Float16, Float64, Int8, Int16, Int64, StorageBuffer16BitAccess, StorageBuffer8BitAccess], "
        "[SPV_KHR_storage_buffer_storage_class, SPV_KHR_16bit_storage, SPV_KHR_8bit_storage]",
    .passes = "convert-func-to-spirv,convert-gpu-to-spirv,spirv.module(spirv-lower-abi-attrs,spirv-update-vce)",
    .validation = SPV_ENV_VULKAN_1_2};

constexpr Target openCl{
    .storageClass = "CrossWorkgroup",
    .environment = "v1.0, [Kernel, Addresses, Float16, Float16Buffer, Float64, Int8, Int16, Int64, Vector16], []",
    .passes = "convert-func-to-spirv,convert-gpu-to-spirv{use-64bit-index=true},"
              "gpu.module(spirv.module(spirv-lower-abi-attrs,spirv-update-vce)),"
              "spirv.module(spirv-lower-abi-attrs,spirv-update-vce)",
    .validation = SPV_ENV_OPENCL_2_2};

/// For any other, MLIR would quietly compute in another type.
constexpr std::array typesOfTargets{"f16", "f32", "f64", "i1", "i8", "i16", "i32", "i64"};

/// Calls `@whole`, and stores both parts of its result.
std::string storeOfComplex(const Signature &signature, const std::string &memref) {
  std::vector<std::string> names;
  std::vector<std::string_view> types;
  for (const Format *format : signature.operands) {
    names.push_back(fmt::format("%x{}", names.size()));
    types.push_back(format->name);
  }
  std::vector<std::string> parts;
  const std::string text = fmt::format("%y = func.call @whole({}) : ({}) -> {}\n", joined(names, ", "),
                                       fmt::join(types, ", "), signature.resultLabel()) +
                           takeParts("%y", *signature.result, parts);
  return text + fmt::format("%re = arith.addi %at, %at : index\n%im = arith.addi %re, %lanes : index\n"
                            "memref.store {0}, %b{2}[%re] : {3}\nmemref.store {1}, %b{2}[%im] : {3}\n",
                            parts[0], parts[1], signature.arity(), memref);
}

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
  if (signature.givesComplex)
    return body + storeOfComplex(signature, memrefs.back());
  body += source.call() + "\n";
  for (size_t lane = 0; lane < source.lanes(); ++lane) {
    std::string value = source.resultName();
    if (source.width != 0) {
      body += fmt::format("%r{0} = vector.extract {1}[{0}] : {2} from {3}\n", lane, value, signature.result->name,
                          source.typeOf(*signature.result));
      value = fmt::format("%r{}", lane);
    }
    if (signature.result->isBoolean()) {
      body += fmt::format("%t{} = arith.extui {} : i1 to i32\n", lane, value);
      value = fmt::format("%t{}", lane);
    }
    body += fmt::format("memref.store {}, %b{}[%at{}] : {}\n", value, signature.arity(), lane, memrefs.back());
  }
  return body;
}

/// A function of SPIR-V has one result, so a kernel that gives two parts is inlined into `@whole`, which joins them.
std::string functionsOf(Build &build) {
  const KernelSource &source = build.source;
  if (!source.signature.givesComplex)
    return source.text;
  std::vector<std::string> arguments;
  arguments.reserve(source.signature.arity());
  for (const Format *format : source.signature.operands)
    arguments.push_back(fmt::format("%x{}: {}", arguments.size(), format->name));
  const std::string whole =
      fmt::format("func.func @whole({0}) -> {1} {{\n{2}\n%z = complex.create %y#0, %y#1 : {1}\nreturn %z : {1}\n}}\n",
                  joined(arguments, ", "), source.signature.resultLabel(), source.call());
  const std::string text =
      boost::replace_first_copy(source.text, "func.func @kernel(", "func.func private @kernel(") + whole;
  return bodyOfOp(build.toolchain.apply("inline{default-pipeline=}", {.text = text}), "builtin.module");
}

std::string moduleText(const KernelSource &source, const std::string &functions, const Target &target) {
  std::vector<const Format *> formats = source.signature.operands;
  formats.push_back(source.signature.result);
  std::vector<std::string> memrefs;
  std::vector<std::string> arguments;
  for (const Format *format : formats) {
    if (!contains(typesOfTargets, format->name))
      throw CellStop(Status::Unsupported, fmt::format("this SPIR-V target has no {}", format->name));
    const size_t parts = memrefs.size() == source.signature.arity() ? source.signature.resultParts() : 1;
    memrefs.push_back(fmt::format("memref<{}x{}, #spirv.storage_class<{}>>", parts * Shader::bufferLength,
                                  format->isBoolean() ? "i32" : format->name, target.storageClass));
    arguments.push_back(fmt::format("%b{}: {}", arguments.size(), memrefs.back()));
  }
  return fmt::format("module attributes {{gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<{}>, "
                     "#spirv.resource_limits<>>}} {{\n"
                     "gpu.module @kernels {{\n{}gpu.func @sweep({}) kernel attributes {{spirv.entry_point_abi = "
                     "#spirv.entry_point_abi<workgroup_size = [{}, 1, 1]>}} {{\n"
                     "{}gpu.return\n}}\n}}\n}}\n",
                     target.environment, functions, joined(arguments, ", "), Shader::workgroup,
                     entryBody(source, memrefs));
}

void validate(const std::vector<uint32_t> &binary, const Target &target) {
  spvtools::SpirvTools tools(target.validation);
  std::string complaint;
  tools.SetMessageConsumer(
      [&](spv_message_level_t, const char *, const spv_position_t &, const char *message) { complaint += message; });
  if (!tools.Validate(binary))
    throw CellStop(Status::Failed, invalidSpirv + trimmed(complaint));
}

/// What is left of complex values once their ops have been expanded.
void lowerComplexValues(Build &build, Ir &ir) {
  if (ir.has([](const OpUse &op) { return op.name == "arith.select" && mentions(op.operandTypes, "complex"); }))
    throw CellStop(Status::Unsupported, "this SPIR-V target cannot select between complex values");
  build.apply("convert-complex-to-spirv,convert-func-to-spirv,reconcile-unrealized-casts", ir);
}

Ir lower(Build &build, const Target &target) {
  Ir ir = applyLowering(build, moduleText(build.source, functionsOf(build), target));
  requireLowered(ir, "convert-math-to-spirv");
  for (const OpUse &op : ir.ops)
    for (const Format *format : op.formats)
      if (format->isFloat() && !contains(typesOfTargets, format->name))
        throw CellStop(Status::Unsupported, fmt::format("this SPIR-V target has no {}", format->name));
  // SPIR-V makes a vector of one lane a scalar, and the GPU conversion rejects the casts that this leaves.
  if (ir.has([](const OpUse &op) { return op.lanes.contains(1); }))
    build.apply("gpu.module(func.func(convert-arith-to-spirv)),convert-func-to-spirv,convert-vector-to-spirv,"
                "reconcile-unrealized-casts",
                ir);
  if (ir.hasDialect("complex"))
    lowerComplexValues(build, ir);
  build.apply(target.passes, ir);
  return ir;
}

void requireType(std::string_view type, const Cell &cell, const ShaderDevice &device) {
  if (!contains(device.types, type) && type != booleanFormat().name)
    throw CellStop(Status::Unsupported, fmt::format("{} has no {}", cell.device.name, type));
}

Shader shaderOf(Build &build, const ShaderDevice &device, Ir (*lowering)(Build &), const Target &target) {
  for (const std::string_view type : build.cell.signature.names())
    requireType(type, build.cell, device);
  const Ir ir = lowering(build);
  // A driver need not survive a type that it lacks, wherever that is used.
  for (const OpUse &op : ir.ops)
    if (op.name.starts_with("spirv."))
      for (const Format *format : op.formats)
        requireType(format->name, build.cell, device);
  const std::string bytes = build.toolchain.serialise(ir);
  std::vector<uint32_t> binary(bytes.size() / sizeof(uint32_t));
  std::memcpy(binary.data(), bytes.data(), binary.size() * sizeof(uint32_t));
  validate(binary, target);
  build.activity().enter("loading the kernel on " + build.cell.device.name);
  return {.binary = binary, .signature = build.source.signature, .lanes = build.source.lanes()};
}

} // namespace

Ir lowerForVulkan(Build &build) {
  if (build.cell.code.ftz)
    throw CellStop(Status::Unsupported, "MLIR sets no denormal mode for a shader: the driver chooses");
  return lower(build, vulkan);
}

Ir lowerForOpenCl(Build &build) { return lower(build, openCl); }

Shader vulkanShader(Build &build, const ShaderDevice &device) {
  return shaderOf(build, device, lowerForVulkan, vulkan);
}

Shader openClShader(Build &build, const ShaderDevice &device) {
  return shaderOf(build, device, lowerForOpenCl, openCl);
}

} // namespace ulpscope
