#include "elision/emulator/machine/blocks.h"

#include "elision/emulator/isa/decoding.h"
#include "elision/emulator/machine/instruction_cache.h"

#include <algorithm>
#include <utility>

namespace elision {

const Block& BlockTable::study(Address address, std::uint32_t size) {
  Block*& known = byAddress_[address];
  if (known == nullptr)
    known = &blocks_.emplace_back();
  Block& block = *known;
  recent_[recentIndex(address)] = &block;
  if (block.instructions > 0 && block.range.size == size)
    return block;

  block = {{address, size}};
  const CodeAddress start = cpu_.runningAt(address);
  const bool isProgram = program_.imageAt(address).sectionAt(address) != nullptr;
  const auto misruns = isaOf(program_.target()).misruns;
  const auto boundary = boundaries_.upper_bound(address);
  const Address end =
      boundary == boundaries_.end() ? address + size : std::min(address + size, *boundary);
  const Encoding& encoding = *isaOf(program_.target()).encodings[start.isThumb() ? 1 : 0];
  const bool needsDecoding = encoding.shortest != encoding.longest || misruns != nullptr;
  for (CodeAddress next = start; next < end;) {
    // Most runs need an instruction only here, so it is not added to the cache.
    std::optional<Instruction> decoded;
    const Instruction* instruction =
        needsDecoding ? program_.instructions().find({next, CodeAddress::Null}) : nullptr;
    if (needsDecoding && instruction == nullptr &&
        (decoded = program_.disassembler().decode(program_.memory(), next)))
      instruction = &*decoded;
    if (needsDecoding && instruction == nullptr)
      break;
    if (block.misrun == Address::Null && misruns != nullptr && !misruns(instruction->bytes).empty())
      block.misrun = next;
    instructions_.push_back(next);
    ++block.instructions;
    block.last = isProgram ? next : CodeAddress::Null;
    next = instruction != nullptr ? instruction->next() : next + encoding.shortest;
  }
  // Every block counts as at least one step, so that no loop escapes the limit.
  block.instructions = std::max<std::uint32_t>(block.instructions, 1);
  return block;
}

std::size_t BlockTable::forget() {
  byAddress_ = decltype(byAddress_)();
  recent_.fill(&none);
  return std::exchange(instructions_, {}).size();
}

} // namespace elision
