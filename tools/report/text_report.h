#pragma once

#include "elision/emulator/run.h"
#include "elision/tools/report/terminal.h"

namespace elision {

/// What `run` prints.
std::string reportAsText(const Run& run, const Palette& palette);
/// What `--trace` prints before that.
std::string traceAsText(const Run& run, const Palette& palette);

/// One handshake's call site, disassembled, and what the runtime read or compared there.
std::string evidenceAsText(const Run& run, std::size_t index, const Palette& palette);

Tone toneOf(Outcome outcome);

} // namespace elision
