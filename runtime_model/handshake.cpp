// The handshake, in each of its three designs.
//
// A callee that returns an object must give up its reference without freeing the object, so it
// autoreleases; a caller that keeps the object then retains it. If the callee's offer can tell that
// the caller's accept comes next, the reference passes through the slot and both steps fall away.
//
//   Object slot     The offer reads the caller's code and stores the object. The accept compares.
//   Flag            The offer reads the caller's code and sets a bit. The accept clears it.
//   Return address  The offer stores the object and its return address, and reads nothing. The
//                   accept compares that address with its own.
//
// Only the first compares objects. The other two can hand an accept the offer of another object.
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

Reason reasonForPassing(const Platform& platform) {
  return info(platform.target()).family == Family::X86_64 ? Reason::CallSequence : Reason::Marker;
}

Reason reasonForSkipping(ObjectRef value) {
  return value == ObjectRef::Nil ? Reason::Nil : Reason::TaggedPointer;
}

} // namespace

Sequel Runtime::offer(Offer offer, ObjectRef value, Address returnAddress) {
  const Object* object = routine(value);
  const bool readsCode = platform_.design() != Design::ReturnAddress;
  if (object == nullptr || offer != Offer::AutoreleaseReturnValue || ledger_.narratesNext() ||
      slot_.isFull() || unowned_.isFull() || blocked_ ||
      (readsCode && !passesOnShownParts(platform_, guest_, returnAddress, acceptAddresses_)))
      [[unlikely]]
    return offerInFull(offer, value, returnAddress);
  ledger_.record().traffic.codeReads += readsCode ? 1 : 0;
  store(ledger_.open(offer, value, object, returnAddress), value, returnAddress, false);
  return Sequel::Return;
}

Sequel Runtime::offerInFull(Offer offer, ObjectRef value, Address returnAddress) {
  const Subject subject = look(value, ProblemKind::UseAfterFree);
  if (subject.kind == Subject::Kind::Bad)
    return Sequel::Return;

  if (offer != Offer::AutoreleaseReturnValue && offer != Offer::RetainAutoreleaseReturnValue)
    return offerPlainly(offer, value, subject, returnAddress);
  return platform_.design() == Design::ReturnAddress
             ? offerByAddress(offer, value, subject, returnAddress)
             : offerByMarker(offer, value, subject, returnAddress);
}

/// An autorelease that does not call itself a return. It becomes an offer at the root.
Sequel Runtime::offerPlainly(Offer offer, ObjectRef value, Subject subject, Address returnAddress) {
  const bool isRoot = offer == Offer::RootAutorelease || offer == Offer::AutoreleaseMessage;
  if (const std::optional<Request> request = isRoot ? resume(value) : std::nullopt) {
    rootAutorelease(*request, returnAddress);
    return Sequel::Return;
  }
  const Request request{ledger_.open(offer, value, subject.object, returnAddress), value,
                        Reason::Blocked, Address::Null};
  if (offer == Offer::RetainAutorelease)
    retain(value);
  if (subject.kind == Subject::Kind::NilOrTagged) {
    skip(request.handshake, value, reasonForSkipping(value));
    return Sequel::Return;
  }
  if (!isRoot && look(value, ProblemKind::UseAfterFree).countsForItself())
    return autorelease(request);
  rootAutorelease(request, returnAddress);
  return Sequel::Return;
}

/// The object-slot and flag designs: the caller's code decides, here and now.
Sequel Runtime::offerByMarker(Offer offer, ObjectRef value, Subject subject,
                              Address returnAddress) {
  const HandshakeId handshake = ledger_.open(offer, value, subject.object, returnAddress);
  bool owned = offer == Offer::AutoreleaseReturnValue;
  if (!owned && platform_.design() == Design::ObjectSlot) {
    retain(value);
    owned = true;
  }
  const CheckResult result = readCaller(handshake, value, returnAddress);
  if (result == CheckResult::Unreadable)
    return Sequel::Return;
  if (result == CheckResult::Passed) {
    drop(unowned_, Reason::NotTaken);
    if (owned) {
      store(handshake, value, returnAddress, false);
    } else {
      unowned_ = {handshake, value};
      narrate(EventKind::Stored, value, handshake);
    }
    return Sequel::Return;
  }
  if (!owned)
    retain(value);
  return autorelease({handshake, value, reasonForRefusal(result), returnAddress});
}

/// The return-address design: the offer always stores, and the accept decides.
Sequel Runtime::offerByAddress(Offer offer, ObjectRef value, Subject subject,
                               Address returnAddress) {
  const bool countsForItself = subject.countsForItself();
  const bool isPointer = subject.kind != Subject::Kind::NilOrTagged;
  const HandshakeId handshake = ledger_.open(offer, value, subject.object, returnAddress);
  bool stores = !blocked_ && isPointer;
  moveSlotToPool(Reason::Displaced);
  // An override must hear of the autorelease unless an accept is sure to follow.
  if (stores && countsForItself) [[unlikely]] {
    const CheckResult result = readCaller(handshake, value, returnAddress);
    if (result == CheckResult::Unreadable)
      return Sequel::Return;
    stores = result == CheckResult::Passed;
  }
  if (stores)
    store(handshake, value, returnAddress, false);
  // The accept may never come, so even an offer at +0 leaves a reference in the slot.
  if (offer == Offer::RetainAutoreleaseReturnValue)
    retain(value);
  return stores ? Sequel::Return : autorelease({handshake, value, Reason::Blocked, Address::Null});
}

/// `objc_autorelease`, for an object that the slot has turned away.
Sequel Runtime::autorelease(const Request& request) {
  const Subject subject = look(request.value, ProblemKind::UseAfterFree);
  if (subject.kind == Subject::Kind::NilOrTagged) {
    skip(request.handshake, request.value, reasonForSkipping(request.value));
  } else if (subject.kind == Subject::Kind::Constant) {
    skip(request.handshake, request.value, Reason::NotCounted);
  } else if (subject.countsForItself()) {
    // A method that never calls the root's leaves its request behind.
    constexpr std::size_t mostForwarded = 64;
    if (forwarded_.size() == mostForwarded) {
      skip(forwarded_.front().handshake, forwarded_.front().value, Reason::CustomAutorelease);
      forwarded_.erase(forwarded_.begin());
    }
    forwarded_.push_back(request);
    return Sequel::SendAutorelease;
  } else {
    rootAutorelease(request, request.refusedReturn);
  }
  return Sequel::Return;
}

std::optional<Runtime::Request> Runtime::resume(ObjectRef value) {
  const auto found =
      std::ranges::find(forwarded_.rbegin(), forwarded_.rend(), value, &Request::value);
  if (found == forwarded_.rend())
    return std::nullopt;
  const Request request = *found;
  forwarded_.erase(std::next(found).base());
  return request;
}

/// What NSObject's `autorelease` does: one more try for the slot, and then the pool.
void Runtime::rootAutorelease(const Request& request, Address returnAddress) {
  const Subject subject = look(request.value, ProblemKind::UseAfterFree);
  if (subject.kind == Subject::Kind::Bad)
    return;
  if (subject.object != nullptr && subject.object->life == Life::Deallocating &&
      platform_.has(since::deallocatingStaysOutOfPool) && platform_.hasPackedIsa()) {
    skip(request.handshake, request.value, Reason::NotCounted);
    return;
  }

  Request refused = request;
  bool stores = false;
  if (platform_.design() == Design::ReturnAddress) {
    stores = !blocked_;
    moveSlotToPool(Reason::Displaced);
  } else if (returnAddress != request.refusedReturn || returnAddress == Address::Null) {
    // An override's own code says nothing of why the caller was refused, so that look is not kept.
    const bool isFirstLook = request.refusedReturn == Address::Null;
    const CheckResult result = readCaller(isFirstLook ? request.handshake : HandshakeId::None,
                                          request.value, returnAddress);
    if (result == CheckResult::Unreadable)
      return;
    stores = result == CheckResult::Passed;
    if (isFirstLook)
      refused.reason = reasonForRefusal(result);
  }

  if (stores) {
    if (Handshake* kept = ledger_.kept(request.handshake);
        kept && kept->offerReturn != returnAddress) {
      kept->offerReturn = returnAddress;
      kept->offerSite = ledger_.site();
      kept->offerFunction = ledger_.function();
    }
    drop(unowned_, Reason::NotTaken);
    store(request.handshake, request.value, returnAddress, true);
  } else if (subject.kind == Subject::Kind::Class && platform_.has(since::classesStayOutOfPool)) {
    skip(request.handshake, request.value, Reason::NotCounted);
  } else {
    enterPool(refused);
  }
}

void Runtime::enterPool(const Request& request) {
  if (pool_.entries().size() >= maxPoolEntries)
    halt_ = Halt{Halt::Cause::PoolFull};
  Traffic& traffic = ledger_.record().traffic;
  ++traffic.poolAdditions;
  traffic.missedPool |= !platform_.has(since::poolMadeOnDemand) && !pool_.isInPlace();
  const Object* object = objects_.find(request.value);
  if (object != nullptr)
    pool_.add({request.value, object->id, object->cls});
  else
    pool_.add({request.value, ObjectId::None, guest_.classOf(request.value)});
  ledger_.settle(request.handshake, Outcome::Pooled, request.reason);
  ledger_.emit(EventKind::Pooled, object, request.handshake);
}

void Runtime::skip(HandshakeId handshake, ObjectRef value, Reason reason) {
  ledger_.settle(handshake, Outcome::Skipped, reason);
  ledger_.emit(EventKind::Skipped, objects_.find(value), handshake);
}

CheckResult Runtime::readCaller(HandshakeId handshake, ObjectRef value, Address returnAddress) {
  const CallerCheck check = checkCaller(platform_, guest_, returnAddress, acceptAddresses_);
  noteCheck(handshake, check);
  narrate(EventKind::Checked, value, handshake);
  return check.result;
}

void Runtime::noteCheck(HandshakeId handshake, const CallerCheck& check) {
  if (Handshake* kept = ledger_.kept(handshake))
    kept->check = check;
  if (check.result == CheckResult::Unreadable) {
    if (handshake != HandshakeId::None)
      ledger_.settle(handshake, Outcome::Skipped, Reason::UnreadableCaller);
    halt_ = Halt{Halt::Cause::UnreadableCaller, check.unreadable};
  } else if (check.result != CheckResult::NoCheck) {
    ++ledger_.record().traffic.codeReads;
  }
}

void Runtime::store(HandshakeId handshake, ObjectRef value, Address returnAddress, bool fromRoot) {
  drop(slot_, Reason::Overwritten);
  slot_ = {handshake, value, returnAddress, fromRoot};
  narrate(EventKind::Stored, value, handshake);
}

void Runtime::dropFull(Slot& slot, Reason reason) {
  const Slot dropped = std::exchange(slot, {});
  ledger_.settle(dropped.handshake, Outcome::Unclaimed, reason);
  ledger_.emit(EventKind::Dropped, objects_.find(dropped.value), dropped.handshake);
}

void Runtime::moveFullSlotToPool(Reason reason) {
  const Slot moved = std::exchange(slot_, {});
  const Request request{moved.handshake, moved.value, reason, Address::Null};
  if (moved.fromRoot) {
    enterPool(request);
    return;
  }
  blocked_ = true;
  if (autorelease(request) == Sequel::SendAutorelease)
    guest_.send(Message::Autorelease, moved.value);
  blocked_ = false;
}

bool Runtime::releaseSlot(Reason reason) {
  if (!slotIsAutoreleased())
    return false;
  const ObjectRef value = slot_.value;
  drop(slot_, reason);
  release(value);
  return true;
}

ObjectRef Runtime::accept(Accept accept, ObjectRef value, Address returnAddress) {
  const bool readsCode = platform_.design() != Design::ReturnAddress;
  if (!slot_.isFull() || slot_.value != value || routine(value) == nullptr ||
      accept == Accept::UnsafeClaim || ledger_.keeps(slot_.handshake) || unowned_.isFull() ||
      (!readsCode && !isAtWantedDistance(accept, slot_.returnAddress, returnAddress))) [[unlikely]]
    return acceptInFull(accept, value, returnAddress);
  take(slot_, readsCode ? reasonForPassing(platform_) : Reason::ReturnAddress, accept, value,
       returnAddress);
  return value;
}

ObjectRef Runtime::acceptInFull(Accept accept, ObjectRef value, Address returnAddress) {
  if (halt_)
    return value;
  bool owned = false;
  switch (platform_.design()) {
  case Design::ObjectSlot: owned = acceptObject(accept, value, returnAddress); break;
  case Design::Flag: owned = acceptFlag(accept, value, returnAddress); break;
  case Design::ReturnAddress: owned = acceptAddress(accept, value, returnAddress); break;
  }
  if (accept != Accept::UnsafeClaim)
    return owned ? value : retain(value);
  if (owned)
    release(value);
  return value;
}

// Each of the next three says whether the caller now owns a reference to `value`.

bool Runtime::acceptObject(Accept accept, ObjectRef value, Address returnAddress) {
  if (!slot_.isFull() || slot_.value != value) {
    miss(accept, value, returnAddress);
    return false;
  }
  take(slot_, reasonForPassing(platform_), accept, value, returnAddress);
  return true;
}

bool Runtime::acceptFlag(Accept accept, ObjectRef value, Address returnAddress) {
  const bool owned = slot_.isFull();
  if (owned)
    take(slot_, reasonForPassing(platform_), accept, value, returnAddress);
  else if (unowned_.isFull() && unowned_.value == value)
    take(unowned_, reasonForPassing(platform_), accept, value, returnAddress);
  else
    miss(accept, value, returnAddress);
  drop(unowned_, Reason::NotTaken);
  return owned;
}

bool Runtime::acceptAddress(Accept accept, ObjectRef value, Address returnAddress) {
  if (!slot_.isFull()) {
    miss(accept, value, returnAddress);
    return false;
  }
  if (!isAtWantedDistance(accept, slot_.returnAddress, returnAddress)) [[unlikely]]
    return acceptFromAfar(accept, value, returnAddress);
  take(slot_, Reason::ReturnAddress, accept, value, returnAddress);
  return true;
}

bool Runtime::acceptFromAfar(Accept accept, ObjectRef value, Address returnAddress) {
  const AddressComparison comparison =
      compareReturnAddresses(platform_, guest_, accept, slot_.returnAddress, returnAddress);
  if (comparison.fallback)
    noteCheck(slot_.handshake, *comparison.fallback);
  if (halt_) {
    slot_ = {};
    return false;
  }
  if (comparison.passed()) {
    take(slot_, Reason::MarkerFallback, accept, value, returnAddress);
    return true;
  }
  refuse(accept, value, returnAddress);
  return false;
}

void Runtime::refuse(Accept accept, ObjectRef value, Address returnAddress) {
  if (slot_.value != value) {
    moveSlotToPool(Reason::Displaced);
    miss(accept, value, returnAddress);
    return;
  }
  noteAccept(slot_.handshake, accept, value, returnAddress);
  ledger_.emit(EventKind::Refused, objects_.find(value), slot_.handshake);
  moveSlotToPool(Reason::WrongDistance);
}

void Runtime::take(Slot& slot, Reason reason, Accept accept, ObjectRef value,
                   Address returnAddress) {
  const HandshakeId handshake = std::exchange(slot.handshake, HandshakeId::None);
  const Object* offered = objects_.find(slot.value);
  const bool matches = slot.value == value;
  noteAccept(handshake, accept, value, returnAddress);
  ledger_.settle(handshake, matches ? Outcome::Elided : Outcome::Mismatched,
                 matches ? reason : Reason::FalseHandshake);
  ledger_.emit(EventKind::Taken, offered, handshake);
  if (!matches) [[unlikely]]
    reportMismatch(handshake, offered, value);
  else if (offered != nullptr && offered->life == Life::Freed) [[unlikely]]
    abort(ProblemKind::UseAfterFree, offered);
}

void Runtime::reportMismatch(HandshakeId handshake, const Object* offered, ObjectRef value) {
  const Object* accepted = objects_.find(value);
  if (accepted != nullptr)
    ledger_.emit(EventKind::Taken, accepted, handshake);
  // Between two values that nobody counts, the mix-up does no harm.
  if (offered != nullptr || accepted != nullptr)
    ledger_.report({.kind = ProblemKind::FalseHandshake,
                    .other = accepted != nullptr ? accepted->id : ObjectId::None},
                   offered != nullptr ? offered : accepted);
}

void Runtime::miss(Accept accept, ObjectRef value, Address returnAddress) {
  if (const std::optional<Request> request = resume(value))
    skip(request->handshake, value, Reason::CustomAutorelease);
  const HandshakeId handshake = ledger_.recentlyPooled(value);
  noteAccept(handshake, accept, value, returnAddress);
  ledger_.emit(EventKind::Missed, objects_.find(value), handshake);
}

void Runtime::noteAccept(HandshakeId handshake, Accept accept, ObjectRef value,
                         Address returnAddress) {
  Handshake* kept = ledger_.kept(handshake);
  if (kept == nullptr)
    return;
  const Object* object = objects_.find(value);
  kept->accept = accept;
  kept->acceptSite = ledger_.site();
  kept->acceptReturn = returnAddress;
  kept->acceptedObject = object != nullptr ? object->id : ObjectId::None;
  kept->acceptedValue = value;
}

} // namespace elision
