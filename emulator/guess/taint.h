// Which registers and bytes depend on an invented value: dynamic taint analysis, over the decoded
// effects of each instruction that runs.
//
// An invented pointer is known by its value wherever it turns up, so it stays tainted when the host
// copies it. All else that the host writes counts as the program's own.
#pragma once

#include "elision/emulator/isa/effects.h"
#include "elision/emulator/machine/cpu.h"

#include <bitset>
#include <unordered_map>
#include <unordered_set>

namespace elision {

class Taint {
public:
  Taint(const Isa& isa, const Cpu& cpu, const Memory& memory);

  /// Before the instruction runs.
  void apply(const Effects& effects);
  bool isIn(const Operand& operand) const;
  /// Nothing if that cannot be told.
  std::optional<Address> addressOf(const Operand& place) const;
  /// Whether the instruction reads or writes at an address that is tainted.
  bool isInAddressOf(const Effects& effects) const;

  // At the first instruction of a function.

  /// Nothing says how many arguments there are, so one that has not been written since the last
  /// call counts only if it is among the first `certain`.
  bool isInArguments(std::size_t certain) const;
  bool isInFirstArgument() const { return isIn(argumentPlaces(1).front()); }
  /// The values of those arguments.
  std::vector<std::uint64_t> arguments(std::size_t certain) const;
  /// The function has done its work, and its result is tainted or not.
  void returnFromHost(bool isTainted);

  void mark(AddressRange range) { store(range, true); }
  /// From now on this value is known for a guess.
  void mark(ObjectRef object) { objects_.insert(object); }
  bool isGuess(std::uint64_t value) const;
  /// The floating-point arguments, whose values cannot show that they are invented.
  void markFloatArguments();
  void forgetStack();
  /// From now on only the code, the stack and what is worked out from those are certain.
  void doubtState() { doubtsState_ = true; }

private:
  /// A bit for each byte of an aligned group of eight.
  struct Shadow {
    std::uint8_t written = 0;
    std::uint8_t tainted = 0;
  };
  static constexpr std::size_t mostRegisters = 512;

  bool isIn(Register reg, bool mayBePointer) const;
  bool isInMemory(const Operand& place) const;
  void store(AddressRange range, bool isTainted);
  std::vector<Operand> argumentPlaces(std::size_t certain) const;

  const Convention& convention_;
  const Cpu& cpu_;
  const Memory& memory_;
  std::bitset<mostRegisters> registers_;
  std::bitset<mostRegisters> writtenSinceCall_;
  /// Last given a byte or two, which the pointer that was there before has no part in.
  std::bitset<mostRegisters> partlyWritten_;
  /// Only where arguments travel on the stack.
  std::vector<Address> storedSinceCall_;
  bool flags_ = false;
  bool doubtsState_ = false;
  std::unordered_map<std::uint64_t, Shadow> shadows_;
  std::unordered_set<ObjectRef> objects_;
};

} // namespace elision
