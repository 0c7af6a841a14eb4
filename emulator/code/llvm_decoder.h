// LLVM's disassembler, for the instructions that Capstone lacks.
#pragma once

#include "elision/runtime_model/address.h"

#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>

namespace elision {

/// An instruction as a decoder spells it.
struct Spelling {
  std::size_t size = 0;
  std::string text;
};

/// To be held while adding to LLVM's list of targets, or searching it: it has no lock of its own.
std::mutex& llvmRegistryLock();

class LlvmDecoder {
public:
  LlvmDecoder(const char* triple, const char* features);
  ~LlvmDecoder();

  std::optional<Spelling> decode(std::span<const std::uint8_t> bytes, Address address) const;

private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

} // namespace elision
