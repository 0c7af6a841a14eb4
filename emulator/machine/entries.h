// Functions outside the program. Each is one return instruction in guest memory; when the processor
// reaches it, the host does the function's work first.
#pragma once

#include "elision/emulator/machine/call_frame.h"

#include <bit>
#include <deque>

namespace elision {

class Machine;
using Handler = void (*)(Machine&);

struct Entry {
  Handler run;
  /// Whatever the handler needs in order to tell its entries apart.
  std::uint64_t datum;
};

/// What a function's porch copies to the mailbox, if it has one.
enum class Copies : std::uint8_t { Nothing, Object, ObjectAndReturnAddress };

class Entries {
  /// Unicorn joins blocks only within a page, which on ARM is 1 KiB. So the porches come first, and
  /// then at once their entries.
  static constexpr std::uint64_t porchCount = 16;
  static constexpr Address firstPorch = layout::entries.begin + glueSize;

public:
  static constexpr std::uint64_t spacing = 4;
  /// What lies before it runs without the host.
  static constexpr Address first = firstPorch + porchCount * Porch::largest;

  Entries(const Isa& isa, Memory& memory);

  /// Returns the address to call.
  Address add(std::string name, Handler run, std::uint64_t datum = 0,
              Copies copies = Copies::Nothing);

  /// Null if no entry is there.
  const Entry* at(Address address) const {
    // An address between two entries turns into a huge index.
    const std::uint64_t index = std::rotr(bits(address) - bits(first), std::countr_zero(spacing));
    return index < count_ ? &entries_[index] : nullptr;
  }
  /// Empty if neither an entry nor its porch is there.
  std::string_view nameAt(Address address) const;

private:
  const Isa& isa_;
  Memory& memory_;
  std::uint64_t porches_ = 0;
  std::uint64_t count_ = porchCount;
  std::vector<Entry> entries_;
  std::deque<std::string> names_;
};

} // namespace elision
