// Functions outside the program. Each is one return instruction in guest memory; when the processor
// reaches it, the host does the function's work first.
#pragma once

#include "elision/emulator/machine/call_frame.h"

#include <deque>

namespace elision {

class Machine;
using Handler = void (*)(Machine&);

struct Entry {
  Handler run;
  /// Whatever the handler needs in order to tell its entries apart.
  std::uint64_t datum;
};

class Entries {
public:
  static constexpr std::uint64_t spacing = 4;

  Entries(const Isa& isa, Memory& memory);

  Address add(std::string name, Handler run, std::uint64_t datum = 0);

  /// Null if no entry is there.
  const Entry* at(Address address) const {
    const std::uint64_t offset = bits(address) - bits(first);
    return offset % spacing == 0 && offset / spacing < entries_.size() ? &entries_[offset / spacing]
                                                                       : nullptr;
  }
  /// Empty if no entry is there.
  std::string_view nameAt(Address address) const;

private:
  static constexpr Address first = layout::entries.begin + glueSize;

  const Isa& isa_;
  Memory& memory_;
  std::vector<Entry> entries_;
  std::deque<std::string> names_;
};

} // namespace elision
