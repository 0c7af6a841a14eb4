// Audits Mach-O files for call sites that defeat or endanger autorelease elision, without running
// them. Calls are found by their bytes, and the runtime model judges them.
//
// A report holds no view of the file. Its texts live as long as the SliceReport that they are in,
// or a copy of that. Addresses are those of the file.
#pragma once

#include "elision/emulator/input.h"
#include "elision/runtime_model/calls.h"

#include <memory>

namespace elision::scan {

/// Worst last.
enum class Verdict : std::uint8_t { Intact, Broken, Hazard };

inline constexpr std::array verdicts{Verdict::Intact, Verdict::Broken, Verdict::Hazard};

constexpr std::string_view name(Verdict verdict) {
  constexpr std::string_view names[] = {"intact", "broken", "hazard"};
  return names[static_cast<std::size_t>(verdict)];
}

struct ListingLine {
  Address address{};
  std::string_view text;
};

struct Finding {
  /// The instruction at fault, and a clause that follows it.
  ListingLine instruction;
  std::string_view cause;
  std::string_view remedy;
  /// In the order of execution.
  std::vector<ListingLine> listing;
  /// Its function as the binary alone names it: not demangled, and "sub_3f50" if it has no name.
  std::string_view symbol;
  /// From debug information, or of assembly. Empty and zero if there is none.
  std::string_view file;
  std::uint32_t line = 0;
  /// Its function can come back to it.
  bool inLoop = false;

  std::string explanation() const;
};

/// One way in which a call leads to an accept.
struct Approach {
  Verdict verdict = Verdict::Intact;
  /// A name from `Reason`, or one of the scanner's own.
  std::string_view reason;
  /// Where the call returns to. Null if no call leads to the accept.
  Address returnAddress{};
  std::string_view function;
  /// Null if intact.
  std::shared_ptr<const Finding> finding;
  /// It is broken, but only jumps to an accept that directly follows another, intact call. That
  /// call gives the site its verdict.
  bool joins = false;
  /// Where `function` begins.
  CodeAddress entry{};

  std::string explanation() const;
};

/// Reasons that only a scan gives.
inline constexpr std::string_view noCallReason = "no-call";
inline constexpr std::string_view otherObjectReason = "other-object";
inline constexpr std::string_view notInReleaseReason = "not-in-release";

/// A call or a jump to an accept.
struct Site {
  Address address{};
  std::string_view function;
  Accept accept{};
  /// Never empty. Several where branches meet before the accept, or where it lies in a helper.
  std::vector<Approach> approaches;

  /// The first of the worst.
  const Approach& deciding() const;
  Verdict verdict() const { return deciding().verdict; }
};

/// An offer that a function calls where it should jump to it.
struct CalledOffer {
  std::string_view function;
  std::string_view offer;
  Finding finding;
  /// Where `function` begins.
  CodeAddress entry{};
};

/// A marker that no accept follows.
struct LostAccept {
  std::string_view function;
  Finding finding;
  /// Where `function` begins.
  CodeAddress entry{};
};

/// An import that the binary's deployment target does not have.
struct NewerImport {
  std::string_view symbol;
  const Release* firstRelease = nullptr;
  /// A weak import lets the program launch, and is null there.
  bool weak = false;
};

/// An estimate in bytes for one of the changes that came with iOS 16.
struct Saving {
  /// Negative where the stubs cost more than their calls save.
  std::int64_t saved = 0;
  /// By the calls that do not use the change yet.
  std::int64_t possible = 0;
};

struct SliceReport {
  std::string path;
  Target target{};
  /// "iOS 13.0", or empty if the binary does not say.
  std::string deployment;
  std::uint64_t codeBytes = 0;
  /// In order of address.
  std::vector<Site> sites;
  std::vector<CalledOffer> calledOffers;
  std::vector<LostAccept> lostAccepts;
  /// The jumps to an offer, and the calls and jumps to `objc_autorelease` and its kin.
  std::vector<Address> tailOffers;
  std::vector<Address> autoreleases;
  std::vector<NewerImport> newerImports;
  /// It imports an accept and yet has no site, so its calls may have escaped the scan.
  bool hidesSites = false;
  /// Why debug information that was asked for is not used, or empty.
  std::string debugProblem;
  /// x86-64: the first call to each accept is pooled, since it finds its pointer unbound.
  bool firstCallUnbound = false;
  std::uint64_t selectorStubs = 0;
  std::uint64_t selectorStubCalls = 0;
  std::uint64_t registerEntryPoints = 0;
  std::uint64_t registerEntryCalls = 0;
  std::uint64_t swiftConformances = 0;
  /// By selector stubs, by register entry points and by claim. Only the arm64 family has them.
  std::optional<std::array<Saving, 3>> savings;
  /// It was compiled or assembled for this scan.
  bool wasBuilt = false;
  /// If it was compiled: the source or IR, and one of `optimisationLevels`. Else null and empty.
  std::shared_ptr<const InputFile> source;
  std::string optimisation;
  /// Keeps the texts alive.
  std::shared_ptr<const void> texts;

  std::uint64_t count(Verdict verdict) const;
  std::uint64_t count(Accept accept) const;
  std::uint64_t joiningCalls() const;
};

/// A file, slice or member that could not be scanned.
struct Skipped {
  std::string path;
  /// Empty if it is not known.
  std::string processor;
  std::string cause;

  /// "App (arm64): encrypted"
  std::string description() const;
};

struct ScanReport {
  RuntimeChoice runtime;
  std::vector<SliceReport> slices;
  std::vector<Skipped> skipped;
  /// Of the slices that were passed over because another target was asked for.
  std::vector<std::string_view> otherProcessors;

  std::uint64_t count(Verdict verdict) const;
  void append(ScanReport&& other);
};

struct ScanOptions {
  RuntimeChoice runtime;
  /// Scan only its slices. `arm` and `thumb` pick the same ones.
  std::optional<Target> target;
  /// Zero for one on each core.
  unsigned threads = 0;
  /// Told how many of the files are done, or of the slices if there is one file. Calls never
  /// overlap.
  std::function<void(std::size_t done, std::size_t total, std::string_view path)> progress;
  /// A dSYM, or a folder of them. By default one is sought beside each binary.
  std::string dsym;
  /// For source, IR and assembly. Its target and runtime are replaced by those above.
  BuildOptions build;
  /// Where there is no `target`: scan only the slices of these, unless there are none.
  std::vector<Target> targets{};
};

/// Scans a file that is in memory; `path` only names it. Whatever the bytes are, this throws no
/// InputError: what cannot be scanned is listed as skipped.
ScanReport scanBytes(const std::string& path, std::string_view bytes,
                     const ScanOptions& options = {});

/// Scans files of any kind, and the binaries anywhere in folders. Throws InputError if a path does
/// not exist, or if source or assembly has a mistake.
ScanReport scanPaths(const std::vector<std::string>& paths, const ScanOptions& options = {});

} // namespace elision::scan
