#include "harness/workers/process_pool.h"

#include "core/activity.h"
#include "core/error.h"
#include "core/process.h"
#include "core/secrets.h"
#include "core/text.h"
#include "harness/workers/messages.h"

#include <poll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>

namespace ulpscope {
namespace {

/// Moves all the bytes, or says that the other end has gone.
template <typename Move> bool transfer(Move move, int socket, void *data, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t moved = TEMP_FAILURE_RETRY(move(socket, static_cast<char *>(data) + done, size - done, MSG_NOSIGNAL));
    if (moved <= 0)
      return false;
    done += moved;
  }
  return true;
}

bool sendMessage(int socket, std::string bytes) {
  uint64_t size = bytes.size();
  return transfer(send, socket, &size, sizeof size) && transfer(send, socket, bytes.data(), size);
}

std::optional<std::string> receiveMessage(int socket) {
  uint64_t size = 0;
  if (!transfer(recv, socket, &size, sizeof size))
    return std::nullopt;
  std::string bytes(size, '\0');
  if (!transfer(recv, socket, bytes.data(), size))
    return std::nullopt;
  return bytes;
}

/// How a request ended, if the worker outlived it.
struct Ending {
  enum class Kind : uint8_t { Value, Stop, Mistake, Fault };

  Kind kind = Kind::Value;
  std::string text;
  Status status = Status::Measured;
};
ULPSCOPE_MESSAGE(Ending, kind, text, status)

Ending answer(const ProcessPool::Handler &handler, const std::string &request, Workspace &workspace,
              const Activity::Record &record) {
  using enum Ending::Kind;
  try {
    return {Value, handler(request, workspace)};
  } catch (const UserError &error) {
    return {Mistake, error.what()};
  } catch (const CellStop &stop) {
    return {Stop, stop.what(), stop.status};
  } catch (const std::exception &error) {
    return {Fault, fmt::format("{} while {}", error.what(), record.stage.data())};
  }
}

bool emptyLog() { return ftruncate(STDERR_FILENO, 0) == 0 && lseek(STDERR_FILENO, 0, SEEK_SET) == 0; }

/// Only a signal that is blocked can be waiting.
bool takeInterrupt() {
  sigset_t interrupt;
  sigemptyset(&interrupt);
  sigaddset(&interrupt, SIGINT);
  const timespec noWait{};
  return sigtimedwait(&interrupt, nullptr, &noWait) == SIGINT;
}

[[noreturn]] void serve(const ProcessPool::Handler &handler, const PoolOptions &options, Activity::Record &record,
                        int socket, int log) {
  // The parent alone answers Ctrl-C and SIGTERM, or a worker's death could be recorded as its cell's failure.
  setpgid(0, 0);
  std::signal(SIGTERM, SIG_IGN);
  const rlimit noCore{};
  setrlimit(RLIMIT_CORE, &noCore);
  dup2(log, STDOUT_FILENO);
  dup2(log, STDERR_FILENO);
  dup2(socket, STDIN_FILENO);
  close_range(3, ~0U, 0);
  Workspace workspace(Activity(record), options.keptKernels);
  while (const auto request = receiveMessage(STDIN_FILENO)) {
    workspace.activity.blame(Activity::noCell);
    workspace.activity.enter("starting");
    if (!emptyLog())
      break;
    const Ending ending = answer(handler, *request, workspace, record);
    workspace.compiler.releaseDevices();
    if (!sendMessage(STDIN_FILENO, encodeMessage(ending)))
      break;
  }
  _exit(0);
}

} // namespace

class ProcessPool::Worker {
public:
  Worker(const Handler &handler, const PoolOptions &options) : log(memoryFile()) {
    std::array<int, 2> ends{};
    void *page = mmap(nullptr, sizeof(Activity::Record), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot start a worker; try fewer --jobs");
    shared = new (page) Activity::Record;
    socket = Descriptor(ends[0]);
    const Descriptor theirs(ends[1]);
    process = forkDependant();
    if (process == 0)
      serve(handler, options, *shared, theirs.get(), log.get());
  }
  Worker(const Worker &) = delete;
  Worker &operator=(const Worker &) = delete;
  ~Worker() {
    end();
    munmap(shared, sizeof(Activity::Record));
  }

  void start(const Job &job) {
    sendMessage(socket.get(), job.request);
    done = job.done;
    idleSeconds = 0;
  }

  /// Once its socket is readable.
  Reply<std::string> collect() {
    const std::optional<std::string> message = receiveMessage(socket.get());
    if (!message)
      return failure("the worker " + describeExit(end()));
    auto ending = decodeMessage<Ending>(*message);
    if (ending.kind == Ending::Kind::Mistake)
      throw UserError("{}", ending.text);
    if (ending.kind == Ending::Kind::Fault)
      throw InternalError(ending.text);
    if (ending.kind == Ending::Kind::Stop)
      return {.stop = Outcome{ending.status, ending.text}, .blamed = shared->cell};
    return {.value = std::move(ending.text)};
  }

  /// A reply if it has now made no progress for too long.
  std::optional<Reply<std::string>> afterWaiting(double seconds, double timeout) {
    const uint64_t now = shared->beats;
    idleSeconds = std::exchange(beats, now) == now ? idleSeconds + seconds : 0;
    if (idleSeconds < timeout)
      return std::nullopt;
    end();
    return failure(fmt::format("timed out after {} s", timeout));
  }

  bool alive() const { return process != 0; }

  bool busy() const { return done != nullptr; }

  Descriptor socket;
  /// Of the job in hand.
  decltype(Job::done) done;

private:
  /// Returns its wait status.
  int end() {
    int status = 0;
    if (alive()) {
      kill(-process, SIGKILL);
      kill(process, SIGKILL);
      TEMP_FAILURE_RETRY(waitpid(process, &status, 0));
    }
    process = 0;
    return status;
  }

  Reply<std::string> failure(const std::string &what) const {
    constexpr size_t mostBytes = 2000;
    return {{},
            Outcome{Status::Failed, trimmed(fmt::format("{} while {}\n{}", what, shared->stage.data(),
                                                        contentOf(log).substr(0, mostBytes)))},
            shared->cell};
  }

  Descriptor log;
  Activity::Record *shared = nullptr;
  pid_t process = 0;
  uint64_t beats = 0;
  double idleSeconds = 0;
};

ProcessPool::ProcessPool(Handler handler, PoolOptions options)
    : handler(std::move(handler)), options(std::move(options)), workers(this->options.jobs) {}

ProcessPool::~ProcessPool() = default;

void ProcessPool::drain(const std::function<std::optional<Job>()> &next) {
  try {
    while (handOut(next))
      awaitReplies();
  } catch (...) {
    // Their replies would be taken for those of later requests.
    for (std::unique_ptr<Worker> &worker : workers)
      if (worker && worker->busy())
        worker.reset();
    throw;
  }
}

bool ProcessPool::handOut(const std::function<std::optional<Job>()> &next) {
  bool anyBusy = false;
  for (std::unique_ptr<Worker> &worker : workers) {
    if (worker && worker->busy()) {
      anyBusy = true;
      continue;
    }
    const std::optional<Job> job = next();
    if (!job)
      continue;
    if (!worker || !worker->alive())
      worker = std::make_unique<Worker>(handler, options);
    worker->start(*job);
    anyBusy = true;
  }
  return anyBusy;
}

void ProcessPool::awaitReplies() {
  constexpr std::chrono::milliseconds tick(100);
  std::vector<pollfd> sockets;
  sockets.reserve(workers.size());
  for (const std::unique_ptr<Worker> &worker : workers)
    sockets.push_back({.fd = worker && worker->busy() ? worker->socket.get() : -1, .events = POLLIN});
  const auto start = std::chrono::steady_clock::now();
  poll(sockets.data(), sockets.size(), tick.count());
  // Capped, so that time spent suspended is not taken for a hang.
  const auto waited = std::min<std::chrono::duration<double>>(std::chrono::steady_clock::now() - start, 2 * tick);
  if (takeInterrupt())
    throw UserError("interrupted");
  for (size_t i = 0; i < workers.size(); ++i) {
    if (sockets[i].fd < 0)
      continue;
    Worker &worker = *workers[i];
    const bool hasReplied = sockets[i].revents != 0;
    auto reply = hasReplied ? worker.collect() : worker.afterWaiting(waited.count(), options.timeout);
    if (reply && reply->stop)
      reply->stop->reason = withoutValuesOf(options.command, reply->stop->reason);
    if (reply)
      std::exchange(worker.done, nullptr)(*reply);
  }
}

} // namespace ulpscope
