#include "elision/emulator/guess/taint.h"

#include "elision/emulator/guess/invented_memory.h"
#include "elision/emulator/machine/layout.h"

#include <llvm/ADT/STLExtras.h>

namespace elision {
namespace {

constexpr std::size_t bitOf(Register reg) {
  return static_cast<std::size_t>(reg);
}

} // namespace

Taint::Taint(const Isa& isa, const Cpu& cpu, const Memory& memory)
    : convention_(isa.convention), cpu_(cpu), memory_(memory) {}

bool Taint::isGuess(std::uint64_t value) const {
  return isInventedObject(value) || layout::undefined.contains(Address{value}) ||
         (layout::heap.contains(Address{value}) && objects_.contains(ObjectRef{value}));
}

bool Taint::isIn(Register reg, bool mayBePointer) const {
  if (reg == Register::None || reg == convention_.stackPointer)
    return false;
  return registers_[bitOf(reg)] || (mayBePointer && isGuess(cpu_.getWide(reg)[0]));
}

/// An operand does not say how its index is scaled. Off the stack it is mostly a field's offset.
std::optional<Address> Taint::addressOf(const Operand& place) const {
  std::uint64_t address = place.value + (place.reg == Register::None ? 0 : cpu_.get(place.reg));
  if (place.index != Register::None) {
    if (layout::stack.contains(Address{address}))
      return std::nullopt;
    address += cpu_.get(place.index);
  }
  return Address{convention_.registerSize == 4 ? address & 0xffff'ffff : address};
}

bool Taint::isInMemory(const Operand& place) const {
  const bool isPlacedByGuess = isIn(place.reg, true) || isIn(place.index, true);
  const std::optional<Address> address = addressOf(place);
  if (!address)
    return isPlacedByGuess;
  if (doubtsState_ && !layout::stack.contains(*address) && !memory_.isCode(*address))
    return true;
  const unsigned wordSize = memory_.pointerSize();
  std::uint64_t word = 0;
  if (const std::uint8_t* bytes = memory_.find(*address - bits(*address) % wordSize, wordSize))
    std::memcpy(&word, bytes, wordSize);
  if (isGuess(word) && place.size >= wordSize)
    return true;
  const auto shadow = shadows_.find(bits(*address) / 8);
  const unsigned wanted = ((1U << std::clamp<unsigned>(place.size, 1, 8)) - 1)
                          << bits(*address) % 8;
  if (shadow != shadows_.end() && (shadow->second.written & wanted) != 0)
    return (shadow->second.tainted & wanted) != 0;
  const Memory::Region* region = memory_.regionAt(*address);
  return isPlacedByGuess || isGuess(word) || region == nullptr ||
         region->kind == Memory::Kind::Filler;
}

bool Taint::isIn(const Operand& operand) const {
  switch (operand.kind) {
  case Operand::Kind::Register:
    return isIn(operand.reg, operand.size <= convention_.registerSize &&
                                 (operand.size >= 4 || !partlyWritten_[bitOf(operand.reg)]));
  case Operand::Kind::Memory: return isInMemory(operand);
  case Operand::Kind::Flags: return flags_;
  default: return false;
  }
}

bool Taint::isInAddressOf(const Effects& effects) const {
  const auto isPlacedByGuess = [&](const Operand& place) {
    return place.kind == Operand::Kind::Memory &&
           (isIn(place.reg, true) || isIn(place.index, true));
  };
  return isPlacedByGuess(effects.through) ||
         std::ranges::any_of(effects.assignments, [&](const Assignment& each) {
           return isPlacedByGuess(each.to) || std::ranges::any_of(each.from, isPlacedByGuess);
         });
}

void Taint::store(AddressRange range, bool isTainted) {
  for (Address at = range.begin; range.contains(at); at = at - bits(at) % 8 + 8) {
    const auto left = std::min<std::uint64_t>(range.end() - at, 8);
    const auto mask = static_cast<std::uint8_t>(((1U << left) - 1) << bits(at) % 8);
    Shadow& shadow = shadows_[bits(at) / 8];
    shadow.written |= mask;
    shadow.tainted = isTainted ? shadow.tainted | mask : shadow.tainted & ~mask;
  }
}

void Taint::apply(const Effects& effects) {
  const bool isDecidedByGuess = effects.test && isIn(effects.test->tested);
  llvm::SmallVector<bool, 16> values;
  for (const Assignment& each : effects.assignments)
    values.push_back(
        isDecidedByGuess || (effects.test && isIn(each.to)) ||
        std::ranges::any_of(each.from, [&](const Operand& from) { return isIn(from); }));
  for (std::size_t index = 0; index < values.size(); ++index) {
    const Operand& to = effects.assignments[index].to;
    if (to.kind == Operand::Kind::Flags) {
      flags_ = values[index];
    } else if (to.kind == Operand::Kind::Register) {
      registers_[bitOf(to.reg)] = values[index];
      writtenSinceCall_[bitOf(to.reg)] = true;
      partlyWritten_[bitOf(to.reg)] = to.size < 4;
    } else if (const std::optional<Address> address = addressOf(to)) {
      store({*address, to.size}, values[index]);
      if (convention_.arguments.empty() && storedSinceCall_.size() < mostRegisters)
        storedSinceCall_.push_back(*address);
    }
  }
}

std::vector<Operand> Taint::argumentPlaces(std::size_t certain) const {
  constexpr std::size_t mostOnStack = 8;
  const unsigned size = convention_.registerSize;
  std::vector<Operand> places;
  for (const Register reg : convention_.arguments)
    if (places.size() < certain || writtenSinceCall_[bitOf(reg)])
      places.push_back(Operand::inRegister(reg, size));
  for (const Register reg : convention_.hiddenArguments)
    if (writtenSinceCall_[bitOf(reg)] && layout::stack.contains(Address{cpu_.get(reg)}))
      places.push_back(Operand::inRegister(reg, size));
  for (std::size_t index = 0; convention_.arguments.empty() && index < mostOnStack; ++index) {
    const Operand slot = Operand::inMemory(convention_.stackPointer, (index + 1) * size, size);
    if (index >= certain && !llvm::is_contained(storedSinceCall_, *addressOf(slot)))
      break;
    places.push_back(slot);
  }
  return places;
}

bool Taint::isInArguments(std::size_t certain) const {
  const auto isTainted = [&](Register reg) {
    return writtenSinceCall_[bitOf(reg)] && registers_[bitOf(reg)];
  };
  return std::ranges::any_of(convention_.floatArguments, isTainted) ||
         std::ranges::any_of(argumentPlaces(certain),
                             [&](const Operand& place) { return isIn(place); });
}

std::vector<std::uint64_t> Taint::arguments(std::size_t certain) const {
  std::vector<std::uint64_t> values;
  for (const Operand& place : argumentPlaces(certain)) {
    std::uint64_t& value = values.emplace_back();
    if (place.kind == Operand::Kind::Register)
      value = cpu_.get(place.reg);
    else if (const std::uint8_t* bytes = memory_.find(*addressOf(place), place.size))
      std::memcpy(&value, bytes, place.size);
  }
  return values;
}

void Taint::forgetStack() {
  std::erase_if(shadows_,
                [](const auto& each) { return layout::stack.contains(Address{8 * each.first}); });
}

void Taint::markFloatArguments() {
  for (const Register reg : convention_.floatArguments)
    registers_[bitOf(reg)] = true;
}

void Taint::returnFromHost(bool isTainted) {
  isTainted = isTainted || doubtsState_;
  for (const Register reg : convention_.floatArguments)
    registers_[bitOf(reg)] = isTainted;
  for (const Register reg : {convention_.result, convention_.resultHigh, convention_.floatResult})
    registers_[bitOf(reg)] = isTainted;
  writtenSinceCall_.reset();
  storedSinceCall_.clear();
}

} // namespace elision
