// The return-address design, from objc4-866 on the arm64 family.
//
// The offer stores the object and its return address without reading any code. The accept takes the
// object if its own return address is 8 bytes further on, or 4 for claim. At any other distance,
// retain and unsafe claim fall back on the caller check at the stored address. If that fails too,
// the object moves to the pool.
//
// No offer knows whether an accept will come, so what waits in the slot counts as autoreleased. The
// next offer, or the push of a pool, moves it to the pool. A pop, or the end of the thread,
// releases it.
#include "elision/runtime_model/runtime.h"

#include <utility>

namespace elision {

bool Runtime::offerAddress(Offering& offering) {
  moveSlotToPool(Reason::Displaced);
  const bool stores = mayStore(offering);
  if (stores)
    store(offering);
  // Whoever empties the slot is owed a reference, so even an offer at +0 leaves one there.
  if (offering.atPlusZero)
    retain(offering.value);
  return stores;
}

bool Runtime::mayStore(Offering& offering) {
  if (thread_.blocked || platform_.isNilOrTagged(offering.value))
    return false;
  const Subject subject = look(offering.value, ProblemKind::UseAfterFree);
  if (subject.object == nullptr && platform_.has(since::offerInitialisesClass)) {
    initialiseIfClass(offering.value, subject);
    if (platform_.has(since::slotPooledAfterInitialising))
      moveSlotToPool(Reason::Displaced);
  }
  // An override must hear of the autorelease, unless an accept is sure to follow.
  if (subject.countsForItself() && !offering.fromRoot)
    return callerAccepts(offering);
  return !halt_;
}

bool Runtime::acceptAddress(const Acceptance& acceptance) {
  Slot& slot = thread_.slot;
  if (!slot.isFull()) {
    noteMiss(acceptance);
    return false;
  }
  const AddressComparison comparison = compareReturnAddresses(
      platform_, guest_, acceptance.accept, slot.returnAddress, acceptance.returnAddress);
  if (comparison.fallback)
    noteCheck(slot.handshake, *comparison.fallback);
  if (comparison.passed()) {
    take(slot, acceptance,
         comparison.distanceMatches ? Reason::ReturnAddress : Reason::MarkerFallback);
  } else if (halt_) {
    slot = {};
  } else if (slot.value == acceptance.value) {
    noteRefusal(acceptance);
    moveSlotToPool(Reason::WrongDistance);
  } else {
    moveSlotToPool(Reason::Displaced);
    noteMiss(acceptance);
  }
  return comparison.passed();
}

/// The older designs never look at their slot except to accept.
bool Runtime::isAutoreleased(const Slot& slot) const {
  return slot.isFull() && platform_.design() == Design::ReturnAddress && !halt_;
}

void Runtime::moveSlotToPool(Reason reason) {
  if (!isAutoreleased(thread_.slot))
    return;
  const Slot moved = std::exchange(thread_.slot, {});
  const Offering offering{.handshake = moved.handshake,
                          .value = moved.value,
                          .returnAddress = moved.returnAddress,
                          .reason = reason,
                          .stack = moved.stack ? *moved.stack : stackOf(moved.handshake, false)};
  if (moved.fromRoot) {
    enterPool(offering);
    return;
  }
  // An override has not heard of this autorelease yet. What it passes on must reach the pool.
  thread_.blocked = true;
  if (autorelease(offering) == Continuation::SendAutorelease)
    guest_.send(Message::Autorelease, moved.value);
  thread_.blocked = false;
}

/// Says whether there was anything to release.
bool Runtime::releaseSlot(Reason reason) {
  if (!isAutoreleased(thread_.slot))
    return false;
  const ObjectRef value = thread_.slot.value;
  drop(thread_.slot, reason);
  release(value);
  return true;
}

} // namespace elision
