// Every arm64 instruction is one aligned word, so a mask finds each branch and no candidate is
// false. A pointer is loaded in two steps: `adrp` forms its page, and `ldr` adds the rest.
#include "elision/tools/scan/isa/isa.h"

#include <llvm/BinaryFormat/MachO.h>

namespace elision::scan {
namespace {

constexpr std::uint64_t arm64PageMask = 0xfff;

bool isAdrp(std::uint32_t word) {
  return (word & 0x9f000000) == 0x90000000;
}

/// `ldr wN` or `ldr xN` from a register plus an unsigned offset.
bool isLoadWithOffset(std::uint32_t word) {
  return (word & 0xbfc00000) == 0xb9400000;
}

/// What a linker makes of the two steps when the pointer is near.
bool isLiteralLoad(std::uint32_t word) {
  return (word & 0xbf000000) == 0x18000000;
}

Address pageOf(Address address) {
  return Address{bits(address) & ~arm64PageMask};
}

void findArm64References(Bytes code, Address start, ReferenceVisitor visit) {
  using enum Reference::Kind;
  std::array<Address, 32> pages{};
  std::uint32_t holdsPage = 0;
  for (std::size_t offset = -bits(start) % 4; offset + 4 <= code.size(); offset += 4) {
    const auto word = load<std::uint32_t>(code, offset);
    const Address at = start + offset;
    const auto relative = [&](Reference::Kind kind, unsigned low, unsigned width) {
      visit({kind, 4, at, at + signExtended(field(word, low, width), width) * 4});
    };
    if ((word & 0x7c000000) == 0x14000000) { // b, bl
      relative(word >> 31 != 0 ? Call : Jump, 0, 26);
    } else if ((word & 0xff000000) == 0x54000000 ||
               (word & 0x7e000000) == 0x34000000) { // b.cond, cbz
      relative(ConditionalJump, 5, 19);
    } else if ((word & 0x7e000000) == 0x36000000) { // tbz
      relative(ConditionalJump, 5, 14);
    } else if (isLiteralLoad(word)) {
      relative(PointerLoad, 5, 19);
    } else if (isAdrp(word)) {
      pages[field(word, 0, 5)] =
          pageOf(at) + (signExtended(field(word, 5, 19) << 2 | field(word, 29, 2), 21) << 12);
      holdsPage |= 1U << field(word, 0, 5);
    } else if (isLoadWithOffset(word) && field(holdsPage, field(word, 5, 5), 1) != 0) {
      visit({PointerLoad, 4, at, pages[field(word, 5, 5)] + (field(word, 10, 12) << (word >> 30))});
      holdsPage &= ~(1U << field(word, 0, 5));
    }
  }
}

bool endsWithArm64Call(const Image&, Bytes code, Address) {
  const auto word = loadOrZero<std::uint32_t>(code, code.size() - 4);
  return (word & 0xfc000000) == 0x94000000 || (word & 0xfefff000) == 0xd63f0000; // bl, blr, blraa
}

std::uint32_t relocateArm64(const Relocation& relocation) {
  const std::uint32_t word = relocation.word;
  switch (relocation.type) {
  case llvm::MachO::ARM64_RELOC_BRANCH26:
    return (word & 0xfc000000) | field(displacement(relocation.symbol, relocation.at, 28), 2, 26);
  case llvm::MachO::ARM64_RELOC_GOT_LOAD_PAGE21: {
    const std::uint32_t distance =
        displacement(pageOf(relocation.pointer), pageOf(relocation.at), 32);
    return (word & 0x9f00001f) | field(distance, 12, 2) << 29 | field(distance, 14, 18) << 5 |
           (distance >> 31) << 23;
  }
  case llvm::MachO::ARM64_RELOC_GOT_LOAD_PAGEOFF12:
    return (word & 0xffc003ff) | (bits(relocation.pointer) & arm64PageMask) >> (word >> 30) << 10;
  default: return word;
  }
}

/// Fast and small stubs differ in size, but each loads its selector into x1 once.
std::size_t countArm64SelectorStubs(Bytes section) {
  std::size_t count = 0;
  for (std::size_t offset = 0; offset + 4 <= section.size(); offset += 4) {
    const auto word = load<std::uint32_t>(section, offset);
    count += (isLoadWithOffset(word) || isLiteralLoad(word)) && field(word, 0, 5) == 1 ? 1 : 0;
  }
  return count;
}

/// `mov x0, xN`, where N is 1 to 15 or 19 to 28.
bool copiesArm64Argument(std::uint32_t word) {
  constexpr std::uint32_t withEntryPoint = 0x1ff8fffe;
  return (word & 0x7fe0ffff) == 0x2a0003e0 && field(withEntryPoint, field(word, 16, 5), 1) != 0;
}

constexpr Bytes arm64Gaps[] = {"\xfd\x03\x1d\xaa", ""};

} // namespace

const Isa arm64Isa{
    .findReferences = findArm64References,
    .endsWithCall = endsWithArm64Call,
    .relocate = relocateArm64,
    .countSelectorStubs = countArm64SelectorStubs,
    .addendRelocation = llvm::MachO::ARM64_RELOC_ADDEND,
    .sizeBefore = [](const Image&, Address) { return std::size_t{4}; },
    .usualGaps = arm64Gaps,
    .syntax = {.argument = "x0", .result = "x0", .stackPointer = "sp"},
    .sizeRules = SizeRules{copiesArm64Argument},
};

} // namespace elision::scan
