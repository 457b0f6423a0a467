#include "drivers/toolchain/installation.h"

#include "core/cell.h"
#include "core/process.h"
#include "core/text.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/utsname.h>

namespace ulpscope {
namespace {

using Path = std::filesystem::path;

std::optional<Path> firstExisting(const std::vector<Path> &folders, const std::vector<std::string> &names) {
  std::error_code unreadable;
  for (const Path &folder : folders)
    for (const std::string &name : names)
      if (!folder.empty() && exists(folder / name, unreadable))
        return folder / name;
  return std::nullopt;
}

Path programFolder() { return std::filesystem::read_symlink("/proc/self/exe").parent_path(); }

/// The folder in which the wheel and the tarball have their tools and libraries. A build from source has none.
std::optional<Path> bundle() {
  // Only a bundle's programs are linked with the library that has this symbol.
  Dl_info place{};
  if (dladdr(dlsym(RTLD_DEFAULT, "ulpscopeBundle"), &place) == 0)
    return std::nullopt;
  return canonical(Path(place.dli_fname)).parent_path();
}

/// The user's choice; or else the active conda prefix, after the one that the program came with.
std::vector<Path> prefixes() {
  if (const std::string chosen = environmentVariable("ULPSCOPE_PREFIX"); !chosen.empty())
    return {chosen};
  const Path above = programFolder().parent_path();
  const Path ofCheckout = above.parent_path() / ".deps" / "conda";
  return {bundle() ? above : ofCheckout, environmentVariable("CONDA_PREFIX")};
}

/// Where packages are: for the Python that the wheel was installed in, and then for the one on the PATH.
std::vector<Path> pythonFolders() {
  std::vector<Path> folders;
  for (const Path &name : {programFolder() / "python3", Path("python3")}) {
    const std::optional<Path> python = findProgram(name);
    if (!python)
      continue;
    const ProgramResult answer = runProgram({*python, "-c", R"(import sys; print(*sys.path, sep="\n"))"});
    std::ranges::copy(words(answer.output, "\n"), std::back_inserter(folders));
  }
  return folders;
}

std::optional<Path> libdeviceOfWheel() {
  static const std::optional<Path> found = firstExisting(
      pythonFolders(), {"nvidia/cu13/nvvm/libdevice/libdevice.10.bc", "nvidia/cuda_nvcc/nvvm/libdevice/libdevice.10.bc",
                        "triton/backends/nvidia/lib/libdevice.10.bc", "triton/third_party/cuda/lib/libdevice.10.bc"});
  return found;
}

} // namespace

Path openClHelper() { return bundle().value_or(programFolder()) / "ulpscope-opencl"; }

std::string linkedMlirVersion() { return ULPSCOPE_MLIR_VERSION; }

Path stockTool(const std::string &name) { return bundle().value_or(ULPSCOPE_LLVM_TOOLS) / name; }

const std::vector<std::string> &runtimeLibraries() {
  static const std::vector<std::string> libraries = [] {
    std::vector<std::string> names{"libm.so.6", "libgcc_s.so.1"};
    const std::string release = linkedMlirVersion().substr(0, linkedMlirVersion().rfind('.'));
    const Path folder = bundle().value_or(ULPSCOPE_LLVM_LIBRARIES);
    for (const char *name : {"float16_utils", "apfloat_wrappers", "c_runner_utils"}) {
      const std::string file = fmt::format("{}mlir_{}.so", bundle() ? "libulpscope-" : "lib", name);
      if (const auto path = firstExisting({folder}, {fmt::format("{}.{}", file, release), file}))
        names.push_back(*path);
    }
    // Before GCC 12, the system's has no conversions for f16.
    if (const std::optional<Path> own = bundle())
      names.push_back(*own / "fallback" / "libgcc_s.so.1");
    return names;
  }();
  return libraries;
}

void *findRuntimeSymbol(const std::string &name) {
  for (const std::string &library : runtimeLibraries())
    if (void *handle = dlopen(library.c_str(), RTLD_LAZY))
      if (void *address = dlsym(handle, name.c_str()))
        return address;
  throw CellStop(Status::Failed,
                 fmt::format("the kernel calls {}, which neither libm nor MLIR's run-time libraries have", name));
}

std::optional<Path> findLibdevice(const std::string &given) {
  if (!given.empty())
    return given;
  std::vector<Path> folders{environmentVariable("CUDA_HOME"), environmentVariable("CUDA_PATH")};
  std::ranges::copy(prefixes(), std::back_inserter(folders));
  folders.insert(folders.end(), {"/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda"});
  const std::optional<Path> ofToolkit = firstExisting(folders, {"nvvm/libdevice/libdevice.10.bc"});
  return ofToolkit ? ofToolkit : libdeviceOfWheel();
}

std::optional<Path> findRocmBitcode() {
  std::vector<Path> folders{environmentVariable("ROCM_PATH")};
  std::ranges::copy(prefixes(), std::back_inserter(folders));
  folders.emplace_back("/opt/rocm");
  const auto library = firstExisting(folders, {"amdgcn/bitcode/ocml.bc", "lib/amdgcn/bitcode/ocml.bc"});
  return library ? std::optional(library->parent_path()) : std::nullopt;
}

std::optional<Path> findSwiftShader() {
  return firstExisting({"/usr/lib/chromium", "/usr/share/vulkan/icd.d", "/opt/google/chrome"},
                       {"vk_swiftshader_icd.json"});
}

std::optional<Path> findLavapipe() {
  utsname system{};
  uname(&system);
  return firstExisting({"/usr/share/vulkan/icd.d"}, {fmt::format("lvp_icd.{}.json", system.machine), "lvp_icd.json"});
}

std::optional<Path> findPoclVendors() {
  const auto driver = firstExisting(prefixes(), {"etc/OpenCL/vendors/pocl.icd"});
  return driver ? std::optional(driver->parent_path()) : std::nullopt;
}

} // namespace ulpscope
