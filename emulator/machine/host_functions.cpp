#include "elision/emulator/machine/host_functions.h"

#include "elision/emulator/machine/stop.h"

#include <algorithm>
#include <utility>

namespace elision {

HostFunctions::HostFunctions(const Isa& isa, Memory& memory) : isa_(isa), memory_(memory) {
  memory.map(layout::hostFunctions, Memory::Kind::Executable);
  write(jumpGlue, isa.jumpGlue);
  write(floatGlue, isa.floatGlue);
  write(takeFloatGlue, isa.takeFloatGlue);
  write(scheduler, isa.returnCode);
  write(returned, isa.returnCode);
}

void HostFunctions::write(Address address, const Code& code) {
  std::ranges::copy(code, memory_.find(address, code.size()));
}

Address HostFunctions::add(std::string name) {
  const Address address = first + names_.size() * spacing;
  if (!layout::hostFunctions.contains(address))
    reachLimit("more than 270,000 functions and stand-ins are in use");
  names_.push_back(std::move(name));
  write(address, isa_.returnCode);
  return address;
}

void HostFunctions::writeAhead(Address function) {
  if (function >= first && layout::hostFunctions.contains(function))
    write(function, isa_.returnCode);
}

std::string_view HostFunctions::nameAt(Address address) const {
  if (address == scheduler || address == returned)
    return address == scheduler ? "the scheduler" : "the runtime";
  return beginsAt(address) ? std::string_view(names_[indexOf(address)]) : "";
}

} // namespace elision
