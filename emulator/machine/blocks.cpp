#include "elision/emulator/machine/blocks.h"

namespace elision {

BlockTable::BlockTable(const Isa& isa, const Cpu& cpu, const Memory& memory, const Image& image,
                       const Disassembler& disassembler, std::vector<Address> boundaries)
    : isa_(isa), cpu_(cpu), memory_(memory), image_(image), disassembler_(disassembler),
      boundaries_(std::move(boundaries)),
      storage_((image.stubs.end() - layout::entries.begin + Memory::pageSize) * sizeof(Block)),
      blocks_(reinterpret_cast<Block*>(storage_.data())) {}

void BlockTable::study(Address address, std::uint32_t size) {
  Block& block = at(address);
  const bool thumb =
      isa_.thumbState != Register::None && (cpu_.get(isa_.thumbState) & isa_.thumbMask) != 0;
  const bool isProgram = image_.sectionAt(address) != nullptr;
  block = {static_cast<std::uint16_t>(size), 0, 0};
  const auto boundary = std::ranges::upper_bound(boundaries_, address);
  const Address end =
      boundary == boundaries_.end() ? address + size : std::min(address + size, *boundary);
  for (Address next = address + thumb; next - thumb < end;) {
    const std::optional<Instruction> instruction = disassembler_.decode(memory_, next);
    if (!instruction)
      break;
    instructions_.push_back(next);
    ++block.instructions;
    block.last = isProgram ? static_cast<std::uint32_t>(bits(next)) : 0;
    next = instruction->next();
  }
  // Every block counts as at least one step, so that no loop escapes the limit.
  block.instructions = std::max<std::uint16_t>(block.instructions, 1);
}

} // namespace elision
