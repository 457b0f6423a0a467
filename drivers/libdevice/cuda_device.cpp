#include "drivers/libdevice/cuda_device.h"

#include "core/process.h"
#include "drivers/host/fingerprint.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

namespace ulpscope {
namespace {

using Handle = void *;
using Address = uint64_t;

enum class Attribute : uint8_t { ComputeMode = 20, MajorCapability = 75, MinorCapability = 76 };

void *library() {
  static void *const handle = dlopen("libcuda.so.1", RTLD_NOW);
  return handle;
}

/// Each function of the driver API returns 0, or the number of an error.
template <typename... Arguments> int tryDriver(const char *name, Arguments... arguments) {
  constexpr int notFound = 500;
  void *function = library() != nullptr ? dlsym(library(), name) : nullptr;
  return function != nullptr ? reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) : notFound;
}

/// An error gives the cell this status.
template <typename... Arguments> void callDriver(Status status, const char *name, Arguments... arguments) {
  if (const int error = tryDriver(name, arguments...)) {
    const char *text = nullptr;
    tryDriver("cuGetErrorString", error, &text);
    throw CellStop(status, fmt::format("{}: {} (CUDA error {})", name, text != nullptr ? text : "unknown", error));
  }
}

template <typename... Arguments> void driver(const char *name, Arguments... arguments) {
  callDriver(Status::Failed, name, arguments...);
}

int firstGpu() {
  if (library() == nullptr)
    throw CellStop(Status::Unavailable, "no NVIDIA GPU with a driver (libcuda.so.1) is here; use --device host");
  int gpu = 0;
  callDriver(Status::Unavailable, "cuInit", 0U);
  callDriver(Status::Unavailable, "cuDeviceGet", &gpu, 0);
  return gpu;
}

int attributeOf(int gpu, Attribute attribute) {
  int value = 0;
  driver("cuDeviceGetAttribute", &value, static_cast<int>(attribute), gpu);
  return value;
}

CudaTarget targetOf(int gpu) {
  CudaTarget target;
  target.capability =
      (10 * attributeOf(gpu, Attribute::MajorCapability)) + attributeOf(gpu, Attribute::MinorCapability);
  driver("cuDriverGetVersion", &target.driverVersion);
  return target;
}

} // namespace

/// A worker's use of the card. One in exclusive mode admits one process, so workers take turns, a request each.
class CudaCard {
public:
  explicit CudaCard(Compiler &compiler)
      : compiler(compiler), gpu(firstGpu()), isExclusive(attributeOf(gpu, Attribute::ComputeMode) != 0) {}

  /// Makes it current. What was loaded or allocated under another number than it returns is gone.
  uint64_t open() {
    if (isOpen)
      return turn;
    if (isExclusive) {
      awaitTurn();
      compiler.afterRequest.emplace_back([this] { close(); });
    }
    Handle context = nullptr;
    callDriver(Status::Unavailable, "cuDevicePrimaryCtxRetain", &context, gpu);
    isOpen = true;
    driver("cuCtxSetCurrent", context);
    return ++turn;
  }

  bool isStillIn(uint64_t number) const { return isOpen && turn == number; }

private:
  /// The lock is on the program's own file, which each worker can open for itself.
  void awaitTurn() {
    lock = Descriptor(::open("/proc/self/exe", O_RDONLY | O_CLOEXEC));
    while (flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      compiler.activity.enter("waiting for the GPU");
      usleep(1000);
    }
  }

  void close() {
    if (std::exchange(isOpen, false))
      tryDriver("cuDevicePrimaryCtxRelease", gpu);
    lock = Descriptor();
  }

  Compiler &compiler;
  int gpu;
  bool isExclusive;
  bool isOpen = false;
  uint64_t turn = 0;
  Descriptor lock;
};

namespace {

class CudaKernel : public Kernel {
public:
  CudaKernel(std::shared_ptr<CudaCard> card, std::string ptx, Signature formats, size_t lanes)
      : card(std::move(card)), ptx(std::move(ptx)), signature(std::move(formats)), lanes(lanes) {
    granule = lanes;
    preferredBatch = capacity();
    load();
  }
  CudaKernel(const CudaKernel &) = delete;
  CudaKernel &operator=(const CudaKernel &) = delete;
  ~CudaKernel() override {
    if (!card->isStillIn(turn))
      return;
    tryDriver("cuMemFree_v2", memory);
    tryDriver("cuModuleUnload", module);
  }

  void run(const OperandBuffers &operands, void *results, size_t count) override {
    if (!card->isStillIn(turn))
      load();
    constexpr unsigned threads = 256;
    // The operands' buffers, that of the results, and the number of calls.
    std::vector<Address> columns(signature.arity() + 1);
    uint64_t callCount = 0;
    std::vector<void *> parameters;
    for (Address &column : columns) {
      column = memory + (parameters.size() * columnBytes());
      parameters.push_back(&column);
    }
    parameters.push_back(&callCount);
    for (size_t done = 0; done < count; done += capacity()) {
      const size_t batch = std::min(capacity(), count - done);
      for (size_t i = 0; i < signature.arity(); ++i) {
        const size_t bytes = signature.operands[i]->bytes();
        driver("cuMemcpyHtoD_v2", columns[i], static_cast<const char *>(operands[i]) + (done * bytes), batch * bytes);
      }
      callCount = batch / lanes;
      driver("cuLaunchKernel", function, static_cast<unsigned>((callCount + threads - 1) / threads), 1U, 1U, threads,
             1U, 1U, 0U, Handle{}, parameters.data(), Handle{});
      const size_t bytes = signature.resultBytes();
      driver("cuMemcpyDtoH_v2", static_cast<char *>(results) + (done * bytes), columns.back(), batch * bytes);
    }
  }

private:
  void load() {
    turn = card->open();
    driver("cuModuleLoadData", &module, ptx.c_str());
    driver("cuModuleGetFunction", &function, module, "sweep");
    driver("cuMemAlloc_v2", &memory, (signature.arity() + signature.resultParts()) * columnBytes());
  }

  size_t capacity() const { return (size_t{1} << 18) / lanes * lanes; }
  static size_t columnBytes() { return sizeof(Bits) << 18; }

  std::shared_ptr<CudaCard> card;
  std::string ptx;
  Signature signature;
  size_t lanes;
  uint64_t turn = 0;
  Handle module = nullptr;
  Address memory = 0;
  Handle function = nullptr;
};

} // namespace

std::optional<CudaTarget> findGpu() {
  try {
    return targetOf(firstGpu());
  } catch (const CellStop &) {
    return std::nullopt;
  }
}

std::string describeGpu() {
  const int gpu = firstGpu();
  std::array<char, 256> name{};
  driver("cuDeviceGetName", name.data(), static_cast<int>(name.size()), gpu);
  const CudaTarget target = targetOf(gpu);
  return fmt::format("{}, sm_{}, driver API {}", name.data(), target.capability, target.driverVersion);
}

std::unique_ptr<Kernel> loadPtx(Compiler &compiler, const std::string &ptx, const Signature &signature, size_t lanes) {
  const auto card = compiler.cudaCards.get("cuda", [&] { return std::make_shared<CudaCard>(compiler); });
  auto kernel = std::make_unique<CudaKernel>(card, ptx, signature, lanes);
  Fingerprint fingerprint(compiler);
  fingerprint.add(ptx);
  fingerprint.add(describeGpu());
  fingerprint.addDriverFunction(dlsym(library(), "cuInit"));
  kernel->outcome.fingerprint = fingerprint.text();
  return kernel;
}

} // namespace ulpscope
