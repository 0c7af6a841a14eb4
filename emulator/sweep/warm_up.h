// Translates and decodes, in the original process, the code that many tries need.
//
// A try is undone with all that it has translated and decoded, and most tries run the same helpers
// and stubs. So a sample of the functions is tried first, and each of those tries lists what it had
// to work out. The original then works out what was listed more than once, and the workers that it
// forks afterwards inherit that. No result depends on what a worker has inherited.
#pragma once

#include "elision/emulator/machine/cpu.h"
#include "elision/emulator/machine/instruction_cache.h"

namespace elision {
class Process;
} // namespace elision

namespace elision::sweep {

/// What a try has translated and decoded.
struct ColdCode {
  std::vector<Cpu::Translation> blocks;
  std::vector<InstructionCache::Key> instructions;
};

class WarmUp {
public:
  /// Make it in the original, once the program is launched.
  explicit WarmUp(Process& process);

  /// In a worker, after its try.
  ColdCode coldCode() const;
  /// In the original, for each try of the sample.
  void note(const ColdCode& cold);
  /// In the original, once.
  void finish();

private:
  Process& process_;
  ColdCode noted_;
  /// What the launch has translated counts too.
  std::size_t translatedInstructions_;
};

} // namespace elision::sweep
