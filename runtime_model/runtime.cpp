#include "elision/runtime_model/runtime.h"

#include <algorithm>
#include <limits>

namespace elision {

Runtime::Runtime(const RuntimeSetup& setup, Guest& guest)
    : platform_(setup.platform), acceptAddresses_(setup.acceptAddresses), guest_(guest),
      objects_(setup.heap), pool_(setup.platform, setup.poolPages),
      ledger_(setup.keep, setup.observer) {}

ObjectRef Runtime::allocate(Address cls, std::uint32_t size, Traits traits) {
  if (halt_ || !objects_.hasSpare(size) || !ledger_.isQuiet() || ledger_.keepsNextObject())
      [[unlikely]]
    return allocateInFull(cls, size, traits);
  return introduce(*objects_.allocate(size), cls, traits);
}

ObjectRef Runtime::allocateInFull(Address cls, std::uint32_t size, Traits traits) {
  if (halt_)
    return ObjectRef::Nil;
  Object* object = objects_.allocate(size);
  if (object == nullptr) {
    halt_ = Halt{Halt::Cause::HeapFull};
    return ObjectRef::Nil;
  }
  return introduce(*object, cls, traits);
}

void Runtime::adopt(ObjectRef value, Address cls, Traits traits) {
  introduce(objects_.adopt(addressOf(value)), cls, traits);
}

ObjectRef Runtime::introduce(Object& object, Address cls, Traits traits) {
  object.id = ObjectId{++ledger_.record().traffic.objects};
  object.cls = cls;
  object.birthSite = ledger_.site();
  object.retainCount = 1;
  object.life = Life::Live;
  object.traits = traits;
  ledger_.summarise(object);
  ledger_.emit(EventKind::Allocated, &object);
  return objectAt(object.address);
}

void Runtime::dispose(ObjectRef value) {
  Object* object = look(value, ProblemKind::OverRelease).object;
  if (object != nullptr && (!object->traits.invented || exiting_))
    free(*object);
}

void Runtime::free(Object& object) {
  object.retainCount = 0;
  objects_.free(object);
  ledger_.summarise(object);
  ledger_.emit(EventKind::Freed, &object);
}

Runtime::Subject Runtime::lookCloser(ObjectRef value, ProblemKind ifFreed) {
  using Kind = Subject::Kind;
  if (halt_)
    return {Kind::Bad};
  if (platform_.isNilOrTagged(value))
    return {Kind::NilOrTagged};
  if (const Object* freed = objects_.find(value)) {
    abort(ifFreed, freed);
    return {Kind::Bad};
  }
  switch (guest_.identify(value)) {
  case Stranger::Class:
    // Otherwise it is sent each message, and NSObject's class methods ignore them.
    return {platform_.has(since::classesUseRootCounting) && platform_.hasPackedIsa()
                ? Kind::Class
                : Kind::Constant};
  case Stranger::Constant: return {Kind::Constant};
  case Stranger::Adopted: return {Kind::Counted, objects_.find(value)};
  case Stranger::Invalid: break;
  }
  halt_ = Halt{Halt::Cause::NotAnObject, addressOf(value)};
  return {Kind::Bad};
}

void Runtime::abort(ProblemKind kind, const Object* object, Address token) {
  ledger_.report({.kind = kind, .token = token}, object);
  halt_ = Halt{Halt::Cause::Problem};
}

ObjectRef Runtime::retain(ObjectRef value) {
  Object* object = use(value);
  if (object != nullptr && object->traits.customCounting)
    return guest_.send(Message::Retain, value);
  if (object != nullptr)
    increment(*object);
  return value;
}

void Runtime::release(ObjectRef value) {
  Object* object = routine(value);
  if (object != nullptr && objects_.freesIntoSpare() && !ledger_.keeps(object->id)) [[likely]]
    decrement(*object);
  else
    releaseInFull(value);
}

void Runtime::releaseInFull(ObjectRef value) {
  Object* object = look(value, ProblemKind::OverRelease).object;
  if (object != nullptr && object->traits.customCounting) [[unlikely]]
    guest_.send(Message::Release, value);
  else if (object != nullptr)
    decrement(*object);
}

void Runtime::rootRetain(ObjectRef value) {
  if (Object* object = use(value))
    increment(*object);
}

void Runtime::rootRelease(ObjectRef value) {
  if (Object* object = look(value, ProblemKind::OverRelease).object)
    decrement(*object);
}

void Runtime::increment(Object& object) {
  if (object.retainCount == std::numeric_limits<std::uint32_t>::max()) {
    halt_ = Halt{Halt::Cause::CountOverflow};
    return;
  }
  ++object.retainCount;
  ++ledger_.record().traffic.retains;
  ledger_.emit(EventKind::Retained, &object);
}

void Runtime::decrement(Object& object) {
  // Only an object whose dealloc is running has no reference left.
  if (object.retainCount == 0) {
    abort(ProblemKind::OverRelease, &object);
    return;
  }
  ++ledger_.record().traffic.releases;
  if (!object.traits.invented || object.retainCount > 1) [[likely]]
    --object.retainCount;
  ledger_.emit(EventKind::Released, &object);
  if (object.retainCount > 0 || object.life != Life::Live)
    return;
  object.life = Life::Deallocating;
  if (object.traits.needsDealloc) [[unlikely]]
    guest_.send(Message::Dealloc, objectAt(object.address));
  else
    free(object);
}

Address Runtime::pushPool() {
  moveSlotToPool(Reason::PoolPushed);
  if (halt_)
    return Address::Null;
  if (pool_.entries().size() >= maxPoolEntries)
    halt_ = Halt{Halt::Cause::PoolFull};
  const Address token = pool_.push();
  ledger_.emit(EventKind::Pushed, nullptr);
  return token;
}

void Runtime::popPool(Address token) {
  if (token == Address::Null && platform_.design() == Design::ObjectSlot)
    return;
  while (releaseSlot(Reason::ReleasedByPop)) {
  }
  if (halt_)
    return;
  const std::optional<std::size_t> depth = pool_.depthOf(token);
  if (!depth) {
    abort(ProblemKind::BadPop, nullptr, token);
    return;
  }
  drainTo(*depth);
  if (halt_)
    return;
  pool_.finishPop();
  ledger_.emit(EventKind::Popped, nullptr);
}

void Runtime::drainTo(std::size_t depth) {
  // A dealloc method may autorelease more, into the pool or into the slot.
  do {
    while (pool_.entries().size() > depth && !halt_) {
      const PoolEntry entry = pool_.take();
      if (entry.isBoundary())
        continue;
      ledger_.emit(EventKind::Drained, objects_.find(entry.value));
      for (std::uint32_t turn = 0; turn < entry.count; ++turn)
        release(entry.value);
    }
  } while (releaseSlot(exiting_ ? Reason::LeftInSlot : Reason::ReleasedByPop));
}

const PoolPrint& Runtime::printPool() {
  // Any fixed address will do for the one thread.
  constexpr Address thread{0x3e0000};
  auto& prints = ledger_.record().poolPrints;
  prints.push_back({pool_.entries(),
                    pool_.print(thread, [&](Address cls) { return guest_.className(cls); }),
                    ledger_.site()});
  ledger_.emit(EventKind::Printed, nullptr);
  return prints.back();
}

void Runtime::recordEnd() {
  const Object* waiting = slot_.isFull() ? objects_.find(slot_.value) : nullptr;
  ledger_.record().slot = waiting != nullptr ? waiting->id : ObjectId::None;
  exiting_ = true;
}

void Runtime::exitThread() {
  if (halt_)
    return;
  ledger_.record().pool = pool_.entries();
  recordEnd();
  enter(Address::Null, Address::Null);
  ledger_.emit(EventKind::ThreadExit, nullptr);
  while (releaseSlot(Reason::LeftInSlot)) {
  }
  drainTo(0);
  // The world outside the program lets go of what it lent. Those objects run no code of their own.
  for (Object& object : objects_.all())
    if (object.traits.invented && object.life == Life::Live && object.retainCount == 1 && !halt_)
      free(object);
}

void Runtime::reportLeaks(const std::function<std::uint64_t(const Object&)>& explained) {
  if (halt_)
    return;
  std::vector<const Object*> leaked;
  for (const Object& object : objects_.all()) {
    const bool blameless = object.traits.invented || object.traits.mayOutlive;
    // An object whose dealloc never reached the root's keeps its memory without any reference.
    const std::uint64_t references = std::max<std::uint64_t>(object.retainCount, 1);
    if (object.life != Life::Freed && !blameless && references > explained(object))
      leaked.push_back(&object);
  }
  std::ranges::sort(leaked, {}, &Object::id);
  for (const Object* object : leaked)
    ledger_.report({.kind = ProblemKind::Leak, .site = object->birthSite}, object);
}

Record Runtime::finish() {
  if (!exiting_) {
    recordEnd();
    ledger_.record().pool = std::move(pool_).abandon();
  }
  if (slot_.isFull())
    ledger_.settle(slot_.handshake, Outcome::Unclaimed, Reason::LeftInSlot);
  if (unowned_.isFull())
    ledger_.settle(unowned_.handshake, Outcome::Unclaimed, Reason::NotTaken);
  for (const Request& request : forwarded_)
    ledger_.settle(request.handshake, Outcome::Skipped, Reason::CustomAutorelease);
  // A run that stops inside a method which an offer has called leaves that offer open.
  Record& record = ledger_.record();
  std::uint64_t settled = 0;
  for (const std::uint64_t count : record.totals.byOutcome)
    settled += count;
  record.totals[Outcome::Unclaimed] += record.traffic.handshakes - settled;
  for (const Object& object : objects_.all())
    ledger_.summarise(object);
  return std::move(record);
}

} // namespace elision
