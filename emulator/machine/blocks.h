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
  /// In bytes. Zero until the block has run.
  std::uint16_t size;
  std::uint16_t instructions;
  /// From its start to its last instruction, plus the Thumb bit.
  std::uint16_t lastOffset;
  Flow flow;
  /// It is the program's own, not a stub.
  bool isProgram;
};

class BlockTable {
public:
  /// Counting stops at each of `boundaries`, which are sorted: the run does too.
  BlockTable(const Isa& isa, const Cpu& cpu, const Memory& memory, const Image& image,
             const Disassembler& disassembler, std::vector<Address> boundaries);

  /// For an address in the program's code or stubs, at the moment the processor is about to run it.
  const Block& at(Address address, std::uint32_t size) {
    Block& block = blocks_[address - layout::code.begin];
    if (block.size != size) [[unlikely]]
      study(block, address, size);
    return block;
  }

  /// The start of every instruction in a block that has run, with the Thumb bit, in no order.
  std::vector<Address> takeInstructions() { return std::move(instructions_); }

private:
  void study(Block& block, Address address, std::uint32_t size);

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
