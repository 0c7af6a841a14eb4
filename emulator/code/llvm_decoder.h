// LLVM's disassembler, for the instructions that Capstone lacks.
#pragma once

#include "elision/runtime_model/address.h"

#include <memory>
#include <optional>
#include <span>
#include <string>

namespace elision {

/// An instruction as a decoder spells it.
struct Spelling {
  std::size_t size = 0;
  std::string text;
};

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
