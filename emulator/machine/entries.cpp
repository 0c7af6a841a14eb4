#include "elision/emulator/machine/entries.h"

#include "elision/emulator/machine/stop.h"

#include <algorithm>

namespace elision {

Entries::Entries(const Isa& isa, Memory& memory)
    : isa_(isa), memory_(memory),
      entries_(count_, {[](Machine&) { fault("jumped to where there is no code"); }, 0}),
      names_(count_) {
  std::ranges::copy(isa.jumpGlue, memory.find(jumpGlueAddress, isa.jumpGlue.size()));
  std::ranges::copy(isa.floatGlue, memory.find(floatGlueAddress, isa.floatGlue.size()));
}

Address Entries::add(std::string name, Handler run, std::uint64_t datum, Shortcuts shortcuts) {
  const bool isHot = shortcuts.direct != nullptr;
  if (isHot && porches_ == porchCount)
    throw std::logic_error("there is no room for another porch");
  const Address porchAddress = firstPorch + porches_ * Porch::largest;
  const std::uint64_t index = isHot ? porches_++ * hotSpacing / spacing : count_;
  const Address address = first + index * spacing;
  if (!layout::entries.contains(address))
    reachLimit("more than 270,000 functions and stand-ins are in use");
  count_ += isHot ? 0 : 1;
  entries_.resize(count_);
  names_.resize(count_);
  entries_[index] = {run, datum, shortcuts.direct};
  names_[index] = std::move(name);
  const Copies copies = buildsPorches ? shortcuts.copies : Copies::Nothing;
  const Code code = copies == Copies::Result
                        ? isa_.fetchResult(layout::mailboxWords) + isa_.returnCode
                        : isa_.returnCode;
  std::ranges::copy(code, memory_.find(address, code.size()));
  if (copies == Copies::Nothing || copies == Copies::Result)
    return address;
  const Porch porch{porchAddress, address, layout::mailboxWords,
                    copies == Copies::ObjectAndReturnAddress};
  std::ranges::copy(isa_.porch(porch), memory_.find(porch.at, Porch::largest));
  return porch.at;
}

std::string_view Entries::nameAt(Address address) const {
  const std::uint64_t offset = bits(address) - bits(firstPorch);
  if (offset % Porch::largest == 0 && offset / Porch::largest < porches_)
    return names_[offset / Porch::largest * hotSpacing / spacing];
  const Entry* entry = at(address);
  return entry != nullptr ? std::string_view(names_[entry - entries_.data()]) : "";
}

} // namespace elision
