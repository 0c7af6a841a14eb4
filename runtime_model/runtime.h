// Apple's runtime for one thread: reference counts, the pool, and the handshake between them.
//
// runtime.cpp counts references and runs the pool. handshake.cpp holds the three designs.
//
// A program's mistake is a result. It is written down, `halt()` says whether it ends the run, and
// from then on every call here does nothing.
#pragma once

#include "elision/runtime_model/guest.h"
#include "elision/runtime_model/ledger.h"
#include "elision/runtime_model/pool.h"

namespace elision {

struct RuntimeSetup {
  Platform platform;
  /// Where objects go, and where the pool's pages seem to be.
  AddressRange heap;
  Address poolPages{};
  AcceptAddresses acceptAddresses;
  std::size_t keep = 1000;
  Observer* observer = nullptr;
};

struct Halt {
  enum class Cause : std::uint8_t {
    Problem,          ///< The last of the record's problems.
    UnreadableCaller, ///< A caller check read `address`.
    NotAnObject,      ///< `address` was passed as an object.
    HeapFull,
    PoolFull,
    CountOverflow,
  };
  Cause cause{};
  Address address{};
};

/// What is left to do when an offer returns.
enum class Sequel : std::uint8_t {
  Return,
  /// Send `autorelease` to the object as a tail call, so that the method sees the same return
  /// address as the offer did.
  SendAutorelease,
};

/// What waits between an offer and its accept.
struct Slot {
  HandshakeId handshake = HandshakeId::None;
  /// The flag design stores only that there is one. The model remembers which, to explain.
  ObjectRef value{};
  /// The return-address design.
  Address returnAddress{};
  bool fromRoot = false;

  bool isFull() const { return handshake != HandshakeId::None; }
};

/// Each of the four calls of a plain handshake first asks whether it has the routine case of a long
/// run. The compiler makes that case one piece that calls nothing. Every other case goes on to the
/// function's `InFull` twin, which would give the same result for the routine one.
#define ELISION_HOT [[gnu::flatten]]
#define ELISION_IN_FULL [[gnu::noinline, gnu::flatten]]
#define ELISION_RARE [[gnu::noinline, gnu::cold]]

class Runtime {
public:
  static constexpr std::size_t maxPoolEntries = std::size_t{1} << 24;

  Runtime(const RuntimeSetup& setup, Guest& guest);

  /// Names the program's instruction and the function that it called, for what follows.
  void enter(Address site, Address function) { ledger_.enter(site, function); }

  /// An object with one reference. Nil if the heap is full.
  ELISION_HOT ObjectRef allocate(Address cls, std::uint32_t size, Traits traits);
  /// Starts to count an object outside the heap.
  void adopt(ObjectRef value, Address cls, Traits traits);
  /// Frees an object, as the last step of dealloc.
  void dispose(ObjectRef value);
  /// Checks an object that is about to be used. Null unless it is counted and not freed.
  Object* use(ObjectRef value) { return look(value, ProblemKind::UseAfterFree).object; }

  /// `objc_retain` and `objc_release`, which respect overrides.
  ELISION_HOT ObjectRef retain(ObjectRef value);
  ELISION_HOT void release(ObjectRef value);
  /// What NSObject's methods do.
  void rootRetain(ObjectRef value);
  void rootRelease(ObjectRef value);

  /// Every offer returns its argument.
  [[nodiscard]] ELISION_HOT Sequel offer(Offer offer, ObjectRef value, Address returnAddress);
  ELISION_HOT ObjectRef accept(Accept accept, ObjectRef value, Address returnAddress);
  /// The older designs use an accept's return address only for the record, and only if this holds.
  bool mayWriteDownAccept() const {
    return ledger_.keepsNewestHandshake() || ledger_.keeps(slot_.handshake) || unowned_.isFull();
  }

  Address pushPool();
  void popPool(Address token);
  const PoolPrint& printPool();

  /// Writes down the pool and the slot, and drains them.
  void exitThread();
  /// Reports each live object with more references than `explained` accounts for.
  void reportLeaks(const std::function<std::uint64_t(const Object&)>& explained);
  /// Settles whatever is still open. The runtime is of no use afterwards.
  Record finish();

  const std::optional<Halt>& halt() const { return halt_; }
  const Platform& platform() const { return platform_; }
  const Pool& pool() const { return pool_; }
  const Slot& slot() const { return slot_; }
  ObjectTable& objects() { return objects_; }
  Ledger& ledger() { return ledger_; }

private:
  /// What a value turns out to be.
  struct Subject {
    enum class Kind : std::uint8_t { Counted, NilOrTagged, Class, Constant, Bad };
    Kind kind;
    Object* object = nullptr;

    bool countsForItself() const {
      return kind == Kind::Constant || (object != nullptr && object->traits.customCounting);
    }
  };

  /// A handshake on its way to the pool, perhaps through an object's own `autorelease` method.
  struct Request {
    HandshakeId handshake;
    ObjectRef value;
    /// Why it will have been pooled.
    Reason reason;
    /// The return address that a caller check has refused, if one has.
    Address refusedReturn;
  };

  /// The object, if it is live, the runtime alone counts it, and nobody watches. Otherwise null.
  Object* routine(ObjectRef value) {
    Object* object = objects_.findInHeap(value);
    const bool isRoutine = object != nullptr && object->life == Life::Live &&
                           !object->traits.customCounting && ledger_.isQuiet() && !halt_;
    return isRoutine ? object : nullptr;
  }
  ELISION_IN_FULL ObjectRef allocateInFull(Address cls, std::uint32_t size, Traits traits);
  ELISION_IN_FULL void releaseInFull(ObjectRef value);
  ELISION_IN_FULL Sequel offerInFull(Offer offer, ObjectRef value, Address returnAddress);
  ELISION_IN_FULL ObjectRef acceptInFull(Accept accept, ObjectRef value, Address returnAddress);

  Subject look(ObjectRef value, ProblemKind ifFreed) {
    Object* object = objects_.find(value);
    if (object != nullptr && object->life != Life::Freed && !halt_) [[likely]]
      return {Subject::Kind::Counted, object};
    return lookCloser(value, ifFreed);
  }
  ELISION_RARE Subject lookCloser(ObjectRef value, ProblemKind ifFreed);
  ObjectRef introduce(Object& object, Address cls, Traits traits);
  void increment(Object& object);
  void decrement(Object& object);
  void free(Object& object);
  /// For the steps inside a handshake, which are of interest only where it is kept or watched.
  void narrate(EventKind kind, ObjectRef value, HandshakeId handshake) {
    if (ledger_.narrates(handshake)) [[unlikely]]
      ledger_.emit(kind, objects_.find(value), handshake);
  }
  void drainTo(std::size_t depth);
  ELISION_RARE void abort(ProblemKind kind, const Object* object, Address token = Address::Null);
  void recordEnd();

  ELISION_RARE Sequel offerPlainly(Offer offer, ObjectRef value, Subject subject,
                                   Address returnAddress);
  Sequel offerByMarker(Offer offer, ObjectRef value, Subject subject, Address returnAddress);
  Sequel offerByAddress(Offer offer, ObjectRef value, Subject subject, Address returnAddress);
  ELISION_RARE Sequel autorelease(const Request& request);
  ELISION_RARE void rootAutorelease(const Request& request, Address returnAddress);
  void enterPool(const Request& request);
  ELISION_RARE void skip(HandshakeId handshake, ObjectRef value, Reason reason);
  CheckResult readCaller(HandshakeId handshake, ObjectRef value, Address returnAddress);
  void noteCheck(HandshakeId handshake, const CallerCheck& check);
  void store(HandshakeId handshake, ObjectRef value, Address returnAddress, bool fromRoot);
  void drop(Slot& slot, Reason reason) {
    if (slot.isFull()) [[unlikely]]
      dropFull(slot, reason);
  }
  ELISION_RARE void dropFull(Slot& slot, Reason reason);
  /// In the return-address design, what waits in the slot counts as autoreleased. The older designs
  /// never look at their slot except to accept.
  bool slotIsAutoreleased() const {
    return slot_.isFull() && platform_.design() == Design::ReturnAddress && !halt_;
  }
  void moveSlotToPool(Reason reason) {
    if (slotIsAutoreleased()) [[unlikely]]
      moveFullSlotToPool(reason);
  }
  ELISION_RARE void moveFullSlotToPool(Reason reason);
  bool releaseSlot(Reason reason);
  ELISION_RARE std::optional<Request> resume(ObjectRef value);

  bool acceptObject(Accept accept, ObjectRef value, Address returnAddress);
  bool acceptFlag(Accept accept, ObjectRef value, Address returnAddress);
  bool acceptAddress(Accept accept, ObjectRef value, Address returnAddress);
  ELISION_RARE bool acceptFromAfar(Accept accept, ObjectRef value, Address returnAddress);
  void refuse(Accept accept, ObjectRef value, Address returnAddress);
  ELISION_RARE void reportMismatch(HandshakeId handshake, const Object* offered, ObjectRef value);
  void take(Slot& slot, Reason reason, Accept accept, ObjectRef value, Address returnAddress);
  ELISION_RARE void miss(Accept accept, ObjectRef value, Address returnAddress);
  void noteAccept(HandshakeId handshake, Accept accept, ObjectRef value, Address returnAddress);

  Platform platform_;
  AcceptAddresses acceptAddresses_;
  Guest& guest_;
  ObjectTable objects_;
  Pool pool_;
  Ledger ledger_;
  std::optional<Halt> halt_;
  bool exiting_ = false;

  Slot slot_;
  /// The flag design's offer at +0 stores nothing. The model remembers it, to explain.
  Slot unowned_;
  /// While the slot's object moves to the pool, nothing else may enter the slot.
  bool blocked_ = false;
  std::vector<Request> forwarded_;
};

} // namespace elision
