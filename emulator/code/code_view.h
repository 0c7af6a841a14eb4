// Code as the flow graph sees it: its instructions, the bounds of its functions, and what their
// names say. A loaded program and a scanned file each fill this in. By itself it knows only the
// bytes.
#pragma once

#include "elision/emulator/code/disassembler.h"
#include "elision/emulator/code/known_functions.h"

namespace elision {

class CodeView {
public:
  enum class Place : std::uint8_t {
    Outside, ///< An import, data, or nothing.
    Entry,   ///< The first instruction of a function.
    Inside,
  };

  CodeView(Target target, const GuestMemory& memory, const Disassembler& disassembler)
      : target_(target), memory_(memory), disassembler_(disassembler) {}
  CodeView(const CodeView&) = delete;
  virtual ~CodeView() = default;

  Target target() const { return target_; }
  const GuestMemory& memory() const { return memory_; }
  const Disassembler& disassembler() const { return disassembler_; }

  /// What lies before `floor` may be data.
  virtual std::optional<Instruction> decode(CodeAddress code,
                                            CodeAddress floor = CodeAddress::Null) const {
    return disassembler_.decode(memory_, code, floor);
  }
  /// The same, from a view that keeps what it decodes. Null says nothing: ask `decode`.
  virtual const Instruction* recall(CodeAddress, CodeAddress /*floor*/) const { return nullptr; }
  /// Of an instruction that leads to the next, if that is cheaper than decoding. Zero says nothing.
  virtual std::size_t plainSize(CodeAddress) const { return 0; }
  virtual Place placeOf(CodeAddress) const { return Place::Inside; }
  /// Empty where that is not known.
  virtual AddressRange functionAround(CodeAddress) const { return {}; }
  /// Assembly or a listing, which has labels within its functions and may break off anywhere.
  virtual bool isText(CodeAddress) const { return false; }
  /// The function or stub that begins there.
  virtual KnownFunction knownAt(CodeAddress) const { return {}; }
  /// The function that a pointer there leads to.
  virtual KnownFunction knownThrough(Address) const { return {}; }
  /// Where a function goes on if its call throws. Null in a view that follows no exceptions.
  virtual CodeAddress landingPadOf(const Instruction&) const { return CodeAddress::Null; }

  KnownFunction calleeOf(const Instruction& branch) const {
    return branch.destination ? knownAt(*branch.destination)
           : branch.pointer   ? knownThrough(*branch.pointer)
                              : KnownFunction{};
  }

  /// Whether the instruction after it can run next.
  bool fallsThrough(const Instruction& instruction) const {
    const Flow flow = instruction.flow;
    return instruction.valid &&
           (instruction.conditional || flow == Flow::Next || flow == Flow::SystemCall ||
            (flow == Flow::Call && !calleeOf(instruction).neverReturns()));
  }

private:
  Target target_;
  const GuestMemory& memory_;
  const Disassembler& disassembler_;
};

} // namespace elision
