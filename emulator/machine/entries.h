// Functions outside the program. Each is one return instruction in guest memory; when the processor
// reaches it, the host does the function's work first.
#pragma once

#include "elision/emulator/machine/call_frame.h"

#include <bit>
#include <deque>

namespace elision {

class Executor;
class Machine;
using Handler = void (*)(Machine&);
using DirectHandler = void (*)(Executor&, Address entry);

struct Entry {
  Handler run;
  /// Whatever the handler needs in order to tell its entries apart.
  std::uint64_t datum;
  DirectHandler direct = nullptr;
};

/// What guest code copies through the mailbox: in a porch for the host, or a result from it.
enum class Copies : std::uint8_t {
  Nothing,
  Object,
  ObjectAndReturnAddress,
  /// One of the last two, by whether the runtime compares return addresses.
  ObjectAndComparedAddress,
  Result,
};

/// What a function that runs often has, beyond its handler.
struct Shortcuts {
  /// The handler and the executor's steps around it, compiled as one.
  DirectHandler direct = nullptr;
  Copies copies = Copies::Nothing;
};

class Entries {
  /// Unicorn joins blocks only within a page, which on ARM is 1 KiB. So the porches come first, and
  /// then at once their entries.
  static constexpr std::uint64_t porchCount = 16;
  static constexpr Address firstPorch = layout::entries.begin + glueSize;

public:
  static constexpr std::uint64_t spacing = 4;
  /// What lies before it runs without the host.
  static constexpr Address first = firstPorch + porchCount * Porch::largest;

  /// The entries of the functions with shortcuts, which have room for more than a return.
  static constexpr std::uint64_t hotSpacing = 16;
  static constexpr AddressRange hot{first, (porchCount * hotSpacing)};

  Entries(const Isa& isa, Memory& memory);

  /// Returns the address to call.
  Address add(std::string name, Handler run, std::uint64_t datum = 0, Shortcuts shortcuts = {});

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
  std::uint64_t count_ = hot.size / spacing;
  std::vector<Entry> entries_;
  std::deque<std::string> names_;
};

} // namespace elision
