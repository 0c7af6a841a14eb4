// LLVM's disassembler, for the instructions that Capstone lacks.
#pragma once

#include "elision/emulator/instruction.h"

#include <mutex>

namespace elision {

struct Encoding;

/// To be held while adding to LLVM's list of targets, or searching it: it has no lock of its own.
std::mutex& llvmRegistryLock();

class LlvmDecoder {
public:
  explicit LlvmDecoder(const Encoding& encoding);
  ~LlvmDecoder();

  /// Decodes the bytes of `instruction`, and cuts them to its size. Of its effects it learns only
  /// the general registers that it reads and writes. False, with nothing changed, if it cannot.
  bool decode(Address address, Instruction& instruction, Effects& effects) const;
  /// The size of the instruction that `bytes` begin with, if it is sure to lead to the next. Else
  /// 0.
  std::size_t plainSize(std::span<const std::uint8_t> bytes) const;

private:
  struct Parts;
  const Encoding& encoding_;
  std::unique_ptr<Parts> parts_;
};

} // namespace elision
