// Compiles LLVM IR for the host and runs it in this process.
#pragma once

#include "drivers/compile/build.h"

namespace ulpscope {

/// What IR calls the function of `--symbol`. By its own name, LLVM could put an instruction in its place.
constexpr const char *outsideSymbol = "ulpscope_symbol";

/// Functions of this program that a kernel calls, by the names that its IR has for them.
using HostFunctions = std::map<std::string, void *>;

/// `llvmIr` defines the build's `@kernel`.
std::unique_ptr<Kernel> compileSweep(Build &build, const std::string &llvmIr);

/// For a GPU's code, which defines `@sweep` too, and says for itself what it flushes and calls.
std::unique_ptr<Kernel> compileGpuSweep(Build &build, const std::string &llvmIr, const HostFunctions &functions);

/// As `compileSweep`, where `llvmIr` defines `@sweep` itself, which is run with a count of inputs.
std::unique_ptr<Kernel> compileOwnSweep(Build &build, const std::string &llvmIr, const HostFunctions &functions = {});

/// `cpu` and `features`: of the CPU with this name, or of the host if its architecture has none such.
Environment describeCpu(const std::string &cpu);

std::vector<std::string> hostCpuNames();

} // namespace ulpscope
