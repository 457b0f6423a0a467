#include "drivers/libdevice/cuda_driver.h"

#include "core/error.h"
#include "core/text.h"

#include <dlfcn.h>
#include <fmt/format.h>

namespace ulpscope::cuda {
namespace {

enum class Attribute : uint8_t { ComputeMode = 20, MajorCapability = 75, MinorCapability = 76 };

/// CUDA 11.0 brought `cuDevicePrimaryCtxRelease_v2`.
constexpr int oldestDriver = 11000;

int attributeOf(int device, Attribute attribute) {
  int value = 0;
  require("cuDeviceGetAttribute", &value, static_cast<int>(attribute), device);
  return value;
}

std::string textOf(int device, const char *function) {
  std::array<char, 256> text{};
  require(function, text.data(), static_cast<int>(text.size()), device);
  return text.data();
}

int ordinalOf(const std::string &name) {
  const int count = cardCount();
  for (int ordinal = 0; ordinal < count; ++ordinal)
    if (name == "cuda" || name == fmt::format("cuda:{}", ordinal))
      return ordinal;
  throw CellStop(Status::Unavailable, fmt::format("there is no card {}: the driver shows {}, counted from cuda:0", name,
                                                  counted(count, "card")));
}

/// For PTX that the driver has refused.
std::string compilerErrorFor(const std::string &ptx) {
  constexpr unsigned errorLog = 5;
  constexpr unsigned errorLogSize = 6;
  std::array<char, 1024> log{};
  std::array options{errorLog, errorLogSize};
  std::array<uintptr_t, 2> values{reinterpret_cast<uintptr_t>(log.data()), log.size() - 1};
  Handle module = nullptr;
  tryCall("cuModuleLoadDataEx", &module, ptx.c_str(), unsigned{options.size()}, options.data(), values.data());
  return firstLine(log.data());
}

} // namespace

void *driverFunction(const char *name) {
  static void *const library = dlopen("libcuda.so.1", RTLD_NOW);
  return library != nullptr ? dlsym(library, name) : nullptr;
}

void check(Status status, const char *name, int error) {
  if (error == 0)
    return;
  const char *text = nullptr;
  tryCall("cuGetErrorString", error, &text);
  throw CellStop(status, fmt::format("{}: {} (CUDA error {})", name, text != nullptr ? text : "unknown", error));
}

Handle loadModule(const std::string &ptx) {
  constexpr int invalidPtx = 218;
  Handle module = nullptr;
  const int error = tryCall("cuModuleLoadData", &module, ptx.c_str());
  if (const std::string reason = error == invalidPtx ? compilerErrorFor(ptx) : ""; !reason.empty())
    throw CellStop(Status::Failed, "the driver refuses the PTX: " + reason);
  check(Status::Failed, "cuModuleLoadData", error);
  return module;
}

bool mayHaveCards() {
  constexpr int stubLibrary = 34;
  constexpr int noDevice = 100;
  return driverFunction("cuInit") != nullptr && !contains(std::array{stubLibrary, noDevice}, tryCall("cuInit", 0U));
}

int cardCount() {
  if (driverFunction("cuInit") == nullptr)
    throw CellStop(Status::Unavailable, "no NVIDIA GPU with a driver (libcuda.so.1) is here; use --device host");
  require("cuInit", 0U);
  int count = 0;
  require("cuDeviceGetCount", &count);
  return count;
}

Card findCard(const std::string &name) {
  Card card;
  require("cuDeviceGet", &card.device, ordinalOf(name));
  require("cuDriverGetVersion", &card.target.driverVersion);
  if (card.target.driverVersion < oldestDriver)
    throw CellStop(Status::Unavailable, "NVIDIA's driver is older than that of CUDA 11.0: install a newer one");
  const int major = attributeOf(card.device, Attribute::MajorCapability);
  card.target.capability = (10 * major) + attributeOf(card.device, Attribute::MinorCapability);
  card.description = fmt::format("{}, sm_{}, driver API {}", textOf(card.device, "cuDeviceGetName"),
                                 card.target.capability, card.target.driverVersion);
  card.bus = textOf(card.device, "cuDeviceGetPCIBusId");
  card.isExclusive = attributeOf(card.device, Attribute::ComputeMode) != 0;
  return card;
}

} // namespace ulpscope::cuda
