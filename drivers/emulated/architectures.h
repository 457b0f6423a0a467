// The table of other architectures, and where their tools are installed.
#pragma once

#include "core/cell.h"

#include <filesystem>

namespace ulpscope {

struct Architecture {
  /// That of its device, of QEMU's program for it, and of its GNU triple.
  std::string name;
  /// What Debian calls it.
  std::string debianName;
  /// Debian's baseline, which is used unless `--cpu` is given.
  std::string cpu;
  std::string features;
  /// QEMU's CPU with the most features.
  std::string emulatedCpu;
  /// The same before QEMU 8.2, where it differs.
  std::string olderEmulatedCpu;
  /// LLVM IR that makes the CPU flush subnormals, and what that declares. Empty if it has no such mode.
  std::string startFlushing;
  std::string declarations;

  /// `version` is the first line of `qemu-* --version`.
  const std::string &emulatedCpuIn(const std::string &version) const;
  std::string triple() const { return name + "-linux-gnu"; }
};

const Architecture &findArchitecture(const std::string &name);

struct CrossTools {
  std::filesystem::path emulator;
  std::filesystem::path linker;
  /// Folders with glibc's archives, and with the compiler's.
  std::filesystem::path libc;
  std::filesystem::path libgcc;
};

/// Throws `unavailable`, saying what to install.
CrossTools findCrossTools(const Architecture &architecture);

} // namespace ulpscope
