// The instructions of a loaded program, each decoded once. The code must not change.
#pragma once

#include "elision/emulator/code/code_table.h"
#include "elision/emulator/code/disassembler.h"

#include <deque>

namespace elision {

class InstructionCache {
public:
  /// What `Disassembler::decode` takes.
  struct Key {
    CodeAddress code;
    CodeAddress floor;

    auto operator<=>(const Key&) const = default;
  };

  /// Both must outlive it.
  InstructionCache(const Disassembler& disassembler, const GuestMemory& memory)
      : disassembler_(disassembler), memory_(memory) {}

  /// Null if it has not been decoded yet.
  const Instruction* find(const Key& key) const;
  /// Null if the memory cannot be read. The instruction lives as long as the cache.
  const Instruction* at(const Key& key);

  /// What has been decoded since the last call of `settle`.
  const std::vector<Key>& recent() const { return recentKeys_; }
  /// Moves those to a table that `at` only reads, so that a fork can share all its pages.
  void settle();

private:
  struct KeyInfo {
    using CodeInfo = llvm::DenseMapInfo<CodeAddress>;
    static Key getEmptyKey() { return {CodeInfo::getEmptyKey()}; }
    static Key getTombstoneKey() { return {CodeInfo::getTombstoneKey()}; }
    static unsigned getHashValue(const Key& key) { return CodeInfo::getHashValue(key.code); }
    static bool isEqual(const Key& one, const Key& other) { return one == other; }
  };
  using Table = llvm::DenseMap<Key, const Instruction*, KeyInfo>;

  const Disassembler& disassembler_;
  const GuestMemory& memory_;
  std::deque<Instruction> instructions_;
  Table settled_;
  Table recent_;
  std::vector<Key> recentKeys_;
};

} // namespace elision
