#pragma once

#include "elision/runtime_model/address.h"

#include <array>
#include <cstring>
#include <span>

namespace elision {

/// All that a caller check needs of a program, whether it is running or lies in a file.
class GuestMemory {
public:
  virtual ~GuestMemory() = default;

  /// Fills `bytes` from `address`. False if any of them cannot be read.
  virtual bool read(Address address, std::span<std::uint8_t> bytes) const = 0;

  /// The same, for a value as it lies in memory.
  template <class T>
  bool readValue(Address address, T& value) const {
    return readShown(address, value) ||
           read(address, {reinterpret_cast<std::uint8_t*>(&value), sizeof value});
  }

  /// The same, but false as well for what lies outside the parts that were shown.
  template <class T>
  bool readShown(Address address, T& value) const {
    static_assert(sizeof value <= largestValue);
    for (const Shown& shown : shown_) {
      const std::uint64_t offset = bits(address) - bits(shown.start);
      if (offset < shown.wordStarts) [[likely]] {
        std::memcpy(&value, shown.bytes + offset, sizeof value);
        return true;
      }
    }
    return false;
  }

protected:
  enum class Part : std::uint8_t { Instructions, Pointers };

  /// Optional: lets `readValue` find the bytes of a part without a call.
  void show(Part part, Address start, std::span<const std::uint8_t> bytes) {
    if (bytes.size() >= largestValue)
      shown_[static_cast<std::size_t>(part)] = {start, bytes.size() - largestValue + 1,
                                                bytes.data()};
  }

private:
  static constexpr std::size_t largestValue = 8;

  struct Shown {
    Address start{};
    /// At how many offsets the largest value fits.
    std::uint64_t wordStarts = 0;
    const std::uint8_t* bytes = nullptr;
  };
  std::array<Shown, 2> shown_;
};

} // namespace elision
