#include "elision/emulator/code/meaning.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

namespace elision {
namespace {

using llvm::StringRef;

bool isOneOf(StringRef word, std::initializer_list<StringRef> words) {
  return std::ranges::find(words, word) != words.end();
}

bool mentionsAny(StringRef text, std::initializer_list<StringRef> parts) {
  return std::ranges::any_of(parts, [&](StringRef part) { return text.contains(part); });
}

bool startsWithAny(StringRef text, std::initializer_list<StringRef> starts) {
  return std::ranges::any_of(starts, [&](StringRef start) { return text.starts_with(start); });
}

/// Takes the last operand as a destination if it is a number, and spells it in hexadecimal.
void readDestination(Instruction& instruction, bool toThumb = false) {
  const std::size_t last = instruction.text.rfind(' ') + 1;
  std::uint64_t value = 0;
  if (StringRef(instruction.text).substr(last).ltrim('#').getAsInteger(0, value))
    return;
  instruction.destination = Address{value | (toThumb ? 1 : 0)};
  instruction.text.replace(last, std::string::npos, fmt::format("{:#x}", value));
}

void readArm64Meaning(Instruction& instruction) {
  const StringRef mnemonic = instruction.mnemonic();
  const StringRef operands = instruction.operands();
  const bool onStack = mentionsAny(operands, {"[sp", "[x29"});
  instruction.conditional =
      startsWithAny(mnemonic, {"b.", "bc."}) || isOneOf(mnemonic, {"cbz", "cbnz", "tbz", "tbnz"});
  if (instruction.conditional || isOneOf(mnemonic, {"b", "br", "braa", "brab", "braaz", "brabz"}))
    instruction.flow = Flow::Jump;
  else if (mnemonic == "bl" || mnemonic.starts_with("blr"))
    instruction.flow = Flow::Call;
  else if (mnemonic.starts_with("ret"))
    instruction.flow = Flow::Return;
  else if (mnemonic == "svc")
    instruction.flow = Flow::SystemCall;
  else if (isOneOf(mnemonic, {"brk", "udf", "hlt"}))
    instruction.flow = Flow::Trap;
  else if (operands.starts_with("sp,") ||
           (operands.contains("[sp") && mentionsAny(operands, {"]!", "], "})))
    instruction.role = Role::StackAdjustment;
  else if (onStack && mnemonic.starts_with("st"))
    instruction.role = Role::Spill;
  else if (onStack && mnemonic.starts_with("ld"))
    instruction.role = Role::Reload;
  else if (mnemonic == "mov" && !operands.contains('#'))
    instruction.role = Role::Move;
  if (instruction.flow == Flow::Call || instruction.flow == Flow::Jump)
    readDestination(instruction);
}

/// An ARM mnemonic is a stem, perhaps a condition, and perhaps a width.
struct ArmMnemonic {
  StringRef text;
  bool conditional = false;

  bool is(std::initializer_list<StringRef> stems) {
    return std::ranges::any_of(stems, [&](StringRef stem) {
      StringRef rest = text.split('.').first;
      if (!rest.consume_front(stem))
        return false;
      conditional = isOneOf(rest, {"eq", "ne", "hs", "lo", "cs", "cc", "mi", "pl", "vs", "vc", "hi",
                                   "ls", "ge", "lt", "gt", "le"});
      return conditional || rest.empty();
    });
  }
};

void readArmMeaning(Instruction& instruction) {
  ArmMnemonic mnemonic{instruction.mnemonic()};
  const StringRef operands = instruction.operands();
  const bool fromThumb = isThumb(Target::Arm, instruction.address);
  const bool onStack = mentionsAny(operands, {"[sp", "[r7"});
  const bool testsZero = mnemonic.is({"cbz", "cbnz"});
  const bool switchesMode = mnemonic.is({"blx"});
  const bool pops = mnemonic.is({"pop"}) || startsWithAny(operands, {"sp!", "sp,", "pc, [sp"});
  if (mnemonic.is({"bl", "blx"}))
    instruction.flow = Flow::Call;
  else if (testsZero || mnemonic.is({"b", "tbb", "tbh"}))
    instruction.flow = Flow::Jump;
  else if (mnemonic.is({"bx"}))
    instruction.flow = operands == "lr" ? Flow::Return : Flow::Jump;
  else if (mnemonic.is({"pop", "ldm", "ldmia", "ldmib", "ldmda", "ldmdb"}) &&
           operands.contains("pc}"))
    instruction.flow = pops ? Flow::Return : Flow::Jump;
  else if (mnemonic.is({"ldr", "mov", "movs", "add", "sub", "subs"}) && operands.starts_with("pc,"))
    instruction.flow = pops || operands == "pc, lr" ? Flow::Return : Flow::Jump;
  else if (mnemonic.is({"svc"}))
    instruction.flow = Flow::SystemCall;
  else if (mnemonic.is({"udf", "trap", "bkpt"}))
    instruction.flow = Flow::Trap;
  else if (mnemonic.is({"push", "pop", "vpush", "vpop"}) || pops)
    instruction.role = Role::StackAdjustment;
  else if (onStack && mnemonic.text.starts_with("str"))
    instruction.role = Role::Spill;
  else if (onStack && mnemonic.text.starts_with("ldr"))
    instruction.role = Role::Reload;
  else if (mnemonic.is({"mov", "movs"}) && !operands.contains('#'))
    instruction.role = Role::Move;
  instruction.conditional = instruction.flow != Flow::Next && (testsZero || mnemonic.conditional);
  const bool computed = operands.starts_with("pc,");
  if (!computed && (instruction.flow == Flow::Call || instruction.flow == Flow::Jump))
    readDestination(instruction, fromThumb != switchesMode);
}

/// `*0x10(%rip)` or `*0x2000`
void readX86Pointer(Instruction& instruction, StringRef operand) {
  if (!operand.consume_front("*"))
    return;
  const bool relative = operand.consume_back("(%rip)");
  std::int64_t value = 0;
  if ((relative && operand.empty()) || !operand.getAsInteger(0, value))
    instruction.pointer = (relative ? instruction.next() : Address{}) + value;
}

void readX86Meaning(Instruction& instruction) {
  auto [mnemonic, operands] = StringRef(instruction.text).split(' ');
  while (isOneOf(mnemonic, {"rep", "repz", "repe", "repne", "bnd", "notrack"}))
    std::tie(mnemonic, operands) = operands.split(' ');
  const auto [source, destination] = operands.rsplit(", ");
  const auto onStack = [](StringRef operand) {
    return mentionsAny(operand, {"(%rsp)", "(%rbp)", "(%esp)", "(%ebp)"});
  };
  const bool moves = mnemonic.starts_with("mov");
  if (startsWithAny(mnemonic, {"call", "lcall"}))
    instruction.flow = Flow::Call;
  else if (startsWithAny(mnemonic, {"j", "ljmp", "loop"}))
    instruction.flow = Flow::Jump;
  else if (startsWithAny(mnemonic, {"ret", "lret", "iret"}))
    instruction.flow = Flow::Return;
  else if (isOneOf(mnemonic, {"int3", "int1", "hlt"}) || mnemonic.starts_with("ud") ||
           (mnemonic == "int" && operands == "$3"))
    instruction.flow = Flow::Trap;
  else if (isOneOf(mnemonic, {"syscall", "sysenter", "int"}))
    instruction.flow = Flow::SystemCall;
  else if (isOneOf(destination, {"%rsp", "%esp"}) ||
           isOneOf(mnemonic, {"pushq", "pushl", "popq", "popl", "leave"}))
    instruction.role = Role::StackAdjustment;
  else if (moves && onStack(destination))
    instruction.role = Role::Spill;
  else if (moves && onStack(source))
    instruction.role = Role::Reload;
  else if (moves && source.starts_with("%") && destination.starts_with("%"))
    instruction.role = Role::Move;
  instruction.conditional = instruction.flow == Flow::Jump && !mnemonic.contains("jmp");
  if (instruction.flow == Flow::Call || instruction.flow == Flow::Jump) {
    readX86Pointer(instruction, operands);
    readDestination(instruction);
  }
}

} // namespace

void readMeaning(Target target, Instruction& instruction) {
  // In the order of Family.
  constexpr void (*readers[])(Instruction&) = {readArm64Meaning, readArmMeaning, readX86Meaning,
                                               readX86Meaning};
  readers[static_cast<std::size_t>(info(target).family)](instruction);
}

} // namespace elision
