#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace elision {

/// How a run ended.
enum class Status : std::uint8_t {
  Returned,
  Aborted, ///< A use after free, an over-release or a bad pop ended it.
  Fault,
  Limit,
};

inline constexpr std::array<std::string_view, 4> statusNames{"returned", "aborted", "fault",
                                                             "limit"};

constexpr std::string_view name(Status status) {
  return statusNames[static_cast<std::size_t>(status)];
}

} // namespace elision
