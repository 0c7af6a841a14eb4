// The sentences of every report. They hold users' text as it is: each view escapes in its own way.
#pragma once

#include "elision/emulator/run.h"

namespace elision {

struct Explanation {
  /// The rule that decided.
  std::string rule;
  /// The instruction at fault and what is wrong with it, and what would mend it. Often empty.
  std::string fault;
  std::string remedy;

  std::string joined() const;
};

/// `index` is into the record's handshakes.
Explanation explainHandshake(const Run& run, std::size_t index);
/// The same for the example of one of the record's tallies, and for any handshake.
Explanation explainTally(const Run& run, std::size_t index);
Explanation explainHandshake(const Run& run, const Handshake& handshake,
                             const std::optional<SiteFault>& fault);
std::string explainProblem(const Run& run, const Problem& problem);
/// For a run that ended in a fault or at a limit.
std::string explainInterruption(const Run& run);
/// Why a run went as it did, in a sentence or three: its end, else its first problem, else its
/// first handshake that was not elided.
std::string explainBriefly(const Run& run);
/// One plain sentence.
std::string explainEvent(const Run& run, const Event& event);

/// "object 2 (NSDate)"
std::string describeObject(const Run& run, ObjectId object, Address cls = Address::Null);
/// The same, or "nil", "a tagged pointer" and so on.
std::string describeOffered(const Run& run, const Handshake& handshake);
/// "make+12 (callee.s:9)"
std::string describePlace(const Run& run, Address code);
/// "at loop.m:12", for a loop that the branch at `code` closes.
std::string describeLoop(const Run& run, Address code);
/// "in its field _delegate"
std::string describeLink(const Run& run, const CycleLink& link);
/// " on thread 2", or nothing in a run that has one thread.
std::string describeThread(const Run& run, ThreadId thread);
/// "3 pool entries, 2 live objects, 32 bytes"
std::string describeLevel(const Level& level);
/// As the user wrote it if the user did, else disassembled.
std::string quoteInstruction(const Run& run, Address code);
/// "fd 03 1d aa"
std::string spellBytes(std::span<const std::uint8_t> bytes);
/// "arm64, objc4-866 (iOS 16, macOS 13), return-address design"
std::string describePlatform(const Run& run);
/// "40 bytes of code, 12 of stubs, 16 instructions, 1 code read"
std::string describeCost(const Cost& cost);
/// "1 elided, 2 pooled"
std::string describeTotals(const Totals& totals);

} // namespace elision
