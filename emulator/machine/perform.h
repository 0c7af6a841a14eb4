// The executor's steps around a handler. They are here so that a handler which runs often can be
// compiled together with them.
#pragma once

#include "elision/emulator/machine/machine.h"

namespace elision {

[[gnu::always_inline]] inline void Executor::perform(Handler handler, Address address) {
  machine_.runtime.enter(site(), address);
  try {
    handler(machine_);
  } catch (const Stop& stop) {
    if (!stop.badArgument || !machine_.invention.isActive())
      throw;
    // The fault may lie with what was invented, which is never the program's.
    machine_.standIns.actFor(address);
  }
  machine_.checkHalt();
}

template <Handler handler>
[[gnu::flatten]] void Executor::enterDirectly(Executor& self, Address address) {
  if (self.budget_ <= 0) [[unlikely]] {
    self.enterWithCare(address);
    return;
  }
  ++self.hostSteps_;
  --self.budget_;
  self.guarded([&] { self.perform(handler, address); });
}

} // namespace elision
