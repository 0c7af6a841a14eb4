// Everything that differs between instruction sets. Each has one file, which fills in an Isa.
#pragma once

#include "elision/emulator/isa/fixup.h"
#include "elision/emulator/options.h"

#include <functional>
#include <vector>

namespace elision {

/// A register, by Unicorn's number for it.
enum class Register : int { None = 0 };

struct NamedRegister {
  std::string_view name;
  Register id;
};

using Code = std::vector<std::uint8_t>;

/// Apple's C calling convention.
struct Convention {
  unsigned registerSize;
  /// Arguments beyond these go on the stack, in slots of a pointer's size.
  std::vector<Register> arguments;
  /// If there are none, floating-point arguments travel as integers.
  std::vector<Register> floatArguments;
  /// What else a message's method may expect: a struct's address, a count of vector arguments.
  std::vector<Register> hiddenArguments;
  Register result;
  Register resultHigh;
  /// If none, in `result` and `resultHigh`.
  Register floatResult;
  Register stackPointer;
  Register framePointer;
  /// If none, a call pushes its return address.
  Register link;
  bool variadicsOnStack = false;
  bool alignsWideArguments = false;
  bool calleePopsStructAddress = false;
};

/// A selector stub loads a selector and goes on to objc_msgSend.
struct SelectorStub {
  Address at;
  SelectorStubs form;
  Address selectorReference;
  /// Each makes what it names, so a form pays only for the one that it uses.
  std::function<Address()> sendPointer;
  std::function<Address()> sendStub;
  /// Null unless the stub first loads a class as the receiver.
  Address classReference{};
};

struct BytePatterns;
struct Encoding;

struct Isa {
  /// Unicorn's architecture, mode and CPU model.
  int architecture;
  int mode;
  int model;
  /// Written once, to switch on floating point.
  std::vector<std::pair<Register, std::uint64_t>> setup;

  Convention convention;
  Register programCounter;
  /// The general registers, by number where `objc_retain_xN` needs that.
  std::vector<Register> general;
  /// Those that a trace records.
  std::vector<NamedRegister> shown;
  /// The status register, if the same bytes can be translated in several ways. `modeMask` has the
  /// bits that choose the way, and `thumbMask` the bit among them that stands for Thumb.
  Register status = Register::None;
  std::uint64_t modeMask = 0;
  std::uint64_t thumbMask = 0;
  /// Instructions that enter the kernel without raising an interrupt, by Unicorn's numbers.
  std::vector<int> systemCalls;

  /// The whole of every runtime function: the host has done its work by then. At most four bytes.
  Code returnCode;
  Code trapCode;
  /// Pops a destination and a return address, and jumps. Only where there is a link register.
  Code jumpGlue;
  /// Moves `floatResult` to where the convention wants it, and returns. Mostly not needed.
  Code floatGlue;
  /// The reverse: takes what a function has just returned that way, as a double in `floatResult`.
  Code takeFloatGlue;

  Code (*symbolStub)(Address at, Address pointer);
  Code (*selectorStub)(const SelectorStub& stub);
  /// Applies the relocation at the front, and says how many records that took.
  std::size_t (*relocate)(Fixup& fixup, std::span<const Relocation> records);

  /// How its disassembly spells things, for following a value from one instruction to the next.
  std::string_view resultOperand;
  std::string_view argumentOperand;
  bool destinationComesLast = false;

  /// How its instructions are decoded. The second is for code at an odd address.
  std::array<const Encoding*, 2> encodings{};
  const BytePatterns* patterns = nullptr;
  /// The caller check wants a move and a call to a stub, where the others want a marker.
  bool hasCallSequence = false;
  /// Compilers store a call-site number around each call that needs a clean-up.
  bool unwindsWithSetjmp = false;
  /// The name of an instruction's extension if Unicorn would carry it out wrongly, else empty.
  std::string_view (*misruns)(std::span<const std::uint8_t> instruction) = nullptr;
};

const Isa& isaOf(Target target);

Isa makeArm64(Target target);
Isa makeArm();
Isa makeX86_64();
Isa makeI386();

/// Little-endian words, one after another.
Code words(std::initializer_list<std::uint32_t> values);
Code operator+(Code first, const Code& second);

/// Turns Unicorn's enumerators into registers.
std::vector<Register> registers(std::initializer_list<int> numbers);

} // namespace elision
