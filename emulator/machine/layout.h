// The guest's address space. It is the same on every target and lies below 4 GiB. Each area has a
// window of 256 MiB to itself, so that the top digit of an address says what it is.
#pragma once

#include "elision/runtime_model/address.h"

namespace elision::layout {

inline constexpr std::uint64_t mebibyte = 1 << 20;
inline constexpr std::uint64_t window = 256 * mebibyte;

/// Unicorn's caches go by the low bits of an address. Areas that are used together start a little
/// apart in those bits, so that they do not keep evicting each other.
inline constexpr std::uint64_t stagger = 0x8000;

/// One return instruction for each function outside the program. The program's code follows, and
/// then its stubs.
inline constexpr AddressRange entries{Address{0x1000'0000}, mebibyte + stagger};
inline constexpr AddressRange code{entries.end(), 32 * mebibyte};
inline constexpr AddressRange data{Address{0x2000'0000 + 2 * stagger}, 128 * mebibyte};
/// The library's classes, selectors and variables.
inline constexpr AddressRange library{Address{0x3000'0000}, 16 * mebibyte};
inline constexpr AddressRange malloc{Address{0x4000'0000}, window};
inline constexpr AddressRange heap{Address{0x5000'0000}, window};
/// Objects that stand for what nobody pasted. The sum of two such addresses is in no area.
inline constexpr AddressRange invented{Address{0x6000'0000}, window};
inline constexpr AddressRange stack{Address{0x7000'0000}, 8 * mebibyte};
/// Symbols that nothing defines and that may be functions or data. Using one tells which.
inline constexpr AddressRange undefined{Address{0x8000'0000}, window};
inline constexpr std::uint64_t undefinedSpacing = 4096;
/// Where porches leave a call's argument and return address for the host.
inline constexpr AddressRange mailbox{Address{0x9000'0000 + 3 * stagger}, stagger / 2};
/// Its words lie away from the start of a page, where the host's cache is crowded.
inline constexpr Address mailboxWords = mailbox.begin + 0x9c0;
/// The addresses that pool tokens have. Nothing is mapped there.
inline constexpr AddressRange poolPages{Address{0xa000'0000}, window};

} // namespace elision::layout
