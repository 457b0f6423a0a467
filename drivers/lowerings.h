// The table of lowerings: the passes that define each, and the devices that run what it makes.
#pragma once

#include "drivers/kernel_source.h"
#include "drivers/toolchain.h"

namespace ulpscope {

struct Lowering {
  enum class Target : uint8_t { Cpu, Folder, Nvvm, Vulkan, OpenCl };
  struct Step {
    std::string pipeline;
    /// If this step leaves the math ops as they were, the lowering does not handle the cell.
    bool defining = true;
  };

  std::string name;
  std::string description;
  std::vector<Step> steps;
  Target target = Target::Cpu;
  /// The default first.
  std::vector<std::string> devices{"cpu"};
  /// Whether `run` measures it unasked.
  bool byDefault = true;

  /// Also any device named `vulkan:NAME` or `opencl:NAME`, if that is its kind.
  bool runsOn(const std::string &device) const;
};

const std::vector<Lowering> &allLowerings();
const Lowering &findLowering(std::string_view name);

/// Parses `text`, which holds the cell's kernel, and applies its lowering's own steps. Throws `CellStop`.
std::string applyLowering(const Cell &cell, const KernelSource &source, const std::string &text);
/// Throws `unsupported` if math ops are left.
void requireNoMathOps(const std::string &ir, const std::string &passes);

} // namespace ulpscope
