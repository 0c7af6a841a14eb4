#include "elision/emulator/code/value_flow.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <bit>

namespace elision {
namespace {

using Symbol = ValueFlow::Value::Symbol;

/// No pointer is smaller, so fewer bytes hold no object.
constexpr unsigned smallestPointer = 4;

} // namespace

ValueFlow::ValueFlow(Target target, const GuestMemory* constants)
    : convention_(&isaOf(target).convention), constants_(constants) {}

/// It wraps as the guest's registers do.
ValueFlow::Value ValueFlow::plus(Value value, std::int64_t amount) const {
  const std::uint64_t sum = static_cast<std::uint64_t>(value.offset) + amount;
  if (value.isKnown())
    value.offset = convention_->registerSize == 4 ? static_cast<std::uint32_t>(sum) : sum;
  return value;
}

ValueFlow::Value ValueFlow::firstValueOf(Register reg) {
  return {Symbol{~static_cast<std::uint32_t>(reg)}};
}

ValueFlow::Value& ValueFlow::slotOf(Register reg) {
  const auto known = std::ranges::find(registers_, reg, &std::pair<Register, Value>::first);
  return known != registers_.end() ? known->second
                                   : registers_.emplace_back(reg, firstValueOf(reg)).second;
}

ValueFlow::Value ValueFlow::in(Register reg) {
  return reg == Register::None ? Value{} : slotOf(reg);
}

/// An index makes it an address that no other is known to equal.
ValueFlow::Value ValueFlow::addressOf(const Operand& place) {
  if (place.index != Register::None)
    return fresh();
  return plus(place.reg == Register::None ? Value{Symbol::Constant} : in(place.reg), place.value);
}

ValueFlow::Value ValueFlow::load(Value address, unsigned size) {
  if (!address.isKnown())
    return {};
  const Address fixed = Address{} + address.offset;
  if (std::array<std::uint8_t, 4> word{}; address.symbol == Symbol::Constant &&
                                          constants_ != nullptr && size == word.size() &&
                                          constants_->read(fixed, word))
    return {Symbol::Constant, std::bit_cast<std::uint32_t>(word)};
  const auto [entry, isNew] = memory_.try_emplace(address, fresh());
  if (isNew && address.symbol == Symbol::Constant)
    origins_.emplace(entry->second.symbol, fixed);
  return entry->second;
}

void ValueFlow::store(Value address, unsigned size, Value value) {
  if (!address.isKnown())
    return;
  memory_[address] = size >= smallestPointer ? value : Value{};
  // The rest of a vector may hold anything.
  for (unsigned at = convention_->registerSize; at < size; at += convention_->registerSize)
    memory_[plus(address, at)] = {};
}

ValueFlow::Value ValueFlow::read(const Operand& operand) {
  if (operand.kind == Operand::Kind::Constant)
    return plus({Symbol::Constant}, operand.value);
  if (operand.size < smallestPointer)
    return {};
  return operand.kind == Operand::Kind::Memory ? load(addressOf(operand), operand.size)
                                               : in(operand.reg);
}

ValueFlow::Value ValueFlow::freshResult() {
  Value result = fresh();
  result.calls = std::uint64_t{1} << callCount_++ % 64;
  return result;
}

/// With no operands, the decoder has not said what it was computed from.
ValueFlow::Value ValueFlow::computedFrom(std::span<const Operand> operands) {
  Value value;
  if (!operands.empty())
    value.calls = 0;
  llvm::SmallVector<Value, 3> sources;
  for (const Operand& operand : operands)
    if (operand.kind != Operand::Kind::Flags)
      sources.push_back(operand.kind == Operand::Kind::Register ? in(operand.reg) : read(operand));
  value.isChoice = sources.size() < operands.size() && !llvm::all_equal(sources);
  for (const Value& source : sources) {
    value.calls |= source.calls;
    value.isChoice |= source.isChoice;
  }
  return value;
}

ValueFlow::Value ValueFlow::evaluate(const Assignment& assignment) {
  if (assignment.operation == Operation::Other || assignment.operation == Operation::And)
    return computedFrom(assignment.from);
  const Value first = read(assignment.from[0]);
  if (assignment.operation == Operation::Copy)
    return first;
  const Value second = read(assignment.from[1]);
  const bool firstIsConstant = first.symbol == Symbol::Constant;
  if (second.symbol != Symbol::Constant)
    return assignment.operation == Operation::Add && firstIsConstant
               ? plus(second, first.offset)
               : computedFrom(assignment.from);
  if (assignment.operation == Operation::HighHalf)
    return firstIsConstant ? Value{first.symbol, (first.offset & 0xffff) | second.offset << 16}
                           : Value{};
  const auto amount = static_cast<std::uint64_t>(second.offset);
  return plus(first, assignment.operation == Operation::Add ? amount : -amount);
}

/// On the stack, a jump finds it above the return address.
Operand ValueFlow::argumentPlace(Flow flow) const {
  const unsigned size = convention_->registerSize;
  if (!convention_->arguments.empty())
    return Operand::inRegister(convention_->arguments.front(), size);
  return Operand::inMemory(convention_->stackPointer, flow == Flow::Call ? 0 : size, size);
}

void ValueFlow::step(const Instruction& instruction, bool returnsArgument) {
  const Effects& effects = *instruction.effects;
  if (instruction.flow == Flow::Call && effects.assignments.empty()) {
    const Operand argument = argumentPlace(Flow::Call);
    const Value returned = returnsArgument ? read(argument) : freshResult();
    if (argument.kind == Operand::Kind::Register)
      slotOf(argument.reg) = fresh();
    slotOf(convention_->result) = returned;
    return;
  }
  // All is read before anything is written.
  llvm::SmallVector<std::pair<Value, Value>, 4> valuesAndAddresses;
  for (const Assignment& each : effects.assignments) {
    Value value = evaluate(each);
    // If its condition fails, the old value stays.
    if (effects.test && !(value.isKnown() && value == read(each.to)))
      value = {.calls = value.calls | computedFrom({&each.to, 1}).calls, .isChoice = true};
    valuesAndAddresses.emplace_back(
        value, each.to.kind == Operand::Kind::Memory ? addressOf(each.to) : Value{});
  }
  for (std::size_t index = 0; index < effects.assignments.size(); ++index) {
    const Operand& to = effects.assignments[index].to;
    const auto [value, address] = valuesAndAddresses[index];
    if (to.kind == Operand::Kind::Memory)
      store(address, to.size, value);
    else if (to.kind == Operand::Kind::Register)
      slotOf(to.reg) = to.size >= smallestPointer ? value : Value{};
  }
}

void ValueFlow::follow(const Instruction& instruction) {
  if (instruction.flow != Flow::Call)
    step(instruction);
  const std::int64_t size = convention_->link == Register::None ? convention_->registerSize : 0;
  const Register stack = convention_->stackPointer;
  slotOf(stack) = plus(in(stack), instruction.flow == Flow::Call ? -size : size);
}

std::optional<Address> ValueFlow::pointerOf(const Instruction& branch) {
  const Value destination = read(branch.effects->through);
  const auto origin = origins_.find(destination.symbol);
  if (origin == origins_.end() || destination.offset != 0)
    return std::nullopt;
  return origin->second;
}

bool ValueFlow::holds(Value value) const {
  const auto hasIt = [&](const auto& place) { return place.second == value; };
  return std::ranges::any_of(registers_, hasIt) || std::ranges::any_of(memory_, hasIt);
}

} // namespace elision
