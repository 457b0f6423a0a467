#include "drivers/libdevice/cuda_device.h"

#include "drivers/host/fingerprint.h"
#include "drivers/libdevice/cuda_context.h"

#include <ranges>

namespace ulpscope {
namespace {

using cuda::Address;
using cuda::Handle;

constexpr size_t batchSize = size_t{1} << 18;
/// How many consecutive inputs the card works ahead. It changes from one worker to the next far less often than it
/// would with each batch.
constexpr size_t windowSize = 8 * batchSize;

/// Writes `count` consecutive words, from `first` on.
constexpr const char *rampEntry = R"(
.visible .entry ulpscope_ramp(.param .u64 ulpscope_ramp_param_0, .param .u32 ulpscope_ramp_param_1,
                              .param .u32 ulpscope_ramp_param_2)
{
  .reg .pred %beyond;
  .reg .b32 %first, %count, %block, %size, %thread, %index, %word;
  .reg .b64 %out, %offset, %place;
  ld.param.b64 %out, [ulpscope_ramp_param_0];
  ld.param.b32 %first, [ulpscope_ramp_param_1];
  ld.param.b32 %count, [ulpscope_ramp_param_2];
  mov.u32 %block, %ctaid.x;
  mov.u32 %size, %ntid.x;
  mov.u32 %thread, %tid.x;
  mad.lo.s32 %index, %block, %size, %thread;
  setp.ge.u32 %beyond, %index, %count;
  @%beyond bra $L__ramp_done;
  add.s32 %word, %first, %index;
  mul.wide.u32 %offset, %index, 4;
  cvta.to.global.u64 %out, %out;
  add.s64 %place, %out, %offset;
  st.global.b32 [%place], %word;
$L__ramp_done:
  ret;
}
)";

/// The driver pins whole pages, which must hold nothing else.
struct alignas(4096) Page {
  std::array<char, 4096> bytes;
};

/// The results of consecutive inputs, in the host's memory.
struct Window {
  uint64_t first = 0;
  size_t count = 0;
  std::vector<Page> results;

  bool holds(uint64_t from, size_t length) const { return first <= from && from + length <= first + count; }
};

/// What a kernel has on the card, for as long as one turn lasts.
class Residence {
public:
  explicit Residence(CudaContext &context) : context(context), turn(context.enter()) {}
  Residence(const Residence &) = delete;
  Residence &operator=(const Residence &) = delete;
  ~Residence() {
    if (!enter())
      return;
    for (const std::function<void()> &release : std::views::reverse(releases))
      release();
  }

  /// False once the turn is over.
  bool enter() const { return context.enterIfStillIn(turn); }

  Handle load(const std::string &ptx) {
    Handle module = cuda::loadModule(ptx);
    releases.emplace_back([module] { cuda::tryCall("cuModuleUnload", module); });
    return module;
  }

  Address allocate(size_t bytes) {
    Address memory = 0;
    cuda::require("cuMemAlloc_v2", &memory, bytes);
    releases.emplace_back([memory] { cuda::tryCall("cuMemFree_v2", memory); });
    return memory;
  }

  /// Lets the card write there while the host goes on. The memory stays the caller's when the turn ends.
  void pin(void *memory, size_t bytes) {
    cuda::require("cuMemHostRegister_v2", memory, bytes, 0U);
    releases.emplace_back([memory] { cuda::tryCall("cuMemHostUnregister", memory); });
  }

  /// Make it after all that it uses.
  Handle makeStream() {
    Handle stream = nullptr;
    cuda::require("cuStreamCreate", &stream, 0U);
    releases.emplace_back([stream] {
      cuda::tryCall("cuStreamSynchronize", stream);
      cuda::tryCall("cuStreamDestroy_v2", stream);
    });
    return stream;
  }

private:
  CudaContext &context;
  uint64_t turn;
  std::vector<std::function<void()>> releases;
};

void launch(Handle function, uint64_t threads, Handle stream, std::vector<void *> parameters) {
  constexpr unsigned inBlock = 256;
  const auto blocks = static_cast<unsigned>((threads + inBlock - 1) / inBlock);
  cuda::call("cuLaunchKernel", function, blocks, 1U, 1U, inBlock, 1U, 1U, 0U, stream, parameters.data(), Handle{});
}

class CudaKernel : public Kernel {
public:
  CudaKernel(std::shared_ptr<CudaContext> context, const std::string &ptx, Signature formats, size_t lanes)
      : context(std::move(context)), ptx(ptx + rampEntry), signature(std::move(formats)), lanes(lanes) {
    granule = lanes;
    preferredBatch = batchSize;
    enter();
  }

  void run(const OperandBuffers &operands, void *results, size_t count) override {
    enter();
    if (loaded.batch.empty())
      loaded.batch = allocateColumns(batchSize);
    const size_t capacity = inWholeCalls(batchSize);
    for (size_t done = 0; done < count; done += capacity) {
      const size_t size = std::min(capacity, count - done);
      for (size_t i = 0; i < signature.arity(); ++i) {
        const size_t bytes = signature.operands[i]->bytes();
        const char *from = static_cast<const char *>(operands[i]) + (done * bytes);
        cuda::call("cuMemcpyHtoD_v2", loaded.batch[i], from, size * bytes);
      }
      launchSweep(loaded.batch, size, nullptr);
      const size_t bytes = signature.resultBytes();
      cuda::call("cuMemcpyDtoH_v2", static_cast<char *>(results) + (done * bytes), loaded.batch.back(), size * bytes);
    }
  }

  const void *runConsecutive(uint32_t first, size_t count, uint64_t end) override {
    if (count > windowSize)
      return nullptr;
    enter();
    if (loaded.stream == nullptr)
      prepareWindows();
    if (!windows[inHand].holds(first, count)) {
      if (!windows[1 - inHand].holds(first, count))
        startWindow(first, count);
      cuda::call("cuStreamSynchronize", loaded.stream);
      inHand = 1 - inHand;
      const uint64_t next = windows[inHand].first + windows[inHand].count;
      if (next < end)
        startWindow(next, std::min<uint64_t>(windowSize, end - next));
    }
    const Window &window = windows[inHand];
    return reinterpret_cast<const char *>(window.results.data()) + ((first - window.first) * signature.resultBytes());
  }

private:
  /// Each operand's buffer on the card, and then that of the results.
  using Columns = std::vector<Address>;

  struct Loaded {
    Handle sweep = nullptr;
    Handle ramp = nullptr;
    Columns batch;
    Columns window;
    Handle stream = nullptr;
  };

  void enter() {
    if (residence && residence->enter())
      return;
    residence.reset();
    loaded = {};
    auto fresh = std::make_unique<Residence>(*context);
    Handle module = fresh->load(ptx);
    cuda::call("cuModuleGetFunction", &loaded.sweep, module, "sweep");
    cuda::call("cuModuleGetFunction", &loaded.ramp, module, "ulpscope_ramp");
    residence = std::move(fresh);
  }

  size_t inWholeCalls(size_t count) const { return (count + lanes - 1) / lanes * lanes; }

  Columns allocateColumns(size_t count) {
    Columns columns;
    for (const Format *format : signature.operands)
      columns.push_back(residence->allocate(inWholeCalls(count) * format->bytes()));
    columns.push_back(residence->allocate(inWholeCalls(count) * signature.resultBytes()));
    return columns;
  }

  void launchSweep(Columns columns, size_t count, Handle stream) const {
    uint64_t calls = count / lanes;
    std::vector<void *> parameters;
    for (Address &column : columns)
      parameters.push_back(&column);
    parameters.push_back(&calls);
    launch(loaded.sweep, calls, stream, parameters);
  }

  void prepareWindows() {
    const size_t bytes = windowSize * signature.resultBytes();
    for (Window &window : windows) {
      window.count = 0;
      // The judge reads whole vectors, so it needs room after the last result.
      window.results.resize((bytes / sizeof(Page)) + 2);
      residence->pin(window.results.data(), bytes);
    }
    loaded.window = allocateColumns(windowSize);
    loaded.stream = residence->makeStream();
  }

  /// Fills the window that is not in hand, and does not wait.
  void startWindow(uint64_t first, size_t count) {
    Window &window = windows[1 - inHand];
    auto firstWord = static_cast<uint32_t>(first);
    auto words = static_cast<uint32_t>(inWholeCalls(count));
    launch(loaded.ramp, words, loaded.stream, {loaded.window.data(), &firstWord, &words});
    launchSweep(loaded.window, words, loaded.stream);
    cuda::call("cuMemcpyDtoHAsync_v2", window.results.data(), loaded.window.back(), count * signature.resultBytes(),
               loaded.stream);
    window.first = first;
    window.count = count;
  }

  std::shared_ptr<CudaContext> context;
  std::string ptx;
  Signature signature;
  size_t lanes;
  std::array<Window, 2> windows;
  size_t inHand = 0;
  /// After `windows`, so that the card has let go of them before they are freed.
  std::unique_ptr<Residence> residence;
  Loaded loaded;
};

} // namespace

std::unique_ptr<Kernel> loadPtx(Compiler &compiler, const cuda::Card &card, const std::string &ptx,
                                const Signature &signature, size_t lanes) {
  const std::string key = std::to_string(card.device);
  const auto context = compiler.cudaContexts.get(key, [&] { return std::make_shared<CudaContext>(compiler, card); });
  auto kernel = std::make_unique<CudaKernel>(context, ptx, signature, lanes);
  Fingerprint fingerprint(compiler);
  fingerprint.add(ptx);
  fingerprint.add(card.description);
  // Two cards of one model are each measured.
  fingerprint.add(card.bus);
  fingerprint.add(key);
  fingerprint.addDriverFunction(cuda::driverFunction("cuInit"));
  kernel->outcome.fingerprint = fingerprint.text();
  return kernel;
}

} // namespace ulpscope
