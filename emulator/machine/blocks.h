// What is known of each run of instructions that Unicorn executes as one.
//
// A block is disassembled the first time it runs. After that, counting its instructions and knowing
// the last of them costs one look into a table.
#pragma once

#include "elision/emulator/code/disassembler.h"
#include "elision/emulator/loader/image.h"
#include "elision/emulator/machine/cpu.h"

namespace elision {

struct Block {
  /// In bytes. Zero until the block has run, and for ever outside the program and its stubs.
  std::uint16_t size;
  std::uint16_t instructions;
  /// The address of its last instruction, with the Thumb bit. Zero in a stub.
  std::uint32_t last;
};

class BlockTable {
public:
  /// Counting stops at each of `boundaries`, which are sorted: the run does too.
  BlockTable(const Isa& isa, const Cpu& cpu, const Memory& memory, const Image& image,
             const Disassembler& disassembler, std::vector<Address> boundaries);

  /// For an address of an entry, the program's code or its stubs. Its size is stale unless it has
  /// just run.
  Block& at(Address address) const { return blocks_[address - layout::entries.begin]; }
  AddressRange rangeOf(const Block& block) const {
    return {layout::entries.begin + (&block - blocks_), block.size};
  }
  /// Fills in the block that the processor is about to run.
  void study(Address address, std::uint32_t size);

  /// The start of every instruction in a block that has run, with the Thumb bit, in no order.
  std::vector<Address> takeInstructions() { return std::move(instructions_); }

private:
  const Isa& isa_;
  const Cpu& cpu_;
  const Memory& memory_;
  const Image& image_;
  const Disassembler& disassembler_;
  std::vector<Address> boundaries_;
  Mapping storage_;
  Block* blocks_;
  std::vector<Address> instructions_;
};

} // namespace elision
