// Where the things that ulpscope uses at run time are installed.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace ulpscope {

/// The program `ulpscope-opencl`.
std::filesystem::path openClHelper();
std::string linkedMlirVersion();
/// A stock tool of the linked release, such as `mlir-opt`.
std::filesystem::path stockTool(const std::string &name);
/// The libraries in which a kernel's calls are looked up, in order.
const std::vector<std::string> &runtimeLibraries();
/// In the C library and the compiler's helpers, then in MLIR's run-time libraries. Throws `CellStop`.
void *findRuntimeSymbol(const std::string &name);

/// `given` if it is not empty; else from a CUDA toolkit, a conda prefix, or NVIDIA's or Triton's wheel.
std::optional<std::filesystem::path> findLibdevice(const std::string &given);
/// The folder of AMD's `ocml.bc` and its switches, from ROCm or a conda prefix.
std::optional<std::filesystem::path> findRocmBitcode();
// Vulkan drivers' manifests.
std::optional<std::filesystem::path> findSwiftShader();
std::optional<std::filesystem::path> findLavapipe();
/// The folder of OpenCL driver files in a conda prefix that has PoCL.
std::optional<std::filesystem::path> findPoclVendors();

} // namespace ulpscope
