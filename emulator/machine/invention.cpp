#include "elision/emulator/machine/invention.h"

#include "elision/emulator/machine/machine.h"

namespace elision {
namespace {

// The objects lie close together, so that following any number of them, or adding one to another
// as if it were a field's offset, touches few pages.
constexpr std::uint64_t inventedSpacing = 64;
constexpr std::uint64_t inventedObjects = 16384;
constexpr std::size_t mostInventedPages = 512;

} // namespace

std::uint64_t Invention::valueFor(Address address) const {
  // Neighbouring words get objects that are far apart.

  const std::uint64_t slot = (bits(address) * 0x9e3779b97f4a7c15 >> 40) % inventedObjects;
  return bits(layout::invented.begin + slot * inventedSpacing);
}

void Invention::fill(AddressRange range) {
  Memory& memory = machine_.memory;
  for (Address word = range.begin; word != range.end(); word = memory.field(word, 1))
    memory.setWord(word, valueFor(word));
}

void Invention::begin(Scope scope) {
  scope_ = scope;
  if (!isActive())
    return;
  constexpr std::uint64_t frameReach = 8192;
  constexpr std::uint64_t argumentSlots = 8;
  Memory& memory = machine_.memory;
  const Address returnAddress = machine_.frame.returnAddress();
  const Address stack = machine_.frame.stackPointer();
  if (coversEverything())
    fill({stack - frameReach, 2 * frameReach});
  else
    fill({stack, argumentSlots * memory.pointerSize()});
  machine_.frame.setReturnAddress(returnAddress);
  for (const Register id : machine_.isa.general)
    machine_.cpu.set(id, valueFor(Address{static_cast<std::uint64_t>(id)}));
  loops_.watch();
  memory.onMissing = [this](Address address) { return supply({address, 1}); };
}

bool Invention::mayAdopt(ObjectRef value) const {
  return coversEverything() || (isActive() && layout::invented.contains(addressOf(value)));
}

bool Invention::supply(AddressRange access) {
  Memory& memory = machine_.memory;
  for (const Address byte : {access.begin, access.end() - 1}) {
    if (memory.find(byte, 1) != nullptr)
      continue;
    // Below the stack lies an overflow, and beside the code nothing can be written.
    const std::uint64_t window = bits(byte) / layout::window;
    const bool isReserved =
        window == bits(layout::code.begin) / layout::window ||
        AddressRange{layout::stack.begin - Memory::pageSize, Memory::pageSize}.contains(byte);
    if (!mayAdopt(objectAt(byte)) || isReserved)
      return false;
    if (++pages_ > mostInventedPages)
      reachLimit("the listing reads more than 8 MiB of memory that nobody pasted");
    const Memory::Area& page = memory.mapPage(byte - bits(byte) % Memory::pageSize);
    fill(page.range);
    if (!machine_.cpu.map(page))
      return false;
  }
  return true;
}

std::optional<std::string> Invention::note() const {
  if (!isActive())
    return std::nullopt;
  if (!coversEverything())
    return "The entry's receiver and arguments are invented objects.";
  return std::string("Registers and stack slots start with invented objects") +
         (pages_ > 0 ? ", and the globals and fields that the listing reads were invented too."
                     : ".") +
         (loops_.note() ? " " + *loops_.note() : "");
}

} // namespace elision
