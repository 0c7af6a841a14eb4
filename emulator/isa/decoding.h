// What a processor supplies so that its instructions can be decoded into text and effects.
#pragma once

#include "elision/emulator/instruction.h"
#include "elision/emulator/isa/effects.h"

#include <capstone/capstone.h>

namespace elision {

class CapstoneDecoder {
public:
  CapstoneDecoder(cs_arch architecture, cs_mode mode);
  ~CapstoneDecoder();
  CapstoneDecoder(const CapstoneDecoder&) = delete;
  CapstoneDecoder& operator=(const CapstoneDecoder&) = delete;

  /// Null if the bytes are no instruction. The next call overwrites the result.
  const cs_insn* decode(std::span<const std::uint8_t> bytes, Address address);

private:
  csh handle_ = 0;
  cs_insn* decoded_ = nullptr;
};

/// "bl #0x10"
std::string textOf(const cs_insn& decoded);

/// One way of encoding instructions. 32-bit ARM has two.
struct Encoding {
  cs_arch architecture;
  cs_mode mode;
  /// For LLVM, which decodes what Capstone cannot.
  const char* triple;
  const char* features;
  std::size_t shortest;
  std::size_t longest;
  /// Fills in the text, the flow, the destination and the effects of an instruction that has its
  /// address and bytes. False if Capstone is known to misread it.
  bool (*read)(const cs_insn& decoded, Instruction& instruction, Effects& effects);
  /// The general register that has a number in DWARF, or None.
  Register (*dwarfRegister)(unsigned number);
  /// Where an instruction depends on those before it: gives Capstone the state that belongs to
  /// `address`. What lies before `floor` may be data.
  void (*prepare)(CapstoneDecoder& capstone, const GuestMemory& memory, Address address,
                  Address floor) = nullptr;
};

extern const Encoding arm64Encoding, armEncoding, thumbEncoding, x86_64Encoding, i386Encoding;

} // namespace elision
