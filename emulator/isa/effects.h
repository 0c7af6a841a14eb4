// What an instruction reads and writes, in the same terms for every processor: a few assignments
// that take place at once. `ldp x0, x1, [sp], #16` is x0 = [sp], x1 = [sp + 8] and sp = sp + 16.
#pragma once

#include "elision/emulator/isa/isa.h"

#include <llvm/ADT/SmallVector.h>

namespace elision {

struct Operand {
  enum class Kind : std::uint8_t { None, Register, Constant, Memory, Flags };

  Kind kind = Kind::None;
  /// How many bytes are read or written.
  std::uint8_t size = 0;
  /// The whole register, whichever part is meant: x0 for w0. None for one that we do not follow,
  /// such as a system register. In memory it is the base, and None for a fixed address.
  Register reg = Register::None;
  /// In memory: a register that the address also depends on.
  Register index = Register::None;
  /// The constant, or the displacement. The program counter and a zero register are constants.
  std::int64_t value = 0;

  static Operand inRegister(Register reg, unsigned size) {
    return {Kind::Register, static_cast<std::uint8_t>(size), reg};
  }
  static Operand constant(std::int64_t value) { return {.kind = Kind::Constant, .value = value}; }
  static Operand inMemory(Register base, std::int64_t displacement, unsigned size,
                          Register index = Register::None) {
    return {Kind::Memory, static_cast<std::uint8_t>(size), base, index, displacement};
  }
  static Operand flags() { return {Kind::Flags}; }

  bool is(Register other) const { return kind == Kind::Register && reg == other; }
  bool operator==(const Operand&) const = default;
};

using Operands = llvm::SmallVector<Operand, 3>;

enum class Operation : std::uint8_t {
  Copy,     ///< Of one source, which may be narrower.
  Add,      ///< This and the rest have two sources.
  Subtract, ///< The second from the first. Into the flags, this is a comparison.
  And,
  HighHalf, ///< The low 16 bits of the first, and the second above them.
  Other,    ///< Anything else, of any number of sources.
};

struct Assignment {
  Operand to;
  Operation operation = Operation::Other;
  Operands from;
};

/// In the order of ARM's encoding, so that each is next to its opposite.
enum class Condition : std::uint8_t {
  Equal,
  NotEqual,
  AboveOrEqual,
  Below,
  Negative,
  NotNegative,
  Overflow,
  NoOverflow,
  Above,
  BelowOrEqual,
  GreaterOrEqual,
  Less,
  Greater,
  LessOrEqual,
  Other,
};

/// What must hold for a conditional instruction to take effect.
struct Test {
  Condition condition = Condition::Other;
  /// The flags, or a register whose bits under `mask` are compared with zero.
  Operand tested = Operand::flags();
  std::uint64_t mask = ~std::uint64_t{0};
};

/// A call's own saving of its return address is left out, since its callee undoes it.
struct Effects {
  llvm::SmallVector<Assignment, 2> assignments;
  std::optional<Test> test;
  /// Where a call or jump finds its destination, if that is not fixed.
  Operand through;

  void assign(Operand to, Operation operation, Operands from) {
    if (to.kind != Operand::Kind::Constant)
      assignments.push_back({to, operation, std::move(from)});
  }
  void copy(Operand to, Operand from) { assign(to, Operation::Copy, {from}); }
  void add(Operand to, std::int64_t amount) {
    assign(to, Operation::Add, {to, Operand::constant(amount)});
  }

  /// Each once. Those that make up an address are read.
  std::vector<Register> registersRead() const;
  std::vector<Register> registersWritten() const;
};

} // namespace elision
