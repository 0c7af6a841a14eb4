#include "elision/emulator/machine/instruction_cache.h"

namespace elision {

const Instruction* InstructionCache::find(const Key& key) const {
  const Instruction* settled = settled_.lookup(key);
  return settled != nullptr ? settled : recent_.lookup(key);
}

const Instruction* InstructionCache::at(const Key& key) {
  if (const Instruction* known = find(key))
    return known;
  std::optional<Instruction> decoded = disassembler_.decode(memory_, key.code, key.floor);
  if (!decoded)
    return nullptr;
  recentKeys_.push_back(key);
  return recent_[key] = &instructions_.emplace_back(std::move(*decoded));
}

void InstructionCache::settle() {
  settled_.insert(recent_.begin(), recent_.end());
  recent_ = Table();
  recentKeys_ = std::vector<Key>();
}

} // namespace elision
