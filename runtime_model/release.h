// The releases of Apple's runtime (objc4), and the names that people know them by.
#pragma once

#include <compare>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace elision {

struct OsVersion {
  int major = 0;
  int minor = 0;

  auto operator<=>(const OsVersion&) const = default;
};

enum class Os { Unspecified, Macos, Ios, Watchos };

/// What a program was linked against.
struct Sdk {
  Os os = Os::Unspecified;
  OsVersion version;

  /// Whether it is from before autumn 2020.
  bool predatesCoalescing() const;
};

struct Release {
  int number;
  OsVersion macos;
  OsVersion ios;
  OsVersion watchos; ///< Zero before there was one.
  /// Set where the two systems of a year ran different releases.
  Os only = Os::Unspecified;

  bool shippedOn(Os os) const {
    return only == Os::Unspecified || os == Os::Unspecified || os == only;
  }

  /// "objc4-866"
  std::string name() const;
  /// "ios16", or its own name if no iOS had it.
  std::string iosName() const;
  /// "macos13", or its own name if no macOS had it.
  std::string macosName() const;
  /// "objc4-866 (iOS 16, macOS 13)"
  std::string description() const;
};

/// Oldest first.
std::span<const Release> releases();

/// The release in which each behaviour first appears.
namespace since {
inline constexpr int poolMadeOnDemand = 551;
inline constexpr int largeArm64PoolPages = 627;
inline constexpr int firstPoolOnOnePage = 646;
inline constexpr int largePoolPages = 646;
inline constexpr int highTagBit = 646;
inline constexpr int flagDesign = 680;
inline constexpr int poolPlaceholder = 706;
inline constexpr int smallPoolPages = 779;
inline constexpr int classesUseRootCounting = 779;
inline constexpr int associationsTailCall = 779;
inline constexpr int coalescing = 818;
inline constexpr int zeroMeansDeallocating = 818;
inline constexpr int eagerBinding = 838;
inline constexpr int classesStayOutOfPool = 838;
inline constexpr int returnAddressDesign = 866;
inline constexpr int deallocatingStaysOutOfPool = 866;
inline constexpr int precomputedConformances = 866;
inline constexpr int offerInitialisesClass = 866;
inline constexpr int pushEmptiesSlot = 866;
inline constexpr int slotPooledAfterInitialising = 940;
} // namespace since

/// A release, and the system that it was named by.
struct RuntimeChoice {
  const Release* release = &releases().back();
  Os os = Os::Unspecified;
};

/// Whether `later` is the next release of the same system.
bool areNeighbours(RuntimeChoice earlier, RuntimeChoice later);

/// Reads "ios16", "macos10.13" or "objc4-866". An update such as "ios16.4" or "objc4-876" gives
/// the release that it updates.
std::optional<RuntimeChoice> findRuntime(std::string_view name);

/// The release that a system runs, or null if the system is older than every release.
const Release* releaseOf(Os os, OsVersion version);

/// The first release that exports `symbol` (given without its leading underscore), or null if
/// every release has it or it is not the runtime's.
const Release* firstReleaseWith(std::string_view symbol);

} // namespace elision
