// The one record of what the runtime did. It holds numbers only: reports make the sentences.
#pragma once

#include "elision/runtime_model/caller_check.h"
#include "elision/runtime_model/profile.h"
#include "elision/runtime_model/reason.h"

#include <optional>
#include <string>
#include <vector>

namespace elision {

/// Handshakes are numbered from 1 in the order of their offers.
enum class HandshakeId : std::uint64_t { None = 0 };

/// Threads are numbered from 1 in the order in which they were added.
enum class ThreadId : std::uint32_t { Main = 1 };

constexpr std::uint32_t number(ThreadId id) {
  return static_cast<std::uint32_t>(id);
}

/// The places that throw are numbered from 1.
enum class ThrowId : std::uint32_t { None = 0 };

constexpr std::size_t indexOf(ThrowId id) {
  return static_cast<std::size_t>(id) - 1;
}

enum class EventKind : std::uint8_t {
  Allocated,
  Retained,
  Released,
  Freed,
  Offered, ///< An offer begins a handshake.
  Checked, ///< The offer has read the caller's code.
  Stored,  ///< The offer has filled the slot, or at +0 relies on its being empty.
  Taken,   ///< An accept has emptied the slot and has the object.
  Refused, ///< An accept has emptied the slot and does not have the object.
  Missed,  ///< An accept has found nothing for it in the slot.
  Dropped, ///< The slot has let go of an object that nobody accepted.
  Skipped, ///< The handshake ends with neither slot nor pool.
  Pooled,  ///< The object has entered the pool.
  Drained, ///< Its entry has left the pool. The releases follow.
  Pushed,
  Popped,
  Printed,
  Problem,
  ThreadExit,
  Thrown, ///< An exception has found a handler, and sets out for it.
  Landed, ///< It has reached a function that catches it, or that cleans up and passes it on.
  Caught,
};

struct Event {
  EventKind kind{};
  /// Of the object, after the event.
  std::uint32_t retainCount = 0;
  ObjectId object{};
  HandshakeId handshake{};
  /// The program's instruction that led into the runtime. Null once the thread exits.
  CodeAddress site{};
  ThreadId thread = ThreadId::Main;
};

/// One autorelease that the program asked for, from the offer to the object's fate.
struct Handshake {
  /// None for nil, a tagged pointer, a class or a constant.
  ObjectId object{};
  ObjectRef value{};
  Outcome outcome = Outcome::Unclaimed;
  Reason reason = Reason::LeftInSlot;

  Offer offer{};
  CodeAddress offerSite{};
  /// The function outside the program that made the offer: the offer itself, or a library method
  /// or stand-in that tail-called it.
  CodeAddress offerFunction{};
  CodeAddress offerReturn{};
  /// What was read of the caller's code, at the offer or as an accept's fallback.
  std::optional<CallerCheck> check;

  /// The accept that took the object or asked for it in vain.
  std::optional<Accept> accept;
  CodeAddress acceptSite{};
  CodeAddress acceptReturn{};
  ObjectId acceptedObject{};

  /// The instruction at which the outcome became final.
  CodeAddress settledSite{};
  ThreadId thread = ThreadId::Main;
  /// Of `object`.
  Address cls{};
};

/// The handshakes that went the same way through the same instructions.
struct Tally {
  HandshakeId first{};
  /// That first one.
  Handshake example;
  std::uint64_t count = 0;
};

struct Totals {
  std::array<std::uint64_t, 5> byOutcome{};

  std::uint64_t& operator[](Outcome outcome) {
    return byOutcome[static_cast<std::size_t>(outcome)];
  }
  std::uint64_t operator[](Outcome outcome) const {
    return byOutcome[static_cast<std::size_t>(outcome)];
  }
};

struct ObjectSummary {
  ObjectId id{};
  Address address{};
  Address cls{};
  std::uint32_t retainCount = 0;
  bool deallocated = false;
  bool invented = false;
};

struct PoolEntry {
  /// Nil for a boundary.
  ObjectRef value{};
  ObjectId object{};
  Address cls{};
  /// How many autoreleases the entry stands for.
  std::uint32_t count = 1;
  /// Which of the profile's shares made it, counted from 1.
  std::uint32_t share = 0;

  bool isBoundary() const { return value == ObjectRef::Nil; }
};

struct PoolPrint {
  std::vector<PoolEntry> entries;
  std::string text;
  CodeAddress site{};
  ThreadId thread = ThreadId::Main;
};

/// The pools of one push whose pops the exceptions of one place have skipped.
struct SkippedPool {
  /// What drained them.
  enum class End : std::uint8_t { OuterPop, ThreadExit, Nothing };

  ThrowId thrown{};
  CodeAddress push{};
  End end{};
  /// The instruction that popped the outer pool. Null where a run loop or a queue did.
  CodeAddress drain{};
  ThreadId thread = ThreadId::Main;
  std::uint64_t count = 0;
  /// What they held at their end.
  std::uint64_t entries = 0;
  /// False if the pool may lie around the handler, and its function may still have been running.
  bool isCertain = false;
};

/// The objects of one class that one call stack has autoreleased on a thread with no pool in place.
struct MissingPool {
  ThreadId thread = ThreadId::Main;
  StackId stack{};
  Address cls{};
  /// Those that reached the pool, which `OBJC_DEBUG_MISSING_POOLS` would log.
  std::uint64_t pooled = 0;
  /// One that was still in the slot when its thread exited or the run ended.
  std::uint64_t inSlot = 0;
};

enum class ProblemKind : std::uint8_t { UseAfterFree, OverRelease, FalseHandshake, Leak, BadPop };

inline constexpr std::array<std::string_view, 5> problemNames{"use-after-free", "over-release",
                                                              "false-handshake", "leak", "bad-pop"};

constexpr std::string_view name(ProblemKind kind) {
  return problemNames[static_cast<std::size_t>(kind)];
}

/// One strong reference of a retain cycle. It leads to the owner of the next.
struct CycleLink {
  ObjectId owner{};
  Address cls{};
  /// Where in the owner the reference lies, as the program names it.
  enum class Kind : std::uint8_t { Field, Capture, SharedVariable, Element, Association };
  Kind kind{};
  /// Of a field, if it is known.
  std::string name;
  std::uint64_t offset = 0;
  /// Of a block, its function.
  CodeAddress function{};
};

/// A block from malloc that has been freed.
struct FreedBytes {
  Address block{};
  CodeAddress site{};
  /// The string or the data whose content it was, if any.
  ObjectId owner{};
  Address cls{};
};

struct Problem {
  ProblemKind kind{};
  ObjectId object{};
  Address cls{};
  /// The instruction that caused it, and the function that it had called. For a leak, the
  /// instruction that allocated the object.
  CodeAddress site{};
  CodeAddress function{};
  /// A leak: the references that nobody gave up.
  std::uint32_t retainCount = 0;
  /// A false handshake: the object that the accept was called for.
  ObjectId other{};
  /// A bad pop.
  Address token{};
  /// Oldest first. A long run forgets its middle.
  std::vector<Event> history;
  ThreadId thread = ThreadId::Main;
  /// A leak: the retain cycle that the object is part of, starting with the object.
  std::vector<CycleLink> cycle{};
  /// A leak that is no part of a cycle: an object of the cycle that keeps it alive, if one does.
  ObjectId heldBy{};
  /// A use after free of a block from malloc. The problem's object is then the block's owner.
  std::optional<FreedBytes> bytes{};
};

/// What went through the runtime. Always exact.
struct Counters {
  std::uint64_t handshakes = 0;
  std::uint64_t objects = 0;
  std::uint64_t retains = 0;
  std::uint64_t releases = 0;
  std::uint64_t poolAdditions = 0;
  /// Caller checks that read code. Reading one return address again for one offer does not count.
  std::uint64_t codeReads = 0;
  std::uint64_t problems = 0;
  /// An autorelease found no pool in place, under a release that would have leaked the object.
  bool missedPool = false;
  /// A pool was popped at no instruction of the program, as by a run loop or a queue.
  bool poppedOutside = false;
};

struct Record {
  Totals totals;
  Counters counters;
  /// The first few of each; `counters` says how many there were.
  std::vector<Handshake> handshakes;
  std::vector<ObjectSummary> objects;
  std::vector<Problem> problems;
  std::vector<PoolPrint> poolPrints;
  /// The main thread's, as they stood when the program ended, before it exited. Oldest first.
  std::vector<PoolEntry> pool;
  ObjectId slot{};
  /// Every handshake is in one of these, however long the run. In the order of their examples.
  std::vector<Tally> tallies{};
  Profile profile{};
  std::uint32_t threads = 1;
  /// Those that had not exited when the run ended, in order.
  std::vector<ThreadId> liveThreads{};
  std::vector<SkippedPool> skippedPools{};
  /// By thread.
  std::vector<MissingPool> missingPools{};
  /// The peak of pool entries, had every doubted offer pooled its object.
  std::uint64_t peakIfPooled = 0;

  /// Null if it was not kept.
  const Handshake* find(HandshakeId id) const {
    const std::uint64_t index = static_cast<std::uint64_t>(id) - 1;
    return index < handshakes.size() ? &handshakes[index] : nullptr;
  }
};

/// Sees each event as it happens.
class Observer {
public:
  virtual ~Observer() = default;
  virtual void observe(const Event& event) = 0;
};

} // namespace elision
