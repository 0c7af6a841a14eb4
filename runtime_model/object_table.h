// Every counted object, found from its address in constant time.
//
// The table also decides where objects lie. A freed object waits in a quarantine before its address
// is used again, so that a late message to it is recognised, while memory still follows the number
// of live objects.
#pragma once

#include "elision/runtime_model/address.h"

#include <bit>
#include <unordered_map>
#include <vector>

namespace elision {

struct Traits {
  /// Its class overrides retain, release or autorelease, so the runtime sends those messages.
  bool customCounting : 1 = false;
  /// Freeing it takes a dealloc message. Any other object is simply freed.
  bool needsDealloc : 1 = false;
  /// It stands for something outside the program, which holds a reference of its own until the
  /// thread exits. It is never over-released and never a leak.
  bool invented : 1 = false;
  /// Nothing is known of who else holds it, so it is never a leak.
  bool mayOutlive : 1 = false;
};

enum class Life : std::uint8_t { Live, Deallocating, Freed };

struct Object {
  ObjectId id{};
  Address address{};
  Address cls{};
  Address birthSite{};
  std::uint32_t retainCount = 0;
  /// Zero for an object that lies outside the heap.
  std::uint32_t size = 0;
  Life life = Life::Freed;
  Traits traits;
};

/// A pointer to an Object holds until the next object is added.
class ObjectTable {
public:
  static constexpr std::uint32_t granule = 16;
  static constexpr std::uint32_t largestObject = 1 << 20;
  static constexpr std::size_t quarantineSize = 1 << 16;

  explicit ObjectTable(AddressRange heap) : heap_(heap) {}

  /// A record with its address and size filled in. Null if the heap is full.
  Object* allocate(std::uint32_t size);
  /// A record for an object at an address outside the heap.
  Object& adopt(Address address);
  void free(Object& object);

  /// In a steady loop, each `free` leaves a spare record and the next `allocate` takes it.
  bool hasSpare(std::uint32_t size) const {
    return spare_ != none && size <= largestObject &&
           records_[spare_].size == granulesFor(size) * granule;
  }
  bool freesIntoSpare() const { return quarantineIsFull_ && spare_ == none; }

  Object* find(ObjectRef value) {
    return granuleOf(value) < granules_ ? findInHeap(value) : findAdopted(value);
  }
  Object* findInHeap(ObjectRef value) {
    const std::uint64_t number = granuleOf(value);
    if (number >= granules_ || recordAt_[number] == none) [[unlikely]]
      return nullptr;
    return &records_[recordAt_[number]];
  }

  /// In no particular order, freed ones included.
  std::vector<Object>& all() { return records_; }

private:
  using Index = std::uint32_t;
  static constexpr Index none = ~Index{0};

  static std::uint32_t granulesFor(std::uint32_t size) {
    return size == 0 ? 1 : (size + granule - 1) / granule;
  }
  /// An address within a granule turns into a huge number.
  std::uint64_t granuleOf(ObjectRef value) const {
    return std::rotr(bits(value) - bits(heap_.begin), std::countr_zero(granule));
  }
  [[gnu::noinline]] Object* extend(std::uint32_t granules);
  [[gnu::noinline]] void enlargeQuarantine(Index index);
  [[gnu::noinline]] Object* findAdopted(ObjectRef value);
  Object* reuse(std::uint32_t granules);
  [[gnu::noinline]] void makeReusable(Index index);

  AddressRange heap_;
  std::vector<Object> records_;
  /// For each granule handed out so far, the record of the object that starts there.
  std::vector<Index> recordAt_;
  /// Its size. Like `quarantineIsFull_`, it spares the routine calls from working one out.
  std::size_t granules_ = 0;
  std::unordered_map<Address, Index> adopted_;
  /// A ring, once it is full.
  std::vector<Index> quarantine_;
  bool quarantineIsFull_ = false;
  std::size_t oldest_ = 0;
  /// The object that left the quarantine last. In a steady loop it is the next to be used.
  Index spare_ = none;
  /// The others, by size in granules.
  std::vector<std::vector<Index>> reusable_;
};

} // namespace elision
