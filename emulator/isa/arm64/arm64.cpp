// arm64, arm64e and arm64_32.
//
// Every instruction is four bytes, which is what lets the return-address design measure a call site
// by subtraction. An address takes two instructions: `adrp` for its 4 KiB page, then an add or a
// load for the rest. Apple passes every variadic argument on the stack.
//
// arm64_32 runs the same instructions with four-byte pointers. arm64e signs pointers; the keys are
// left switched off here, so signing and checking change nothing and `retab` is a plain return.
#include "elision/emulator/isa/decoding.h"
#include "elision/emulator/isa/references.h"

#include <llvm/BinaryFormat/MachO.h>
#include <unicorn/unicorn.h>

namespace elision {
namespace arm64 {
namespace {

constexpr std::uint32_t x0 = 0, x1 = 1, x16 = 16, x17 = 17;
constexpr std::uint32_t trap = 0xd4200020;   // brk #1
constexpr std::uint32_t branch = 0x14000000; // b

/// Page(to) - Page(at), into an `adrp`.
std::uint32_t withPage(std::uint32_t adrp, Address at, Address to) {
  const auto pages = static_cast<std::uint32_t>((bits(to) >> 12) - (bits(at) >> 12));
  return (adrp & 0x9f00001f) | (pages & 3) << 29 | (pages >> 2 & 0x7ffff) << 5;
}

/// A load or store counts its offset in units of what it moves.
unsigned scaleOf(std::uint32_t instruction) {
  if ((instruction & 0x3b000000) != 0x39000000)
    return 0;
  return (instruction & 0xc4800000) == 0x04800000 ? 4 : instruction >> 30;
}

std::uint32_t withOffset(std::uint32_t instruction, Address to) {
  return (instruction & 0xffc003ff) | (bits(to) & 0xfff) >> scaleOf(instruction) << 10;
}

std::uint32_t withBranch(std::uint32_t instruction, Address at, Address to) {
  return (instruction & 0xfc000000) | (static_cast<std::uint32_t>(to - at) >> 2 & 0x03ffffff);
}

/// adrp reg, pointer@PAGE; ldr reg, [reg, pointer@PAGEOFF]
Code loadPointer(Target target, std::uint32_t reg, Address at, Address pointer) {
  const std::uint32_t load = info(target).pointerSize == 8 ? 0xf9400000 : 0xb9400000;
  return words(
      {withPage(0x90000000 | reg, at, pointer), withOffset(load | reg << 5 | reg, pointer)});
}

template <Target target>
Code symbolStub(Address at, Address pointer) {
  if (target != Target::Arm64e)
    return loadPointer(target, x16, at, pointer) + words({0xd61f0200}); // br x16
  return words({withPage(0x90000000 | x17, at, pointer),
                withOffset(0x91000231, pointer), // add x17, x17, pointer@PAGEOFF
                0xf9400230,                      // ldr x16, [x17]
                0xd71f0a11});                    // braa x16, x17
}

template <Target target>
Code selectorStub(const SelectorStub& stub) {
  constexpr std::size_t fastSize = 32;
  Code code = stub.classReference == Address::Null
                  ? Code()
                  : loadPointer(target, x0, stub.at, stub.classReference);
  code = code + loadPointer(target, x1, stub.at + code.size(), stub.selectorReference);
  const Address next = stub.at + code.size();
  if (stub.form == SelectorStubs::Small)
    return code + words({withBranch(branch, next, stub.sendStub())});
  code = code + symbolStub<target>(next, stub.sendPointer());
  while (code.size() < fastSize)
    code = code + words({trap});
  return code;
}

void relocateInstruction(Fixup& fixup, const Relocation& record, std::uint64_t addend) {
  using namespace llvm::MachO;
  const Address place = fixup.place(record);
  auto instruction = static_cast<std::uint32_t>(fixup.load(record, 4));
  switch (record.type) {
  case ARM64_RELOC_BRANCH26: { // (S + A - P) / 4
    const Address to = fixup.callee(record) + addend;
    fixup.checkReach(record, to - place, 28);
    instruction = withBranch(instruction, place, to);
    break;
  }
  case ARM64_RELOC_PAGE21: // Page(S + A) - Page(P)
    instruction = withPage(instruction, place, fixup.symbol(record) + addend);
    break;
  case ARM64_RELOC_PAGEOFF12: { // (S + A) mod 4096
    const Address to = fixup.symbol(record) + addend;
    if (bits(to) % (1U << scaleOf(instruction)) != 0)
      fixup.fail(record, "the symbol is not aligned for this load or store; put .p2align " +
                             std::to_string(scaleOf(instruction)) + " before it");
    instruction = withOffset(instruction, to);
    break;
  }
  case ARM64_RELOC_TLVP_LOAD_PAGE21: // A thread-local variable is known by its descriptor.
  case ARM64_RELOC_GOT_LOAD_PAGE21:  // Page(G) - Page(P)
    instruction = withPage(instruction, place, fixup.pointer(record));
    break;
  case ARM64_RELOC_TLVP_LOAD_PAGEOFF12:
  case ARM64_RELOC_GOT_LOAD_PAGEOFF12: // G mod 4096
    instruction = withOffset(instruction, fixup.pointer(record));
    break;
  default: fixup.refuseType(record);
  }
  fixup.store(record, 4, instruction);
}

std::size_t relocate(Fixup& fixup, std::span<const Relocation> records) {
  using namespace llvm::MachO;
  const Relocation& record = records[0];
  const unsigned width = record.width();
  switch (record.type) {
  case ARM64_RELOC_UNSIGNED: // S + A
    fixup.store(record, width, fixup.resolve(record, fixup.load(record, width)));
    return 1;
  case ARM64_RELOC_AUTHENTICATED_POINTER: // S + A. The upper half says how to sign it.
    fixup.store(record, 8, fixup.resolve(record, fixup.load(record, 4)));
    return 1;
  case ARM64_RELOC_SUBTRACTOR: return fixup.applySubtraction(records);
  case ARM64_RELOC_POINTER_TO_GOT: // G - P, or G
    fixup.store(record, width,
                bits(fixup.pointer(record)) - (record.pcRelative ? bits(fixup.place(record)) : 0));
    return 1;
  case 15:                   // LLVM 19 lets the sign of a negative addend spill into the type.
  case ARM64_RELOC_ADDEND: { // Holds A, in 24 bits, for the next record.
    if (records.size() < 2)
      fixup.fail(record, "a relocation lacks its second half");
    relocateInstruction(fixup, records[1], static_cast<std::int32_t>(record.referent << 8) >> 8);
    return 2;
  }
  default: relocateInstruction(fixup, record, 0); return 1;
  }
}

template <Target target>
void chooseStubs(Isa& isa) {
  isa.symbolStub = symbolStub<target>;
  isa.selectorStub = selectorStub<target>;
}

} // namespace
} // namespace arm64

Isa makeArm64(Target target) {
  const auto x = [](int index) { return Register{UC_ARM64_REG_X0 + index}; };
  const auto q = [](int index) { return Register{UC_ARM64_REG_Q0 + index}; };
  const Register sp{UC_ARM64_REG_SP}, fp{UC_ARM64_REG_X29}, lr{UC_ARM64_REG_X30};
  Isa isa{
      .architecture = UC_ARCH_ARM64,
      .mode = UC_MODE_ARM,
      .model = UC_CPU_ARM64_MAX,
      .setup = {{Register{UC_ARM64_REG_CPACR_EL1}, 3 << 20}},
      .convention = {.registerSize = 8,
                     .arguments = {x(0), x(1), x(2), x(3), x(4), x(5), x(6), x(7)},
                     .floatArguments = {q(0), q(1), q(2), q(3), q(4), q(5), q(6), q(7)},
                     .hiddenArguments = {x(8)},
                     .result = x(0),
                     .resultHigh = x(1),
                     .floatResult = q(0),
                     .stackPointer = sp,
                     .framePointer = fp,
                     .link = lr,
                     .variadicsOnStack = true,
                     .alignsWideArguments = true},
      .programCounter = Register{UC_ARM64_REG_PC},
      .shown =
          {{"x0", x(0)}, {"x1", x(1)}, {"x19", x(19)}, {"x20", x(20)}, {"x30", lr}, {"sp", sp}},
      .status = Register{UC_ARM64_REG_PSTATE},
      // The kind of the branch that led here.
      .modeMask = 0xc00,
      .returnCode = words({0xd65f03c0}), // ret
      .trapCode = words({arm64::trap}),
      .jumpGlue = words({0xa8c17bf0,   // ldp x16, x30, [sp], #16
                         0xd61f0200}), // br x16
      .relocate = arm64::relocate,
      .resultOperand = "x0",
      .argumentOperand = "x0",
      .encodings = {&arm64Encoding},
      .patterns = &arm64Patterns,
  };
  for (int index = 0; index <= 28; ++index)
    isa.general.push_back(x(index));
  if (target == Target::Arm64e)
    arm64::chooseStubs<Target::Arm64e>(isa);
  else if (target == Target::Arm64_32)
    arm64::chooseStubs<Target::Arm64_32>(isa);
  else
    arm64::chooseStubs<Target::Arm64>(isa);
  return isa;
}

} // namespace elision
