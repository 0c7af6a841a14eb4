#include "elision/tools/cli/interrupt.h"

#include <atomic>
#include <chrono>

namespace elision {
namespace {

using Clock = std::chrono::steady_clock;

/// `timeout` and some launchers signal both the process and its group, so one request can arrive
/// twice. Signals this close to the first are taken for it.
constexpr std::chrono::milliseconds echoTime{250};
constexpr Clock::time_point never = Clock::time_point::max();

std::atomic<Clock::time_point> firstInterrupt = never;
static_assert(decltype(firstInterrupt)::is_always_lock_free);

void onInterrupt(int number) {
  const Clock::time_point now = Clock::now();
  Clock::time_point first = never;
  if (!firstInterrupt.compare_exchange_strong(first, now) && now - first > echoTime) {
    static_cast<void>(std::signal(number, SIG_DFL));
    static_cast<void>(std::raise(number));
  }
}

} // namespace

InterruptGuard::InterruptGuard() {
  struct sigaction action{};
  action.sa_handler = onInterrupt;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, &previous_);
}

InterruptGuard::~InterruptGuard() {
  // After an interrupt the handler stays, or its echo would end the process before the report.
  if (!wasInterrupted()) {
    sigaction(SIGINT, &previous_, nullptr);
  }
}

bool InterruptGuard::wasInterrupted() {
  return firstInterrupt.load() != never;
}

} // namespace elision
