// The runtime functions that make up the two sides of a handshake.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace elision {

/// The callee's side. Every autorelease is an offer: the plain ones tail-call the code that tries
/// to elide, so they see their client's return address too.
enum class Offer : std::uint8_t {
  AutoreleaseReturnValue,       ///< The callee owns the object (+1).
  RetainAutoreleaseReturnValue, ///< The callee does not own it (+0).
  Autorelease,
  RetainAutorelease,
  RootAutorelease,
  AutoreleaseMessage,
};

/// The caller's side.
enum class Accept : std::uint8_t { Retain, UnsafeClaim, Claim };

inline constexpr std::array accepts{Accept::Retain, Accept::UnsafeClaim, Accept::Claim};

constexpr std::string_view name(Offer offer) {
  constexpr std::string_view names[] = {"objc_autoreleaseReturnValue",
                                        "objc_retainAutoreleaseReturnValue",
                                        "objc_autorelease",
                                        "objc_retainAutorelease",
                                        "_objc_rootAutorelease",
                                        "-autorelease"};
  return names[static_cast<std::size_t>(offer)];
}

constexpr std::string_view name(Accept accept) {
  constexpr std::string_view names[] = {"objc_retainAutoreleasedReturnValue",
                                        "objc_unsafeClaimAutoreleasedReturnValue",
                                        "objc_claimAutoreleasedReturnValue"};
  return names[static_cast<std::size_t>(accept)];
}

} // namespace elision
