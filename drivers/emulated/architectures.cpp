#include "drivers/emulated/architectures.h"

#include "core/error.h"
#include "core/process.h"
#include "core/text.h"
#include "drivers/toolchain/installation.h"

#include <regex>

namespace ulpscope {
namespace {

/// Empty if there is none.
std::filesystem::path newestLibgcc(const Architecture &architecture) {
  std::filesystem::path newest;
  std::error_code missing;
  for (const auto &release :
       std::filesystem::directory_iterator("/usr/lib/gcc-cross/" + architecture.triple(), missing))
    if (exists(release.path() / "libgcc.a"))
      newest = std::max(newest, release.path());
  return newest;
}

} // namespace

const std::string &Architecture::emulatedCpuIn(const std::string &version) const {
  static const std::regex older(R"(version ([0-7]\.|8\.[01]\.))");
  return !olderEmulatedCpu.empty() && std::regex_search(version, older) ? olderEmulatedCpu : emulatedCpu;
}

const Architecture &findArchitecture(const std::string &name) {
  static const std::vector<Architecture> architectures{
      {.name = "aarch64",
       .debianName = "arm64",
       .cpu = "generic",
       .features = "+neon",
       .emulatedCpu = "max",
       // Bit 24 of FPCR is FZ.
       .startFlushing = "call void @llvm.aarch64.set.fpcr(i64 u0x1000000)",
       .declarations = "declare void @llvm.aarch64.set.fpcr(i64)"},
      {.name = "riscv64",
       .debianName = "riscv64",
       .cpu = "generic-rv64",
       .features = "+m,+a,+f,+d,+c",
       .emulatedCpu = "rv64,v=true,vext_spec=v1.0,vlen=1024,zfh=true",
       // QEMU 8.2 brought the names in lower case, and 10.1 removed the others.
       .olderEmulatedCpu = "rv64,v=true,vext_spec=v1.0,vlen=1024,Zfh=true"},
  };
  return findNamed(architectures, "architecture", name);
}

CrossTools findCrossTools(const Architecture &architecture) {
  const CrossTools tools{.emulator = findProgram("qemu-" + architecture.name).value_or(""),
                         .linker = findProgram(stockTool("ld.lld")).value_or(""),
                         .libc = "/usr/" + architecture.triple() + "/lib",
                         .libgcc = newestLibgcc(architecture)};
  std::vector<std::string> missing;
  if (tools.emulator.empty())
    missing.emplace_back("qemu-user");
  if (tools.linker.empty())
    missing.emplace_back("lld-22");
  if (!exists(tools.libc / "libm.a"))
    missing.push_back("libc6-dev-" + architecture.debianName + "-cross");
  if (tools.libgcc.empty())
    missing.push_back("libgcc-12-dev-" + architecture.debianName + "-cross");
  if (!missing.empty())
    throw CellStop(Status::Unavailable,
                   fmt::format("{} needs more: run `apt install {}`", architecture.name, joined(missing, " ")));
  return tools;
}

} // namespace ulpscope
