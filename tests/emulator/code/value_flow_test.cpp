// What each instruction does is from the Arm and Intel manuals.
#include "hex_code.h"

#include "elision/emulator/code/value_flow.h"
#include "elision/tests/support/catch.h"

using namespace elision;
using namespace elision::test;

namespace {

/// Steps through all but the last instruction, which it returns.
Instruction runToLast(ValueFlow& flow, Target target, const HexCode& code) {
  const Disassembler disassembler(target);
  Instruction instruction = disassembler.decode(code, startFor(target)).value();
  while (auto next = disassembler.decode(code, instruction.next(), codeStart)) {
    flow.step(instruction);
    instruction = std::move(*next);
  }
  return instruction;
}

} // namespace

TEST_CASE("a result is followed through registers and the stack to the next call") {
  using enum Target;
  enum Argument { Result, Another, Unknown };
  const struct {
    Target target;
    const char* code;
    Argument argument;
    const char* meaning;
  } rows[] = {
      {Arm64, "aa0003f3 d2800000 aa1303e0", Result, "mov x19, x0; mov x0, #0; mov x0, x19"},
      {Arm64, "a9014fe0 d2800000 f9400be0", Result, "stp x0, x19, [sp, #16]; ldr x0, [sp, #16]"},
      {Arm64, "a9014fe0 f9400fe0", Another, "stp x0, x19, [sp, #16]; ldr x0, [sp, #24]"},
      {Arm64, "f81f0fe0 d10083ff f94013e0", Result, "push; sub sp, #32; ldr x0, [sp, #32]"},
      {Arm64, "a9bf03e1 a8c107e0", Another, "stp x1, x0, [sp, #-16]!; ldp x0, x1, [sp], #16"},
      {Arm64, "f90003e0 f84107e1 f85f03e0", Result, "str; ldr x1, [sp], #16; ldur x0, [sp, #-16]"},
      {Arm64, "910043fd f9000be0 f94003a0", Result, "add x29, sp, #16; str [sp, #16]; ldr [x29]"},
      {Arm64, "f90007e0 3d8003e0 f94007e0", Unknown, "a vector overwrites the slot"},
      {Arm64, "f100001f", Result, "cmp x0, #0"},
      {Arm64, "9a930000", Unknown, "csel x0, x0, x19, eq"},
      {Arm64, "f8e18040", Unknown, "swpal x1, x0, [x2]"},
      {Arm64, "f8e08041", Result, "swpal x0, x1, [x2]"},
      {Arm64, "c8007c41", Unknown, "stxr w0, x1, [x2]"},
      {Arm64e, "dac11a00", Unknown, "autda x0, x16"},
      {Arm64_32, "2a0003f3 2a1303e0", Result, "mov w19, w0; mov w0, w19"},
      {Arm, "e92d0003 e59d0004", Another, "push {r0, r1}; ldr r0, [sp, #4]"},
      {Arm, "e52d0004 e3a00000 e49d0004", Result, "str r0, [sp, #-4]!; ldr r0, [sp], #4"},
      {Arm, "e58d0004 e49d1004 e59d0000", Result, "str r0, [sp, #4]; pop {r1}; ldr r0, [sp]"},
      {Arm, "e5070008 e5970008", Another, "str r0, [r7, #-8]; ldr r0, [r7, #8]"},
      {Arm, "11a00004", Unknown, "movne r0, r4"},
      {Thumb, "e9cd 1000 b082 9803", Result, "strd r1, r0, [sp]; sub sp, #8; ldr r0, [sp, #12]"},
      {Thumb, "0004 2000 0020", Result, "movs r4, r0; movs r0, #0; movs r0, r4"},
      {X86_64, "50 48 83 ec 08 48 8b 7c 24 08", Result, "push; sub $8, %rsp; mov 8(%rsp), %rdi"},
      {X86_64, "48 97", Result, "xchg %rax, %rdi"},
      {X86_64, "48 89 c7 31 ff", Another, "mov %rax, %rdi; xor %edi, %edi"},
      {X86_64, "48 f7 f1 48 89 c7", Unknown, "div %rcx; mov %rax, %rdi"},
      {X86_64, "49 89 c7 4d 85 ff 4c 89 ff", Result, "through %r15, which is tested"},
      {I386, "83 ec 0c 50", Result, "sub $12, %esp; push %eax"},
      {I386, "50 56", Another, "push %eax; push %esi"},
  };
  // In the order of Family; for Thumb it is the last.
  const std::string calls[] = {" 94000100", " eb000100", " e8 00000100", " e8 00000100", " 4798"};
  for (const auto& row : rows) {
    CAPTURE(row.meaning);
    ValueFlow flow(row.target);
    const ValueFlow::Value result = flow.result();
    const auto index = row.target == Thumb ? 4 : static_cast<int>(info(row.target).family);
    const Instruction call = runToLast(flow, row.target, HexCode(row.code + calls[index]));
    const ValueFlow::Value argument = flow.argumentOf(call);
    CHECK((argument == result ? Result : argument.isKnown() ? Another : Unknown) == row.argument);
  }
}

TEST_CASE("a call through a register is traced to its pointer") {
  using enum Target;
  const std::tuple<Target, const char*, std::uint64_t> rows[] = {
      {Arm64, "b0000008 f9400908 d63f0100", 0x2010},          // adrp; ldr; blr
      {Arm64e, "b0000011 f9400a30 d71f0a11", 0x2010},         // adrp; ldr; braa
      {Arm, "e3004010 e3404001 e79f4004 e12fff34", 0x11020},  // movw; movt; ldr r4, [pc, r4]; blx
      {Thumb, "f240 0410 f2c0 0401 447c 6824 47a0", 0x1101c}, // movw; movt; add r4, pc; ldr; blx
      {X86_64, "48 8b 1d 00000100 ff d3", 0x1107},
      {I386, "e8 00000000 5e 8b be 00000100 ff d7", 0x1105}, // call; pop %esi; mov; call *%edi
      {I386, "e8 00000000 5e ff 96 00000100", 0x1105},
  };
  for (const auto& [target, code, pointer] : rows) {
    CAPTURE(code);
    ValueFlow flow(target);
    CHECK(flow.pointerOf(runToLast(flow, target, HexCode(code))) == Address{pointer});
  }
}

TEST_CASE("a conditional branch names what it tests, and a comparison its operands") {
  using enum Target;
  const auto effectsOf = [](Target target, const char* code) {
    return *decodeFirst(target, code).effects;
  };
  for (const auto& [target, comparison, branch] :
       {std::tuple{Arm64, "f1001c1f", "5400004b"}, // cmp with 7; branch if less
        {Arm, "e3500007", "ba000002"},
        {Thumb, "2807", "db02"},
        {X86_64, "48 83 f8 07", "7c 02"},
        {I386, "83 f8 07", "7c 02"}}) {
    CAPTURE(comparison);
    const Effects compares = effectsOf(target, comparison);
    CHECK(compares.registersRead() == std::vector{isaOf(target).convention.result});
    CHECK(compares.registersWritten().empty());
    REQUIRE(compares.assignments.size() == 1);
    const Assignment& toFlags = compares.assignments.front();
    CHECK(toFlags.to == Operand::flags());
    CHECK(toFlags.operation == Operation::Subtract);
    CHECK(toFlags.from[1] == Operand::constant(7));
    const Test test = effectsOf(target, branch).test.value();
    CHECK(test.condition == Condition::Less);
    CHECK(test.tested == Operand::flags());
  }
  const Test bit = effectsOf(Arm64, "37180040").test.value(); // tbnz w0, #3
  CHECK(bit.condition == Condition::NotEqual);
  CHECK(bit.tested.is(isaOf(Arm64).convention.result));
  CHECK(bit.mask == 8);
  CHECK(effectsOf(Arm64, "f140081f").assignments.front().from[1].value == 0x2000); // #2, lsl #12
}
