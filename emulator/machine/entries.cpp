#include "elision/emulator/machine/entries.h"

#include "elision/emulator/machine/stop.h"

#include <algorithm>

namespace elision {

Entries::Entries(const Isa& isa, Memory& memory) : isa_(isa), memory_(memory) {
  std::ranges::copy(isa.jumpGlue, memory.find(jumpGlueAddress, isa.jumpGlue.size()));
  std::ranges::copy(isa.floatGlue, memory.find(floatGlueAddress, isa.floatGlue.size()));
}

Address Entries::add(std::string name, Handler run, std::uint64_t datum) {
  const Address address = first + entries_.size() * spacing;
  if (!layout::entries.contains(address))
    reachLimit("more than 270,000 functions and stand-ins are in use");
  std::ranges::copy(isa_.returnCode, memory_.find(address, spacing));
  entries_.push_back({run, datum});
  names_.push_back(std::move(name));
  return address;
}

std::string_view Entries::nameAt(Address address) const {
  const Entry* entry = at(address);
  return entry != nullptr ? std::string_view(names_[entry - entries_.data()]) : "";
}

} // namespace elision
