#include "elision/runtime_model/object_table.h"

#include "elision/runtime_model/prefetch.h"

#include <utility>

namespace elision {

Object* ObjectTable::allocate(std::uint32_t size) {
  if (hasSpare(size)) [[likely]]
    return &records_[std::exchange(spare_, none)];
  return size > largestObject ? nullptr : extend(granulesFor(size));
}

Object* ObjectTable::extend(std::uint32_t granules) {
  if (Object* object = reuse(granules))
    return object;
  const std::size_t first = granules_;
  if ((first + granules) * granule > heap_.size) {
    for (const Index index : std::exchange(quarantine_, {}))
      makeReusable(index);
    quarantineIsFull_ = false;
    oldest_ = 0;
    return reuse(granules);
  }
  granules_ += granules;
  recordAt_.resize(granules_, none);
  recordAt_[first] = static_cast<Index>(records_.size());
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
  if (!quarantineIsFull_) [[unlikely]] {
    enlargeQuarantine(index);
    return;
  }
  if (spare_ != none) [[unlikely]]
    makeReusable(spare_);
  spare_ = std::exchange(quarantine_[oldest_], index);
  oldest_ = (oldest_ + 1) % quarantineSize;
  // A steady loop goes through the records in order, and the next ones are in no cache.
  prefetchBeyond(&object);
}

void ObjectTable::enlargeQuarantine(Index index) {
  quarantine_.push_back(index);
  quarantineIsFull_ = quarantine_.size() == quarantineSize;
}

Object* ObjectTable::findAdopted(ObjectRef value) {
  const auto found = adopted_.find(addressOf(value));
  return found == adopted_.end() ? nullptr : &records_[found->second];
}

Object* ObjectTable::reuse(std::uint32_t granules) {
  if (granules >= reusable_.size() || reusable_[granules].empty())
    return nullptr;
  Object& object = records_[reusable_[granules].back()];
  reusable_[granules].pop_back();
  return &object;
}

void ObjectTable::makeReusable(Index index) {
  const std::uint32_t granules = records_[index].size / granule;
  if (granules >= reusable_.size())
    reusable_.resize(granules + 1);
  reusable_[granules].push_back(index);
}

} // namespace elision
