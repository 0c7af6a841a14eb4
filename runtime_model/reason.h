// What became of an offered object, and why. The names are part of the JSON report and never
// change.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace elision {

enum class Outcome : std::uint8_t { Elided, Pooled, Unclaimed, Mismatched, Skipped };

/// The model gives the reasons that the runtime itself could know. Those marked "diagnosed" narrow
/// one of them down by looking at the program's instructions afterwards.
enum class Reason : std::uint8_t {
  // Elided
  Marker,         ///< The marker is at the return address.
  CallSequence,   ///< x86-64: the move, the call, the stub and the pointer are as wanted.
  ReturnAddress,  ///< The two return addresses are the wanted distance apart.
  MarkerFallback, ///< They are not, but the marker is at the stored one.

  // Pooled
  NoCallerCheck,      ///< The release has no check for this target.
  NoMarker,           ///< Other bytes are at the return address.
  LateMarker,         ///< Diagnosed: the marker is there, after other instructions.
  OutlinedMarker,     ///< Diagnosed: the marker was moved into a helper function.
  NoAccept,           ///< Diagnosed: the caller never accepts the object.
  OfferNotTailCalled, ///< Diagnosed: the callee calls the offer, which so sees the callee.
  ReturnedIndirectly, ///< Diagnosed: a function in between passes the object on.
  InterruptedCall,    ///< Diagnosed, x86-64: another instruction is in the move and call.
  OtherMoveEncoding,  ///< Diagnosed, x86-64: the move is encoded as 48 8b f8.
  AcceptTailCalled,   ///< Diagnosed: the accept is jumped to.
  CallThroughGot,     ///< Diagnosed, x86-64: the accept is called through a pointer.
  NotAStub,           ///< x86-64: the call does not lead to a symbol stub.
  WrongPointer,       ///< x86-64: the stub's pointer does not hold an accept.
  UnboundPointer,     ///< Diagnosed, x86-64: it is lazy and not bound yet.
  ClaimNotRecognised, ///< Diagnosed, x86-64: it holds claim, which the check does not know.
  WrongDistance,      ///< The return addresses are not the wanted distance apart.
  Displaced,          ///< A later offer or accept moved the object from the slot to the pool.
  PoolPushed,         ///< Pushing a pool did.
  Blocked,            ///< It was offered while another object was being moved to the pool.
  OwnRuntime,         ///< The program has its own offer and accept, which know nothing of the slot.

  // Unclaimed
  LeftInSlot,    ///< It was still waiting when the program ended.
  ReleasedByPop, ///< Popping a pool released it from the slot.
  Overwritten,   ///< A later offer, or the push of a pool, wrote over it.
  NotTaken,      ///< It was offered at +0, which stores nothing, and no accept of it followed.

  // Mismatched
  FalseHandshake,

  // Skipped
  Nil,
  TaggedPointer,
  NotCounted,        ///< A class, or an object that is being deallocated.
  CustomAutorelease, ///< Its own -autorelease never reached the runtime's.
  UnreadableCaller,  ///< The caller check crashed.

  // Unclaimed
  Interrupted, ///< The run stopped inside the offer.
};

std::string_view name(Outcome outcome);
std::string_view name(Reason reason);

/// Indexed by the enumerations.
std::span<const std::string_view> outcomeNames();
std::span<const std::string_view> reasonNames();

} // namespace elision
