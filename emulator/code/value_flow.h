// Follows values through a straight run of instructions: is the argument of this accept the result
// of that call, and which pointer did this register come from?
//
// A value is a symbol plus a constant. Each register, each place in memory and each call's result
// starts as a symbol of its own. A copy hands a value on, and adding a constant keeps its symbol,
// so a stack slot is found again after the stack pointer has moved. Any other arithmetic gives an
// unknown value. That may be the result of any call that it was computed from, since masking or
// authenticating leaves an object as it was. A conditional move is noted as a choice.
#pragma once

#include "elision/emulator/instruction.h"
#include "elision/emulator/isa/effects.h"

#include <map>

namespace elision {

class ValueFlow {
public:
  struct Value {
    enum class Symbol : std::uint32_t { Unknown, Constant };

    Symbol symbol = Symbol::Unknown;
    std::int64_t offset = 0;
    /// The calls whose results it may come from, as a bit for each. Calls that lie 64 apart share
    /// one.
    std::uint64_t calls = isKnown() ? 0 : ~std::uint64_t{0};
    /// A condition chose it from two different values.
    bool isChoice = false;

    bool isKnown() const { return symbol != Symbol::Unknown; }
    /// False only if they certainly come from different places.
    bool mayBe(const Value& other) const {
      return symbol == other.symbol || mayStandFor(other) || other.mayStandFor(*this);
    }
    bool mayStandFor(const Value& other) const {
      return !isKnown() && (other.calls == 0 || !other.isKnown() || (calls & other.calls) != 0);
    }
    auto operator<=>(const Value&) const = default;
  };

  /// With `constants`, a load from a fixed address there gives what it holds, as from a literal
  /// pool.
  explicit ValueFlow(Target target, const GuestMemory* constants = nullptr);

  /// A call leaves a new result, unless its callee is known to return its argument.
  void step(const Instruction& instruction, bool returnsArgument = false);
  /// In place of `step`, for a call or a return whose destination the run goes on at.
  void follow(const Instruction& instruction);

  /// What it holds before the first instruction.
  static Value firstValueOf(Register reg);
  Value read(const Operand& operand);
  Value in(Register reg);
  Value result() { return in(convention_->result); }
  /// Whether any register or place in memory still has it.
  bool holds(Value value) const;
  /// The first argument of a call or a jump that comes next.
  Value argumentOf(const Instruction& branch) { return read(argumentPlace(branch.flow)); }
  /// The fixed address from which a call or jump that comes next has its destination.
  std::optional<Address> pointerOf(const Instruction& branch);

private:
  Value fresh() { return {Value::Symbol{++lastSymbol_}}; }
  Value& slotOf(Register reg);
  Value freshResult();
  Value computedFrom(std::span<const Operand> operands);
  Value plus(Value value, std::int64_t amount) const;
  Operand argumentPlace(Flow flow) const;
  Value addressOf(const Operand& place);
  Value load(Value address, unsigned size);
  Value evaluate(const Assignment& assignment);
  void store(Value address, unsigned size, Value value);

  const Convention* convention_;
  const GuestMemory* constants_;
  /// A search copies these at each branch.
  std::vector<std::pair<Register, Value>> registers_;
  std::map<Value, Value> memory_;
  /// The symbols that were first loaded from a fixed address.
  std::map<Value::Symbol, Address> origins_;
  unsigned callCount_ = 0;
  std::uint32_t lastSymbol_ = static_cast<std::uint32_t>(Value::Symbol::Constant);
};

} // namespace elision
