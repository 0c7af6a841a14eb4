// The guest's memory. The host owns the bytes and Unicorn maps them, so the runtime reads and
// writes them without asking the engine.
#pragma once

#include "elision/emulator/machine/layout.h"
#include "elision/emulator/machine/mapping.h"
#include "elision/runtime_model/guest_memory.h"

#include <array>
#include <cstring>
#include <functional>
#include <map>
#include <string>

namespace elision {

class Memory final : public GuestMemory {
public:
  static constexpr std::uint64_t pageSize = 16384;

  struct Area {
    AddressRange range;
    Mapping bytes;
  };

  explicit Memory(unsigned pointerSize) : pointerSize_(pointerSize) {}

  /// Maps an area that starts its window.
  void map(AddressRange range);
  /// Gives back the end of an area, down to a whole number of pages.
  void trim(Address end);
  /// Maps one page anywhere else.
  const Area& mapPage(Address page);
  const std::array<Area, 16>& areas() const { return windows_; }
  const std::map<Address, Area>& pages() const { return pages_; }

  /// Null unless all of the bytes lie in one area.
  std::uint8_t* find(Address address, std::uint64_t size) const {
    const Area& area = windows_[bits(address) / layout::window % windows_.size()];
    const std::uint64_t offset = bits(address) - bits(area.range.begin);
    if (offset < area.range.size && size <= area.range.size - offset) [[likely]]
      return area.bytes.data() + offset;
    return findInPages(address, size);
  }
  /// For an address that is known to lie in `area`, which is mapped whole.
  std::uint8_t* bytesIn(AddressRange area, Address address) const {
    return windows_[bits(area.begin) / layout::window].bytes.data() + (address - area.begin);
  }
  bool read(Address address, std::span<std::uint8_t> bytes) const override;

  /// Asked to map an address that a library function uses and that is not mapped.
  std::function<bool(Address)> onMissing;

  // The rest act for the program: where it would have crashed, they end the run.

  std::uint8_t* bytes(Address address, std::uint64_t size) {
    std::uint8_t* found = find(address, size);
    return found != nullptr ? found : missing(address, size);
  }
  std::uint8_t* writable(Address address, std::uint64_t size) {
    if (bits(address) / layout::window == bits(layout::code.begin) / layout::window) [[unlikely]]
      refuseWrite(address);
    return bytes(address, size);
  }
  template <class T>
  T load(Address address) {
    T value;
    std::memcpy(&value, bytes(address, sizeof value), sizeof value);
    return value;
  }
  template <class T>
  void store(Address address, T value) {
    std::memcpy(writable(address, sizeof value), &value, sizeof value);
  }

  /// As wide as a pointer.
  std::uint64_t word(Address address) {
    return pointerSize_ == 8 ? load<std::uint64_t>(address) : load<std::uint32_t>(address);
  }
  void setWord(Address address, std::uint64_t value) {
    if (pointerSize_ == 8)
      store(address, value);
    else
      store(address, static_cast<std::uint32_t>(value));
  }
  Address pointer(Address address) { return Address{word(address)}; }
  ObjectRef object(Address address) { return ObjectRef{word(address)}; }
  /// The address of a structure's field, counted in words.
  Address field(Address base, std::uint64_t index) const { return base + index * pointerSize_; }
  unsigned pointerSize() const { return pointerSize_; }

  /// A C string, or at most `limit` bytes of one. Invented memory holds none.
  std::string_view string(Address address, std::uint64_t limit = ~std::uint64_t{0}) const;

private:
  std::uint8_t* findInPages(Address address, std::uint64_t size) const;
  std::uint8_t* missing(Address address, std::uint64_t size);
  [[noreturn]] static void refuseWrite(Address address);

  unsigned pointerSize_;
  std::array<Area, 16> windows_;
  std::map<Address, Area> pages_;
};

} // namespace elision
