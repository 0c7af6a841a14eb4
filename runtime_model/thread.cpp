// What each thread has to itself: its pools, from push to pop, and its exit.
#include "elision/runtime_model/internal/profiler.h"
#include "elision/runtime_model/runtime.h"

#include <algorithm>
#include <utility>

namespace elision {

Address Runtime::pushPool() {
  moveSlotToPool(Reason::PoolPushed);
  if (halt_)
    return Address::Null;
  // The flag design has no object there to move, and so loses its bit.
  if (platform_.has(since::pushEmptiesSlot))
    drop(thread_.slot, Reason::Overwritten);
  Pool& pool = thread_.pool;
  const std::size_t before = pool.entries().size();
  const Address token = pool.push();
  // A push at no instruction of the program goes by the thread's own address.
  const CodeAddress pusher =
      ledger_.site() != CodeAddress::Null ? ledger_.site() : CodeAddress(thread_.identity);
  thread_.pushes.push(*pool.depthOf(token), pusher, guest_.stackPointer());
  poolHasGrown(before, Profiler::boundaries);
  ledger_.emit(EventKind::Pushed, nullptr);
  return token;
}

void Runtime::enterPool(const Offering& offering) {
  Pool& pool = thread_.pool;
  Counters& counters = ledger_.record().counters;
  ++counters.poolAdditions;
  counters.missedPool |= !platform_.has(since::poolMadeOnDemand) && !pool.isInPlace();

  const Object* object = objects_.find(offering.value);
  const Address cls = object != nullptr ? object->cls : guest_.classOf(offering.value);
  const StackId stack = offering.stack ? *offering.stack : stackOf(offering.handshake, true);
  const std::span<const Pushes::Push> pushes = thread_.pushes.all();
  const std::uint32_t share =
      profiler_->countPooled(stack, cls, pushes.empty() ? CodeAddress::Null : pushes.back().site);
  if (lacksPool())
    ++missingPoolFor(stack, offering.value).pooled;
  const std::size_t before = pool.entries().size();
  pool.add({offering.value, object != nullptr ? object->id : ObjectId::None, cls, 1, share});
  poolHasGrown(before, share);
  ledger_.settle(offering.handshake, Outcome::Pooled, offering.reason);
  ledger_.emit(EventKind::Pooled, object, offering.handshake);
}

/// An entry may have coalesced, or have brought a boundary with it.
void Runtime::poolHasGrown(std::size_t before, std::uint32_t share) {
  const std::size_t after = thread_.pool.entries().size();
  for (std::size_t size = before + 1; size <= after; ++size)
    profiler_->addEntry(size == after ? share : Profiler::boundaries);
  notePeakIfPooled();
  if (profiler_->level().poolEntries > room_)
    halt_ = Halt{Halt::Cause::PoolFull};
}

void Runtime::popPool(Address token) {
  if (token == Address::Null && platform_.design() == Design::ObjectSlot)
    return;
  if (ledger_.site() == Address::Null && !thread_.exiting)
    ledger_.record().counters.poppedOutside = true;
  noteLettingGo();
  while (releaseSlot(Reason::ReleasedByPop)) {
  }
  if (halt_)
    return;
  const std::optional<std::size_t> depth = thread_.pool.depthOf(token);
  if (!depth) {
    abort(ProblemKind::BadPop, nullptr, token);
    return;
  }
  noteSkippedPools(*depth + 1, SkippedPool::End::OuterPop);
  drainTo(*depth);
  if (halt_)
    return;
  thread_.pool.finishPop();
  thread_.pushes.popFrom(*depth);
  ledger_.emit(EventKind::Popped, nullptr);
}

void Runtime::drainPools() {
  noteSlotWithoutPool();
  while (releaseSlot(Reason::LeftInSlot)) {
  }
  noteSkippedPools(0, SkippedPool::End::ThreadExit);
  drainTo(0);
  thread_.pushes.popFrom(0);
  ledger_.emit(EventKind::Popped, nullptr);
}

void Runtime::drainTo(std::size_t depth) {
  drainSpared(depth);
  // A dealloc method may autorelease more, into the pool or into the slot.
  do {
    while (thread_.pool.entries().size() > depth && !halt_) {
      const PoolEntry entry = thread_.pool.take();
      profiler_->removeEntry(entry.share);
      if (entry.isBoundary())
        continue;
      ledger_.emit(EventKind::Drained, objects_.find(entry.value));
      for (std::uint32_t turn = 0; turn < entry.count; ++turn)
        release(entry.value);
    }
  } while (releaseSlot(thread_.exiting ? Reason::LeftInSlot : Reason::ReleasedByPop));
}

const PoolPrint& Runtime::printPool() {
  const auto className = [&](Address cls) { return guest_.className(cls); };
  auto& prints = ledger_.record().poolPrints;
  prints.push_back({thread_.pool.entries(), thread_.pool.print(thread_.identity, className),
                    ledger_.site(), thread_.id});
  ledger_.emit(EventKind::Printed, nullptr);
  return prints.back();
}

void Runtime::setSdk(Sdk sdk) {
  thread_.pool.setSdk(sdk);
}

ThreadId Runtime::addThread(Address identity) {
  const ThreadId id{++ledger_.record().threads};
  otherThreads_.emplace(id, Thread{id, identity, thread_.pool.forAnotherThread()});
  return id;
}

void Runtime::switchThread(ThreadId id) {
  if (id == thread_.id)
    return;
  Thread left = std::exchange(thread_, std::move(otherThreads_.at(id)));
  otherThreads_.erase(id);
  const bool isGone = left.id != ThreadId::Main && left.hasExited;
  if (!isGone)
    otherThreads_.emplace(left.id, std::move(left));
  ledger_.switchThread(id, isGone);
}

void Runtime::exitThread() {
  noteLettingGo();
  if (halt_)
    return;
  const bool isMain = thread_.id == ThreadId::Main;
  if (isMain) {
    ledger_.record().pool = thread_.pool.entries();
    recordEnd();
  }
  noteSlotWithoutPool();
  noteSkippedPools(0, SkippedPool::End::ThreadExit);
  thread_.pushes.popFrom(0);
  thread_.exiting = true;
  enter(CodeAddress::Null, CodeAddress::Null);
  ledger_.emit(EventKind::ThreadExit, nullptr);
  while (releaseSlot(Reason::LeftInSlot)) {
  }
  drainTo(0);
  if (halt_)
    return;
  if (!isMain) {
    closeThread();
    return;
  }
  // The world outside the program lets go of what it lent. Those objects run no code of their own.
  for (Object& object : objects_.all())
    if (object.traits.invented && object.life == Life::Live && object.retainCount == 1)
      free(object);
}

void Runtime::recordEnd() {
  const Object* waiting = thread_.slot.isFull() ? objects_.find(thread_.slot.value) : nullptr;
  ledger_.record().slot = waiting != nullptr ? waiting->id : ObjectId::None;
  ending_ = true;
}

/// Settles the handshakes that this thread leaves open, and gives back its pages.
void Runtime::closeThread() {
  if (!thread_.exiting)
    ledger_.record().liveThreads.push_back(thread_.id);
  noteSlotWithoutPool();
  if (const Slot slot = std::exchange(thread_.slot, {}); slot.isFull())
    ledger_.settle(slot.handshake, Outcome::Unclaimed, Reason::LeftInSlot);
  if (const Slot unowned = std::exchange(thread_.unowned, {}); unowned.isFull())
    ledger_.settle(unowned.handshake, Outcome::Unclaimed, Reason::NotTaken);
  for (const Offering& offering : std::exchange(thread_.forwarded, {}))
    ledger_.settle(offering.handshake, Outcome::Skipped, Reason::CustomAutorelease);
  ledger_.closeThread();
  thread_.pool.freePages();
  thread_.hasExited = true;
}

bool Runtime::forgetHandshakes() {
  if (!ledger_.forgetHandshakes())
    return false;
  profiler_->forgetPooled();
  missingPools_.clear();
  return true;
}

Record Runtime::finish() {
  noteLettingGo();
  Record& record = ledger_.record();
  switchThread(ThreadId::Main);
  while (!otherThreads_.empty()) {
    switchThread(otherThreads_.begin()->first);
    noteSkippedPools(0, SkippedPool::End::Nothing);
    closeThread();
    switchThread(ThreadId::Main);
  }
  if (!ending_) {
    recordEnd();
    noteSkippedPools(0, SkippedPool::End::Nothing);
    record.pool = std::move(thread_.pool).abandon();
  }
  closeThread();
  for (const Object& object : objects_.all())
    ledger_.summarise(object);
  std::ranges::sort(record.liveThreads);
  for (const auto& [key, tally] : skippedPools_)
    record.skippedPools.push_back(tally);
  for (const auto& [key, tally] : missingPools_)
    record.missingPools.push_back(tally);
  record.tallies = ledger_.takeTallies();
  record.profile = profiler_->finish();
  return std::move(record);
}

} // namespace elision
