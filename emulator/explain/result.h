// A run as a whole: what every report states, and what gates and exit statuses go by.
#pragma once

#include "elision/emulator/explain/doubt.h"
#include "elision/emulator/run.h"

namespace elision {

/// It is small and refers to nothing, so it can outlive its run.
struct RunResult {
  Status status = Status::Returned;
  /// For a fault or a limit, the sentence and the program's instruction, if there is one.
  std::string stop;
  CodeAddress stopSite{};
  Totals totals;
  /// How many accepts of a text took part in no handshake.
  std::size_t unreached = 0;
  /// What those gave that were run alone, and how many others of a paste are left without a
  /// verdict.
  Totals judgedAlone;
  std::size_t unjudged = 0;
  /// See `countLostOffers`.
  std::uint64_t lostOffers = 0;
  /// How many memory problems there were.
  std::uint64_t problems = 0;
  /// How many objects reached the pool while none was in place, and how many more stayed in a slot.
  std::uint64_t noPool = 0;
  std::uint64_t noPoolInSlot = 0;
  bool beginsWithoutPool = false;
  Level peak;
  /// Whether the run is so long or so large that its profile says more than its handshakes.
  bool isLong = false;
  /// Whether it has so few handshakes that each is worth explaining in full.
  bool isShort = false;
  /// Whether a handshake went by rules that Apple never published.
  bool isInferred = false;
  /// As the run has them.
  std::vector<std::string> standIns;
  std::vector<std::string> restsOn;
  Guessed guessed;

  bool hasStopped() const { return status == Status::Fault || status == Status::Limit; }
};

RunResult resultOf(const Run& run);

/// "1 elided; 2 accepts not judged", where `outcomes` describes the handshakes.
std::string describeVerdicts(const RunResult& result, const std::string& outcomes);
/// What the run took for granted, a sentence each: its stand-ins, and then its own notes.
std::vector<std::string> notesOf(const Run& run);

inline constexpr std::string_view inconclusiveCause = "inconclusive";

/// Why a run is not simply elided.
struct RunCause {
  /// A reason, a kind of problem, a status or `inconclusiveCause`.
  std::string name;
  std::string explanation;
  /// The end of the explanation, if it says what would mend it.
  std::string remedy{};
};

/// One for each name, by its first example.
std::vector<RunCause> causesOf(const Run& run);
/// Why a run went as it did, in a sentence or three: its end, else its first problem, else its
/// first handshake that was not elided.
std::string explainBriefly(const Run& run);

} // namespace elision
