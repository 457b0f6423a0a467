#include "drivers/emulated/emulator.h"

#include "core/error.h"
#include "core/process.h"
#include "drivers/emulated/mailbox.h"
#include "drivers/llvm/sweep_loop.h"
#include "drivers/toolchain/installation.h"

#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

namespace ulpscope {
namespace {

class Emulator : public Kernel {
public:
  Emulator(const Build &build, std::vector<std::string> command, const std::string &program,
           const std::vector<std::string> &forwarded)
      : signature(build.cell.signature), lanes(build.source.lanes()), cpu(build.cell.device.cpu),
        activity(build.activity()) {
    granule = lanes == 1 ? wholePasses : lanes;
    preferredBatch = Mailbox::capacity / granule * granule;
    for (const std::string &name : forwarded)
      functions.push_back(reinterpret_cast<Forwarded>(findRuntimeSymbol(name)));
    const Descriptor memory = memoryFile();
    std::array<int, 2> ends{};
    if (ftruncate(memory.get(), sizeof(Mailbox)) != 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot start an emulator");
    socket = Descriptor(ends[0]);
    mailbox.reset(
        static_cast<Mailbox *>(mmap(nullptr, sizeof(Mailbox), PROT_READ | PROT_WRITE, MAP_SHARED, memory.get(), 0)));
    command.emplace_back("/dev/fd/4");
    process = startProgram(
        command, {Descriptor(ends[1]).get(), STDERR_FILENO, STDERR_FILENO, memory.get(), memoryFile(program).get()});
    awaitTurn();
  }
  Emulator(const Emulator &) = delete;
  Emulator &operator=(const Emulator &) = delete;
  ~Emulator() override {
    if (process != 0 && kill(process, SIGKILL) == 0)
      awaitProgram(process);
  }

  void run(const OperandBuffers &operands, void *results, size_t count) override {
    for (size_t done = 0; done < count; done += preferredBatch) {
      const size_t batch = std::min(preferredBatch, count - done);
      for (size_t i = 0; i < signature.arity(); ++i) {
        const size_t bytes = signature.operands[i]->bytes();
        std::memcpy(mailbox->operands[i].data(), static_cast<const char *>(operands[i]) + (done * bytes),
                    batch * bytes);
      }
      mailbox->calls = batch / lanes;
      const auto start = std::chrono::steady_clock::now();
      runBatch();
      deviceTime += std::chrono::steady_clock::now() - start;
      const size_t bytes = signature.resultBytes();
      std::memcpy(static_cast<char *>(results) + (done * bytes), mailbox->results.data(), batch * bytes);
    }
  }

private:
  using Forwarded = uint64_t (*)(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);

  void runBatch() {
    for (giveTurn(); mailbox->asked != Mailbox::nothing; giveTurn())
      mailbox->arguments[0] = std::apply(functions.at(mailbox->asked), mailbox->arguments);
  }

  /// Returns when the program has given it back.
  void giveTurn() {
    const char byte = 0;
    send(socket.get(), &byte, 1, MSG_NOSIGNAL);
    awaitTurn();
  }

  void awaitTurn() {
    char byte = 0;
    if (TEMP_FAILURE_RETRY(recv(socket.get(), &byte, 1, 0)) == 1) {
      activity.beat();
      return;
    }
    if (process != 0)
      ending = awaitProgram(std::exchange(process, 0));
    if (WIFSIGNALED(ending) && WTERMSIG(ending) == SIGILL && !cpu.empty())
      throw CellStop(Status::Unavailable, "this QEMU lacks an instruction that LLVM uses for " + cpu);
    throw CellStop(Status::Failed, "the emulated kernel " + describeExit(ending));
  }

  Signature signature;
  size_t lanes;
  std::string cpu;
  Activity activity;
  std::vector<Forwarded> functions;
  std::unique_ptr<Mailbox, void (*)(Mailbox *)> mailbox{nullptr, [](Mailbox *box) { munmap(box, sizeof(Mailbox)); }};
  Descriptor socket;
  int process = 0;
  int ending = 0;
};

} // namespace

std::unique_ptr<Kernel> startEmulator(const Build &build, const std::vector<std::string> &emulator,
                                      const std::string &program, const std::vector<std::string> &forwarded) {
  return std::make_unique<Emulator>(build, emulator, program, forwarded);
}

} // namespace ulpscope
