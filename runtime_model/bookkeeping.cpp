// The steps that the three designs are made of. Each does one small thing to the slot, or nothing
// at all, and writes down what a report needs to explain it. No rule is decided here.
#include "elision/runtime_model/internal/profiler.h"
#include "elision/runtime_model/runtime.h"

#include <algorithm>
#include <utility>

namespace elision {
namespace {

Reason reasonForRefusal(CheckResult result) {
  switch (result) {
  case CheckResult::NoCheck: return Reason::NoCallerCheck;
  case CheckResult::NotAStub: return Reason::NotAStub;
  case CheckResult::WrongPointer: return Reason::WrongPointer;
  default: return Reason::NoMarker;
  }
}

} // namespace

/// The caller check. Asking twice about one return address reads it once.
bool Runtime::callerAccepts(Offering& offering) {
  if (halt_ || offering.refused == offering.returnAddress)
    return false;
  const CallerCheck check =
      checkCaller(platform_, guest_, offering.returnAddress, acceptAddresses_);
  // A second look is at an override's own code, which says nothing of why the caller was refused.
  const bool isFirstLook = !offering.refused;
  const HandshakeId explained = isFirstLook ? offering.handshake : HandshakeId::None;
  noteCheck(explained, check);
  narrate(EventKind::Checked, offering.value, explained);
  if (!check.passed() && isFirstLook) {
    offering.refused = offering.returnAddress;
    offering.reason = reasonForRefusal(check.result);
  }
  return check.passed();
}

void Runtime::noteCheck(HandshakeId handshake, const CallerCheck& check) {
  if (Handshake* draft = ledger_.draft(handshake))
    draft->check = check;
  if (check.result == CheckResult::Unreadable) {
    if (handshake != HandshakeId::None)
      ledger_.settle(handshake, Outcome::Skipped, Reason::UnreadableCaller);
    halt_ = Halt{Halt::Cause::UnreadableCaller, check.unreadable};
  } else if (check.result != CheckResult::NoCheck) {
    ++ledger_.record().counters.codeReads;
  }
}

Reason Runtime::reasonForPassing() const {
  return info(platform_.target()).family == Family::X86_64 ? Reason::CallSequence : Reason::Marker;
}

void Runtime::store(const Offering& offering) {
  drop(thread_.unowned, Reason::NotTaken);
  drop(thread_.slot, Reason::Overwritten);
  thread_.slot = {offering.handshake, offering.value, offering.returnAddress, offering.fromRoot};
  if (offering.fromRoot)
    ledger_.moveOffer(offering.handshake, offering.returnAddress);
  // By the time that the object moves to the pool, its callers have returned.
  if (isAutoreleased(thread_.slot) && !ledger_.siteAlwaysElides(offering.handshake))
    thread_.slot.stack = stackOf(offering.handshake, true);
  narrate(EventKind::Stored, offering.value, offering.handshake);
}

void Runtime::noteUnowned(const Offering& offering) {
  drop(thread_.unowned, Reason::NotTaken);
  thread_.unowned = {offering.handshake, offering.value};
  narrate(EventKind::Stored, offering.value, offering.handshake);
}

void Runtime::take(Slot& slot, const Acceptance& acceptance, Reason reason) {
  const HandshakeId handshake = std::exchange(slot.handshake, HandshakeId::None);
  const Object* offered = objects_.find(slot.value);
  const bool matches = slot.value == acceptance.value;
  if (slot.isDoubted)
    noteSpared();
  noteAccept(handshake, acceptance);
  ledger_.settle(handshake, matches ? Outcome::Elided : Outcome::Mismatched,
                 matches ? reason : Reason::FalseHandshake);
  ledger_.emit(EventKind::Taken, offered, handshake);
  if (!matches)
    noteMismatch(handshake, offered, acceptance.value);
  else if (offered != nullptr && offered->life == Life::Freed)
    abort(ProblemKind::UseAfterFree, offered);
  drop(thread_.unowned, Reason::NotTaken);
}

void Runtime::noteMismatch(HandshakeId handshake, const Object* offered, ObjectRef value) {
  const Object* accepted = objects_.find(value);
  if (accepted != nullptr)
    ledger_.emit(EventKind::Taken, accepted, handshake);
  // Between two values that nobody counts, the mix-up does no harm.
  if (offered != nullptr || accepted != nullptr)
    ledger_.report({.kind = ProblemKind::FalseHandshake,
                    .other = accepted != nullptr ? accepted->id : ObjectId::None},
                   offered != nullptr ? offered : accepted);
}

void Runtime::noteRefusal(const Acceptance& acceptance) {
  noteAccept(thread_.slot.handshake, acceptance);
  ledger_.emit(EventKind::Refused, objects_.find(acceptance.value), thread_.slot.handshake);
}

/// The slot has nothing for this accept. That is as it should be after an offer at +0 in the flag
/// design. Otherwise the accept may belong to a handshake that has just gone to the pool.
void Runtime::noteMiss(const Acceptance& acceptance) {
  if (thread_.unowned.isFull() && thread_.unowned.value == acceptance.value) {
    take(thread_.unowned, acceptance, reasonForPassing());
    return;
  }
  if (const std::optional<Offering> offering = resume(acceptance.value))
    skip(*offering, Reason::CustomAutorelease);
  const HandshakeId handshake = ledger_.recentlyPooled(acceptance.value);
  noteAccept(handshake, acceptance);
  ledger_.emit(EventKind::Missed, objects_.find(acceptance.value), handshake);
  drop(thread_.unowned, Reason::NotTaken);
}

void Runtime::noteAccept(HandshakeId handshake, const Acceptance& acceptance) {
  Handshake* draft = ledger_.draft(handshake);
  if (draft == nullptr)
    return;
  const Object* object = objects_.find(acceptance.value);
  draft->accept = acceptance.accept;
  draft->acceptSite = ledger_.site();
  draft->acceptReturn = acceptance.returnAddress;
  draft->acceptedObject = object != nullptr ? object->id : ObjectId::None;
}

/// Empties a slot whose offer nobody has accepted.
void Runtime::drop(Slot& slot, Reason reason) {
  if (!slot.isFull())
    return;
  const Slot dropped = std::exchange(slot, {});
  ledger_.settle(dropped.handshake, Outcome::Unclaimed, reason);
  ledger_.emit(EventKind::Dropped, objects_.find(dropped.value), dropped.handshake);
}

void Runtime::skip(const Offering& offering, Reason reason) {
  ledger_.settle(offering.handshake, Outcome::Skipped, reason);
  ledger_.emit(EventKind::Skipped, objects_.find(offering.value), offering.handshake);
}

/// Remembers an offer while its object's own `autorelease` runs.
void Runtime::forward(Offering offering) {
  // A method that never calls the root's leaves its offer behind.
  constexpr std::size_t mostForwarded = 64;
  std::vector<Offering>& forwarded = thread_.forwarded;
  if (forwarded.size() == mostForwarded) {
    skip(forwarded.front(), Reason::CustomAutorelease);
    forwarded.erase(forwarded.begin());
  }
  if (!offering.stack)
    offering.stack = stackOf(offering.handshake, true);
  forwarded.push_back(offering);
}

std::optional<Runtime::Offering> Runtime::resume(ObjectRef value) {
  std::vector<Offering>& forwarded = thread_.forwarded;
  const auto found =
      std::ranges::find(forwarded.rbegin(), forwarded.rend(), value, &Offering::value);
  if (found == forwarded.rend())
    return std::nullopt;
  const Offering offering = *found;
  forwarded.erase(std::next(found).base());
  return offering;
}

/// The callers of an offer that has returned are no longer known.
StackId Runtime::stackOf(HandshakeId handshake, bool isOnStack) {
  return profiler_->stackOf(*ledger_.draft(handshake), isOnStack ? &guest_ : nullptr);
}

/// The steps inside a handshake are of interest only where it is kept or watched.
void Runtime::narrate(EventKind kind, ObjectRef value, HandshakeId handshake) {
  if (ledger_.narrates(handshake))
    ledger_.emit(kind, objects_.find(value), handshake);
}

} // namespace elision
