#include "elision/emulator/machine/host_functions.h"

#include "elision/emulator/machine/stop.h"

#include <algorithm>
#include <utility>

namespace elision {

HostFunctions::HostFunctions(const Isa& isa, Memory& memory) : isa_(isa), memory_(memory) {
  memory.map(layout::hostFunctions, Memory::Kind::Executable);
  write(jumpGlue, isa.jumpGlue);
  write(floatGlue, isa.floatGlue);
  write(scheduler, isa.returnCode);
  write(returned, isa.returnCode);
}

void HostFunctions::write(Address address, const Code& code) {
  std::ranges::copy(code, memory_.find(address, code.size()));
}

Address HostFunctions::add(std::string name) {
  const Address address = first + count_ * spacing;
  if (!layout::hostFunctions.contains(address))
    reachLimit("more than 270,000 functions and stand-ins are in use");
  names_.push_back(std::move(name));
  ++count_;
  write(address, isa_.returnCode);
  return address;
}

Address HostFunctions::addPrologue(Address body) {
  const Address address = prologues.begin + bodies_.size() * prologueSize;
  if (!prologues.contains(address))
    throw std::logic_error("there is no room for another prologue");
  bodies_.push_back(body);
  write(address, arePrologues_ ? isa_.prologue(address, layout::mailbox, body) : isa_.returnCode);
  return address;
}

void HostFunctions::writePrologues() {
  arePrologues_ = true;
  for (const Address body : std::exchange(bodies_, {}))
    addPrologue(body);
}

Address HostFunctions::bodyOf(Address address) const {
  const std::uint64_t offset = bits(address) - bits(prologues.begin);
  const bool isPrologue = offset % prologueSize == 0 && offset / prologueSize < bodies_.size();
  return isPrologue ? bodies_[offset / prologueSize] : address;
}

Address HostFunctions::prologueOf(Address address) const {
  const auto found = std::ranges::find(bodies_, address);
  return found == bodies_.end() ? address
                                : prologues.begin + (found - bodies_.begin()) * prologueSize;
}

std::string_view HostFunctions::nameAt(Address address) const {
  if (address == scheduler || address == returned)
    return address == scheduler ? "the scheduler" : "the runtime";
  const Address body = bodyOf(address);
  return beginsAt(body) ? std::string_view(names_[indexOf(body)]) : "";
}

} // namespace elision
