// 32-bit ARM and Thumb.
//
// One processor runs two instruction sets, and the low bit of a pointer to code says which. The
// caller check reads that bit from the return address to choose its marker. A direct call carries
// the choice in its opcode (`bl` stays, `blx` switches), so the linker rewrites calls to suit their
// destinations. A plain branch cannot switch, and goes through a veneer.
//
// iOS keeps to the old procedure call standard: floating-point values travel in core registers, and
// nothing is aligned to more than four bytes.
#include "elision/emulator/isa/decoding.h"
#include "elision/emulator/isa/references.h"

#include <llvm/BinaryFormat/MachO.h>
#include <llvm/Support/MathExtras.h>
#include <unicorn/unicorn.h>

namespace elision {
namespace arm {
namespace {

std::uint32_t low32(Address address) {
  return static_cast<std::uint32_t>(bits(address));
}

Code symbolStub(Address at, Address pointer) {
  return words({0xe59fc004, // ldr r12, [pc, #4]
                0xe08fc00c, // add r12, pc, r12
                0xe59cf000, // ldr pc, [r12]
                low32(pointer) - low32(at + 12)});
}

/// Apple's linker makes none for this processor. Listings that name a selector use this one.
Code selectorStub(const SelectorStub& stub) {
  const Code loadClass = words({0xe59f0004, // ldr r0, [pc, #4]
                                0xe5900000, // ldr r0, [r0]
                                0xea000000, // b, over the next word
                                low32(stub.classReference)});
  return (stub.classReference == Address::Null ? Code() : loadClass) +
         words({0xe59f1008, // ldr r1, [pc, #8]
                0xe5911000, // ldr r1, [r1]
                0xe59fc004, // ldr r12, [pc, #4]
                0xe59cf000, // ldr pc, [r12]
                low32(stub.selectorReference), low32(stub.sendPointer())});
}

/// Where a branch goes, with the Thumb bit. `encoded` is where it goes in the object.
std::uint32_t destinationOf(Fixup& fixup, const Relocation& record, std::uint32_t encoded,
                            bool encodedAsThumb) {
  if (record.external) {
    const std::uint32_t callee = low32(fixup.callee(record));
    return (callee + encoded) | (callee & 1);
  }
  const auto moved = static_cast<std::uint32_t>(encoded + fixup.slide(record));
  // A scattered record names the function, wherever in it the branch goes.
  const Address function{
      record.scattered ? static_cast<std::uint32_t>(record.referent + fixup.slide(record)) & ~1U
                       : moved};
  return moved | (fixup.isThumbFunction(function).value_or(encodedAsThumb) ? 1 : 0);
}

/// (S + A - P - 8) / 4, in `b`, `bl` or `blx`.
void relocateArmBranch(Fixup& fixup, const Relocation& record) {
  auto instruction = static_cast<std::uint32_t>(fixup.load(record, 4));
  const bool switches = instruction >> 28 == 0xf;
  const bool isPlainCall = switches || instruction >> 24 == 0xeb;
  const std::uint32_t encoded = fixup.placeInObject(record) + 8 +
                                llvm::SignExtend32<26>(instruction << 2) +
                                (switches ? instruction >> 23 & 2 : 0);
  std::uint32_t to = destinationOf(fixup, record, encoded, switches);
  if ((to & 1) != 0 && !isPlainCall)
    to = low32(fixup.veneer(words({0xe51ff004, to}), Address{to})); // ldr pc, [pc, #-4]
  const std::uint32_t displacement = (to & ~1U) - low32(fixup.place(record) + 8);
  fixup.checkReach(record, static_cast<std::int32_t>(displacement), 26);
  if (isPlainCall)
    instruction = (to & 1) != 0 ? 0xfa000000 | (displacement & 2) << 23 : 0xeb000000;
  fixup.store(record, 4, (instruction & 0xff000000) | (displacement >> 2 & 0x00ffffff));
}

/// (S + A - P - 4) / 2, in `b.w`, `bl` or `blx`. The last counts from P rounded down to a word.
void relocateThumbBranch(Fixup& fixup, const Relocation& record) {
  constexpr std::uint32_t callBit = 1U << 30, staysBit = 1U << 28;
  const auto old = static_cast<std::uint32_t>(fixup.load(record, 4));
  const bool isCall = (old & callBit) != 0;
  const bool stayed = (old & staysBit) != 0;
  // Bits 23 and 22 of the displacement are stored in bits 29 and 27, inverted unless it is
  // negative.
  const std::uint32_t flipped = (old & 0x400) != 0 ? old : ~old;
  const std::uint32_t field = (old & 0x400) << 14 | (flipped >> 6 & 1 << 23) |
                              (flipped >> 5 & 1 << 22) | (old & 0x3ff) << 12 | (old >> 15 & 0xffe);
  const auto origin = [](std::uint64_t place, bool stays) {
    return static_cast<std::uint32_t>(place + 4) & (stays ? ~0U : ~3U);
  };
  // Apple's assembler leaves an unlinked `blx` with a distance that is no whole number of words.
  const std::uint32_t encoded =
      origin(fixup.placeInObject(record) + llvm::SignExtend32<25>(field), stayed);
  std::uint32_t to = destinationOf(fixup, record, encoded, stayed);
  if ((to & 1) == 0 && !isCall)
    to = low32(fixup.veneer(words({0xf000f8df, to}), Address{to})) | 1; // ldr.w pc, [pc]
  const bool stays = (to & 1) != 0;
  if (!stays && to % 4 != 0)
    fixup.fail(record, "the ARM code that this calls is not aligned; put .p2align 2 before it");
  const std::uint32_t displacement = (to & ~1U) - origin(bits(fixup.place(record)), stays);
  fixup.checkReach(record, static_cast<std::int32_t>(displacement), 25);
  const std::uint32_t high = (displacement & 1 << 24) != 0 ? displacement : ~displacement;
  fixup.store(record, 4,
              0x8000f000 | (isCall ? callBit : 0) | (stays ? staysBit : 0) |
                  (displacement >> 14 & 0x400) | (high << 6 & 1 << 29) | (high << 5 & 1 << 27) |
                  (displacement >> 12 & 0x3ff) | (displacement & 0xffe) << 15);
}

/// An assembler sets the Thumb bit only for an external function. The rest is left to the linker.
std::uint32_t thumbBitOf(Fixup& fixup, const Relocation& record, std::uint32_t inObject) {
  const auto moved = static_cast<std::uint32_t>(inObject + fixup.slide(record));
  return fixup.isThumbFunction(Address{moved}).value_or(false) ? 1 : 0;
}

/// The distance from the address in `pair` to that in `record`, which is `value` in the object.
std::uint32_t resolveDifference(Fixup& fixup, const Relocation& record, const Relocation& pair,
                                std::uint32_t value) {
  return (value + fixup.slide(record) - fixup.slide(pair)) |
         thumbBitOf(fixup, record, record.referent);
}

/// An assembler may have set the Thumb bit in the addend already.
std::uint32_t resolvePointer(Fixup& fixup, const Relocation& record, std::uint32_t value) {
  if (!record.external)
    return (value + fixup.slide(record)) | thumbBitOf(fixup, record, value);
  const Address symbol = fixup.symbol(record);
  const bool thumb = (bits(symbol) & 1) != 0 && fixup.isThumbFunction(symbol - 1).value_or(false);
  return thumb ? (low32(symbol - 1) + value) | 1 : low32(symbol) + value;
}

/// Half of S + A, or of a difference, in `movw` or `movt`. The PAIR holds the other half of A.
void relocateHalf(Fixup& fixup, const Relocation& record, const Relocation& pair) {
  const bool isHigh = (record.length & 1) != 0;
  const bool isThumb = (record.length & 2) != 0;
  const auto old = static_cast<std::uint32_t>(fixup.load(record, 4));
  const std::uint32_t half =
      isThumb ? (old & 0xf) << 12 | (old & 0x400) << 1 | (old >> 20 & 0x700) | (old >> 16 & 0xff)
              : (old >> 4 & 0xf000) | (old & 0xfff);
  const std::uint32_t other = pair.offset & 0xffff;
  std::uint32_t value = isHigh ? half << 16 | other : other << 16 | half;
  if (record.type == llvm::MachO::ARM_RELOC_HALF_SECTDIFF)
    value = resolveDifference(fixup, record, pair, value);
  else
    value = resolvePointer(fixup, record, value);
  value = isHigh ? value >> 16 : value & 0xffff;
  fixup.store(record, 4,
              isThumb ? (old & 0x8f00fbf0) | value >> 12 | (value >> 1 & 0x400) |
                            (value & 0x700) << 20 | (value & 0xff) << 16
                      : (old & 0xfff0f000) | (value & 0xf000) << 4 | (value & 0xfff));
}

std::size_t relocate(Fixup& fixup, std::span<const Relocation> records) {
  using namespace llvm::MachO;
  const Relocation& record = records[0];
  switch (record.type) {
  case ARM_RELOC_VANILLA: // S + A
  case ARM_RELOC_PB_LA_PTR:
    fixup.store(record, record.width(),
                resolvePointer(fixup, record, fixup.load(record, record.width())));
    return 1;
  case ARM_RELOC_SECTDIFF:
  case ARM_RELOC_LOCAL_SECTDIFF:
    fixup.store(record, record.width(),
                resolveDifference(fixup, record, fixup.partner(records, ARM_RELOC_PAIR),
                                  fixup.load(record, record.width())));
    return 2;
  case ARM_RELOC_BR24: relocateArmBranch(fixup, record); return 1;
  case ARM_THUMB_RELOC_BR22: relocateThumbBranch(fixup, record); return 1;
  case ARM_RELOC_HALF:
  case ARM_RELOC_HALF_SECTDIFF:
    relocateHalf(fixup, record, fixup.partner(records, ARM_RELOC_PAIR));
    return 2;
  default: fixup.refuseType(record);
  }
}

} // namespace
} // namespace arm

Isa makeArm() {
  const auto r = [](int index) { return Register{UC_ARM_REG_R0 + index}; };
  const Register sp{UC_ARM_REG_SP}, lr{UC_ARM_REG_LR};
  return {
      .architecture = UC_ARCH_ARM,
      .mode = UC_MODE_ARM,
      .model = UC_CPU_ARM_CORTEX_A15,
      .setup = {{Register{UC_ARM_REG_C1_C0_2}, 0xf << 20}, {Register{UC_ARM_REG_FPEXC}, 1 << 30}},
      .convention = {.registerSize = 4,
                     .arguments = {r(0), r(1), r(2), r(3)},
                     .result = r(0),
                     .resultHigh = r(1),
                     .floatResult = Register::None,
                     .stackPointer = sp,
                     .framePointer = r(7),
                     .link = lr},
      .programCounter = Register{UC_ARM_REG_PC},
      .general = {r(0), r(1), r(2), r(3), r(4), r(5), r(6), r(8), r(9), r(10), r(11), r(12)},
      .shown = {{"r0", r(0)}, {"r1", r(1)}, {"r4", r(4)}, {"r5", r(5)}, {"lr", lr}, {"sp", sp}},
      .status = Register{UC_ARM_REG_CPSR},
      // Thumb, and the state of an IT block.
      .modeMask = 0x0600'fc20,
      .thumbMask = 1 << 5,
      .returnCode = words({0xe12fff1e}), // bx lr
      .trapCode = words({0xe7ffdefe}),   // Undefined both as ARM and as Thumb.
      .jumpGlue = words({0xe8bd5000,     // pop {r12, lr}
                         0xe12fff1c}),   // bx r12
      .symbolStub = arm::symbolStub,
      .selectorStub = arm::selectorStub,
      .relocate = arm::relocate,
      .resultOperand = "r0",
      .argumentOperand = "r0",
      .encodings = {&armEncoding, &thumbEncoding},
      .patterns = &armPatterns,
      .unwindsWithSetjmp = true,
  };
}

} // namespace elision
