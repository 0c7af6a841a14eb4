// An x86 instruction can begin at any byte, so every byte that could be a branch's opcode is a
// candidate. Few of the false ones lead exactly to a stub, and decoding around them weeds those
// out.
#include "elision/tools/scan/image.h"

#include <llvm/BinaryFormat/MachO.h>

namespace elision::scan {
namespace {

constexpr std::array<bool, 256> mayOpenReference = [] {
  std::array<bool, 256> table{};
  for (const int opcode : {0x0f, 0x8b, 0xe8, 0xe9, 0xeb, 0xff})
    table[opcode] = true;
  std::fill_n(table.begin() + 0x70, 16, true);
  return table;
}();

std::uint64_t displacementAt(Bytes code, std::size_t offset) {
  return signExtended(load<std::uint32_t>(code, offset), 32);
}

/// A pointer's place counts from the next instruction in 64-bit code, and from zero in 32-bit code.
template <bool wide>
void findX86References(Bytes code, Address start, ReferenceVisitor visit) {
  using enum Reference::Kind;
  for (std::size_t offset = 0; offset + 2 <= code.size(); ++offset) {
    const auto opcode = static_cast<std::uint8_t>(code[offset]);
    if (!mayOpenReference[opcode])
      continue;
    const auto second = static_cast<std::uint8_t>(code[offset + 1]);
    const Address at = start + offset;
    const auto far = [&](Reference::Kind kind, std::uint8_t size, bool relative = true) {
      if (offset + size <= code.size())
        visit({kind, size, at,
               (relative ? at + size : Address{}) + displacementAt(code, offset + size - 4)});
    };
    if (opcode == 0xe8 || opcode == 0xe9)
      far(opcode == 0xe8 ? Call : Jump, 5);
    else if (opcode == 0x0f && second >> 4 == 8)
      far(ConditionalJump, 6);
    else if (opcode == 0xff && (second == 0x15 || second == 0x25))
      far(ThroughPointer, 6, wide);
    else if (opcode == 0xeb || opcode >> 4 == 7)
      visit({opcode == 0xeb ? Jump : ConditionalJump, 2, at, at + 2 + signExtended(second, 8)});
    else if (wide && opcode == 0x8b && (second & 0xc7) == 5 && offset > 0 &&
             offset + 6 <= code.size())
      visit(
          {PointerLoad, 7, at - 1, at + 6 + displacementAt(code, offset + 2)}); // After its prefix.
  }
}

/// A direct call counts only if it leads to code, and one through a pointer only if that is an
/// import's. The short forms leave no such evidence, but no common instruction ends as they do.
bool endsWithX86Call(const Image& image, Bytes code, Address end) {
  const auto back = [&](std::size_t count) {
    return loadOrZero<std::uint8_t>(code, code.size() - count);
  };
  if (back(5) == 0xe8 && image.holdsCode(end + displacementAt(code, code.size() - 4)))
    return true;
  if (back(6) == 0xff && back(5) == 0x15)
    return image.importThrough(end + displacementAt(code, code.size() - 4)) != nullptr;
  return (back(2) == 0xff && back(1) >> 3 == 0x1a && back(3) != 0x83) || // call *%reg; 83 ff is cmp
         (back(3) == 0xff && back(2) >> 3 == 0x0a && back(2) != 0x54);   // call *8(%reg)
}

/// The word holds the addend.
std::uint32_t relocateX86_64(const Relocation& relocation) {
  switch (relocation.type) {
  case llvm::MachO::X86_64_RELOC_BRANCH:
    return relocation.word + displacement(relocation.symbol, relocation.at + 4, 32);
  case llvm::MachO::X86_64_RELOC_GOT:
  case llvm::MachO::X86_64_RELOC_GOT_LOAD:
    return relocation.word + displacement(relocation.pointer, relocation.at + 4, 32);
  default: return relocation.word;
  }
}

/// The word is right for a symbol at address zero.
std::uint32_t relocateI386(const Relocation& relocation) {
  const bool isBranch =
      relocation.type == llvm::MachO::GENERIC_RELOC_VANILLA && relocation.pcRelative;
  return relocation.word + (isBranch ? bits(relocation.symbol) : 0);
}

/// `jmpq *pointer(%rip)`
std::uint64_t makeX86_64Stub(Address stub, Address pointer) {
  return std::uint64_t{displacement(pointer, stub + 6, 32)} << 16 | 0x25ff;
}

/// Each is `movq selector(%rip), %rsi` and a jump through a pointer.
std::size_t countX86_64SelectorStubs(Bytes section) {
  constexpr Bytes loadSelector = "\x48\x8b\x35";
  constexpr std::size_t shortestStub = 12;
  std::size_t count = 0;
  for (std::size_t at = section.find(loadSelector); at != Bytes::npos;
       at = section.find(loadSelector, at + shortestStub))
    ++count;
  return count;
}

constexpr Bytes x86_64Gaps[] = {"\x48\x89\xc7"};
// The marker, and then a store or a push of the argument.
constexpr Bytes i386Gaps[] = {"\x89\xed\x89\x04\x24", "\x89\xed\x83\xec\x0c\x50"};

} // namespace

const Isa x86_64Isa{
    .findReferences = findX86References<true>,
    .endsWithCall = endsWithX86Call,
    .relocate = relocateX86_64,
    .makeStub = makeX86_64Stub,
    .countSelectorStubs = countX86_64SelectorStubs,
    .usualGaps = x86_64Gaps,
    .syntax = {true, "%rdi", "%rax", "%rsp"},
};

const Isa i386Isa{
    .findReferences = findX86References<false>,
    .endsWithCall = endsWithX86Call,
    .relocate = relocateI386,
    .usualGaps = i386Gaps,
    .syntax = {true, "(%esp)", "%eax", "%esp"},
};

} // namespace elision::scan
