#include "elision/emulator/machine/instruction_cache.h"

namespace elision {
namespace {

std::pair<std::uint64_t, std::uint64_t> bitsOf(const InstructionCache::Key& key) {
  return {bits(key.code.pointer()), bits(key.floor.pointer())};
}

} // namespace

const Instruction* InstructionCache::find(const Key& key) const {
  const Instruction* settled = settled_.lookup(bitsOf(key));
  return settled != nullptr ? settled : recent_.lookup(bitsOf(key));
}

const Instruction* InstructionCache::at(const Key& key) {
  if (const Instruction* known = find(key))
    return known;
  std::optional<Instruction> decoded = disassembler_.decode(memory_, key.code, key.floor);
  if (!decoded)
    return nullptr;
  recentKeys_.push_back(key);
  return recent_[bitsOf(key)] = &instructions_.emplace_back(std::move(*decoded));
}

void InstructionCache::settle() {
  settled_.insert(recent_.begin(), recent_.end());
  recent_ = Table();
  recentKeys_ = std::vector<Key>();
}

} // namespace elision
