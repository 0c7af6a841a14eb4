// Keeps the record while the runtime works, in bounded memory and without allocating once the first
// few handshakes and objects are written down.
#pragma once

#include "elision/runtime_model/object_table.h"
#include "elision/runtime_model/prefetch.h"
#include "elision/runtime_model/record.h"

namespace elision {

class Ledger {
public:
  /// `keep` bounds the handshakes and objects that are written down in full.
  Ledger(std::size_t keep, Observer* observer);

  /// Names the instruction and the function that answer for what follows.
  void enter(Address site, Address function) {
    site_ = site;
    function_ = function;
  }
  Address site() const { return site_; }
  Address function() const { return function_; }

  void emit(EventKind kind, const Object* object, HandshakeId handshake = HandshakeId::None) {
    Event& event = recent_[eventCount_++ % remembered];
    prefetchBeyond(&event);
    event.kind = kind;
    event.retainCount = object != nullptr ? object->retainCount : 0;
    event.object = object != nullptr ? object->id : ObjectId::None;
    event.handshake = handshake;
    event.site = site_;
    if (!quiet_) [[unlikely]]
      publish(event);
  }
  /// Nobody observes, and the start of the run is on record, so an event needs only to be stored.
  bool isQuiet() const { return quiet_; }

  HandshakeId open(Offer offer, ObjectRef value, const Object* object, Address returnAddress) {
    const HandshakeId id{++record_.traffic.handshakes};
    if (narrates(id)) [[unlikely]]
      writeDown(id, offer, value, object, returnAddress);
    return id;
  }

  /// Whether each step of a handshake is an event, or only its end.
  bool narrates(HandshakeId id) const { return static_cast<std::uint64_t>(id) <= narrated_; }

  bool narratesNext() const { return narrates(HandshakeId{record_.traffic.handshakes + 1}); }

  /// Every handshake is settled exactly once.
  void settle(HandshakeId id, Outcome outcome, Reason reason) {
    ++record_.totals[outcome];
    if (Handshake* handshake = kept(id)) {
      handshake->outcome = outcome;
      handshake->reason = reason;
      handshake->settledSite = site_;
    }
  }

  /// Whether it is written down in full, and not only counted.
  bool keeps(HandshakeId id) const { return static_cast<std::uint64_t>(id) - 1 < keep_; }
  bool keepsNewestHandshake() const { return record_.traffic.handshakes <= keep_; }
  /// Null for any other.
  Handshake* kept(HandshakeId id) {
    return keeps(id) ? &record_.handshakes[static_cast<std::uint64_t>(id) - 1] : nullptr;
  }
  /// The latest handshake of `value` among the last few, if it was pooled and has met no accept.
  HandshakeId recentlyPooled(ObjectRef value) const;

  bool keeps(ObjectId id) const { return number(id) <= keep_; }
  bool keepsNextObject() const { return keeps(ObjectId{record_.traffic.objects + 1}); }
  /// Brings the summary of an object up to date.
  void summarise(const Object& object) {
    if (keeps(object.id)) [[unlikely]]
      writeDown(object);
  }

  /// Adds the site, the function and the object's history, unless the problem names its own site.
  void report(Problem problem, const Object* object);

  Record& record() { return record_; }

private:
  /// A history draws on this many events from the start of the run and as many from its end.
  static constexpr std::size_t remembered = 4096;
  static constexpr std::size_t keptProblems = 1000;

  [[gnu::noinline]] void publish(const Event& event);
  [[gnu::noinline]] void writeDown(HandshakeId id, Offer offer, ObjectRef value,
                                   const Object* object, Address returnAddress);
  [[gnu::noinline]] void writeDown(const Object& object);
  std::vector<Event> history(ObjectId object) const;

  Record record_;
  std::size_t keep_;
  std::uint64_t narrated_;
  Observer* observer_;
  bool quiet_ = false;
  Address site_{};
  Address function_{};
  std::vector<Event> earliest_;
  std::vector<Event> recent_;
  std::uint64_t eventCount_ = 0;
};

} // namespace elision
