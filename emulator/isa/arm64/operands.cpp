// The effects of arm64 instructions. The destination comes first, but in a store. Where Capstone 4
// and 5 disagree, as on the size of a transfer and on signed branches, the encoding decides.
#include "elision/emulator/isa/decoding.h"

#include <fmt/format.h>
#include <unicorn/unicorn.h>

#include <cstring>

namespace elision {
namespace arm64 {
namespace {

Register numbered(unsigned number) {
  constexpr int last[] = {UC_ARM64_REG_X29, UC_ARM64_REG_X30, UC_ARM64_REG_SP};
  if (number <= 28)
    return Register{UC_ARM64_REG_X0 + static_cast<int>(number)};
  return number <= 31 ? Register{last[number - 29]} : Register::None;
}

Operand registerOperand(int id) {
  constexpr std::pair<int, unsigned> vectorViews[] = {{ARM64_REG_B0, 1},  {ARM64_REG_H0, 2},
                                                      {ARM64_REG_S0, 4},  {ARM64_REG_D0, 8},
                                                      {ARM64_REG_Q0, 16}, {ARM64_REG_V0, 16}};
  if (id >= ARM64_REG_X0 && id <= ARM64_REG_X28)
    return Operand::inRegister(numbered(id - ARM64_REG_X0), 8);
  if (id >= ARM64_REG_W0 && id <= ARM64_REG_W30)
    return Operand::inRegister(numbered(id - ARM64_REG_W0), 4);
  for (const auto& [first, size] : vectorViews)
    if (id >= first && id < first + 32)
      return Operand::inRegister(Register{UC_ARM64_REG_Q0 + id - first}, size);
  switch (id) {
  case ARM64_REG_X29: return Operand::inRegister(numbered(29), 8);
  case ARM64_REG_X30: return Operand::inRegister(numbered(30), 8);
  case ARM64_REG_SP:
  case ARM64_REG_WSP: return Operand::inRegister(numbered(31), 8);
  case ARM64_REG_XZR: return {.kind = Operand::Kind::Constant, .size = 8};
  case ARM64_REG_WZR: return {.kind = Operand::Kind::Constant, .size = 4};
  default: return Operand::inRegister(Register::None, 8);
  }
}

class EffectReader {
public:
  EffectReader(std::uint32_t word, const cs_insn& decoded, Instruction& instruction,
               Effects& effects)
      : word_(word), id_(decoded.id), detail_(decoded.detail->arm64), instruction_(instruction),
        effects_(effects) {
    for (const cs_arm64_op& each : std::span(detail_.operands, detail_.op_count))
      addOperand(each);
  }

  void read() {
    // Bits 25 to 28 name the class of an instruction.
    if ((word_ & 0x1c000000) == 0x14000000)
      readBranchOrSystem();
    else if ((word_ & 0x0a000000) == 0x08000000)
      readTransfer();
    else if (!operands_.empty())
      readArithmetic();
  }

private:
  unsigned bitsAt(unsigned low, unsigned width) const { return word_ >> low & ((1U << width) - 1); }
  Operands from(std::size_t first) const { return {operands_.begin() + first, operands_.end()}; }

  void addOperand(const cs_arm64_op& operand) {
    if (operand.type == ARM64_OP_IMM) {
      const unsigned shift = operand.shift.type == ARM64_SFT_LSL ? operand.shift.value : 0;
      operands_.push_back(Operand::constant(static_cast<std::uint64_t>(operand.imm) << shift));
    } else if (operand.type == ARM64_OP_MEM) {
      operands_.push_back(Operand::inMemory(registerOperand(operand.mem.base).reg, operand.mem.disp,
                                            0, registerOperand(operand.mem.index).reg));
    } else if (operand.type == ARM64_OP_REG) {
      operands_.push_back(registerOperand(operand.reg));
      plain_ &=
          operand.shift.value == 0 && operand.ext == ARM64_EXT_INVALID && operand.vector_index < 0;
    }
  }

  void readBranchOrSystem() {
    if (bitsAt(25, 7) == 0x6b) { // br, blr and ret, signed or not
      constexpr Flow flows[] = {Flow::Jump, Flow::Call, Flow::Return, Flow::Trap};
      instruction_.flow = flows[bitsAt(21, 2)];
      if (instruction_.flow != Flow::Return)
        effects_.through = Operand::inRegister(numbered(bitsAt(5, 5)), 8);
    } else if (bitsAt(24, 8) == 0xd4) {
      instruction_.flow = id_ == ARM64_INS_SVC ? Flow::SystemCall : Flow::Trap;
    } else if (bitsAt(24, 8) == 0xd5) {
      if (id_ == ARM64_INS_MRS)
        effects_.assign(operands_.front(), Operation::Other, {});
    } else if (!operands_.empty()) {
      readDirectBranch();
    }
  }

  void readDirectBranch() {
    instruction_.flow = id_ == ARM64_INS_BL ? Flow::Call : Flow::Jump;
    instruction_.destination =
        CodeAddress(Address{static_cast<std::uint64_t>(operands_.back().value)});
    const Condition onZero = bitsAt(24, 1) == 0 ? Condition::Equal : Condition::NotEqual;
    if (bitsAt(25, 6) == 0x1a) // cbz
      effects_.test = {onZero, operands_[0], ~std::uint64_t{0} >> (64 - 8 * operands_[0].size)};
    else if (bitsAt(25, 6) == 0x1b) // tbz
      effects_.test = {onZero, operands_[0], std::uint64_t{1} << operands_[1].value};
    else if (bitsAt(24, 8) == 0x54 && bitsAt(0, 4) < 14)
      effects_.test = {static_cast<Condition>(bitsAt(0, 4))};
  }

  void readTransfer() {
    const bool isVector = bitsAt(26, 1) != 0;
    const bool isSingle = bitsAt(28, 2) == 3;
    const bool isPair = bitsAt(28, 2) == 2;
    const bool isLiteral = bitsAt(28, 2) == 1 && bitsAt(24, 1) == 0;
    const auto memory = std::ranges::find(operands_, Operand::Kind::Memory, &Operand::kind);
    if (isLiteral && operands_.size() == 2)
      return effects_.copy(
          operands_[0], Operand::inMemory(Register::None, operands_[1].value, operands_[0].size));
    if (memory == operands_.end() || memory == operands_.begin())
      return;
    const bool loads = bitsAt(22, 1) != 0 || (isSingle && !isVector && bitsAt(23, 1) != 0);
    std::span<const Operand> moved(operands_.begin(), memory);
    // An exclusive store first names the register that learns whether it took place.
    if (!loads && bitsAt(23, 7) == 0x10) {
      effects_.assign(moved.front(), Operation::Other, {});
      moved = moved.subspan(1);
    }
    Operand place = *memory;
    for (const Operand& each : moved) {
      place.size = isVector || isPair ? each.size : 1 << bitsAt(30, 2);
      place.size = id_ == ARM64_INS_LDPSW ? 4 : place.size;
      effects_.copy(loads ? each : place, loads ? place : each);
      place.value += place.size;
    }
    const Operand base = Operand::inRegister(memory->reg, 8);
    if (memory + 1 != operands_.end())
      effects_.assign(base, Operation::Add, {base, memory[1]});
    else if (detail_.writeback)
      effects_.add(base, memory->value);
  }

  /// arm64 has three instructions that set a register to a constant. Compilers write each as `mov`,
  /// and so does Capstone from version 5.
  void setConstant(std::uint64_t value) {
    const bool narrow = operands_[0].size == 4;
    effects_.copy(operands_[0], Operand::constant(narrow ? value & 0xffffffff : value));
    std::string& text = instruction_.text;
    const std::int64_t number =
        narrow ? static_cast<std::int32_t>(value) : static_cast<std::int64_t>(value);
    const std::string name = text.substr(0, text.find(',')).substr(text.find(' '));
    if (id_ == ARM64_INS_ORR)
      text = "mov" + name + text.substr(text.rfind(','));
    else if (id_ != ARM64_INS_MOV || instruction_.mnemonic() != "mov")
      text = number > -10 && number < 10 ? fmt::format("mov{}, #{}", name, number)
                                         : fmt::format("mov{}, #{:#x}", name, number);
  }

  Operation operation() const {
    const bool addsOrSubtracts = bitsAt(23, 6) == 0x22 || bitsAt(24, 5) == 0x0b;
    if (!plain_)
      return Operation::Other;
    if (addsOrSubtracts)
      return bitsAt(30, 1) != 0 ? Operation::Subtract : Operation::Add;
    const bool isLogical = bitsAt(23, 6) == 0x24 || (bitsAt(24, 5) == 0x0a && bitsAt(21, 1) == 0);
    return isLogical && bitsAt(29, 1) == bitsAt(30, 1) ? Operation::And : Operation::Other;
  }

  void readArithmetic() {
    const Operand to = operands_.front();
    const std::uint64_t wide = std::uint64_t{bitsAt(5, 16)} << bitsAt(21, 2) * 16;
    switch (bitsAt(23, 8)) {
    case 0x25: return setConstant(~wide);                             // movn
    case 0xa5: return setConstant(wide);                              // movz
    case 0xe5: return effects_.assign(to, Operation::Other, from(0)); // movk
    case 0x64:                                                        // orr
      if (bitsAt(5, 5) == 31)
        return setConstant(operands_.back().value);
      break;
    default: break;
    }
    std::size_t firstSource = 1;
    switch (id_) {
    case ARM64_INS_ADR:
    case ARM64_INS_ADRP:
    case ARM64_INS_MOV:
    case ARM64_INS_FMOV:
      if (plain_ && operands_.size() == 2)
        return effects_.copy(to, operands_[1]);
      break;
    case ARM64_INS_CMP:
    case ARM64_INS_CMN:
    case ARM64_INS_TST:
    case ARM64_INS_CCMP:
    case ARM64_INS_CCMN:
    case ARM64_INS_FCMP:
    case ARM64_INS_FCMPE:
    case ARM64_INS_FCCMP:
    case ARM64_INS_FCCMPE: firstSource = 0; break;
    default: break;
    }
    Operands sources = from(firstSource);
    if (id_ == ARM64_INS_BFI || id_ == ARM64_INS_BFXIL)
      sources.push_back(to);
    if (detail_.cc != ARM64_CC_INVALID)
      sources.push_back(Operand::flags());
    const Operation kind = sources.size() == 2 ? operation() : Operation::Other;
    if (firstSource == 1)
      effects_.assign(to, kind, sources);
    if (firstSource == 0 || detail_.update_flags)
      effects_.assign(Operand::flags(), kind, sources);
  }

  std::uint32_t word_;
  unsigned id_;
  const cs_arm64& detail_;
  Instruction& instruction_;
  Effects& effects_;
  llvm::SmallVector<Operand, 5> operands_;
  /// No register is shifted, extended or taken by the lane.
  bool plain_ = true;
};

bool readEffects(const cs_insn& decoded, Instruction& instruction, Effects& effects) {
  std::uint32_t word = 0;
  std::memcpy(&word, decoded.bytes, sizeof word);
  instruction.text = textOf(decoded);
  if (word >> 16 == 0)
    instruction.flow = Flow::Trap; // udf
  else
    EffectReader(word, decoded, instruction, effects).read();
  // Capstone 4 knows `pacibsp` and its kin only as numbered hints. Version 5 knows the atomic
  // instructions, but does not say which registers they write.
  const bool isAtomic = (word & 0x3f200c00) == 0x38200000 || (word & 0x3f207c00) == 0x08207c00;
  return !isAtomic && instruction.mnemonic() != "hint";
}

} // namespace
} // namespace arm64

const Encoding arm64Encoding{CS_ARCH_ARM64,      CS_MODE_ARM,    "arm64-apple-ios", "+all", 4, 4,
                             arm64::readEffects, arm64::numbered};

} // namespace elision
