// The addresses and names of the functions outside the program. Each is one return instruction in
// guest memory; when the processor reaches it, the host does the function's work first.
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
  static constexpr Address takeFloatGlue = floatGlue + 16;
  /// The executor's own: where a thread waits while others have their turn, and where guest code
  /// returns to when the host has called it.
  static constexpr Address scheduler = takeFloatGlue + 16;
  static constexpr Address returned = scheduler + 4;
  static constexpr Address first = returned + 4;

  /// Maps their area.
  HostFunctions(const Isa& isa, Memory& memory);

  /// Returns the address to call.
  Address add(std::string name);
  /// Writes the code of a function that may be added there. Any other address is left alone.
  void writeAhead(Address function);

  bool beginsAt(Address address) const { return indexOf(address) < names_.size(); }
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
  std::deque<std::string> names_;
};

} // namespace elision
