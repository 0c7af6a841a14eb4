#pragma once

#include "elision/emulator/run.h"

namespace elision {

/// Narrows down the model's reason for each pooled handshake, and finds the instruction at fault.
/// It changes no outcome.
void diagnose(Run& run);

} // namespace elision
