#pragma once

#include "elision/emulator/loader/import_log.h"
#include "elision/emulator/loader/source_lines.h"
#include "elision/emulator/machine/host_functions.h"
#include "elision/emulator/machine/instruction_cache.h"
#include "elision/emulator/program.h"

namespace elision {

/// What outlives the process, so that reports can read it.
struct Program::Parts {
  Parts(Target target, const Disassembler& disassembler)
      : memory(info(target).pointerSize), functions(isaOf(target), memory),
        instructions(disassembler, memory) {}

  Memory memory;
  HostFunctions functions;
  InstructionCache instructions;
  /// What binding the images asked of the host.
  std::shared_ptr<const ImportLog> imports;
  /// By unit, read when first needed.
  std::map<std::size_t, SourceLines> sourceLines;
};

} // namespace elision
