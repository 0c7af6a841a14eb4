// Expectations follow prepareOptimizedReturn and acceptOptimizedReturn in objc4, and their
// forerunners fastAutoreleaseForReturn and fastRetainFromReturn.
#include "elision/tests/runtime_model/model_fixture.h"

namespace elision::test {
namespace {

constexpr Address marked = Model::marked;
constexpr Address unmarked = Model::unmarked;
constexpr ObjectRef taggedValue{0x8000000000000123};

TEST_CASE("an intact handshake leaves the caller one reference and the pool nothing") {
  Model model(GENERATE("ios8", "ios9", "ios16"));
  const ObjectRef object = model.make();
  model.offer(object, marked);
  model.runtime.accept(Accept::Retain, object, marked + 8);
  CHECK(model.count(object) == 1);
  CHECK(model.pool().empty());
  const bool readsCode = model.runtime.platform().design() != Design::ReturnAddress;
  const Record record = model.runtime.finish();
  CHECK(record.totals[Outcome::Elided] == 1);
  CHECK(record.counters.codeReads == (readsCode ? 1 : 0));
}

TEST_CASE("an offer at +0 retains at once, except in the flag design") {
  const auto [release, countInSlot] =
      GENERATE(table<const char*, unsigned>({{"ios8", 2}, {"ios9", 1}, {"ios16", 2}}));
  Model model(release);
  const ObjectRef object = model.make();
  model.offer(object, marked, Offer::RetainAutoreleaseReturnValue);
  CHECK(model.count(object) == countInSlot);
  model.runtime.accept(Accept::Retain, object, marked + 8);
  CHECK(model.count(object) == 2);
  CHECK(model.runtime.finish().totals[Outcome::Elided] == 1);
}

TEST_CASE("an offer at +0 that goes to the pool retains for it") {
  Model model(GENERATE("ios8", "ios9"));
  const ObjectRef object = model.make();
  model.offer(object, unmarked,
              GENERATE(Offer::RetainAutoreleaseReturnValue, Offer::RetainAutorelease));
  CHECK(model.count(object) == 2);
  CHECK(model.pool().size() == 2);
}

TEST_CASE("an unsafe claim releases what it takes, and retains nothing") {
  Model model(GENERATE("ios9", "ios16"));
  const ObjectRef object = model.runtime.retain(model.make());
  model.runtime.accept(Accept::UnsafeClaim, object, marked + 8);
  CHECK(model.count(object) == 2);
  model.offer(object, marked);
  model.runtime.accept(Accept::UnsafeClaim, object, marked + 8);
  CHECK(model.count(object) == 1);
}

TEST_CASE("handshakes that are no longer kept are decided and counted alike") {
  Model model("ios15");
  for (int turn = 0; turn < 3000; ++turn) {
    const ObjectRef object = model.make();
    model.offer(object, turn % 3 == 0 ? unmarked : marked);
    model.runtime.release(model.runtime.accept(Accept::Retain, object, marked + 8));
  }
  const Record record = model.runtime.finish();
  CHECK(record.totals[Outcome::Elided] == 2000);
  CHECK(record.totals[Outcome::Pooled] == 1000);
  CHECK(record.counters.codeReads == 3000);
}

TEST_CASE("a pop releases a coalesced entry once for each autorelease") {
  Model model("ios15");
  const ObjectRef object = model.make();
  const Address token = model.runtime.pushPool();
  for (int turn = 0; turn < 3; ++turn)
    model.offer(object, unmarked, Offer::RetainAutorelease);
  CHECK(model.pool().size() == 2);
  model.runtime.popPool(token);
  CHECK(model.count(object) == 1);
}

TEST_CASE("a pop releases the slot's object before the entries") {
  Model model("ios16");
  const Address token = model.runtime.pushPool();
  const ObjectRef object = model.make();
  model.offer(object, unmarked);
  model.offer(object, unmarked);
  // One reference is owed twice, so whichever release comes second is the one too many.
  model.runtime.popPool(token);
  const Record record = model.runtime.finish();
  CHECK(record.handshakes.at(1).reason == Reason::ReleasedByPop);
  const std::vector<Event>& history = record.problems.at(0).history;
  CHECK(history.back().kind == EventKind::Drained);
}

TEST_CASE("only the object-slot design notices an accept of another object") {
  const auto [release, mismatched] =
      GENERATE(table<const char*, unsigned>({{"ios8", 0}, {"ios9", 1}, {"ios16", 1}}));
  Model model(release);
  const ObjectRef offered = model.make();
  const ObjectRef other = model.make();
  model.offer(offered, marked);
  model.runtime.accept(Accept::Retain, other, marked + 8);
  CHECK(model.count(other) == 2 - mismatched);
  const Record record = model.runtime.finish();
  CHECK(record.totals[Outcome::Mismatched] == mismatched);
  CHECK(record.problems.size() == mismatched);
}

TEST_CASE("the flag design's offer at +0 leaves a set bit as it is") {
  Model model("ios15");
  const ObjectRef first = model.make();
  const ObjectRef second = model.make();
  model.offer(first, marked);
  model.offer(second, marked, Offer::RetainAutoreleaseReturnValue);
  model.runtime.accept(Accept::Retain, second, marked + 8);
  CHECK(model.count(second) == 1);
  CHECK(model.runtime.finish().handshakes.at(0).outcome == Outcome::Mismatched);
}

TEST_CASE("the return-address design wants 8 bytes, 4 for a claim, or else the marker") {
  const auto [accept, at, distance, reason] = GENERATE(table<Accept, Address, unsigned, Reason>({
      {Accept::Retain, unmarked, 8, Reason::ReturnAddress},
      {Accept::Retain, unmarked, 4, Reason::WrongDistance},
      {Accept::Retain, unmarked, 12, Reason::WrongDistance},
      {Accept::Retain, marked, 12, Reason::MarkerFallback},
      {Accept::UnsafeClaim, marked, 400, Reason::MarkerFallback},
      {Accept::Claim, unmarked, 4, Reason::ReturnAddress},
      {Accept::Claim, marked, 8, Reason::WrongDistance},
  }));
  Model model("ios16");
  const ObjectRef object = model.make();
  model.offer(object, at);
  model.runtime.accept(accept, object, at + distance);
  CHECK(model.pool().size() == (reason == Reason::WrongDistance ? 1 : 0));
  CHECK(model.runtime.finish().handshakes.at(0).reason == reason);
}

TEST_CASE("an object in the return-address slot counts as autoreleased") {
  Model model("ios16");
  const Address token = model.runtime.pushPool();
  const ObjectRef object = model.make();
  model.offer(object, unmarked);
  REQUIRE(model.pool().empty());
  Reason expected = Reason::Displaced;
  SECTION("another offer moves it to the pool") {
    model.offer(model.make(), unmarked);
  }
  SECTION("so does an offer of nil") {
    model.offer(ObjectRef::Nil, unmarked);
  }
  SECTION("but not objc_autorelease of nil") {
    model.offer(ObjectRef::Nil, unmarked, Offer::Autorelease);
    expected = Reason::LeftInSlot;
  }
  SECTION("a push moves it below the new boundary") {
    model.runtime.pushPool();
    CHECK(model.pool().at(1).value == object);
    expected = Reason::PoolPushed;
  }
  SECTION("a pop releases it") {
    model.runtime.popPool(token);
    CHECK(model.count(object) == 0);
    expected = Reason::ReleasedByPop;
  }
  SECTION("thread exit releases it") {
    model.runtime.exitThread();
    CHECK(model.count(object) == 0);
    expected = Reason::LeftInSlot;
  }
  CHECK(model.runtime.finish().handshakes.at(0).reason == expected);
}

TEST_CASE("the older designs leak an object that is stored and never accepted") {
  Model model(GENERATE("ios8", "ios15"));
  model.offer(model.make(), marked);
  model.runtime.exitThread();
  model.runtime.reportLeaks([](const Object&) { return 0; });
  const Record record = model.runtime.finish();
  CHECK(record.totals[Outcome::Unclaimed] == 1);
  CHECK(record.problems.at(0).kind == ProblemKind::Leak);
}

TEST_CASE("tagged pointers take part in the first two designs and never enter the pool") {
  const auto [release, outcome] = GENERATE(table<const char*, Outcome>(
      {{"ios8", Outcome::Elided}, {"ios15", Outcome::Elided}, {"ios16", Outcome::Skipped}}));
  Model model(release);
  model.offer(taggedValue, marked);
  model.runtime.accept(Accept::Retain, taggedValue, marked + 8);
  model.offer(taggedValue, unmarked);
  CHECK(model.pool().empty());
  const Record record = model.runtime.finish();
  CHECK(record.handshakes.at(0).outcome == outcome);
  CHECK(record.handshakes.at(1).reason == Reason::TaggedPointer);
}

TEST_CASE("every autorelease is an offer") {
  Model model(GENERATE("ios8", "ios15", "ios16"));
  const ObjectRef object = model.make();
  model.offer(object, marked,
              GENERATE(Offer::Autorelease, Offer::RootAutorelease, Offer::AutoreleaseMessage));
  model.runtime.accept(Accept::Retain, object, marked + 8);
  CHECK(model.count(object) == 1);
  CHECK(model.pool().empty());
}

// libclosure gives global and stack blocks a retain and a release that do nothing, but no
// autorelease.
TEST_CASE("an object that ignores retain and release is pooled if it has the root's autorelease") {
  struct ForeignPointers final : ByteGuest {
    using ByteGuest::ByteGuest;
    PointerKind kind{};
    PointerKind identify(ObjectRef) override { return kind; }
  } guest(Bytes(8));
  guest.kind = GENERATE(PointerKind::Immortal, PointerKind::Constant);
  Runtime runtime({platformOf(Target::Arm64, GENERATE("ios8", "ios15", "ios16"))}, guest);
  const Offer offer = GENERATE(Offer::Autorelease, Offer::RetainAutoreleaseReturnValue);
  REQUIRE(runtime.offer(offer, ObjectRef{0x7000}, unmarked) == Continuation::Return);
  runtime.pushPool();
  CHECK(runtime.finish().handshakes.at(0).outcome ==
        (guest.kind == PointerKind::Immortal ? Outcome::Pooled : Outcome::Skipped));
}

TEST_CASE("from objc4-866 an offer initialises a class even if it is elided") {
  struct Sleeper final : ByteGuest {
    bool isAwake = false;
    PointerKind identify(ObjectRef) override { return PointerKind::Class; }
    void initialiseIfClass(ObjectRef) override { isAwake = true; }
  } guest;
  guest.bytes = {0xfd, 0x03, 0x1d, 0xaa};
  const auto [release, wakes] =
      GENERATE(table<const char*, bool>({{"ios15", false}, {"ios16", true}, {"ios17", true}}));
  Runtime runtime({platformOf(Target::Arm64, release)}, guest);
  REQUIRE(runtime.offer(Offer::AutoreleaseReturnValue, ObjectRef{0x7000}, marked) ==
          Continuation::Return);
  CHECK(guest.isAwake == wakes);
  runtime.retain(ObjectRef{0x7000});
  CHECK(guest.isAwake);
}

// prepareOptimizedReturn in objc-object.h, at the tags 928.3 and 940.4.
TEST_CASE("what +initialize leaves in the slot is lost, until objc4-940 pools it") {
  struct Waker final : ByteGuest {
    std::function<void()> initialise;
    PointerKind identify(ObjectRef) override { return PointerKind::Class; }
    void initialiseIfClass(ObjectRef) override {
      std::exchange(initialise, [] {})();
    }
  } guest;
  const auto [release, outcome] = GENERATE(
      table<const char*, Outcome>({{"ios18", Outcome::Unclaimed}, {"ios26", Outcome::Pooled}}));
  Runtime runtime({platformOf(Target::Arm64, release), {Address{0x1000000}, 4096}}, guest);
  const auto offer = [&](ObjectRef value) {
    REQUIRE(runtime.offer(Offer::RootAutorelease, value, unmarked) == Continuation::Return);
  };
  guest.initialise = [&] { offer(runtime.allocate(Address{0x100}, 16, {})); };
  offer(ObjectRef{0x7000});
  CHECK(runtime.pool().entries().size() == (outcome == Outcome::Pooled ? 1 : 0));
  CHECK(runtime.finish().handshakes.at(1).outcome == outcome);
}

// AutoreleasePoolPage::push in NSObject.mm, at the tags 841.13 and 866.9.
TEST_CASE("from objc4-866 the push of a pool clears the flag") {
  const auto [release, references] =
      GENERATE(table<const char*, unsigned>({{"ios15", 1}, {"ios16", 2}}));
  Model model(release, Target::Arm);
  model.guest.bytes = {0x07, 0x70, 0xa0, 0xe1};
  const ObjectRef object = model.make();
  model.offer(object, marked);
  model.runtime.pushPool();
  model.runtime.accept(Accept::Retain, object, marked + 12);
  CHECK(model.count(object) == references);
}

TEST_CASE("an offer that the run stops in is interrupted") {
  Model model("ios8");
  const ObjectRef object = model.make();
  model.runtime.objects().find(object)->retainCount = ~std::uint32_t{0};
  model.offer(object, marked, Offer::RetainAutoreleaseReturnValue);
  CHECK(model.runtime.finish().handshakes.at(0).reason == Reason::Interrupted);
}

TEST_CASE("an object is found by any of its bytes, but is an object only at its first") {
  Model model("ios16");
  ObjectTable& objects = model.runtime.objects();
  const Address start = addressOf(model.runtime.allocate(Address{0x100}, 40, {}));
  CHECK(objects.containing(start + 47) == objects.find(objectAt(start)));
  CHECK(objects.containing(start + 48) == nullptr);
  CHECK(objects.containing(start - 1) == nullptr);
  CHECK(objects.find(objectAt(start + 16)) == nullptr);
}

TEST_CASE("a freed object is recognised until the quarantine is full") {
  Model model("ios16");
  const ObjectRef freed = model.make();
  model.runtime.release(freed);
  for (std::size_t turn = 1; turn < ObjectTable::quarantineSize; ++turn)
    model.runtime.release(model.make());
  SECTION("a retain is a use after free") {
    model.runtime.retain(freed);
    const Problem problem = model.runtime.finish().problems.at(0);
    CHECK(problem.kind == ProblemKind::UseAfterFree);
    CHECK(problem.history.size() == 3);
  }
  SECTION("a release is an over-release") {
    model.runtime.release(freed);
    CHECK(model.runtime.finish().problems.at(0).kind == ProblemKind::OverRelease);
  }
  SECTION("then its address is used again") {
    model.runtime.release(model.make());
    CHECK(model.make() == freed);
  }
}

} // namespace
} // namespace elision::test
