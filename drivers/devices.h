// The table of devices: what runs each back end's code, and what a figure measured there depends on.
#pragma once

#include "drivers/compile/backends.h"
#include "oracles/diagnosis/recording.h"

#include <filesystem>

namespace ulpscope {

struct DeviceFacts {
  /// What the device adds to a run's environment.
  Environment environment;
  /// Its driver, for a person.
  std::string detail;
};

struct DeviceState {
  std::string name;
  bool available = false;
  /// Its driver, or what to do.
  std::string detail;
  /// It is a GPU, and no driver that runs on the CPU.
  bool isHardware = false;
};

/// Call its functions in a worker: a driver may crash.
struct Device {
  /// One that ends in a colon is a family, whose members are the system's own devices, such as `cuda:1`.
  std::string name;
  const Backend *backend = nullptr;
  /// Throws `CellStop`.
  std::unique_ptr<Kernel> (*compile)(Build &build) = nullptr;
  /// Throws `unavailable`, saying what to do, if the device is not here.
  DeviceFacts (*describe)(Compiler &compiler, const Cell &cell) = nullptr;

  // The rest is optional.

  /// What `--show-ir` shows in place of the back end's IR.
  std::string (*listing)(Build &build) = nullptr;
  /// The steps that it takes for one input, where they can be followed.
  Recording (*trace)(Build &build, const Input &input) = nullptr;

  /// Of a family.
  std::vector<DeviceState> (*members)(Compiler &compiler) = nullptr;
  /// The driver to use in place of the system's own.
  std::optional<std::filesystem::path> (*findDriver)() = nullptr;
  /// Picks it out among a driver's devices.
  std::string platform;
  std::string whenMissing;
  /// The lowering's own code runs on this machine at full speed, so it can be timed and swept whole.
  bool isNative = false;
  /// It is selected only by its name or by an `all` that the user gave, and that `all` does not need it to be
  /// installed.
  bool isOnRequest = false;
  /// The values of `--cpu` that it takes, if they are not the host's.
  std::vector<std::string> (*cpuNames)(const std::string &device) = nullptr;
  /// What `doctor` calls it, where another back end's device has the same name.
  std::string label;
  /// `NAME:TEXT` is the same device, under a name of the user's.
  bool takesName = false;

  bool isFamily() const { return name.ends_with(':'); }
  bool goesBy(std::string_view device) const {
    return isFamily() ? device.starts_with(name) : device == name || (takesName && device.starts_with(name + ":"));
  }
};

/// A back end's default device comes first.
const std::vector<Device> &allDevices();
/// With no back end, the first of that name.
const Device &findDevice(const std::string &name, const Backend *backend = nullptr);
/// Without the families.
std::vector<std::string> deviceNames(const Backend *backend = nullptr);

/// Throws `UserError` unless `--cpu` is empty, or names a CPU of one of these devices.
void requireKnownCpu(const std::string &cpu, const std::vector<std::string> &devices);

/// The toolchain, the libraries and the CPU. Throws `UserError` if the cell names one that cannot be used.
Environment describeHost(const Cell &cell);

} // namespace ulpscope
