#include "elision/runtime_model/object_table.h"

#include "elision/runtime_model/internal/growth.h"
#include "elision/runtime_model/prefetch.h"

#include <algorithm>
#include <utility>

namespace elision {

Object* ObjectTable::allocate(std::uint32_t size) {
  return hasSpare(size) ? takeSpare(size) : extend(size);
}

Object* ObjectTable::takeSpare(std::uint32_t size) {
  Index& spare = spares_[granulesFor(size)];
  Object& object = records_[spare];
  spare = object.nextSpare;
  return &object;
}

/// If the heap is full, ends the quarantine instead.
ELISION_RARE Object* ObjectTable::extend(std::uint32_t size) {
  if (size > largestObject)
    return nullptr;
  const std::uint32_t granules = granulesFor(size);
  const std::size_t first = recordAt_.size();
  if ((first + granules) * granule > heap_.size) {
    for (const Index index : std::exchange(quarantine_, {}))
      makeReusable(index);
    oldest_ = 0;
    return hasSpare(size) ? takeSpare(size) : nullptr;
  }
  spares_.resize(std::max<std::size_t>(spares_.size(), granules + 1), none);
  makeRoomForOne(records_, records_.size() + heap_.size / granule - first);
  recordAt_.resize(first + granules, static_cast<Index>(records_.size()));
  records_.push_back({.address = heap_.begin + first * granule, .size = granules * granule});
  return &records_.back();
}

Object& ObjectTable::adopt(Address address) {
  adopted_[address] = static_cast<Index>(records_.size());
  records_.push_back({.address = address});
  return records_.back();
}

void ObjectTable::free(Object& object) {
  object.life = Life::Freed;
  if (object.size == 0)
    return;
  const auto index = static_cast<Index>(&object - records_.data());
  if (!freesIntoSpare()) [[unlikely]]
    return lengthenQuarantine(index);
  makeReusable(std::exchange(quarantine_[oldest_], index));
  oldest_ = (oldest_ + 1) % quarantineSize;
  // A steady loop goes through the records in order, and the next ones are in no cache.
  prefetchBeyond(&object);
}

ELISION_RARE void ObjectTable::lengthenQuarantine(Index index) {
  quarantine_.push_back(index);
}

ELISION_RARE Object* ObjectTable::findAdopted(ObjectRef value) {
  const auto found = adopted_.find(addressOf(value));
  return found == adopted_.end() ? nullptr : &records_[found->second];
}

void ObjectTable::makeReusable(Index index) {
  records_[index].nextSpare = std::exchange(spares_[records_[index].size / granule], index);
}

} // namespace elision
