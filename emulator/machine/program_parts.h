#pragma once

#include "elision/emulator/loader/source_lines.h"
#include "elision/emulator/machine/entries.h"
#include "elision/emulator/program.h"

namespace elision {

/// What outlives the machine, so that reports can read it.
struct Program::Parts {
  explicit Parts(Target target) : memory(mapped(target)), entries(isaOf(target), memory) {}

  static Memory mapped(Target target) {
    Memory memory(info(target).pointerSize);
    memory.map({layout::entries.begin, layout::entries.size + layout::code.size});
    for (const AddressRange area : {layout::data, layout::library, layout::malloc, layout::heap,
                                    layout::stack, layout::mailbox})
      memory.map(area);
    return memory;
  }

  Memory memory;
  Entries entries;
  /// By unit, read when first needed.
  std::map<std::size_t, SourceLines> sourceLines;
};

} // namespace elision
