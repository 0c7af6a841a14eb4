#include "elision/emulator/machine/memory.h"

#include "elision/emulator/machine/stop.h"

#include <fmt/format.h>

namespace elision {

void Memory::map(AddressRange range) {
  windows_[bits(range.begin) / layout::window] = {range, Mapping(range.size)};
}

void Memory::trim(Address end) {
  AddressRange& range = windows_[bits(end) / layout::window].range;
  range.size = std::min(range.size, (end - range.begin + pageSize - 1) / pageSize * pageSize);
}

const Memory::Area& Memory::mapPage(Address page) {
  return pages_[page] = {{page, pageSize}, Mapping(pageSize)};
}

std::uint8_t* Memory::findInPages(Address address, std::uint64_t size) const {
  const std::uint64_t offset = bits(address) % pageSize;
  const auto found = pages_.find(address - offset);
  return found == pages_.end() || size > pageSize - offset ? nullptr
                                                           : found->second.bytes.data() + offset;
}

bool Memory::read(Address address, std::span<std::uint8_t> bytes) const {
  const std::uint8_t* found = find(address, bytes.size());
  if (found == nullptr)
    return false;
  std::memcpy(bytes.data(), found, bytes.size());
  return true;
}

std::uint8_t* Memory::missing(Address address, std::uint64_t size) {
  if (find(address, 1) == nullptr && onMissing && onMissing(address))
    if (std::uint8_t* found = find(address, size))
      return found;
  refuseArgument(fmt::format("used {} bytes at {:#x}, which are not mapped", size, bits(address)));
}

void Memory::refuseWrite(Address address) {
  refuseArgument(fmt::format("wrote to {:#x}, which is code", bits(address)));
}

std::string_view Memory::string(Address address, std::uint64_t limit) const {
  const Area& area = windows_[bits(address) / layout::window % windows_.size()];
  if (area.range.contains(address)) {
    const auto* text = reinterpret_cast<const char*>(find(address, 1));
    const auto room = static_cast<std::uint64_t>(area.range.end() - address);
    const std::size_t size = strnlen(text, std::min(room, limit));
    if (size < room)
      return {text, size};
  }
  refuseArgument(fmt::format("found no C string at {:#x}", bits(address)));
}

} // namespace elision
