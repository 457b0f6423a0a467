#include "core/error.h"
#include "core/text.h"
#include "harness/cli/gate.h"
#include "harness/gate/qualification.h"
#include "harness/plan/environment.h"

namespace ulpscope {
namespace {

/// How the GPUs of one back end are qualified.
struct Trial {
  std::string family;
  std::string lowering;
  std::string contract;
  /// The device that runs the same code on the CPU, if there is one.
  std::string standIn;
};

const std::vector<Trial> &allTrials() {
  static const std::vector<Trial> trials{{"cuda:", "libdevice", "cuda", "host"}, {"vulkan:", "spirv", "vulkan", ""}};
  return trials;
}

const Trial &trialFor(const std::string &device) {
  const Device &row = findDevice(device);
  for (const Trial &trial : allTrials())
    if (row.backend == findDevice(trial.family).backend && device != trial.standIn)
      return trial;
  throw UserError("qualify takes devices of CUDA or Vulkan, and {} is neither", device);
}

std::vector<std::string> gpusOfMachine() {
  std::vector<std::string> names;
  for (const Trial &trial : allTrials())
    for (const DeviceState &member : membersOf(findDevice(trial.family)))
      if (member.isHardware && !contains(names, member.name))
        names.push_back(member.name);
  return names;
}

/// Why the first card cannot be used.
std::string cudaObstacle() {
  const std::vector<DeviceState> states = probeDevices({});
  return std::ranges::find(states, "cuda", &DeviceState::name)->detail;
}

Arguments gateArguments(Arguments arguments, const Trial &trial, const std::string &device) {
  arguments.values.try_emplace("op", std::vector<std::string>{"all,arith,complex"});
  arguments.values.try_emplace("type", std::vector<std::string>{"all"});
  const auto isComplex = [](const std::string &op) { return op.starts_with("complex"); };
  if (std::ranges::any_of(arguments.list("op"), isComplex))
    arguments.values["expand-complex"] = {"true"};
  if (trial.standIn.empty())
    arguments.values.erase("libdevice");
  arguments.values["lowering"] = {trial.lowering};
  arguments.values["contract"] = {trial.contract};
  arguments.values["device"] = {trial.standIn.empty() ? device : trial.standIn + "," + device};
  return arguments;
}

/// Only in a sweep of consecutive f32 inputs does a card make the inputs itself, and work ahead.
Arguments consecutiveSweep(Arguments arguments) {
  for (const char *flag : {"samples", "seed"})
    arguments.values.erase(flag);
  for (const auto &[flag, value] :
       {std::pair{"op", "log"}, {"type", "f32"}, {"inputs", "exhaustive"}, {"range", "1:2"}})
    arguments.values[flag] = {value};
  return arguments;
}

struct Qualification {
  bool passed = false;
  std::string line;
};

Qualification qualify(const Arguments &arguments, const std::string &device) {
  const Trial &trial = trialFor(device);
  std::vector<std::string> runs;
  size_t compared = 0;
  size_t unchecked = 0;
  const Amendment amend = [&](const Run &run, GateVerdict &verdict) {
    excuseInvalidCode(run, verdict);
    if (!trial.standIn.empty())
      compared += requireSameBits(run, device, trial.standIn, verdict);
    runs.push_back(fmt::format("run {}", run.id));
    unchecked += std::ranges::count_if(verdict.cases, [&](const GateCase &each) {
      return each.cell.device == device && each.state == GateCase::State::NotCovered;
    });
  };
  bool passed = performGate(gateArguments(arguments, trial, device), amend) == 0;
  if (passed && !trial.standIn.empty())
    passed = performGate(gateArguments(consecutiveSweep(arguments), trial, device), amend) == 0;
  std::string line = fmt::format("{} is {}: {}, by the contract {}", device, passed ? "qualified" : "NOT qualified",
                                 joined(runs, " and "), trial.contract);
  if (!trial.standIn.empty())
    line += fmt::format(", and by the bits of {} in {}", trial.standIn, counted(compared, "cell"));
  if (unchecked != 0)
    line += fmt::format("; nothing could judge {}", counted(unchecked, "cell"));
  return {passed, line + "\n"};
}

int perform(const Arguments &arguments) {
  const std::vector<std::string> devices = arguments.has("device") ? arguments.list("device") : gpusOfMachine();
  if (devices.empty())
    throw UserError("ran nothing, since there is no GPU. Vulkan has none, and for cuda: {}", cudaObstacle());
  for (const std::string &device : devices)
    trialFor(device);
  std::string summary = "\n";
  bool allPassed = true;
  for (const std::string &device : devices) {
    const Qualification qualification = qualify(arguments, device);
    summary += qualification.line;
    allPassed = allPassed && qualification.passed;
  }
  for (const Trial &trial : allTrials())
    if (std::ranges::none_of(devices, [&](const std::string &device) { return &trialFor(device) == &trial; }))
      summary += fmt::format("Nothing ran on {}.\n", trial.contract);
  writeText("-", summary);
  return allPassed ? 0 : 1;
}

} // namespace

Command qualifyCommand() {
  Flags flags{{"device", "LIST", "the devices to try (each CUDA card, and each GPU of Vulkan's)"},
              {"op", "LIST", "ops, or groups of them (all,arith,complex)"},
              {"type", "LIST", "number formats (all)"}};
  for (const Flag &flag : selectionFlags())
    if (contains(words("inputs samples seed libdevice"), flag.name))
      flags.push_back(flag);
  return {.name = "qualify",
          .summary = "Hold this machine's GPUs to their contracts, and CUDA's to the host's bits",
          .example = "ulpscope qualify",
          .flags = flags + storeFlags() + workerFlags(),
          .perform = perform};
}

} // namespace ulpscope
