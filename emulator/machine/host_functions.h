// The addresses and names of the functions outside the program. Each is one return instruction in
// guest memory; when the processor reaches it, the host does the function's work first.
//
// Asking Unicorn for a register costs several times as much as a store by the guest. So the offers
// and accepts begin with a prologue in guest code, which stores what their work needs.
#pragma once

#include "elision/emulator/isa/isa.h"
#include "elision/emulator/machine/layout.h"
#include "elision/emulator/machine/memory.h"

#include <bit>
#include <deque>

namespace elision {

class HostFunctions {
public:
  /// The instruction set's glue code, which runs without the host.
  static constexpr Address jumpGlue = layout::hostFunctions.begin;
  static constexpr Address floatGlue = jumpGlue + 16;
  static constexpr std::uint64_t prologueSize = 32;
  static constexpr AddressRange prologues{floatGlue + 16, 8 * prologueSize};
  /// The executor's own: where a thread waits while others have their turn, and where guest code
  /// returns to when the host has called it.
  static constexpr Address scheduler = prologues.end();
  static constexpr Address returned = scheduler + 4;
  static constexpr Address first = returned + 4;

  /// Maps their area.
  HostFunctions(const Isa& isa, Memory& memory);

  /// Returns the address to call.
  Address add(std::string name);

  /// Returns the address to call in place of `body`. Until `writePrologues`, it holds a return
  /// instruction like any other, and the host does the prologue's work too.
  Address addPrologue(Address body);
  void writePrologues();
  /// From a prologue to its body, and back. Any other address stays as it is.
  Address bodyOf(Address address) const;
  Address prologueOf(Address address) const;

  bool beginsAt(Address address) const { return indexOf(address) < count_; }
  /// They are numbered from 0 as they are added. Any other address gives a huge number.
  static std::uint64_t indexOf(Address function) {
    return std::rotr(bits(function) - bits(first), 2);
  }
  /// Empty if none begins there.
  std::string_view nameAt(Address address) const;

private:
  static constexpr std::uint64_t spacing = 4;

  void write(Address address, const Code& code);

  const Isa& isa_;
  Memory& memory_;
  std::uint64_t count_ = 0;
  std::deque<std::string> names_;
  std::vector<Address> bodies_;
  bool arePrologues_ = false;
};

} // namespace elision
