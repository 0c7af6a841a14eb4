#include "elision/emulator/sweep/workers.h"

#include "elision/emulator/input_error.h"
#include "elision/emulator/sweep/snapshot.h"

#include <llvm/Support/Errno.h>

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include <algorithm>
#include <array>
#include <csignal>
#include <span>
#include <utility>

namespace elision {
namespace {

using llvm::sys::RetryAfterSignal;

/// Steps bound the work of a job. This bounds a job that has stopped counting them.
constexpr unsigned longestSeconds = 600;

/// A failure shows when the answer is awaited.
void sendMessage(int socket, const std::string& bytes) {
  const std::size_t size = bytes.size();
  const std::string message =
      std::string(reinterpret_cast<const char*>(&size), sizeof size) + bytes;
  for (std::string_view left = message; !left.empty();) {
    const ssize_t sent = RetryAfterSignal(-1, send, socket, left.data(), left.size(), MSG_NOSIGNAL);
    if (sent < 0)
      return;
    left.remove_prefix(sent);
  }
}

bool receiveAll(int socket, std::span<char> left) {
  // See snapshot.h.
  std::ranges::fill(left, 0);
  while (!left.empty()) {
    const ssize_t size = RetryAfterSignal(-1, read, socket, left.data(), left.size());
    if (size <= 0)
      return false;
    left = left.subspan(size);
  }
  return true;
}

/// Nothing if the other side has ended.
std::optional<std::string> receiveMessage(int socket) {
  std::size_t size = 0;
  if (!receiveAll(socket, {reinterpret_cast<char*>(&size), sizeof size}))
    return std::nullopt;
  std::string bytes(size, '\0');
  return receiveAll(socket, bytes) ? std::optional(std::move(bytes)) : std::nullopt;
}

/// Elsewhere than on Linux, a worker notices that the original has gone when its job ends.
void endWith(pid_t original) {
#ifdef __linux__
  prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
  if (getppid() != original)
    _exit(0);
  // Ctrl-C reaches every process of the group, and is for the original to act on.
  static_cast<void>(std::signal(SIGINT, SIG_IGN));
}

} // namespace

Workers::Workers(std::size_t count) : workers_(count) {
  snapshot::prepare();
}

Workers::~Workers() {
  std::ranges::for_each(workers_, end);
}

void Workers::end(Worker& worker) {
  if (worker.id == 0)
    return;
  kill(worker.id, SIGKILL);
  RetryAfterSignal(-1, waitpid, std::exchange(worker.id, 0), nullptr, 0);
  close(std::exchange(worker.socket, -1));
}

bool Workers::hasRoom() const {
  return std::ranges::any_of(workers_, [](const Worker& worker) { return !worker.job; });
}

void Workers::submit(std::size_t job, std::string request) {
  Worker& idle = *std::ranges::find_if(workers_, [](const Worker& worker) { return !worker.job; });
  idle.job = job;
  idle.request = std::move(request);
}

void Workers::renew() {
  for (Worker& worker : workers_)
    worker.isStale = true;
}

void Workers::start(Worker& worker) {
  const pid_t original = getpid();
  std::array<int, 2> ends{-1, -1};
  const pid_t id = socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0 ? fork() : -1;
  if (id < 0) {
    const std::string cause = llvm::sys::StrError();
    std::ranges::for_each(ends, close);
    throw InputError("cannot start another process: " + cause);
  }
  close(ends[id == 0 ? 0 : 1]);
  if (id != 0) {
    worker.id = id;
    worker.socket = ends[0];
    worker.hasAnswered = false;
    return;
  }
  toOriginal_ = ends[1];
  for (const Worker& other : workers_)
    if (other.id != 0)
      close(other.socket);
  endWith(original);
}

std::optional<std::string> Workers::dispatch() {
  for (Worker& worker : workers_) {
    if (!worker.job || std::exchange(worker.hasRequest, true))
      continue;
    if (std::exchange(worker.isStale, false))
      end(worker);
    if (worker.id == 0)
      start(worker);
    if (!isWorker()) {
      sendMessage(worker.socket, worker.request);
      continue;
    }
    snapshot::take();
    std::optional<std::string> request = receiveMessage(toOriginal_);
    if (!request)
      _exit(0);
    alarm(longestSeconds);
    return request;
  }
  return std::nullopt;
}

void Workers::answer(const std::string& bytes) const {
  sendMessage(toOriginal_, bytes);
  snapshot::rewind();
  _exit(0);
}

std::optional<Workers::Answer> Workers::wait(std::chrono::milliseconds patience) {
  std::vector<pollfd> sockets;
  sockets.reserve(workers_.size());
  for (const Worker& worker : workers_)
    sockets.push_back({worker.job ? worker.socket : -1, POLLIN, 0});
  if (poll(sockets.data(), sockets.size(), static_cast<int>(patience.count())) <= 0)
    return std::nullopt;
  // The worker that has answered goes to the back, so that none waits for ever.
  const auto ready =
      workers_.begin() + (std::ranges::find_if(sockets, &pollfd::revents) - sockets.begin());
  std::rotate(ready, ready + 1, workers_.end());
  Worker& worker = workers_.back();
  worker.hasRequest = false;
  std::optional<std::string> bytes = receiveMessage(worker.socket);
  if (!bytes) {
    end(worker);
    // A worker that cannot rewind ends after its answer, and that is no fault of the next job.
    if (worker.hasAnswered)
      return std::nullopt;
  }
  worker.hasAnswered = true;
  return Answer{*std::exchange(worker.job, std::nullopt), std::move(bytes)};
}

} // namespace elision
