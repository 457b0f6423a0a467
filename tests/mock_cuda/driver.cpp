// A stand-in for libcuda.so.1, set up by the variables MOCK_*. It runs PTX on the CPU, and is as strict as it can be:
// it has only the entry points that cuda.h maps to, checks each use of memory and of a context, and does a stream's
// work no sooner than it is waited for.
#include "core/process.h"
#include "tests/mock_cuda/threads.h"

#include <cstring>
#include <fcntl.h>
#include <fmt/format.h>
#include <fstream>
#include <map>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

using namespace ulpscope;

namespace {

constexpr int invalidValue = 1;
constexpr int deviceUnavailable = 46;
constexpr int invalidDevice = 101;
constexpr int invalidContext = 201;
constexpr int noBinaryForGpu = 209;
constexpr int invalidHandle = 400;
constexpr int driverMismatch = 803;

int setting(const char *name, int otherwise) {
  const std::string text = environmentVariable(name);
  return text.empty() ? otherwise : std::stoi(text);
}

void note(const std::string &line) {
  if (const std::string log = environmentVariable("MOCK_LOG"); !log.empty())
    std::ofstream(log, std::ios::app) << line + "\n";
}

/// Stretches of memory, by their starts.
struct Regions : std::map<const char *, size_t> {
  bool hold(const char *start, size_t bytes) const {
    const auto after = upper_bound(start);
    return after != begin() && start + bytes <= std::prev(after)->first + std::prev(after)->second;
  }
};

struct Module;

struct Function {
  Module *module = nullptr;
  std::string name;
  std::unique_ptr<Threads> threads;
};

struct Module {
  std::string ptx;
  std::map<std::string, Function> functions;
};

using Stream = std::vector<std::function<void()>>;

void drain(Stream &stream) {
  for (const std::function<void()> &work : std::exchange(stream, {}))
    work();
}

struct Context {
  int card = 0;
  Descriptor lock;
  Regions memory;
  Regions pinned;
  std::map<const Module *, std::unique_ptr<Module>> modules;
  std::map<const Stream *, std::unique_ptr<Stream>> streams;
};

std::map<int, Context> contexts;
Context *current = nullptr;

/// In exclusive mode, the process that has a context has the lock on this file.
Descriptor openCard(int card) {
  return Descriptor(open(fmt::format("card-{}", card).c_str(), O_CREAT | O_WRONLY | O_CLOEXEC, 0600));
}

/// Under MOCK_MEET, card 0 opens only once some process is opening card 1, and the other way round.
bool meetsOtherCard(int card) {
  const std::string meeting = environmentVariable("MOCK_MEET");
  if (meeting.empty())
    return true;
  std::ofstream(fmt::format("{}-{}", meeting, card)) << card;
  for (int tries = 0; tries < 6000; ++tries) {
    if (std::filesystem::exists(fmt::format("{}-{}", meeting, 1 - card)))
      return true;
    usleep(10000);
  }
  return false;
}

/// Under MOCK_FAULTY, that card turns this bit over in the first result of each launch.
void spoil(int card, const std::vector<uint64_t> &parameters) {
  if (card != setting("MOCK_FAULTY", -1))
    return;
  auto *results = std::bit_cast<unsigned char *>(parameters[parameters.size() - 2]);
  const int bit = setting("MOCK_BIT", 0);
  results[bit / 8] ^= 1U << (bit % 8);
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming,misc-use-internal-linkage): these are the driver's own names.
extern "C" {

int cuInit(unsigned /*flags*/) { return setting("MOCK_INIT_ERROR", 0); }

int cuGetErrorString(int error, const char **text) {
  *text =
      error == driverMismatch ? "system has unsupported display driver / cuda driver combination" : "the mock refuses";
  return 0;
}

int cuDriverGetVersion(int *version) {
  *version = setting("MOCK_DRIVER", 12040);
  return 0;
}

int cuDeviceGetCount(int *count) {
  *count = setting("MOCK_CARDS", 1);
  return 0;
}

int cuDeviceGet(int *device, int ordinal) {
  *device = ordinal;
  return ordinal < setting("MOCK_CARDS", 1) ? 0 : invalidDevice;
}

int cuDeviceGetName(char *name, int size, int /*device*/) {
  *fmt::format_to_n(name, size - 1, "Mock GPU").out = '\0';
  return 0;
}

int cuDeviceGetPCIBusId(char *bus, int size, int device) {
  *fmt::format_to_n(bus, size - 1, "ffff:{:02x}:00.0", device).out = '\0';
  return 0;
}

int cuDeviceGetAttribute(int *value, int attribute, int /*device*/) {
  const int capability = setting("MOCK_CAPABILITY", 80);
  const std::map<int, int> values{{20, setting("MOCK_MODE", 0)}, {75, capability / 10}, {76, capability % 10}};
  *value = values.at(attribute);
  return 0;
}

int cuDevicePrimaryCtxRetain(Context **context, int device) {
  Descriptor lock = setting("MOCK_MODE", 0) != 0 ? openCard(device) : Descriptor();
  if (lock.get() >= 0 && flock(lock.get(), LOCK_EX | LOCK_NB) != 0)
    return deviceUnavailable;
  if (!meetsOtherCard(device))
    return deviceUnavailable;
  *context = &contexts[device];
  (*context)->card = device;
  (*context)->lock = std::move(lock);
  return 0;
}

int cuDevicePrimaryCtxRelease_v2(int device) {
  if (current == &contexts.at(device))
    current = nullptr;
  contexts.erase(device);
  return 0;
}

int cuCtxSetCurrent(Context *context) {
  current = context;
  return 0;
}

int cuCtxSynchronize() {
  if (current == nullptr)
    return invalidContext;
  for (auto &[handle, stream] : current->streams)
    drain(*stream);
  return 0;
}

int cuModuleLoadData(Module **handle, const char *ptx) {
  if (current == nullptr)
    return invalidContext;
  if (const int error = setting("MOCK_LOAD_ERROR", 0))
    return error;
  const std::string target = ".target sm_";
  if (std::stoi(std::strstr(ptx, target.c_str()) + target.size()) > setting("MOCK_CAPABILITY", 80))
    return noBinaryForGpu;
  if (const std::string copy = environmentVariable("MOCK_PTX"); !copy.empty())
    std::ofstream(copy) << ptx;
  auto module = std::make_unique<Module>(Module{ptx});
  *handle = module.get();
  current->modules[*handle] = std::move(module);
  return 0;
}

int cuModuleLoadDataEx(Module **handle, const char *ptx, unsigned count, const unsigned *options, void **values) {
  constexpr unsigned errorLog = 5;
  if (count != 2 || options[0] != errorLog || options[1] != errorLog + 1)
    return invalidValue;
  environmentVariable("MOCK_LOAD_LOG").copy(static_cast<char *>(values[0]), reinterpret_cast<uintptr_t>(values[1]));
  return cuModuleLoadData(handle, ptx);
}

int cuModuleGetFunction(Function **function, Module *module, const char *name) {
  *function = &(module->functions[name] = {module, name});
  return 0;
}

int cuModuleUnload(Module *module) { return current->modules.erase(module) == 1 ? 0 : invalidHandle; }

/// It begins as rubbish, and ends at a page that cannot be touched.
int cuMemAlloc_v2(char **memory, size_t bytes) {
  if (current == nullptr)
    return invalidContext;
  const size_t page = getpagesize();
  const size_t length = (bytes + page - 1) / page * page;
  auto *start =
      static_cast<char *>(mmap(nullptr, length + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(start + length, page, PROT_NONE);
  *memory = start + length - bytes;
  std::memset(*memory, 0xa5, bytes);
  current->memory[*memory] = bytes;
  return 0;
}

int cuMemFree_v2(char *memory) {
  const size_t before = std::bit_cast<uintptr_t>(memory) % getpagesize();
  munmap(memory - before, before + current->memory.at(memory) + getpagesize());
  current->memory.erase(memory);
  return 0;
}

int cuMemHostRegister_v2(const char *memory, size_t bytes, unsigned /*flags*/) {
  return current != nullptr && current->pinned.emplace(memory, bytes).second ? 0 : invalidValue;
}

int cuMemHostUnregister(const char *memory) { return current->pinned.erase(memory) == 1 ? 0 : invalidValue; }

int cuMemcpyHtoD_v2(char *to, const char *from, size_t bytes) {
  if (current == nullptr || !current->memory.hold(to, bytes))
    return invalidValue;
  note(fmt::format("upload {}", bytes));
  std::memcpy(to, from, bytes);
  return 0;
}

int cuMemcpyDtoH_v2(char *to, const char *from, size_t bytes) {
  if (current == nullptr || !current->memory.hold(from, bytes))
    return invalidValue;
  std::memcpy(to, from, bytes);
  return 0;
}

/// A real driver would take memory that is not pinned, and make the host wait.
int cuMemcpyDtoHAsync_v2(char *to, const char *from, size_t bytes, Stream *stream) {
  if (current == nullptr || !current->memory.hold(from, bytes) || !current->pinned.hold(to, bytes))
    return invalidValue;
  note(fmt::format("start {}", bytes));
  std::memset(to, 0xa5, bytes);
  if (setting("MOCK_LOSES_COPIES", 0) == 0)
    current->streams.at(stream)->emplace_back([=] { std::memcpy(to, from, bytes); });
  return 0;
}

int cuStreamCreate(Stream **handle, unsigned /*flags*/) {
  auto stream = std::make_unique<Stream>();
  *handle = stream.get();
  current->streams[*handle] = std::move(stream);
  return 0;
}

int cuStreamSynchronize(Stream *stream) {
  if (current == nullptr || !current->streams.contains(stream))
    return invalidHandle;
  drain(*stream);
  return 0;
}

int cuStreamDestroy_v2(Stream *stream) { return current->streams.erase(stream) == 1 ? 0 : invalidHandle; }

int cuLaunchKernel(Function *function, unsigned blocks, unsigned /*gridY*/, unsigned /*gridZ*/, unsigned inBlock,
                   unsigned /*blockY*/, unsigned /*blockZ*/, unsigned /*sharedBytes*/, Stream *stream,
                   void **parameters, void ** /*extra*/) {
  if (current == nullptr || !current->modules.contains(function->module))
    return invalidHandle;
  if (blocks == 0)
    return invalidValue;
  if (!function->threads)
    function->threads = std::make_unique<Threads>(function->module->ptx, function->name);
  const auto work = [=, card = current->card, values = function->threads->read(parameters)] {
    function->threads->launch(blocks, inBlock, values);
    if (function->name == "sweep")
      spoil(card, values);
  };
  if (stream == nullptr)
    work();
  else
    current->streams.at(stream)->emplace_back(work);
  return 0;
}
}
// NOLINTEND(readability-identifier-naming,misc-use-internal-linkage)
