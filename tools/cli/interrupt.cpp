#include "elision/tools/cli/interrupt.h"

#include <atomic>

namespace elision {
namespace {

std::atomic<bool> interruptSeen = false;

} // namespace

InterruptGuard::InterruptGuard() {
  struct sigaction action{};
  action.sa_handler = [](int) { interruptSeen = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  sigaction(SIGINT, &action, &previous_);
}

InterruptGuard::~InterruptGuard() {
  sigaction(SIGINT, &previous_, nullptr);
}

bool InterruptGuard::wasInterrupted() {
  return interruptSeen;
}

} // namespace elision
