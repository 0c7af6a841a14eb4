// What an instruction means, read from its text, so that one table serves every decoder.
#pragma once

#include "elision/emulator/code/disassembler.h"

namespace elision {

/// Fills in the flow, the role, the destination and the pointer from the address, bytes and text.
void readMeaning(Target target, Instruction& instruction);

} // namespace elision
