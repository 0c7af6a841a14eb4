// The loop that the benchmark times on each instruction set, and its baseline.
#pragma once

#include "elision/emulator/unit.h"

namespace elision {

/// Makes, offers, accepts and releases an object `turns` times. The callee stores four words on the
/// stack, counting a return address that its call pushes.
std::string loopText(Target target, std::uint32_t turns);

/// Links the unit as a run would, and executes it with a hook on each runtime function that does
/// nothing.
void runWithEmptyHooks(const Unit& unit);

} // namespace elision
